import random
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from loadstone.base.errors import OptionError
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table


def random_table(seed):
    draw = random.Random(seed)
    makers = {
        "spend": lambda: round(draw.uniform(-5000, 50_000), 2),
        "visits": lambda: draw.randrange(3000),
        "joined": lambda: date(2020, 1, 1) + timedelta(draw.randrange(2000)),
        "member": lambda: draw.random() < 0.5,
        "tier": lambda: draw.choice(["Gold", "None", "Très bien", 'a "b", c; d']),
    }
    height = draw.randrange(15, 60)
    columns = {
        name: [None if draw.random() < 0.1 else makers[name]() for _ in range(height)]
        for name in draw.sample(list(makers), draw.randrange(2, 6))
    }
    return pl.DataFrame({"id": [f"{i:04}" for i in range(height)], **columns})


@pytest.mark.parametrize("seed", range(12))
def test_every_format_gives_the_same_data(seed, tmp_path, workbook):
    frame = random_table(seed)
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    book = workbook(data=[frame.columns, *frame.rows()])
    as_pandas = pd.DataFrame(frame.to_dict(as_series=False))
    # Neither program has a type for yes and no.
    worded = frame.with_columns(pl.col(pl.Boolean).cast(pl.String))
    (pyreadstat.write_sav if seed % 2 else pyreadstat.write_dta)(worded, tmp_path / "labelled")
    for source in (tmp_path / "t.csv", tmp_path / "t.parquet", tmp_path / "labelled", book, frame.lazy(), as_pandas):
        data = read_table(source).data
        assert (data.schema, data.rows()) == (frame.schema, frame.rows())


@pytest.mark.parametrize("seed", range(40))
def test_every_local_style_gives_the_same_data(seed, read):
    frame, draw = random_table(seed), random.Random(seed)
    separator, marks = draw.choice(",;\t|"), str.maketrans(",.", draw.choice([",.", ".,", " ,", "'."]))
    dates = draw.choice(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
    money, gap = draw.choice(["{}", "{} €"]), draw.choice(["", "N/A", "null"])

    def spell(value):
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        elif isinstance(value, float):
            value = money.format(f"{value:,.2f}".translate(marks))
        elif isinstance(value, date):
            value = value.strftime(dates)
        text = gap if value is None else str(value)
        return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text

    lines = [separator.join(map(spell, row)) for row in [frame.columns, *frame.rows()]]
    lines = [*draw.choice([[], ["Report", ""]]), *lines, *draw.choice([[], ["", "Source: sales"]])]
    text = draw.choice(["\n", "\r\n"]).join(lines)
    assert read(text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))).data.rows() == frame.rows()


def test_sheets(workbook):
    rows = [["a", "b", "c"], [1, 2, 4], [4, 5, 7]]
    path = workbook(Cover=[["Report"], ["By", "Jo"]], Blank=[], Data=[[], *rows], More=[["z"], [9]])
    table = read_table(path)
    assert table.row_numbers.to_list() == [3, 4]
    assert "'More'" in table.notes[0].text
    for sheet in ("more", "4"):
        assert read_table(path, ReadOptions(sheet=sheet)).data.rows() == [(9,)]
    with pytest.raises(OptionError, match="Did you mean 'Data'"):
        read_table(path, ReadOptions(sheet="Dta"))


def test_true_numbers_are_safe_among_decimal_commas(workbook):
    path = workbook(data=[["id", "x", "y"], ["a", 1.234, "1.234"], ["b", "2,5", "2.000"]])
    assert read_table(path).data.rows() == [("a", 1.234, 1234), ("b", 2.5, 2000)]


def test_codes_are_alike_from_any_type():
    frame = pl.DataFrame({"a": [3.0, float("nan")], "b": [3, None], "c": ["3.0", ""]})
    table = read_table(frame, ReadOptions(categorical=("a", "b", "c")))
    assert table.data.rows() == [("3", "3", "3"), (None, None, None)]


def test_unusual_polars_types():
    columns = {
        "list": [[1, 2]],
        "struct": [{"a": 1}],
        "binary": [b"\xff"],
        "time": [time(9, 30)],
        "duration": [timedelta(hours=2)],
        "decimal": [Decimal("1.50")],
        "zoned": [datetime(2026, 4, 3, 9, tzinfo=UTC)],
        "long": [2**62],
        "infinite": [float("inf")],
        "null": [None],
        "category": pl.Series(["a"], dtype=pl.Categorical),
    }
    table = read_table(pl.DataFrame(columns))
    assert table.data.row(0)[5:] == (1.5, datetime(2026, 4, 3, 9), str(2**62), None, None, "a")
    assert [column.kind for column in table.columns.values()][:5] == ["text"] * 5


PANDAS_WITHOUT_PYARROW = """
import sys
sys.modules["pyarrow"] = None
import datetime, pandas as pd, polars as pl
from loadstone.tables.read import read_table
from loadstone.tables.writers.frames import as_given
frame = pd.DataFrame({
    0: pd.array([1, None], dtype="Int64"), "b": pd.array([True, None], dtype="boolean"),
    "c": pd.Categorical(["x", None]), "d": [1.234, "2"], "e": pd.to_datetime(["2026-04-03", None], utc=True),
    "segment": ["u", None], "g": pd.to_timedelta([1, None], unit="D"),
}).set_axis(pd.Index(["k", "k"], name="id"))
table = read_table(frame)
assert table.data.columns[:2] == ["id", "0"]
assert table.data.row(0)[:7] == ("k", 1, True, "x", 1.234, datetime.date(2026, 4, 3), "u")
assert table.data.row(1) == ("k", None, None, None, 2, None, None, None)
rows = as_given(table, pl.DataFrame({"segment": [1, None], "name": ["a", None]}))
pd.testing.assert_frame_equal(rows.iloc[:, :7], frame.rename(columns={"segment": "segment_input"}))
assert rows["segment"].tolist() == [1, pd.NA]
"""


def test_pandas_needs_no_pyarrow():
    subprocess.run([sys.executable, "-c", PANDAS_WITHOUT_PYARROW], check=True)


def test_files_need_no_other_frame_library(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\nx,$1,3 May 2026\n")
    script = (
        "import sys; from loadstone.tables.read import read_table; read_table(sys.argv[1]);"
        "assert not {'pandas', 'pyarrow', 'numpy', 'clevercsv'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.csv"], check=True)
