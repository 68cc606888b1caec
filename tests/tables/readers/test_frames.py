import subprocess
import sys
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import polars as pl

from loadstone.tables.read import read_table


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
    assert table.data.row(0)[4:] == (7200, 1.5, datetime(2026, 4, 3, 9), str(2**62), None, None, "a")
    assert [column.kind for column in table.columns.values()][:4] == ["text"] * 4


PANDAS_WITHOUT_PYARROW = """
import sys
sys.modules["pyarrow"] = None
import datetime, pandas as pd, polars as pl
from loadstone.tables.read import read_table
from loadstone.tables.writers.frames import input_with_results
frame = pd.DataFrame({
    0: pd.array([1, None], dtype="Int64"), "b": pd.array([True, None], dtype="boolean"),
    "c": pd.Categorical(["z", None]), "d": [1.234, "2"], "e": pd.to_datetime(["2026-04-03", None], utc=True),
    "segment": ["u", None], "g": pd.to_timedelta([1, None], unit="D"),
}).set_axis(pd.Index(["k", "k"], name="id"))
table = read_table(frame)
assert table.data.columns[:2] == ["id", "0"]
assert table.data.row(0)[:7] == ("k", 1, True, "z", 1.234, datetime.date(2026, 4, 3), "u")
assert table.data.row(1) == ("k", None, None, None, 2, None, None, None)
rows = input_with_results(table, pl.DataFrame({"segment": [1, None], "name": ["a", None]}))
pd.testing.assert_frame_equal(rows.iloc[:, :7], frame.rename(columns={"segment": "segment_input"}))
assert rows["segment"].tolist() == [1, pd.NA]
"""


def test_pandas_needs_no_pyarrow():
    subprocess.run([sys.executable, "-c", PANDAS_WITHOUT_PYARROW], check=True)
