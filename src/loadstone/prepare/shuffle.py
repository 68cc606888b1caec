"""A shuffle of the rows that depends only on their values and the seed, in memory or across partitions."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array

_COPIES_AT_A_TIME = 1_000_000


def _splitmix(bits: Array) -> Array:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def row_hashes(columns: list[Array], seed: int) -> Array:
    """A 64-bit hash of each row's values."""
    hashes = np.full(len(columns[0]), seed % 2**63 + 1, np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        # The last bits are rounded off, since they differ between a value typed and the same value computed.
        hashes = _splitmix(hashes + ((bits + np.uint64(2**11)) >> np.uint64(12)))
    return hashes


def _keys(hashes: Array, copies: Array) -> Array:
    """Sort keys that tell copies of a row apart by a count, or a sample would take all of them or none."""
    return _splitmix(hashes + copies.astype(np.uint64))


def shuffled(hashes: Array) -> Array:
    """The order of the rows in the shuffle."""
    order = np.argsort(hashes)
    is_first = np.diff(hashes[order], prepend=~hashes[order[:1]]) != 0
    if is_first.all():
        return order
    order = np.argsort(hashes, kind="stable")
    positions = np.arange(len(order))
    return order[np.argsort(_keys(hashes[order], positions - np.maximum.accumulate(np.where(is_first, positions, 0))))]


class _HashCounts(NamedTuple):
    hashes: Array  # distinct and sorted
    counts: Array


def _count_hashes(hashes: Array) -> _HashCounts:
    return _HashCounts(*np.unique(hashes, return_counts=True))


def _between(partition: _HashCounts, low: int, high: int) -> _HashCounts:
    span = slice(
        np.searchsorted(partition.hashes, np.uint64(low)), np.searchsorted(partition.hashes, np.uint64(high), "right")
    )
    return _HashCounts(partition.hashes[span].copy(), partition.counts[span].copy())


def _merged(partitions: Sequence[_HashCounts]) -> _HashCounts:
    if len(partitions) == 1:
        return partitions[0]
    hashes, counts = map(np.concatenate, zip(*partitions, strict=True))
    order = np.argsort(hashes, kind="stable")
    hashes, counts = hashes[order], counts[order]
    starts = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
    return _HashCounts(hashes[starts], np.add.reduceat(counts, starts) if len(starts) else counts)


def _candidates(limit: int, partition: _HashCounts) -> tuple[Array, Array, bool]:
    """The hashes and copy numbers that could come first in the shuffle, and whether any row has a copy."""
    ends, chunks = np.cumsum(partition.counts), [(partition.hashes[:0], partition.counts[:0])]
    n_rows = int(partition.counts.sum())
    for start in range(0, n_rows, _COPIES_AT_A_TIME):
        positions = np.arange(start, min(start + _COPIES_AT_A_TIME, n_rows))
        rows = np.searchsorted(ends, positions, "right")
        hashes, copies = partition.hashes[rows], positions - (ends - partition.counts)[rows]
        is_early = (_keys(hashes, copies) <= np.uint64(limit)) | ((hashes <= np.uint64(limit)) & (copies == 0))
        chunks.append((hashes[is_early], copies[is_early]))
    hashes, copies = map(np.concatenate, zip(*chunks, strict=True))
    return hashes, copies, n_rows > len(partition.hashes)


def _wanted_counts(wanted: Array, hashes: Array) -> tuple[Array, Array]:
    """Which of the wanted hashes a partition has, and how many copies of each."""
    counted = _count_hashes(hashes)
    positions = np.minimum(np.searchsorted(wanted, counted.hashes), len(wanted) - 1)
    is_wanted = wanted[positions] == counted.hashes
    return positions[is_wanted].astype(np.int32), counted.counts[is_wanted].astype(np.int32)


def first_of_shuffle(partitions: Partitions[Array], n_rows: int, size: int) -> tuple[list[tuple[Array, Array]], Array]:
    """The first rows of the shuffle of all the partitions' hashes, as `shuffled` would give them.

    For each partition, the hashes and copy numbers of its rows among them; and the order for all those together.
    """
    limit = min(int(2**64 * (size + 8 * size**0.5 + 20) / n_rows), 2**64 - 1)
    candidates = partitions.map(_count_hashes).shuffle(_between, _merged).collect(partial(_candidates, limit))
    hashes, copies = (np.concatenate([partition[side] for partition in candidates]) for side in (0, 1))
    first = np.argsort(_keys(hashes, copies) if any(partition[2] for partition in candidates) else hashes)[:size]
    hashes, copies = hashes[first], copies[first]
    wanted, which = np.unique(hashes, return_inverse=True)
    seen, asked, positions = np.zeros(len(wanted), np.int64), [], []
    for held, counts in partitions.collect(partial(_wanted_counts, wanted)):
        local_copies, here = copies - seen[which], np.zeros(len(wanted), np.int64)
        here[held] = counts
        positions.append(np.flatnonzero((local_copies >= 0) & (local_copies < here[which])))
        asked.append((hashes[positions[-1]], local_copies[positions[-1]]))
        seen += here
    return asked, np.argsort(np.concatenate(positions))


def rows_of(hashes: Array, asked: tuple[Array, Array]) -> Array:
    """Where a partition has these copies of these hashes."""
    wanted = np.unique(asked[0])
    if not len(wanted):
        return np.empty(0, np.intp)
    rows = np.flatnonzero(wanted[np.minimum(np.searchsorted(wanted, hashes), len(wanted) - 1)] == hashes)
    rows = rows[np.argsort(hashes[rows], kind="stable")]
    return rows[np.searchsorted(hashes[rows], asked[0]) + asked[1]]
