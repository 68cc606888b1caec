"""Pearson and Spearman correlations, each from the rows that have both its columns."""

import itertools
from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array, row_slices

_BLOCK_CELLS = 200_000


@dataclass(frozen=True)
class PairSums:
    """The sums behind pairwise-complete correlations.

    Entry (i, j) sums over the rows that have both i and j. Blocks with the same origin add up.
    """

    counts: Array
    sums: Array  # of column i
    squares: Array  # of column i
    products: Array

    def __add__(self, other: "PairSums") -> "PairSums":
        return PairSums(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def scatter(self) -> Array:
        return self.products - self.sums * self.sums.T / self.counts

    @property
    def covariance(self) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.scatter / (self.counts - 1)

    @property
    def correlations(self) -> Array:
        """Pearson's correlations, NaN where a column does not vary among the pair's rows."""
        with np.errstate(divide="ignore", invalid="ignore"):
            squares_about_mean = self.squares - self.sums**2 / self.counts
            squares_about_mean[~(squares_about_mean > 1e-12 * self.squares)] = np.nan
            return np.clip(self.scatter / np.sqrt(squares_about_mean * squares_about_mean.T), -1, 1)


class PairBlock:
    """Centred rows, laid out once so that any weighting of them is quick to sum."""

    def __init__(self, centred: Array) -> None:
        gaps = np.isnan(centred)
        self._gappy = np.flatnonzero(gaps.any(axis=1))
        self._values = np.where(gaps, 0, centred) if len(self._gappy) else centred
        self._squares = self._values**2
        self._gaps = gaps[self._gappy].astype(np.float64)

    def sums(self, weights: Array) -> PairSums:
        """Sums over all rows, less those over the few where the other column is missing."""
        lost = self._gaps * weights[self._gappy, None]
        missing = lost.sum(axis=0)
        return PairSums(
            weights.sum() - missing - missing[:, None] + self._gaps.T @ lost,
            (weights @ self._values)[:, None] - self._values[self._gappy].T @ lost,
            (weights @ self._squares)[:, None] - self._squares[self._gappy].T @ lost,
            (self._values.T * weights) @ self._values,
        )


def pair_sums(values: Array, weights: Array, origin: Array) -> PairSums:
    blocks = row_slices(len(values), max(2000, _BLOCK_CELLS // values.shape[1]))
    parts = (PairBlock(values[span] - origin).sums(weights[span]) for span in blocks)
    return sum(parts, next(parts))


def levels_of(values: Array) -> list[Array]:
    """Each column's distinct values."""
    return [np.unique(column[~np.isnan(column)]) for column in values.T]


def level_codes(values: Array, levels: list[Array]) -> Array:
    """Column x row: each value's place among its column's levels, or -1 for a gap."""
    codes = np.empty(values.shape[::-1], np.int32)
    for j, column in enumerate(values.T):
        codes[j] = np.where(np.isnan(column), -1, np.searchsorted(levels[j], column))
    return codes


def _midranks(codes: Array, weights: Array) -> Array:
    counts = np.bincount(codes, weights)
    return (np.cumsum(counts) - counts / 2 - counts.sum() / 2)[codes]


def spearman(codes: Array, weights: Array) -> Array:
    """Spearman's correlations. Ranks are taken afresh within each pair's rows, as R does."""
    has_gaps = codes.min(axis=1) < 0
    ranks = np.array([_midranks(column + 1, weights) for column in codes]).T
    matrix = pair_sums(ranks, weights, np.zeros(len(codes))).correlations
    for i, j in itertools.combinations(range(len(codes)), 2):
        if has_gaps[i] or has_gaps[j]:
            stop_if_cancelled()
            both = (codes[i] >= 0) & (codes[j] >= 0)
            shared = weights[both]
            a, b = _midranks(codes[i, both], shared), _midranks(codes[j, both], shared)
            norm = np.sqrt((shared @ a**2) * (shared @ b**2))
            matrix[i, j] = matrix[j, i] = shared @ (a * b) / norm if norm > 1e-9 else np.nan
    return matrix
