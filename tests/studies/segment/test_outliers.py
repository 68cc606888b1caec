"""Unusual rows."""

import numpy as np
import polars as pl
import pytest
from support import customers

import loadstone as ls
from benchmarks.simulated_tables import NO_GROUPS


@pytest.mark.parametrize("n", [200, 1200])
def test_wild_values_are_flagged_with_a_reason_in_their_own_units(n):
    frame, _ = customers(n)
    rows = ls.segment(frame.with_columns(frame["visits"].clone().scatter(range(6), 900))).rows
    assert rows["unusual"][:6].all()
    assert rows["unusual"][6:].mean() <= 0.01
    assert rows["unusual_reason"][0].startswith("visits 900; typical for this segment ")


@pytest.mark.parametrize(
    "family", ["noise", "log-normal", "heavy-tailed", "zero-inflated", "counts", "ratings", "retail-like"]
)
def test_few_clean_rows_are_flagged(family):
    values = NO_GROUPS[family](np.random.default_rng(3), 2000)
    assert ls.segment(pl.DataFrame(values)).rows["unusual"].mean() <= 0.0125
