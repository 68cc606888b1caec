"""Summaries of parts against the same figures from all the rows at once."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from splitting import cuts

from loadstone.blocks.on_dask import DaskPartitions
from loadstone.prepare.shuffle import first_of_shuffle, row_hashes, rows_of, shuffled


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
