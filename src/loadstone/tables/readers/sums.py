"""The arithmetic that finds rows which are sums of the rows above them.

Evidence is counted in digits: 3 means that chance would give such an agreement about once in a thousand tries.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ENOUGH_DIGITS = 5
_FIRST_WINDOW = 64
_MOST_OPEN_GROUPS = 200


class RowSum(NamedTuple):
    """A row that adds up those from `start` to just above it."""

    row: int
    start: int
    digits: float
    n_columns: int
    is_outsized: bool  # twice its largest part


@dataclass(frozen=True, kw_only=True)
class Figures:
    """The numbers of a table, with 0 for a gap, and what else marks a row as a total."""

    values: Floats
    steps: Floats  # what each column is rounded to
    is_worded: Flags  # its label has a word such as "total"
    has_blank: Flags  # it lacks a label that most rows have

    def upside_down(self) -> "Figures":
        return Figures(
            values=self.values[::-1], steps=self.steps, is_worded=self.is_worded[::-1], has_blank=self.has_blank[::-1]
        )


def as_matrix(columns: list[pl.Series]) -> Floats:
    """Rows by columns, with 0 for a gap."""
    values = np.array([column.cast(pl.Float64).to_numpy() for column in columns]).T
    return np.where(np.abs(values) < 1e100, values, 0.0)


def rounding_steps(values: Floats) -> Floats:
    """For each column, the largest power of ten that its first values are all multiples of."""
    steps = np.full(values.shape[1], 1e-6)
    for step in 10.0 ** np.arange(-5, 7):
        multiples = values[:1000] / step
        is_whole = np.abs(multiples - np.round(multiples)) <= 1e-13 * np.abs(multiples)
        steps[is_whole.all(axis=0)] = step
    return steps


def find_sums(figures: Figures) -> list[RowSum]:
    """The totals and subtotals, where there is enough evidence for them."""
    values = figures.values
    sums = _chain(figures)
    covered = np.zeros(len(values), bool)
    for found in sums:
        covered[found.start : found.row + 1] = True
    digits = [found.digits for found in sums]
    last = len(values) - 1
    everything, peaks = values[:last].sum(axis=0, keepdims=True), np.abs(values[:last]).max(axis=0, keepdims=True)
    total = _first_match(figures, np.array([last]), np.array([0]), everything, peaks)
    totals = [total] if total and total.digits >= ENOUGH_DIGITS and last > 2 else []
    if len(sums) > 1 and covered.mean() > 0.6 and sum(digits) > 1.5 * ENOUGH_DIGITS and np.mean(digits) > 2.5:
        return sums + totals  # a grand total may count the subtotals too
    if totals:
        return totals
    # A few sums amid other rows could be chance, as in 1, 2, 3.
    clear = (s for s in sums if s.is_outsized and s.row - s.start >= 4 and s.digits >= 1.5 * ENOUGH_DIGITS)
    return [found for found in clear if found.n_columns > 1 or figures.is_worded[found.row]]


def _chain(figures: Figures) -> list[RowSum]:
    """Each row that sums those since the last such row, or sums whole groups of them."""
    values, sums, start = figures.values, list[RowSum](), 0
    running = np.zeros(values.shape[1])  # of the rows so far that are not sums
    # For each recent group: where it began, the running sum there, and the largest part since.
    starts, bases, peaks = np.empty(0, np.intp), np.empty((0, len(running))), np.empty((0, len(running)))
    while start < len(values) and (found := _next_sum(figures, start)):
        for first, stop in ((start, found.start), (found.start, found.row)):
            if len(parts := values[first:stop]):
                starts, bases = np.append(starts, first), np.vstack([bases, running])
                peaks = np.maximum(np.vstack([peaks, np.zeros_like(running)]), np.abs(parts).max(axis=0))
                running = running + parts.sum(axis=0)
        old = slice(1, -_MOST_OPEN_GROUPS)
        starts, bases, peaks = np.delete(starts, old), np.delete(bases, old, axis=0), np.delete(peaks, old, axis=0)
        while found:
            sums.append(found)
            start, found = found.row + 1, None
            if start < len(values):
                found = _first_match(figures, np.full(len(starts), start), starts, running - bases, peaks)
        if len(sums) > 20 and np.mean([found.digits for found in sums[-20:]]) < 1:
            return []  # repeated rows, or ones and zeros
    return sums


def _next_sum(figures: Figures, start: int) -> RowSum | None:
    """The first row that sums all those from `start`, or looks like a total and sums the last few of them."""
    size, tried = _FIRST_WINDOW, start
    while True:
        window = figures.values[start : start + size]
        rows = np.arange(start + 1, start + len(window))
        sums, peaks = np.cumsum(window[:-1], axis=0), np.maximum.accumulate(np.abs(window[:-1]), axis=0)
        found = _first_match(figures, rows, np.full(len(rows), start), sums, peaks)
        stop = found.row if found else start + len(window)
        towers = (window[3:] > window[2:-1] + window[1:-2] + window[:-3]).mean(axis=1) > 0.5
        suspects = np.union1d(start + 3 + np.flatnonzero(towers), tried + np.flatnonzero(figures.is_worded[tried:stop]))
        for row in suspects[(suspects > tried) & (suspects < stop)][:20]:
            parts = figures.values[start:row][::-1][:1000]
            starts, peaks = row - 1 - np.arange(len(parts)), np.maximum.accumulate(np.abs(parts), axis=0)
            nearer = _first_match(figures, np.full(len(parts), row), starts, np.cumsum(parts, axis=0), peaks)
            if nearer and nearer.digits >= (3 if figures.is_worded[row] else 2 * ENOUGH_DIGITS):
                return nearer
        if found or len(window) < size:
            return found
        size, tried = 4 * size, stop - 1


def _first_match(
    figures: Figures, rows: NDArray[np.intp], starts: NDArray[np.intp], sums: Floats, peaks: Floats
) -> RowSum | None:
    """The first of `rows` that agrees with its row of `sums`, whose largest parts are `peaks`."""
    stated = figures.values[rows]
    size, error = np.abs(stated), np.abs(stated - sums)
    rounding = figures.steps * (1 + np.sqrt(rows - starts))[:, None] / 2
    agrees = (error <= np.minimum(rounding, 0.002 * size) + 1e-7 * size) & (size > 0)
    for at in np.flatnonzero(agrees.any(axis=1))[:1000]:
        row, same = int(rows[at]), agrees[at]
        # Being like its largest part shows nothing, as with one part or a counter. Nor does a repeated column.
        rest = np.abs(np.abs(sums[at]) - peaks[at])
        counts = same & (rest > 1e-9 * size[at])
        counts &= np.isin(np.arange(len(same)), np.unique(size[at], return_index=True)[1])
        precision = np.log10(rest[counts] / np.maximum(2 * error[at], figures.steps)[counts]).clip(0, 7)
        excess = np.log10(size[at, counts] / peaks[at, counts]).clip(-1, 2)
        hint = int(figures.is_worded[row]) + 2 * int(figures.has_blank[row])
        digits = float(precision.sum() + 2 * excess.sum() + hint) if counts.any() else 0.0
        n_given = np.count_nonzero(size[at])
        is_copy = not counts.any() and (error[at][same] <= 1e-9 * size[at, same]).sum() == n_given
        is_broad = hint or (precision >= 1).sum() >= min(2, len(same)) or is_copy
        if is_broad and (2 * same.sum() > n_given or digits >= ENOUGH_DIGITS):
            return RowSum(row, int(starts[at]), digits, int(same.sum()), bool((excess > 0.3).any()))
    return None
