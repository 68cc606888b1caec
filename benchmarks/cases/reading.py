"""Reading a large CSV file, with every detection, beside readers that detect nothing or are told the format."""

from functools import partial

import numpy as np
import polars as pl

import loadstone as ls
from benchmarks.case import Case
from benchmarks.inputs import SCRATCH

EUROPEAN = {"sep": ";", "decimal": ",", "encoding": "windows-1252"}


def _export(n_rows, european=False):
    """Twenty columns: an ID, a date, three categories, five counts and ten amounts."""
    path = SCRATCH / f"export-{n_rows}{'-european' * european}.csv"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        random = np.random.default_rng(0)
        levels = {"city": ["Zürich", "Köln", "Málaga", "Paris"], "tier": ["Gold", "Silver"], "via": ["App", "Web"]}
        frame = pl.select(
            id=pl.format("C{}", pl.int_range(n_rows)),
            joined=pl.Series(random.integers(18_000, 20_000, n_rows)).cast(pl.Date),
            **{
                name: pl.Series(words).gather(random.integers(len(words), size=n_rows))
                for name, words in levels.items()
            },
            **{f"count_{i}": random.poisson(5 * (i + 1), n_rows) for i in range(5)},
            **{f"amount_{i}": random.lognormal(4, 1, n_rows).round(2) for i in range(10)},
        )
        text = frame.write_csv(separator=";" if european else ",", decimal_comma=european)
        path.write_bytes(text.encode(EUROPEAN["encoding"] if european else "utf-8"))
    return path


def _digest(frame):
    return len(frame), frame["city"][0], round(frame["amount_9"].sum())


def _ours(path):
    return _digest(ls.read_table(path).data)


def _pandas(path, **told):
    import pandas as pd

    return _digest(pd.read_csv(path, parse_dates=["joined"], date_format="%Y-%m-%d", **told))


_clean = partial(_export, 1_000_000)
CASES = [
    Case(
        "reading: clean CSV, 1,000,000 x 20, beside Polars",
        _clean,
        _ours,
        {"polars": lambda path: _digest(pl.read_csv(path))},
        1 / 3,
        tuple.__eq__,
    ),
    Case("reading: clean CSV, 1,000,000 x 20, beside pandas", _clean, _ours, {"pandas": _pandas}, 1, tuple.__eq__),
    Case(
        "reading: semicolons, decimal commas and Windows-1252, 1,000,000 x 20",
        partial(_clean, european=True),
        _ours,
        {"pandas": partial(_pandas, **EUROPEAN)},
        1,
        tuple.__eq__,
    ),
    Case(
        "reading: ten times the rows",
        _clean,
        _ours,
        {"ours at 100,000": lambda _: _ours(_export(100_000))},
        1 / 12,
        lambda large, small: large[0] == 10 * small[0],
    ),
]
