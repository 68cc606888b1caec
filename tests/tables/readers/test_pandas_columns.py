from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_series_equal

from loadstone.tables.readers.pandas_columns import from_pandas


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([1, None], dtype="Int8"), pl.Series([1, None], dtype=pl.Int64)),
        (pd.Series([0.5, None], dtype="float32"), pl.Series([0.5, None], dtype=pl.Float64)),
        (pd.Series([True, None], dtype="boolean"), pl.Series([True, None])),
        (pd.Series(pd.to_datetime(["2026-04-03 09:00+02:00", None])), pl.Series([datetime(2026, 4, 3, 7), None])),
        (pd.Series([1, "a", float("nan")]), pl.Series(["1", "'a'", "None"])),
        (pd.Series(["a", None], dtype="category"), pl.Series(["'a'", "None"])),
    ],
)
def test_types_are_widened_and_objects_are_left_to_the_caller(column, expected):
    assert_series_equal(from_pandas(column, lambda objects: pl.Series([repr(cell) for cell in objects])), expected)
