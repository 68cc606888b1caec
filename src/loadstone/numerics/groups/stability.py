"""Bootstrap stability of each cluster (Hennig, 2007)."""

from collections.abc import Callable

import numpy as np

from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array

HIGH, STABLE, UNTRUSTWORTHY = 0.85, 0.75, 0.6

# From the rows drawn, their weights and a seed, to their labels under each clustering.
Refit = Callable[[Array, Array, int], list[Array]]


def contingency_table(a: Array, b: Array, shape: tuple[int, int], weights: Array | None = None) -> Array:
    """The cross-table of two labellings."""
    return np.bincount(a * shape[1] + b, weights, shape[0] * shape[1]).reshape(shape)


def agreement(a: Array, b: Array) -> float:
    """The share of the first rows on which two labellings agree, by the worse of matching either to the other.

    A row that either labels -1 is not counted.
    """
    n = min(len(a), len(b))
    both = np.flatnonzero((a[:n] >= 0) & (b[:n] >= 0))
    shared = contingency_table(a[both], b[both], (a.max() + 1, b.max() + 1))
    return float(min(shared.max(axis=0).sum(), shared.max(axis=1).sum()) / max(len(both), 1))


def jaccard_matrix(shared: Array) -> Array:
    return shared / np.maximum(shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared, 1e-300)


def bootstrap_stability(labellings: list[Array], ks: list[int], refit: Refit, resamples: int, seed: int) -> list[Array]:
    """For each clustering, each cluster's mean Jaccard similarity to its best match in a resample.

    A cluster that is absent from a resample counts as not found again.
    """
    n = len(labellings[0])

    def one(index: int) -> list[Array]:
        random = np.random.default_rng([seed, index])
        counts = np.bincount(random.integers(n, size=n), minlength=n)
        rows = np.flatnonzero(counts)
        again = refit(rows, counts[rows].astype(np.float64), int(random.integers(2**31)))
        pairs = zip(labellings, again, ks, strict=True)
        return [
            jaccard_matrix(contingency_table(first[rows], second, (k, k))).max(axis=1) for first, second, k in pairs
        ]

    with one_blas_thread():
        return [np.mean(each, axis=0) for each in zip(*parallel_map(one, range(resamples)), strict=True)]
