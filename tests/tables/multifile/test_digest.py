"""Summaries of parts against the same figures from all the rows at once."""

import numpy as np
import polars as pl
import pytest

from loadstone.tables.multifile.digest import ColumnDigest


@pytest.mark.parametrize("distinct", [50, 9_000, 60_000, 200_000])
def test_a_digest_knows_the_ends_and_about_how_many_values(distinct):
    values = pl.Series(np.random.default_rng(0).permutation(200_000) % distinct)
    digests = [ColumnDigest.of(values[start : start + 30_000]) for start in range(0, 200_000, 30_000)]
    known = sum(digests[1:], digests[0]).summary(pl.Int64())
    assert known.distinct == pytest.approx(distinct, rel=0.03 if distinct == 60_000 else 0)
    assert known.value_counts.row(-1) == (distinct - 1, (values == distinct - 1).sum())
