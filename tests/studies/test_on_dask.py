import itertools
import json
import os
import signal
import subprocess
import sys

import dask
import numpy as np
import polars as pl
import psutil
import pytest
from distributed import Client
from polars.testing import assert_frame_equal
from support import DATA, answers, customers, triggered

import loadstone as ls
from loadstone.base.progress import Watcher, watched_by
from loadstone.blocks import on_dask
from loadstone.blocks.cluster import local_cluster
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.studies.recommend import example as ratings
from loadstone.tables.multifile import pieces
from loadstone.tables.options import ReadOptions


def in_files(frame, folder, cuts, ending="parquet"):
    """`cuts` are shares of the rows. Two that are equal make an empty file."""
    folder.mkdir()
    edges = [0, *(round(cut * len(frame)) for cut in cuts), len(frame)]
    for number, (start, stop) in enumerate(itertools.pairwise(edges), 8):  # 9 comes before 10
        getattr(frame[start:stop], f"write_{ending}")(folder / f"part-{number}.{ending}")
    return folder


def awkward_customers(n=2400):
    random, frame = np.random.default_rng(1), customers(n)[0]
    return frame.with_columns(
        frame["income"].set(pl.Series(random.random(n) < 0.05), None),
        frame["channel"].clone().scatter(range(n - 30, n), "Kiosk"),  # in the last file alone
        frame["spend"].clone().scatter([5, n // 2], 90_000),
        frame["visits"].clone().scatter([7, n - 7], -999),
        last_order=pl.Series(random.integers(20_000, 20_400, n)).cast(pl.Date),
        share=random.uniform(0.5, 2, n).round(2),
        row=pl.int_range(1, n + 1),
    )


def assert_close(a, b, place=""):
    if isinstance(a, dict | list):
        assert len(a) == len(b), place
        for key in a if isinstance(a, dict) else range(len(a)):
            assert_close(a[key], b[key], f"{place}/{key}")
    else:
        assert a == (pytest.approx(b, rel=1e-5, abs=1e-6) if isinstance(a, float) else b), place


def assert_agree(distributed, whole):
    """Every check, table and row."""
    a, b = (json.loads(result.findings.to_json()) for result in (distributed, whole))
    assert [check["code"] for check in a["checks"]].count("distributed") == 1
    assert triggered(distributed, "distributed", "note").text.startswith("This ran on Dask, in ")
    a["checks"] = [check for check in a["checks"] if check["code"] != "distributed"]
    for part in ("headline", "lead", "highlights", "summary", "checks"):
        assert_close(a[part], b[part], part)
    assert_close(*({key: table["rows"] for key, table in each["tables"].items()} for each in (a, b)))
    assert_frame_equal(distributed.rows.collect(), whole.rows, rel_tol=1e-6, abs_tol=1e-6, check_dtypes=False)


@pytest.mark.parametrize(
    ("study", "options", "ending"),
    [
        ("segment", {}, "parquet"),
        ("segment", {"method": "mixture", "weight": "share"}, "parquet"),
        ("segment", {"method": "density"}, "parquet"),
        ("segment", {"k": 4, "weight": "share", "value": "spend", "order_by": "income", "pca": 3}, "csv"),
        ("segment", {"k": 2, "where": "row > 900 and channel <> 'web'", "fill": "drop"}, "parquet"),
        ("components", {"rotation": "varimax", "components": 3, "weight": "share", "colour": "channel"}, "parquet"),
    ],
)
def test_a_cluster_agrees_with_memory(client, tmp_path, study, options, ending):
    frame = awkward_customers()
    if options.get("fill") == "drop":  # a file in which every row has a gap
        frame = frame.with_columns(pl.when(pl.col("row") <= 2160).then("age"))
    folder = in_files(frame, tmp_path / "customers", [0.1, 0.1, 0.35, 0.9], ending)
    whole = getattr(ls, study)(frame, **options)
    assert_agree(getattr(ls, study)(folder, client=client, **options), whole)
    assert_frame_equal(getattr(ls, study)(folder, **options).rows, whole.rows, check_dtypes=False)


@pytest.mark.parametrize(
    "options", [{"correlation": "polychoric"}, {"missing": "listwise", "where": "age > 20"}, {"missing": "fiml"}]
)
def test_factors_with_gaps_agree(client, tmp_path, options):
    frame = pl.read_csv(DATA / "bfi.csv", null_values="NA")
    distributed = ls.factors(in_files(frame, tmp_path / "bfi", [0.2, 0.7]), client=client, bootstrap=20, **options)
    whole = ls.factors(frame, bootstrap=20, **options)
    assert_agree(distributed, whole)
    assert distributed.structure == whole.structure


@pytest.mark.parametrize("study", ["segment", "components", "factors"])
def test_past_the_sample_every_row_counts_and_copies_are_drawn_alike(client, tmp_path, study):
    """Coarse answers repeat across the files, and one level is too rare to be sure of a place in the sample."""
    n = SAMPLE_ROWS + 40_000
    frame = pl.from_pandas(answers(n, each=3, levels=4, gaps=0.002)).sort("q1")
    frame = frame.with_columns(shop=pl.Series(["a", "b"] * (n // 2)).scatter([n - 1], "rare"))
    folder = in_files(frame, tmp_path / "many", np.linspace(0, 1, 12)[1:-1] ** 2)
    options = {"segment": {"k": 3}, "factors": {"bootstrap": 10}}.get(study, {})
    distributed, whole = getattr(ls, study)(folder, client=client, **options), getattr(ls, study)(frame, **options)
    assert_agree(distributed, whole)
    if study == "segment":
        profiles, rows = distributed.tables["profiles"].filter(Column="q2"), whole.rows.filter(segment=2)["q2"]
        assert profiles["Segment 2"].to_list() == pytest.approx([rows.mean(), rows.median()], abs=1e-12)
    if study == "components":
        numbers = ls.components(frame.drop("shop").drop_nulls()).tables["eigenvalues"]["Eigenvalue"]
        exact = np.linalg.eigvalsh(np.corrcoef(frame.drop("shop").drop_nulls().to_numpy().T))[::-1]
        assert numbers.to_list() == pytest.approx(exact, rel=1e-9)


def orders(n=5000):
    random = np.random.default_rng(0)
    who = random.integers(400, size=n)
    return pl.DataFrame(
        {
            "customer_id": [f"c{number}" for number in who],
            "order_id": who * 100 + random.integers(8, size=n),
            "day": pl.Series(20_000 + who % 3 * 100 + random.integers(90, size=n)).cast(pl.Date),
            "amount": pl.Series(random.lognormal(3 + who % 3, 0.4).round(2)).scatter([3, n - 3], None),
            "region": np.array(["north", "south"])[who % 2],
            "product": random.choice(["tea", "cake"], n),
        }
    )


PER_CUSTOMER = {"per": "customer_id", "date": "day", "amount": "amount"}


def test_orders_become_the_same_customers(client, tmp_path):
    folder = in_files(orders(), tmp_path / "orders", np.linspace(0, 1, 11)[1:-1])
    assert_agree(ls.segment(folder, client=client, **PER_CUSTOMER), ls.segment(orders(), **PER_CUSTOMER))


@pytest.mark.parametrize(
    ("study", "make", "options"),
    [
        ("segment", awkward_customers, {"method": "ward"}),
        ("segment", awkward_customers, {"method": "medoids", "k": 3, "notes": ["Call"]}),
        ("segment", orders, PER_CUSTOMER),
        ("components", awkward_customers, {"denoise": True}),
        ("factors", lambda: pl.from_pandas(answers(gaps=0.1)), {"bootstrap": 0}),
        ("confirm", lambda: pl.from_pandas(answers()), {"model": "a =~ q1 + q2 + q3\nb =~ q5 + q6 + q7"}),
        ("predict", lambda: awkward_customers(600), {"target": "channel", "k": 5}),
        ("predict", lambda: awkward_customers(600), {"target": "age", "k": 5}),
        ("index", lambda: pl.read_csv(DATA / "usarrests.csv"), {}),
        ("recommend", lambda: ratings.table().head(3000), {"rank": 2, "penalty": 5}),
    ],
)
def test_every_kind_of_model_scores_alike(client, tmp_path, study, make, options):
    frame = make()
    model = getattr(ls, study)(frame, **options).model
    frame = frame.with_columns(frame["channel"].clone().scatter([1], "Pigeon")) if "income" in frame.columns else frame
    distributed, whole = (
        model.apply(in_files(frame, tmp_path / "new", [0.3, 0.3, 0.5]), client=client),
        model.apply(frame),
    )
    assert_agree(distributed, whole)
    if study == "recommend":
        assert_frame_equal(distributed.recommendations, whole.recommendations)
    if options.get("denoise"):
        assert_frame_equal(distributed.denoised.collect(), whole.denoised, check_dtypes=False)


def test_workers_write_parts_in_order_that_can_be_replaced(client, command, tmp_path):
    frame = awkward_customers().with_columns(note=pl.when(pl.col("row") > 2000).then(pl.lit("=late")))
    in_files(frame, tmp_path / "in", np.linspace(0, 1, 13)[1:-1])
    flags = ("--out", "out", "--k", "3", "--overwrite")
    assert command("segment", "in", *flags).exit_code == 0
    whole = pl.read_parquet(tmp_path / "out/rows.parquet")
    for _ in range(2):
        assert command("segment", "in/part-*.parquet", "--scheduler", client.scheduler.address, *flags).exit_code == 0
    parts = sorted((tmp_path / "out/rows.parquet").iterdir())
    assert len(parts) == 12
    assert_frame_equal(pl.concat(map(pl.read_parquet, parts)), whole)
    assert_frame_equal(whole.select(frame.columns), frame)
    spec = (tmp_path / "out/study.toml").read_text()
    assert 'engine = "dask"' in spec
    assert "tcp" not in spec
    assert "would replace rows.parquet" in command("segment", "out/rows.parquet/*.parquet", *flags).stderr


def test_one_large_file_is_cut_between_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(pieces, "PIECE_CELLS", 5_000)
    frame = awkward_customers().with_columns(said=pl.format('a "line"\n\nof {}, and\nmore', "row"))
    for name, write in (("one.csv", frame.write_csv), ("one.parquet", frame.write_parquet)):
        write(tmp_path / name)
        options, whole = ReadOptions(), ls.read_table(tmp_path / name)
        cut = pieces.split(*pieces.whole_files(tmp_path / name), options)
        assert len(cut) > 4
        assert_frame_equal(pl.concat(pieces.read_piece(piece, options, {}).cells for piece in cut), whole.cells)


class Killer(Watcher):
    def __init__(self, client, stages):
        self.client, self.stages, self.killed = client, stages, []

    def step(self, text):
        if text.startswith(self.stages):
            self.client.wait_for_workers(2, timeout=120)
            held, pids = self.client.has_what(), self.client.run(os.getpid)
            victim = max(pids, key=lambda worker: len(held[worker]))
            assert held[victim]
            os.kill(pids[victim], signal.SIGKILL)
            self.killed.append(victim)


def test_the_result_is_the_same_when_workers_are_killed(client, tmp_path):
    frame, killer = awkward_customers(), Killer(client, ("Fitting and describing", "Writing"))
    with watched_by(killer):
        distributed = ls.segment(in_files(frame, tmp_path / "in", [0.2, 0.4, 0.6, 0.8]), client=client, k=5)
        distributed.save(tmp_path / "out")
    assert len(set(killer.killed)) == 2
    whole = ls.segment(frame, k=5)
    assert_agree(distributed, whole)
    assert pl.read_parquet(tmp_path / "out/rows.parquet")["segment"].equals(whole.rows["segment"])
    client.wait_for_workers(2, timeout=120)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-200])


def garbled(path):
    content = path.read_bytes()
    path.write_bytes(content[:100] + bytes(2000) + content[2100:])


def changed(change):
    return lambda path: change(pl.read_parquet(path)).write_parquet(path)


@pytest.mark.parametrize("is_distributed", [True, False])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut_short, "part-9.parquet is damaged"),
        (garbled, "part-9.parquet is damaged"),
        (changed(lambda f: f.drop("age")), "part-9.parquet does not match part-8.parquet: it lacks 'age'"),
        (
            changed(lambda f: f.with_columns(age="channel")),
            "part-9.parquet does not match part-8.parquet: its column 'age' holds text",
        ),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(client, command, tmp_path, spoil, message, is_distributed):
    spoil(in_files(awkward_customers(), tmp_path / "in", [0.4, 0.6]) / "part-9.parquet")
    run = command("segment", "in", "--out", "out", *["--scheduler", client.scheduler.address] * is_distributed)
    assert (run.exit_code, [path.name for path in tmp_path.iterdir()]) == (2, ["in"])
    assert message in run.stderr


def test_a_file_that_changes_before_saving_leaves_no_output(client, tmp_path):
    folder = in_files(awkward_customers(), tmp_path / "in", [0.5])
    result = ls.components(folder, client=client)
    cut_short(folder / "part-9.parquet")
    with pytest.raises(ls.DataError, match=r"part-9\.parquet changed"):
        result.save(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["segment", "--method", "ward"], "Use --method auto"),
        (["factors", "--correlation", "spearman"], "Use polychoric"),
        (["factors", "--group", "country"], "with --where"),
        (["predict"], "`apply` and --engine dask"),
        (["components", "--format", "xlsx"], "rows.parquet"),
    ],
)
def test_what_cannot_be_distributed_is_refused_before_any_work(command, words, advice):
    run = command(*words, "not-even-there", "--engine", "dask")
    assert (run.exit_code, run.stderr[:6]) == (2, "Error:")
    assert advice in run.stderr


