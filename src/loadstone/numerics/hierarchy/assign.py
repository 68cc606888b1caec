"""Placing new rows: each goes to the cluster that the linkage itself would merge it with."""

from collections.abc import Callable
from typing import Any

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import COPIED_CELLS, Array, row_slices
from loadstone.numerics.distances import squared_distances

_REDUCTIONS: dict[str, np.ufunc] = {"average": np.add, "complete": np.maximum, "single": np.minimum}


def distances_to(rows: Array, metric: Any = "euclidean") -> Callable[[Array], Array]:
    """A function that measures new rows against these. `metric` is SciPy's name, or a function of two tables."""
    if callable(metric):
        return lambda new: np.asarray(metric(new, rows))
    if metric == "euclidean":
        # Transposed, because the kernel runs its lanes along the first table, which should be the long one.
        return lambda new: np.sqrt(squared_distances(rows, new)).T
    from scipy.spatial.distance import cdist

    # Left alone, SciPy would take these scales from the new rows too.
    scale = {}
    if metric in ("seuclidean", "se", "s"):
        scale["V"] = rows.var(axis=0, ddof=1)
    if metric in ("mahalanobis", "mahal", "mah"):
        scale["VI"] = np.linalg.inv(np.atleast_2d(np.cov(rows.T)))
    return lambda new: cdist(new, rows, metric, **scale)


def assign_by_ward(new: Array, values: Array, labels: Array, weights: Array | None = None) -> Array:
    """The cluster whose sum of squares each new row would raise least. Ties go to the lowest label."""
    weights = np.ones(len(values)) if weights is None else weights
    sizes = np.bincount(labels, weights)
    origin = values[0].astype(np.float64)
    centres = np.column_stack([np.bincount(labels, weights * column) / sizes for column in (values - origin).T])
    return _least(new, len(sizes), lambda block: squared_distances(block - origin, centres) * (sizes / (sizes + 1)))


def assign_by_distances(
    new: Array, distances: Callable[[Array], Array], labels: Array, method: str, weights: Array | None = None
) -> Array:
    """The cluster at the least mean, greatest or least distance. Ties go to the lowest label.

    `distances` takes a block of `new` and gives its distances to the rows that have `labels`.
    """
    order = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[order], np.arange(labels.max() + 1))
    weights = np.ones(len(labels)) if weights is None else weights
    shares = (weights / np.bincount(labels, weights)[labels])[order] if method == "average" else 1.0

    def costs(block: Array) -> Array:
        return _REDUCTIONS[method].reduceat(distances(block).take(order, axis=1) * shares, starts, axis=1)

    return _least(new, len(labels), costs)


def _least(new: Array, cells_per_row: int, costs: Callable[[Array], Array]) -> Array:
    def choose(span: slice) -> Array:
        block_costs = costs(new[span])
        if (undefined := np.isnan(block_costs).any(axis=1)).any():
            raise DataError(f"The distances of the row at index {span.start + undefined.argmax()} are undefined.")
        return block_costs.argmin(axis=1)

    blocks = row_slices(len(new), COPIED_CELLS // (cells_per_row + new.shape[1]))
    return np.concatenate([np.empty(0, np.intp), *parallel_map(choose, blocks)])
