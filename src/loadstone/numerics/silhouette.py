"""Exact silhouettes (Rousseeuw, 1987) for several labellings at once, with no large n x n matrix.

Rows that share a cluster in every labelling form a cell. Distances are summed once per cell, so nine
labellings cost little more than one.
"""

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, block_slices, read_only
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.jit.panels import as_panels, distances_to_two
from loadstone.numerics.jit.simd import filled, load, multiply_add, root, store, width
from loadstone.numerics.wide import WIDE, distances_by_products

_MOST_PAIRED_ROWS = 2_000
_MOST_SUMS = 1_000_000  # per block, which bounds memory when there are thousands of clusters


@kernel
def _sum_distances(
    panels: Array, values: Array, weights: Array, cell_ends: Array, cell_clusters: Array, sums: Array
) -> None:
    """Add to `sums[cluster, row]` the weighted distances from each panelled row to the cluster's rows."""
    n_panels, n_columns, _ = panels.shape
    lanes = width(panels)
    # A stretch of rows stays in the cache while every panel passes over it.
    stretch = max(32_768 // n_columns, 16)
    first = 0
    for cell in range(len(cell_ends)):
        while first < cell_ends[cell]:
            last = min(first + stretch, cell_ends[cell]) - 1
            for panel in range(n_panels):
                summed = filled(panels, 0.0)
                for a in range(first, last + 1, 2):
                    to_a, to_b = distances_to_two(panels, panel * n_columns * lanes, values, a, min(a + 1, last))
                    summed = multiply_add(root(to_a), weights[a], summed)
                    summed = multiply_add(root(to_b), weights[a + 1] if a < last else 0.0, summed)
                for labelling in range(cell_clusters.shape[1]):
                    place = (cell_clusters[cell, labelling] * n_panels + panel) * lanes
                    store(sums, place, load(sums, place) + summed)
            first = last + 1


def silhouettes(values: Array, labellings: Array, weights: Array | None = None) -> Array:
    """Each row's silhouette under each labelling (labellings x rows, clusters numbered from 0).

    A row alone in its cluster scores 0. A weight counts as that many copies of the row.
    """
    values = np.asarray(values, np.float64)
    weights = np.ones(len(values)) if weights is None else weights
    if values.shape[1] >= WIDE and len(values) <= _MOST_PAIRED_ROWS and labellings.max() < 100:
        return silhouettes_of_distances(distances_by_products(values), labellings, weights)
    firsts, clusters = _global_labels(labellings)
    order = np.lexsort(clusters)
    in_order = clusters[:, order]
    cell_ends = np.append(np.flatnonzero(np.diff(in_order).any(axis=0)) + 1, len(values))
    cells = read_only(cell_ends, np.int64), read_only(in_order[:, cell_ends - 1].T, np.int64)
    sorted_rows = read_only(values[order]), read_only(weights[order], np.float64)
    sizes = np.bincount(clusters.ravel(), np.tile(weights, len(clusters)))

    def score_block(span: slice) -> Array:
        panels = as_panels(values[span])
        sums = np.zeros((firsts[-1], len(panels) * width(panels)))
        _sum_distances(panels, *sorted_rows, *cells, sums)
        return _scores(sums[:, : span.stop - span.start], sizes, clusters[:, span], firsts, weights[span])

    blocks = block_slices(len(values), len(values) * (values.shape[1] + 10) / 8, max(64, _MOST_SUMS // firsts[-1]))
    return np.concatenate(parallel_map(score_block, blocks), axis=1)


def _scores(sums: Array, sizes: Array, labels: Array, firsts: Array, weights: Array) -> Array:
    """Silhouettes from each row's summed distances to each cluster."""
    rows = np.arange(sums.shape[1])
    n_others = sizes[labels] - np.minimum(weights, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        within = sums[labels, rows] / n_others
        means = np.where(sizes[:, None] > 0, sums / sizes[:, None], np.inf)
        means[labels, rows] = np.inf
        between = np.minimum.reduceat(means, firsts[:-1], axis=0)
        return np.nan_to_num(np.where(n_others > 0, (between - within) / np.maximum(between, within), 0))


def silhouettes_of_distances(distances: Array, labellings: Array, weights: Array) -> Array:
    """Each row's silhouette under each labelling, from a square matrix of any metric."""
    firsts, clusters = _global_labels(labellings)
    members = (clusters[:, None, :] == np.arange(firsts[-1])[:, None]).any(axis=0) * weights
    return _scores(members @ distances, members.sum(axis=1), clusters, firsts, weights)


def _global_labels(labellings: Array) -> tuple[Array, Array]:
    """Where each labelling's clusters start, and the labels numbered on from one labelling to the next."""
    firsts = np.concatenate([[0], np.cumsum(labellings.max(axis=1) + 1)])
    return firsts, labellings + firsts[:-1, None]
