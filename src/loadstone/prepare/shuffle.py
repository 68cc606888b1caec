"""A shuffle of the rows that depends only on their values and the seed, in memory or across parts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array

_COPIES_AT_A_TIME = 1_000_000


def _mixed(bits: Array) -> Array:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def row_hashes(columns: list[Array], seed: int) -> Array:
    hashes = np.full(len(columns[0]), seed % 2**63 + 1, np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        # The last bits are rounded off, since they differ between a value typed and the same value computed.
        hashes = _mixed(hashes + ((bits + np.uint64(2**11)) >> np.uint64(12)))
    return hashes


def _keys(hashes: Array, copies: Array) -> Array:
    """Copies of a row are told apart by a count, or a sample would take all of them or none."""
    return _mixed(hashes + copies.astype(np.uint64))


def shuffled(hashes: Array) -> Array:
    order = np.argsort(hashes)
    is_first = np.diff(hashes[order], prepend=~hashes[order[:1]]) != 0
    if is_first.all():
        return order
    order = np.argsort(hashes, kind="stable")
    places = np.arange(len(order))
    return order[np.argsort(_keys(hashes[order], places - np.maximum.accumulate(np.where(is_first, places, 0))))]


class _Counted(NamedTuple):
    hashes: Array  # distinct and sorted
    counts: Array


def _counted(hashes: Array) -> _Counted:
    return _Counted(*np.unique(hashes, return_counts=True))


def _between(part: _Counted, low: int, high: int) -> _Counted:
    span = slice(np.searchsorted(part.hashes, np.uint64(low)), np.searchsorted(part.hashes, np.uint64(high), "right"))
    return _Counted(part.hashes[span].copy(), part.counts[span].copy())


def _joined(parts: Sequence[_Counted]) -> _Counted:
    if len(parts) == 1:
        return parts[0]
    hashes, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(hashes, kind="stable")
    hashes, counts = hashes[order], counts[order]
    starts = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
    return _Counted(hashes[starts], np.add.reduceat(counts, starts) if len(starts) else counts)


def _early(limit: int, part: _Counted) -> tuple[Array, Array, bool]:
    """The hashes and copy numbers that could come first in the shuffle, and whether any row has a copy."""
    ends, found = np.cumsum(part.counts), [(part.hashes[:0], part.counts[:0])]
    n_rows = int(part.counts.sum())
    for start in range(0, n_rows, _COPIES_AT_A_TIME):
        places = np.arange(start, min(start + _COPIES_AT_A_TIME, n_rows))
        rows = np.searchsorted(ends, places, "right")
        hashes, copies = part.hashes[rows], places - (ends - part.counts)[rows]
        is_early = (_keys(hashes, copies) <= np.uint64(limit)) | ((hashes <= np.uint64(limit)) & (copies == 0))
        found.append((hashes[is_early], copies[is_early]))
    hashes, copies = map(np.concatenate, zip(*found, strict=True))
    return hashes, copies, n_rows > len(part.hashes)


def _held(wanted: Array, hashes: Array) -> tuple[Array, Array]:
    """Which of the wanted hashes a part has, and how many copies of each."""
    own = _counted(hashes)
    places = np.minimum(np.searchsorted(wanted, own.hashes), len(wanted) - 1)
    is_wanted = wanted[places] == own.hashes
    return places[is_wanted].astype(np.int32), own.counts[is_wanted].astype(np.int32)


def first_of_shuffle(parts: Partitions[Array], n_rows: int, size: int) -> tuple[list[tuple[Array, Array]], Array]:
    """The first rows of the shuffle of all the parts' hashes, as `shuffled` would give them.

    For each part, the hashes and copy numbers of its rows among them; and the order for all those together.
    """
    limit = min(int(2**64 * (size + 8 * size**0.5 + 20) / n_rows), 2**64 - 1)
    early = parts.map(_counted).shuffle(_between, _joined).collect(partial(_early, limit))
    hashes, copies = (np.concatenate([part[side] for part in early]) for side in (0, 1))
    first = np.argsort(_keys(hashes, copies) if any(part[2] for part in early) else hashes)[:size]
    hashes, copies = hashes[first], copies[first]
    wanted, which = np.unique(hashes, return_inverse=True)
    seen, asked, places = np.zeros(len(wanted), np.int64), [], []
    for held, counts in parts.collect(partial(_held, wanted)):
        own, here = copies - seen[which], np.zeros(len(wanted), np.int64)
        here[held] = counts
        places.append(np.flatnonzero((own >= 0) & (own < here[which])))
        asked.append((hashes[places[-1]], own[places[-1]]))
        seen += here
    return asked, np.argsort(np.concatenate(places))


def rows_of(hashes: Array, asked: tuple[Array, Array]) -> Array:
    """Where a part has these copies of these hashes."""
    wanted = np.unique(asked[0])
    if not len(wanted):
        return np.empty(0, np.intp)
    rows = np.flatnonzero(wanted[np.minimum(np.searchsorted(wanted, hashes), len(wanted) - 1)] == hashes)
    rows = rows[np.argsort(hashes[rows], kind="stable")]
    return rows[np.searchsorted(hashes[rows], asked[0]) + asked[1]]
