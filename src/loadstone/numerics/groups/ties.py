"""Spreads out tied values, so that rounding, floors and ceilings do not pass for groups."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.imputation import conditional_means, fit_normal
from loadstone.numerics.summaries import unit_columns

_SHOULDER = 0.15  # the share of the other values that joins a pile at the end of a column
_PILE = 0.05
_COARSE = 0.08  # the share of a column's commonest value
_FEW_LEVELS = 11


def jitter_ties(values: Array, random: np.random.Generator) -> Array:
    """Each value is moved within the cell that it was rounded to, and a pile at either end becomes a tail."""
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) <= _FEW_LEVELS:
        # Some ratings are simply more popular than their neighbours, so only the order is kept.
        scores = np.empty(len(values))
        scores[np.argsort(codes + random.random(len(values)))] = np.sort(random.standard_normal(len(values)))
        return scores
    steps = np.diff(levels)
    below, above = np.append(steps[0], steps), np.append(steps, steps[-1])
    # A cell reaches halfway to its neighbours, but not across a real gap.
    nearest = np.minimum(below, above)
    reach = 3 * np.maximum(nearest, np.median(nearest[codes]))
    below, above = np.minimum(below, reach), np.minimum(above, reach)
    # Where some people round, as to ages of 30, 40 and 50, each heap reaches halfway to the next.
    heaps = 1 + np.flatnonzero(counts[1:-1] > 2 + 2.5 * np.maximum(counts[:-2], counts[2:]))
    if len(heaps) >= 2:
        tall = heaps[counts[heaps] >= min(counts[heaps].max() / 5, np.sort(counts[heaps])[-2])]  # chance makes low ones
        below[heaps] = above[heaps] = np.quantile(np.diff(levels[tall]), 0.5, method="lower")
    below, above = below[codes], above[codes]
    spread = values + (random.random(len(values)) * (below + above) - below) / 2
    order = np.argsort(spread)
    ordered = spread[order]
    ordered = _with_tail(ordered, counts[0], counts[1], random)
    spread[order] = -_with_tail(-ordered[::-1], counts[-1], counts[-2], random)[::-1]
    return spread


def _with_tail(ordered: Array, pile: int, neighbour: int, random: np.random.Generator) -> Array:
    """The lowest values as a normal tail that joins the rest at the rest's own density."""
    n = len(ordered)
    if pile <= neighbour or pile < 3:
        return ordered
    # After a large pile, such as those who spent nothing, amounts often start some way off.
    end = pile + int(_SHOULDER * (n - pile)) * (pile > _PILE * n)
    stretch = min(max(int(_SHOULDER * (n - pile)), 5), n - 1 - end)
    if stretch < 1:
        return ordered
    density = stretch / max(ordered[end + stretch] - ordered[end], 1e-300)
    tail = np.sort(np.abs(random.standard_normal(end)))[::-1] * end / density * np.sqrt(2 / np.pi)
    return np.concatenate([ordered[end] - tail, ordered[end:]])


def loosely_tied(flags: Array, numbers: Array) -> Array:
    """The flags that explain under half of each number. One that explains more marks a real gap in it."""
    return flags[:, ((unit_columns(flags).T @ unit_columns(numbers)) ** 2).max(axis=1) < 0.5]


def non_redundant_columns(numbers: Array) -> Array:
    """The columns to keep, leaving out any that gives back the steps of a coarse one.

    Spend over basket is the whole number of orders, so with all three the rows lie in stripes.
    """
    kept = np.flatnonzero(np.fmax.reduce(numbers) > np.fmin.reduce(numbers))
    known = (column[~np.isnan(column)] for column in numbers.T[kept])
    is_coarse = np.array(
        [np.unique(values, return_counts=True)[1].max() > _COARSE * len(values) for values in known], bool
    )
    if not 2 < len(kept) < len(numbers) / 4 or is_coarse.all() or not is_coarse.any():
        return kept if len(kept) else np.arange(numbers.shape[1])
    covariance = fit_normal(numbers[:, kept], None, shrinkage=1e-3, max_rounds=10, tolerance=0.01)[1]
    is_kept = np.ones(len(kept), bool)
    while True:
        among = np.flatnonzero(is_kept)
        precision = np.linalg.inv(covariance[np.ix_(among, among)])
        own = np.diag(precision)
        partial = precision**2 / np.outer(own, own) * (is_coarse[among, None] & ~is_coarse[among])
        partial[own * np.diag(covariance)[among] < 4] = 0  # the rest explain under three quarters of it
        if partial.max() < 0.6 or len(among) < 3:
            return kept[among]
        is_kept[among[partial.max(axis=0).argmax()]] = False


def without_lumps(numbers: Array, random: np.random.Generator) -> Array:
    """The columns standardised, with ties spread out and each gap drawn at random, since equal fills are lumps too."""
    values, gaps = numbers.copy(), np.isnan(numbers)
    for column, missing in zip(values.T, gaps.T, strict=True):
        column[~missing] = jitter_ties(column[~missing], random)
    values[:, gaps.all(axis=0)] = random.standard_normal((len(values), 1))
    if gaps.any():
        mean, covariance = fit_normal(values, None, shrinkage=0.01, max_rounds=5, tolerance=0.01)
        drawn = mean + random.standard_normal(values.shape) @ np.linalg.cholesky(covariance).T
        values = drawn + conditional_means(values - drawn, np.linalg.inv(covariance)).values
    return _standardised(values)


def jitter_coarse_columns(numbers: Array, random: np.random.Generator) -> Array:
    """Complete columns standardised, with ties spread out in those that are rounded or have a pile at an end."""
    values = numbers.copy()
    for column in values.T:
        counts = np.unique(column, return_counts=True)[1]
        is_rounded = (counts == 1).mean() < 0.8 and np.sort(counts)[-2:].min() > 0.02 * len(column)
        if is_rounded or len(counts) <= _FEW_LEVELS or max(counts[0], counts[-1]) > 0.03 * len(column) > 1:
            column[:] = jitter_ties(column, random)
    return _standardised(values)


def _standardised(values: Array) -> Array:
    centred = values - values.mean(axis=0)
    return centred / np.maximum(centred.std(axis=0), 1e-300)
