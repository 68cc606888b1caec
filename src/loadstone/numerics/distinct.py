"""The distinct rows of a table, in an order that the table's own order does not change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import AnyRows, Array, block_slices, read_only
from loadstone.numerics.jit.kernel import kernel

_SIGN = np.uint64(1 << 63)
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@dataclass(frozen=True, kw_only=True)
class DistinctRows:
    """A table's distinct rows, or points. Point `i` stands for the rows `members[starts[i] : starts[i + 1]]`."""

    values: Array
    members: Array
    starts: Array
    firsts: Array  # a row for each point
    largest: float  # the greatest magnitude in the table, or NaN if it has gaps

    def __len__(self) -> int:
        return len(self.firsts)

    def take(self, points: Array | slice) -> Array:
        return read_only(self.values.take(self.firsts[points], axis=0))

    @cached_property
    def point_of(self) -> Array:
        points = np.empty(len(self.members), np.int64)
        points[self.members] = np.repeat(np.arange(len(self)), np.diff(self.starts))
        return points

    @cached_property
    def ranks(self) -> Array:
        """Each point's place when sorted by the first column, then by the second, and so on."""
        order = np.argsort(first := self.values[self.firsts, 0])
        if (np.diff(first[order]) > 0).all():
            return np.argsort(order)
        bits = (self.take(slice(None)) + 0.0).view(np.uint64)
        sortable = np.where(bits >= _SIGN, ~bits, bits | _SIGN).astype(">u8")
        return np.argsort(np.argsort(sortable.view(f"S{8 * bits.shape[1]}").ravel(), kind="stable"))


def distinct_rows(values: Array) -> DistinctRows:
    """The rows of a float64 table, grouped by their bits and ordered by a hash of them."""
    bits, hashes = values.view(np.uint64), np.empty(len(values), np.uint64)

    def hash_block(span: slice) -> int:
        with np.errstate(over="ignore"):
            return _hash_rows(bits[span], hashes[span])

    largest = max(parallel_map(hash_block, block_slices(len(values), 30 * values.shape[1])))
    members = np.argsort(hashes)
    hashes = hashes[members]
    is_first = np.ones(len(values) + 1, bool)
    repeats = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
    for span in block_slices(len(repeats), 100 * values.shape[1]):
        places = repeats[span]
        is_first[places] = (bits[members[places]] != bits[members[places - 1]]).any(axis=1)
    starts = np.flatnonzero(is_first)
    if len(repeats):  # equal rows go in the table's order
        members = np.sort(np.cumsum(is_first[:-1]) * len(values) + members) % len(values)
    return DistinctRows(
        values=values,
        members=read_only(members),
        starts=read_only(starts),
        firsts=read_only(members[starts[:-1]]),
        largest=float(np.uint64(largest).view(float)),
    )


def weighted_distinct_rows(values: Array, weights: Array) -> tuple[Array, Array]:
    """The first of each set of equal rows that has weight, in an order set by their values, and the sets' weights."""
    counted = np.flatnonzero(weights)
    cells = _canonical(np.asarray(values[counted], np.float64))
    distinct = distinct_rows(cells)
    order = np.argsort(_row_bytes(distinct.take(slice(None))), kind="stable")
    return counted[distinct.firsts[order]], np.bincount(distinct.point_of, weights[counted])[order]


def count_distinct_rows(rows: AnyRows, enough: int) -> int:
    """How many different rows there are, reading and counting no further than `enough`."""
    seen: set[bytes] = set()
    start, size = 0, 2 * enough
    while start < len(rows) and len(seen) < enough:
        seen.update(_row_bytes(_canonical(rows.take(slice(start, start + size)))).tolist())
        start, size = start + size, min(4 * size, 1 + 1_000_000 // rows.n_columns)
    return min(len(seen), enough)


def _canonical(values: Array) -> Array:
    """A copy in which equal values have equal bits: -0.0 becomes 0.0, and there is one kind of NaN."""
    cells = values + 0.0
    cells[np.isnan(cells)] = np.nan
    return read_only(cells)


def _row_bytes(values: Array) -> Array:
    return values.view(f"V{values.itemsize * values.shape[1]}").ravel()


@kernel
def _hash_rows(bits: Array, hashes: Array) -> int:
    """Fill `hashes`, and return the bits of the greatest magnitude."""
    largest = np.uint64(0)
    for row in range(len(bits)):
        summed = np.uint64(0)
        for column in range(bits.shape[1]):
            cell = bits[row, column]
            largest = cell & ~_SIGN if cell & ~_SIGN > largest else largest
            mixed = ((cell ^ (cell >> _HALF)) + np.uint64(column + 1) * _OTHER_ODD) * _ODD
            mixed = (mixed ^ (mixed >> _HALF)) * _OTHER_ODD
            summed += mixed ^ (mixed >> _HALF)
        hashes[row] = summed
    return largest  # type: ignore[return-value]
