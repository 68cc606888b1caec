"""Which rows train and which are tested. Records come shuffled, so no splitter needs a seed."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array

Split = tuple[Array, Array]
HELD_OUT = 0.25


@dataclass(frozen=True)
class Splitter:
    """Each array has an entry per record."""

    truth: Array
    groups: Array  # numbered from 0 in order of first appearance; rows of one group stay together
    dates: Array | None = None

    def _dealt(self, rows: Array, n_folds: int) -> Array:
        """A fold for each row. Groups are dealt out in order of their outcome, so that every fold is alike."""
        _, groups = np.unique(self.groups[rows], return_inverse=True)
        outcomes = np.bincount(groups, self.truth[rows]) / np.bincount(groups)
        return (np.argsort(np.argsort(outcomes, kind="stable")) % n_folds)[groups]

    def _periods(self, rows: Array, shares: Array) -> Array:
        """Each row's period, where the periods end at these shares of the rows and never within one date."""
        assert self.dates is not None
        dates = self.dates[rows]
        ends = np.minimum(np.quantile(dates, shares, method="lower"), dates[dates < dates.max()].max(initial=-np.inf))
        return np.searchsorted(np.unique(ends), dates)

    def folds(self, rows: Array, n_folds: int) -> list[Split]:
        """Every row is tested once. With dates, a fold is a stretch of time."""
        fold = (
            self._dealt(rows, n_folds) if self.dates is None else self._periods(rows, np.arange(1, n_folds) / n_folds)
        )
        return [(rows[fold != f], rows[fold == f]) for f in np.unique(fold) if (fold != f).any()]

    def for_tuning(self, rows: Array, n_folds: int) -> list[Split]:
        if self.dates is None:
            return self.folds(rows, n_folds)
        period = self._periods(rows, np.linspace(0.4, 1, n_folds + 1)[:-1])
        forward = [(rows[period < p], rows[period == p]) for p in np.unique(period)[1:]]
        return forward or Splitter(self.truth, self.groups).folds(rows, n_folds)  # if these rows share one date

    def held_out(self, rows: Array) -> Split:
        is_test = (
            self._dealt(rows, round(1 / HELD_OUT)) == 0
            if self.dates is None
            else self._periods(rows, np.array([1 - HELD_OUT])) > 0
        )
        return rows[~is_test], rows[is_test]


def first_seen(keys: Array) -> Array:
    """Equal keys get one number, in order of first appearance."""
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True, axis=0)
    return np.argsort(np.argsort(firsts))[codes.ravel()]