def test_without_the_extra_the_message_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "loadstone[dask]" in command("segment", DATA / "iris.csv", "--engine", "dask").stderr


def test_the_local_cluster_listens_on_loopback_alone_and_is_cleared_up(tmp_path):
    (tmp_path / "temporary").mkdir()
    words = [sys.executable, "-m", "loadstone", "components", DATA / "wine.csv", "--engine", "dask", "--out", "out"]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temporary"), "LOADSTONE_THREADS": "2"}
    with subprocess.Popen(words, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as process:
        said = list(itertools.takewhile(lambda line: "Reading the table" not in line, process.stderr))
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        hosts = {c.laddr.ip for member in family for c in member.net_connections() if c.status == "LISTEN"}
        said += process.stderr
    assert (process.returncode, hosts) == (0, {"127.0.0.1"})
    assert all(line.endswith("...\n") for line in said), said
    assert not list((tmp_path / "temporary").glob("loadstone*"))
    assert len(pl.read_parquet(tmp_path / "out/rows.parquet")) == 178


def test_parts_that_would_read_a_column_differently_agree(client, tmp_path):
    frame = customers()[0].sort("income")
    written = [f"{n:,.0f}".replace(",", ".") + ",5" * (row < 50) for row, n in enumerate(frame["income"])]
    frame = frame.with_columns(
        income=pl.Series(written), zone=pl.Series(["DE", "US", "NA"]).gather(np.arange(300) // 100)
    )
    frame.write_csv(tmp_path / "one.csv")
    folder = in_files(frame, tmp_path / "in", [0.3, 0.7], "csv")
    assert_agree(ls.components(folder, client=client), ls.components(tmp_path / "one.csv"))
    with pytest.raises(ls.OptionError, match="own values"):
        ls.components(folder, client=client, where="age > avg(age) over ()")


def test_changed_units_are_refused_on_a_cluster_too(client, tmp_path):
    frame = pl.from_pandas(answers())
    changed = in_files(frame.with_columns(q2=pl.int_range(len(frame)) % 100), tmp_path / "in", [0.5])
    with pytest.raises(ls.DataError, match="outside the scale"):
        ls.factors(frame, bootstrap=0).model.apply(changed, client=client)


@pytest.mark.parametrize("moment", ["Reading the table", "Writing the results"])
def test_a_lost_scheduler_gives_a_message_and_no_files(tmp_path, moment):
    folder = in_files(customers()[0], tmp_path / "in", [0.5])
    quick = dask.config.set({"distributed.comm.timeouts.connect": "2s"})  # or Dask tries to reconnect for a minute
    with quick, local_cluster(tmp_path, 1) as cluster, Client(cluster, set_as_default=False) as own:

        class Outage(Watcher):
            def step(self, text):
                if text == moment:
                    cluster.sync(cluster.scheduler.close)

        with watched_by(Outage()), pytest.raises(ls.OptionError, match="scheduler was lost"):
            ls.components(folder, client=own).save(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_total_at_the_end_of_a_long_file_is_judged_on_all_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(pieces, "_PROBE_BYTES", 4_000)
    frame = customers(3000)[0].select("channel", "income", "spend")
    for name, rows in {"plain": frame, "total": pl.concat([frame, frame.sum()])}.items():
        rows.write_csv(tmp_path / name)
    (plain,), (total,) = pieces.whole_files(tmp_path / "plain"), pieces.whole_files(tmp_path / "total")
    assert len(pieces.split(plain, ReadOptions())) > 1
    assert [len(pieces.read_piece(piece, ReadOptions(), {})) for piece in pieces.split(total, ReadOptions())] == [3000]


def test_a_cluster_without_workers_does_not_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(on_dask, "MOST_SECONDS_WITHOUT_WORKERS", 0)
    with (
        local_cluster(tmp_path, 0) as cluster,
        Client(cluster, set_as_default=False) as deserted,
        pytest.raises(ls.OptionError, match="lost all its workers"),
    ):
        on_dask.DaskPartitions(deserted).scatter([1]).collect(abs)
