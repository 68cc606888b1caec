"""Summaries of parts against the same figures from all the rows at once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from splitting import cuts

from loadstone.numerics.summaries import Summary, effective_size, kish_size


@pytest.mark.parametrize("seed", range(5))
def test_summaries_add_up(seed):
    random = np.random.default_rng(seed)
    values = np.sort(random.gamma(2, size=500)) + 1e6
    whole = sum(map(Summary.of, np.split(values, cuts(random, 500, 30))), Summary())
    assert_allclose([whole.mean, whole.sd, whole.skewness], [values.mean(), values.std(ddof=1), stats.skew(values)])


def test_kishs_size_comes_from_two_sums():
    assert effective_size(np.array([1.0, 1.0, 2.0])) == kish_size(4, 6) == 16 / 6
