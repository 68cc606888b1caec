"""Weighted summaries of one column. A weight counts as that many copies of its row."""

import numpy as np

from loadstone.blocks.rows import Array


def quantiles(values: Array, weights: Array | None, levels: list[float]) -> Array:
    """Linearly interpolated, as in R and NumPy."""
    if weights is None:
        ordered, ends = np.sort(values), None
    else:
        order = np.argsort(values)
        ordered, ends = values[order], np.cumsum(weights[order])
    positions = np.multiply(levels, max((len(values) if ends is None else ends[-1]) - 1, 0))
    sides = np.floor(positions) + np.array([[0], [1]])
    places = sides.astype(int) if ends is None else np.searchsorted(ends, sides, side="right")
    below, above = ordered[np.minimum(places, len(values) - 1)]
    return below + (above - below) * (positions - sides[0])


def mean_and_sd(values: Array, weights: Array | None) -> tuple[float, float]:
    """The standard deviation divides by n - 1."""
    mean = values[0] + np.average(values - values[0], weights=weights)
    n = len(values) if weights is None else weights.sum()
    variance = np.average((values - mean) ** 2, weights=weights) * (n / (n - 1) if n > 1 else 1)
    return float(mean), float(np.sqrt(variance))


def skewness(values: Array, weights: Array | None) -> float:
    centred = values - np.average(values, weights=weights)
    centred /= np.abs(centred).max() or 1.0
    squares = centred * centred
    variance = np.average(squares, weights=weights)
    return float(np.average(squares * centred, weights=weights) / variance**1.5) if variance else 0.0


def known(values: Array, weights: Array | None) -> tuple[Array, Array | None]:
    """The values that are not gaps, with their weights."""
    present = ~np.isnan(values)
    return values[present], None if weights is None else weights[present]


def group_sums(values: Array, groups: Array, n_groups: int, weights: Array | None) -> Array:
    """Per group, the weight of the values that are not gaps and their weighted sum. Blocks add up."""
    present = ~np.isnan(values)
    counted = present if weights is None else present * weights
    summed = np.where(present, values, 0) * counted
    return np.array([np.bincount(groups, counted, n_groups), np.bincount(groups, summed, n_groups)])


def group_means(values: Array, groups: Array, n_groups: int, weights: Array | None) -> Array:
    """Groups x columns, of a matrix without gaps. An empty group's mean is 0."""
    sizes = np.maximum(np.bincount(groups, weights, n_groups), 1e-300)
    sums = [np.bincount(groups, column if weights is None else column * weights, n_groups) for column in values.T]
    return np.transpose(sums) / sizes[:, None]


def effective_size(weights: Array) -> float:
    """Kish's sample size for tests. Even whole weights may stand for people who were never asked."""
    return float(weights.sum() ** 2 / (weights**2).sum())
