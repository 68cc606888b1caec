"""Distances between rows that may have gaps, over the columns that both rows have, and their classical scaling."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array

_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class PairwiseMetric:
    """A distance between scaled rows. A sum over fewer columns is scaled up to all of them, as in R's `dist`."""

    name: str
    is_category: Array  # for each column; a mismatch there is a difference of 1
    coverage: float  # the share of the columns that a pair needs in common
    covariance: Array | None = None  # for Mahalanobis's

    def _mahalanobis_terms(self, differences: Array) -> Array:
        """Each difference times its element of S⁻¹d, where S is the covariance of the columns that are known."""
        assert self.covariance is not None
        known, terms = ~np.isnan(differences), np.full(differences.shape, np.nan)
        if known.all():
            return differences * np.linalg.solve(self.covariance, differences.T).T
        packed = np.packbits(known, axis=1)
        kinds = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
        for rows in np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1]):
            columns = np.flatnonzero(known[rows[0]])
            own = differences[np.ix_(rows, columns)]
            terms[np.ix_(rows, columns)] = own * np.linalg.solve(self.covariance[np.ix_(columns, columns)], own.T).T
        return terms

    def terms(self, first: Array, second: Array) -> Array:
        """What each column adds to the distance, or to its square, for rows that broadcast together. Gaps are NaN."""
        if self.name == "cosine":  # one minus the cosine is half the squared distance between unit vectors
            first, second = first + 0 * second, second + 0 * first
            lengths = (np.sqrt(np.nansum(rows**2, axis=-1, keepdims=True)) for rows in (first, second))
            a, b = (np.where(length > 0, length, np.nan) for length in lengths)
            return (first / a - second / b) ** 2 / 2
        differences = first - second
        if self.name == "mahalanobis":
            return self._mahalanobis_terms(differences.reshape(-1, differences.shape[-1])).reshape(differences.shape)
        if self.name in ("manhattan", "gower"):
            return np.abs(np.where(self.is_category, np.sign(differences), differences))
        return differences**2

    def _totals(self, terms: Array) -> Array:
        p, common = terms.shape[-1], (~np.isnan(terms)).sum(axis=-1)
        counts = np.where(common >= max(self.coverage * p, 1) - 1e-9, common, np.nan)
        means = np.maximum(np.nansum(terms, axis=-1), 0) / counts
        if self.name in ("kogut-singh", "gower"):
            return means
        if self.name == "cosine":
            return means * counts
        return means * p if self.name == "manhattan" else np.sqrt(means * p)

    def between(self, first: Array, second: Array) -> Array:
        """The distance from each row of `first` to each of `second`. It is NaN if they have too little in common."""
        blocks = []
        for block in np.array_split(first, min(len(first), 1 + len(first) * second.size // _BLOCK_CELLS)):
            stop_if_cancelled()
            blocks.append(self._totals(self.terms(block[:, None], second[None])))
        return np.vstack(blocks)

    def among(self, rows: Array) -> Array:
        """The distances among rows, equal in both directions to the last digit."""
        upper = np.triu(self.between(rows, rows), 1)
        return upper + upper.T


def complete_subset(distances: Array) -> Array:
    """Rows among which no distance is NaN, found by dropping in turn the row that has most."""
    blank, kept = np.isnan(distances), np.ones(len(distances), bool)
    counts = blank.sum(axis=1)
    while (counts * kept).any():
        worst = (counts * kept).argmax()
        kept[worst], counts = False, counts - blank[worst]
    return np.flatnonzero(kept)


def classical_scaling(distances: Array) -> tuple[Array, Array]:
    """Principal coordinates on two axes, and each axis's share of the positive eigenvalues."""
    squares = distances**2
    centred = (squares.mean(axis=0) + squares.mean(axis=1, keepdims=True) - squares - squares.mean()) / 2
    values, vectors = linalg.eigh(centred)
    values = np.where(values > 1e-10 * values[-1], values, 0)[::-1]
    return vectors[:, :-3:-1] * np.sqrt(values[:2]), values[:2] / (values.sum() or 1)
