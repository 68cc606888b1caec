"""Summaries of parts against the same figures from all the rows at once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from splitting import cuts

from loadstone.blocks.partitions import LocalPartitions
from loadstone.numerics import quantiles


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
