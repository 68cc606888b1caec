import numpy as np
import pytest

from loadstone.blocks.rows import Rows
from loadstone.numerics.distinct import count_distinct_rows, weighted_distinct_rows


@pytest.mark.kernel
def test_signed_zeros_and_gaps_are_equal_and_weightless_rows_are_left_out():
    values = np.array([[0.0, np.nan], [1, 2], [-0.0, -np.nan], [3, 4], [1, 2]])
    firsts, totals = weighted_distinct_rows(values, np.array([1.0, 0, 2, 0, 5]))
    assert dict(zip(firsts.tolist(), totals.tolist(), strict=True)) == {0: 3, 4: 5}


def test_the_order_of_distinct_rows_depends_only_on_their_values():
    random = np.random.default_rng(0)
    values = random.integers(3, size=(60, 3)).astype(float)
    shuffled = random.permutation(values)
    (firsts, totals), (others, other_totals) = (weighted_distinct_rows(X, np.ones(60)) for X in (values, shuffled))
    assert np.array_equal(values[firsts], shuffled[others])
    assert np.array_equal(totals, other_totals)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_counting_stops_at_enough(dtype):
    rows = Rows(np.array([[0.0], [-0.0]] * 20 + [[1], [2]], dtype))
    assert [count_distinct_rows(rows, enough) for enough in (1, 2, 5)] == [1, 2, 3]
