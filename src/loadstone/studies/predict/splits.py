"""Which rows train and which are tested. Records come shuffled, so no splitter needs a seed."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array

Split = tuple[Array, Array]
_TEST_SHARE = 0.25


@dataclass(frozen=True)
class Splitter:
    """Splits records into training and test rows. Each array has an entry per record."""

    y: Array
    groups: Array  # numbered from 0 in order of first appearance; rows of one group stay together
    dates: Array | None = None

    def _stratified_folds(self, rows: Array, n_folds: int) -> Array:
        """A fold for each row. Groups are dealt out in order of their outcome, so that every fold is alike."""
        _, groups = np.unique(self.groups[rows], return_inverse=True)
        outcomes = np.bincount(groups, self.y[rows]) / np.bincount(groups)
        return (np.argsort(np.argsort(outcomes, kind="stable")) % n_folds)[groups]

    def _periods(self, rows: Array, shares: Array) -> Array:
        """Each row's period, where the periods end at these shares of the rows and never within one date."""
        assert self.dates is not None
        dates = self.dates[rows]
        ends = np.minimum(np.quantile(dates, shares, method="lower"), dates[dates < dates.max()].max(initial=-np.inf))
        return np.searchsorted(np.unique(ends), dates)

    def folds(self, rows: Array, n_folds: int) -> list[Split]:
        """Folds that test every row once. With dates, a fold is a stretch of time."""
        if self.dates is None:
            fold = self._stratified_folds(rows, n_folds)
        else:
            fold = self._periods(rows, np.arange(1, n_folds) / n_folds)
        return [(rows[fold != f], rows[fold == f]) for f in np.unique(fold) if (fold != f).any()]

    def for_tuning(self, rows: Array, n_folds: int) -> list[Split]:
        """Folds to tune on. With dates, each is tested on the period after its training rows."""
        if self.dates is None:
            return self.folds(rows, n_folds)
        period = self._periods(rows, np.linspace(0.4, 1, n_folds + 1)[:-1])
        forward = [(rows[period < p], rows[period == p]) for p in np.unique(period)[1:]]
        return forward or Splitter(self.y, self.groups).folds(rows, n_folds)  # if these rows share one date

    def held_out(self, rows: Array) -> Split:
        """One split, with a quarter of the rows to test on: the latest, if there are dates."""
        if self.dates is None:
            is_test = self._stratified_folds(rows, round(1 / _TEST_SHARE)) == 0
        else:
            is_test = self._periods(rows, np.array([1 - _TEST_SHARE])) > 0
        return rows[~is_test], rows[is_test]


def factorize(keys: Array) -> Array:
    """A code for each key, from 0 in order of first appearance."""
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True, axis=0)
    return np.argsort(np.argsort(firsts))[codes.ravel()]
