"""Summaries of parts against the same figures from all the rows at once."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from loadstone.blocks.on_dask import DaskPartitions
from loadstone.blocks.partitions import LocalPartitions
from loadstone.numerics import quantiles
from loadstone.numerics.summaries import Summary
from loadstone.prepare.shuffle import first_of_shuffle, row_hashes, rows_of, shuffled
from loadstone.tables.multifile.digest import Digest


def cuts(random, n, parts):
    return np.sort(random.integers(n + 1, size=parts - 1))


@pytest.mark.parametrize("seed", range(20))
def test_quantiles_are_exact(seed, monkeypatch):
    monkeypatch.setattr(quantiles, "_MOST_KNOTS", 32)
    random = np.random.default_rng(seed)
    n, level = int(random.integers(1, 6000)), random.choice([0.1, 0.5, 0.9])
    values = np.where(random.random(n) < random.choice([0, 0.49, 0.9]), 0, random.lognormal(0, 3, n).round(seed % 5))
    values = np.sort(values) if seed % 3 else values
    weights, edges = random.choice([1, 2, 40], n) if seed % 2 else np.ones(n, int), cuts(random, n, 7)
    parts = LocalPartitions(*zip(np.split(values, edges), np.split(weights * 1.0, edges), strict=True))
    found = quantiles.quantile_of_each(parts, lambda part: [part, (part[0], None), (part[0] * np.nan, None)], level)
    assert_allclose(found, [np.quantile(np.repeat(values, weights), level), np.quantile(values, level), np.nan])


@pytest.mark.parametrize("seed", range(5))
def test_summaries_add_up(seed):
    random = np.random.default_rng(seed)
    values = np.sort(random.gamma(2, size=500)) + 1e6
    whole = sum(map(Summary.of, np.split(values, cuts(random, 500, 30))), Summary())
    assert_allclose([whole.mean, whole.sd, whole.skewness], [values.mean(), values.std(ddof=1), stats.skew(values)])


@pytest.mark.parametrize(("distinct", "n_parts"), [(3, 2), (700, 9), (700, 70), (10**15, 20)])
def test_the_sample_of_parts_is_that_of_the_whole(distinct, n_parts):
    random = np.random.default_rng(n_parts)
    hashes = row_hashes([random.integers(distinct, size=4000).astype(float) ** 0.5], 0)
    edges = np.append(0, cuts(random, 4000, n_parts))
    parts = np.split(hashes, edges[1:])
    asked, order = first_of_shuffle(DaskPartitions(None).scatter(parts), 4000, 300)
    rows = np.concatenate(
        [edge + rows_of(*pair) for edge, pair in zip(edges, zip(parts, asked, strict=True), strict=True)]
    )
    assert_array_equal(rows[order], shuffled(hashes)[:300])


@pytest.mark.parametrize("distinct", [50, 9_000, 60_000, 200_000])
def test_a_digest_knows_the_ends_and_about_how_many_values(distinct):
    values = pl.Series(np.random.default_rng(0).permutation(200_000) % distinct)
    digests = [Digest.of(values[start : start + 30_000]) for start in range(0, 200_000, 30_000)]
    known = sum(digests[1:], digests[0]).settled(pl.Int64())
    assert known.distinct == pytest.approx(distinct, rel=0.03 if distinct == 60_000 else 0)
    assert known.tally.row(-1) == (distinct - 1, (values == distinct - 1).sum())
