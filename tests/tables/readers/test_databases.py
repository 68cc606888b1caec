import datetime
import sys
import traceback
import zipfile

import polars as pl
import pytest
from databases import PASSWORD, Database
from support import customers

import loadstone as ls
from loadstone.base.errors import DataError, LoadstoneError, OptionError
from loadstone.tables.readers import databases

ALL = "SELECT * FROM customers"
PIECES = ("tr0ub4dor", "h0rse", "st4ple")


@pytest.fixture
def shop(database):
    database.load("customers", customers(60)[0])
    return database


def reveals(text):
    return any(piece in text for piece in PIECES)


def test_a_query_is_an_input_like_a_file(shop):
    frame = customers(60)[0]
    result = ls.components(shop.url, query=f"{ALL} WHERE channel LIKE '%';")
    assert result.rows.equals(ls.components(frame).rows)
    assert result.model.apply(shop.url, query=ALL).rows["PC1"].to_list() == pytest.approx(result.rows["PC1"].to_list())
    assert ls.inspect(shop.url, query=ALL).columns.equals(ls.inspect(frame).columns)


def test_types_are_kept(postgresql):
    query = """SELECT 1.50::numeric AS a, 12345678901234567890::numeric AS b, true AS c, date '2024-02-29' AS d,
        timestamptz '2024-01-01 23:30+02' AS e, interval '90 seconds' AS f, 'NaN'::numeric AS g, ARRAY[1] AS h,
        2 AS a"""
    moment, day = datetime.datetime(2024, 1, 1, 21, 30), datetime.date(2024, 2, 29)
    expected = (1.5, "12345678901234567890", True, day, moment, 90, None, "[1]", 2)
    assert ls.read_table(postgresql, query=query).data.row(0) == expected


def test_a_sqlite_column_may_mix_types(tmp_path, monkeypatch):
    monkeypatch.setattr(databases, "_BATCH_ROWS", 2)
    Database(f"sqlite:///{tmp_path / 'a.db'}").connection.execute("CREATE TABLE t (a)").connection.close()
    query = "VALUES (1, NULL, 1), (2, NULL, 2.125), (2.5, 3, 'NA'), (4, 4, '7')"
    rows = [(1, None, 1), (2, None, 2.125), (2.5, 3, None), (4, 4, 7)]
    assert ls.read_table(tmp_path / "a.db", query=query).data.rows() == rows


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM customers RETURNING *",
        "SELECT 1; COMMIT; DELETE FROM customers",
        "WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone",
        "VACUUM INTO 'copy.db'",
        "SELECT * FROM absent",
    ],
)
def test_the_query_can_only_read(shop, query, command, tmp_path):
    done = command("inspect", shop.url, "--query", query)
    assert (done.exit_code, "Give one SELECT that only reads" in done.output) == (2, True)
    assert shop.fetch("SELECT count(*) AS n FROM customers") == {"n": [60]}
    assert not (tmp_path / "copy.db").exists()


def test_a_function_cannot_write_either(postgresql):
    Database(postgresql).connection.execute("CREATE SEQUENCE tickets").connection.close()
    with pytest.raises(OptionError, match="read-only transaction"):
        ls.read_table(postgresql, query="SELECT nextval('tickets')")


def test_no_output_holds_the_password_and_the_run_can_be_repeated(shop, command, tmp_path):
    done = command("components", shop.url, "--query", ALL, "--format", "sql")
    folder = tmp_path / ("shop-components" if shop.is_sqlite else "postgres-components")
    texts = [path.read_text("utf-8", "replace") for path in folder.iterdir()]
    assert not any(
        map(reveals, [done.output, *texts, str(zipfile.ZipFile(folder / "model.loadstone").read("model.json"))])
    )
    alone = command("run", folder / "study.toml", "--out", "again")
    if not shop.is_sqlite:
        assert "Give the database's URL after it" in alone.output
        command("run", folder / "study.toml", shop.url, "--out", "again")
    assert (tmp_path / "again/rows.csv").read_text() == (folder / "rows.csv").read_text()
    assert len(ls.run(folder / "study.toml", customers(30)[0]).rows) == 30


def test_a_password_may_be_given_in_other_ways(postgresql, monkeypatch):
    bare = "postgresql://analyst@" + postgresql.rpartition("@")[2]
    for url in (bare.replace("@", f":{PASSWORD}@"), f"{bare}&password={PASSWORD.replace('@', '%40')}"):
        assert ls.read_table(url, query="SELECT 7 AS n").data.item() == 7
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert ls.read_table(bare.replace("postgresql", "postgresql+psycopg"), query="SELECT 7 AS n").data.item() == 7


def test_no_error_holds_the_password(postgresql, command):
    place = postgresql.rpartition("@")[2]
    wrong = [
        postgresql.replace("analyst", "stranger"),
        postgresql.replace("/postgres?", "/absent?"),
        f"{postgresql}&colour=%zz",
        f"postgresql://analyst@{place}&password={PASSWORD}",
        f"postgresql://analyst@{place}&password=tr0ub4dor&h0rse",
        f"postgresql://analyst:tr0ub4dor{place}",
        postgresql.replace("postgresql", "mysql", 1),
    ]
    for url in wrong:
        with pytest.raises(LoadstoneError) as caught:
            ls.components(url, query=ALL)
        assert not reveals("".join(traceback.format_exception(caught.value))), url
    misplaced = [
        ["components", postgresql],
        ["components", postgresql.replace("postgresql", "mysql", 1)],
        ["components", "a.csv", postgresql],
        ["components", postgresql, "--query", ALL, "--engine", "dask"],
        ["apply", postgresql, "model.loadstone"],
        ["run", postgresql],
    ]
    for words in misplaced:
        done = command(*words)
        assert (done.exit_code, reveals(done.output)) == (2, False), words


def test_mistakes_say_what_to_do(shop, tmp_path):
    with pytest.raises(OptionError, match="Say which rows"):
        ls.inspect(shop.url)
    with pytest.raises(DataError, match="no rows"):
        ls.inspect(shop.url, query=f"{ALL} WHERE age < 0")
    with pytest.raises(OptionError, match="needs a database in place of the file"):
        ls.inspect(pl.DataFrame({"a": [1]}), query=ALL)
    with pytest.raises(DataError, match="There is no database"):
        ls.inspect(f"sqlite:///{tmp_path / 'absent.db'}", query=ALL)
    assert not (tmp_path / "absent.db").exists()


def test_a_missing_driver_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(DataError, match=r"loadstone\[postgresql\]"):
        ls.inspect(f"postgresql:///shop?host={tmp_path}", query=ALL)
