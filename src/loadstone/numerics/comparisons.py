"""Tests of whether groups differ, from their sums. Weights enter through Kish's effective sample size."""

import itertools
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array

_FEWEST_ROWS = 5  # effective ones; a smaller group is not tested


class GroupMoments(NamedTuple):
    """Each array is lines x groups. A line is a number, or a level as 0 or 1."""

    means: Array
    variances: Array  # of one row
    sizes: Array  # effective


def holm(p_values: Array) -> Array:
    """Holm's adjustment for the number of tests. NaN is no test."""
    flat, adjusted = p_values.ravel(), np.full(p_values.size, np.nan)
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    adjusted[order] = np.minimum(np.maximum.accumulate(flat[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted.reshape(p_values.shape)


def pairwise_p_values(moments: GroupMoments, *, are_shares: bool) -> Array:
    """Lines x pairs of groups, in the order of `itertools.combinations`: Welch's t, or the pooled z of two shares."""
    from scipy.special import ndtr, stdtr

    a, b = np.array(list(itertools.combinations(range(moments.means.shape[1]), 2))).T
    means, variances, sizes = moments
    with np.errstate(all="ignore"):
        difference = np.abs(means[:, a] - means[:, b])
        if are_shares:
            pooled = (means[:, a] * sizes[:, a] + means[:, b] * sizes[:, b]) / (sizes[:, a] + sizes[:, b])
            p = 2 * ndtr(-difference / np.sqrt(pooled * (1 - pooled) * (1 / sizes[:, a] + 1 / sizes[:, b])))
        else:
            errors = np.maximum(variances / (sizes - 1), 1e-150)
            total = errors[:, a] + errors[:, b]
            df = total**2 / (errors[:, a] ** 2 / (sizes[:, a] - 1) + errors[:, b] ** 2 / (sizes[:, b] - 1))
            p = 2 * stdtr(df, -difference / np.sqrt(total))
    return np.where(
        (np.minimum(sizes[:, a], sizes[:, b]) >= _FEWEST_ROWS) & (difference > 1e-12),
        p,
        np.where(difference > 1e-12, np.nan, 1),
    )


def omnibus_test(moments: GroupMoments, *, are_shares: bool) -> tuple[float, float]:
    """An effect size from 0 to 1 and a p-value: eta and the F test for one number, or Cramér's V and chi-square."""
    from scipy.special import chdtrc, fdtrc

    is_known = moments.sizes[0] > 0
    means, variances, sizes = moments.means[:, is_known], moments.variances[0, is_known], moments.sizes[0, is_known]
    n, k = sizes.sum(), len(sizes)
    if k < 2 or n <= k:
        return np.nan, np.nan
    if not are_shares:
        between, within = sizes @ (means[0] - sizes @ means[0] / n) ** 2, sizes @ variances
        f = between / (k - 1) / max(within / (n - k), 1e-300)
        return float(np.sqrt(between / max(between + within, 1e-300))), float(fdtrc(k - 1, n - k, f))
    shares = np.vstack([means, 1 - means.sum(axis=0)])
    counts = (shares * sizes)[shares.sum(axis=1) > 1e-9]
    if len(counts) < 2:
        return np.nan, np.nan
    expected = counts.sum(axis=1, keepdims=True) * sizes / n
    chi_square = ((counts - expected) ** 2 / expected).sum()
    return float(np.sqrt(chi_square / n / (min(counts.shape) - 1))), float(
        chdtrc((len(counts) - 1) * (k - 1), chi_square)
    )
