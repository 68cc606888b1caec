"""Composite indices: their weights, their ranks, and how far those ranks could move."""

from collections.abc import Callable

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.factors.rotation import rotate
from loadstone.numerics.imputation import conditional_means

_DECLARED_VOTES = 3  # a direction that the user gave outweighs this many that were assumed
_MOST_REFILLING = 2e7  # past this there are too many indicators for one to matter to a fill, or too many rows


def composite_weights(covariance: Array, directions: Array, dimensions: int) -> Array:
    """The indicators' weights, whose absolute values add up to 1.

    `directions` is -1 where lower is better, and 0 dimensions means equal weights.
    """
    if not dimensions:
        return directions / len(directions)
    variances, axes = principal_axes(covariance)
    dimensions = min(dimensions, int((variances > 1e-10 * variances[0]).sum()))
    rotated = rotate(axes[:, :dimensions] * np.sqrt(variances[:dimensions]), "varimax")
    scores = axes[:, :dimensions] / np.sqrt(variances[:dimensions]) @ rotated.matrix
    votes = np.where(directions < 0, -_DECLARED_VOTES, 1) @ rotated.pattern
    weights = scores @ (rotated.variance * np.where(votes < 0, -1, 1))
    return weights / np.abs(weights).sum()


def ranks_of(scores: Array) -> Array:
    """Each score's rank. 1 is the highest, and equal scores share the better rank."""
    negated = -scores.round(10)
    return 1 + np.searchsorted(np.sort(negated), negated)


def _divided(columns: Array, scales: Array) -> Array:
    """The columns over their scales; 0 where a column does not vary."""
    return columns / np.where(scales > 1e-12, scales, np.inf)


def _rescaled(columns: Array) -> list[Array]:
    """The columns as percentiles, and divided by their ranges."""
    percentiles = np.column_stack([(ranks_of(-column) - ranks_of(column)) / len(column) for column in columns.T])
    return [percentiles, _divided(columns, np.ptp(columns, axis=0))]


def rank_ranges(
    *,
    values: Array,
    unlogged: Array,
    gaps: Array,
    fill: Callable[[Array], Array],
    covariance: Array,
    directions: Array,
    dimensions: int,
    seed: int,
) -> dict[str, tuple[Array, Array]]:
    """Every row's best and worst rank, for each source of uncertainty.

    `values` are the scaled indicators with their `gaps` filled by `fill`, and `unlogged` the same before any log.
    """
    weights, p = composite_weights(covariance, directions, dimensions), values.shape[1]
    ranks = ranks_of(values @ weights)

    def extremes(scores: list[Array]) -> tuple[Array, Array]:
        best = worst = ranks
        for each in map(ranks_of, scores):
            best, worst = np.minimum(best, each), np.maximum(worst, each)
        return best, worst

    def without(column: int) -> Array:
        """The scores when this indicator is left out."""
        stop_if_cancelled()
        rest = np.delete(np.arange(p), column)
        reduced = np.insert(composite_weights(covariance[np.ix_(rest, rest)], directions[rest], dimensions), column, 0)
        refilled, rows = values, gaps.any(axis=1) & ~gaps[:, column]
        if 0 < rows.sum() * p**2 <= _MOST_REFILLING:  # its gaps were filled with this indicator's help
            refilled = values.copy()
            refilled[rows] = fill(np.where(gaps[rows] | (np.arange(p) == column), np.nan, values[rows]))
        return refilled @ (reduced if reduced @ covariance @ weights >= 0 else -reduced)

    signs = np.where(weights < 0, -1, 1)
    standard = _divided(unlogged, unlogged.std(axis=0))
    ranges = {
        "indicators": extremes([without(column) for column in range(p)]),
        "scaling": extremes(
            [each @ (weights * np.sqrt(np.diag(covariance))) for each in (*_rescaled(values), standard)]
        ),
        "weights": extremes(
            [values @ (signs / np.sqrt(np.diag(covariance))), values @ composite_weights(covariance, signs, 1)]
        ),
        "gaps": (ranks, ranks),
    }
    if gaps.any():
        random, regularised = np.random.default_rng(seed), covariance + 1e-3 * np.diag(np.diag(covariance))
        root, precision, drawn = np.linalg.cholesky(regularised), np.linalg.inv(regularised), []
        for _ in range(100 if values.size < 200_000 else 20):
            noise = random.standard_normal(values.shape) @ root.T
            # What regression on the known cells fails to predict of the noise is the doubt in each gap.
            predicted = conditional_means(np.where(gaps, np.nan, noise), precision).values
            drawn.append(ranks_of((values + noise - predicted) @ weights))
        best, worst = np.quantile(drawn, [0.05, 0.95], axis=0, method="nearest")
        ranges["gaps"] = np.minimum(best, ranks), np.maximum(worst, ranks)
    return ranges
