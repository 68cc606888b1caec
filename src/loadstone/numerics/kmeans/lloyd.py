"""Lloyd's rounds from given centres, over blocks of rows."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.partitions import add_nested
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import UNWEIGHTED, AnyRows, Array, Block, PartitionedRows, Rows, read_only, row_slices
from loadstone.numerics.kmeans.rounds import (
    ROWS,
    UNASSIGNED,
    WEIGHT,
    measure_inertia,
    move_centres,
    reassign,
    restart_empty,
)

_CACHED_CELLS = 400_000


@dataclass(frozen=True, kw_only=True)
class Clustering:
    """A k-means solution, with how its run ended."""

    centres: Array
    labels: Array  # empty if the rows lie on a cluster
    masses: Array  # the weight of each cluster
    inertia: float
    rounds: int
    converged: bool
    starts: int = 1


class _InertiaSummary(NamedTuple):
    inertia: float
    distance: float  # squared, of the row that is farthest from its centre
    farthest: Array


def _no_drift(k: int) -> Array:
    drift = np.zeros(k + 1)
    drift[UNASSIGNED] = np.inf
    return drift


class _Assignment:
    """The labels and bounds of rows in memory, kept from round to round."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._expiry = rows, np.zeros(len(rows))
        self.labels = np.full(len(rows), UNASSIGNED, np.int32)

    def reassign(self, centres: Array, drift: Array, with_delta: bool = True) -> tuple[int, Array]:
        """How many rows moved, and the change in each cluster's sums."""
        centres, drift = np.array(centres), np.array(drift)  # arrays that were sent may be read-only

        def reassign_block(block: Block) -> tuple[int, Array]:
            delta, span = np.zeros((len(centres) if with_delta else 0, centres.shape[1] + 2)), block.span
            moves = reassign(block.values, block.weights, centres, drift, self.labels[span], self._expiry[span], delta)
            return moves, delta

        moves, deltas = zip(*self._rows.map(reassign_block, len(centres)), strict=True)
        return sum(moves), sum(deltas[1:], deltas[0])

    def measure_inertia(self, centres: Array) -> _InertiaSummary:
        return _measured(self._rows, centres, self.labels)


def _resumed(before: Array | None, rows: Rows) -> _Assignment:
    assignment = _Assignment(rows)
    if before is not None:
        assignment.reassign(before, _no_drift(len(before)), with_delta=False)
    return assignment


def _round_of_part(before: Array | None, centres: Array, drift: Array, rows: Rows) -> tuple[int, Array]:
    """One part's reassignment, a block at a time so that each is still in cache for its second pass."""
    spans = row_slices(len(rows), _CACHED_CELLS // rows.n_columns)
    blocks = [Rows(rows.matrix[span], rows.weights[span]) for span in spans]
    results = parallel_map(lambda block: _resumed(before, block).reassign(centres, drift), blocks)
    return functools.reduce(add_nested, results)


class _PartitionedAssignment:
    """The assignment of partitioned rows.

    No part keeps anything between rounds, so a lost worker loses nothing.
    Each labels its rows by the last centres again, after which the bounds spare most rows a second look.
    """

    labels = np.empty(0, np.int32)

    def __init__(self, rows: PartitionedRows) -> None:
        self._parts = rows.partitions
        self._drift: Array | float = 0.0
        self._before: Array | None = None

    def reassign(self, centres: Array, drift: Array) -> tuple[int, Array]:
        before, since = self._before, np.append(drift[:-1] - self._drift, np.inf)
        self._before, self._drift = centres.copy(), drift[:-1].copy()
        return self._parts.reduce(functools.partial(_round_of_part, before, centres, since))

    def measure_inertia(self, centres: Array) -> _InertiaSummary:
        before = self._before
        return self._parts.reduce(lambda rows: _resumed(before, rows).measure_inertia(centres), _merged)


def lloyd(
    rows: AnyRows, start: Array, max_rounds: int, tolerance: float, trail: list[Array] | None = None
) -> Clustering:
    """Run until no row moves, or the centres' squared moves add up to `tolerance` or less.

    Weights must be positive. `trail` collects the centres that each round began with.
    """
    k, centres = len(start), np.array(start, rows.dtype, order="C")
    means, sizes, drift = centres.astype(np.float64), np.zeros((k, 2)), _no_drift(k)
    assignment = _Assignment(rows) if isinstance(rows, Rows) else _PartitionedAssignment(rows)
    rounds, shift = 0, np.inf
    while True:
        if trail is not None:
            trail.append(centres.copy())
        moves, delta = assignment.reassign(centres, drift)
        delta = np.require(delta, requirements="W")
        converged = shift <= tolerance or not moves
        # The last pass only labels the rows, unless it leaves a cluster empty.
        is_last = shift <= tolerance or rounds >= max_rounds
        if is_last and (sizes[:, ROWS] + delta[:, ROWS]).all():
            break
        if rounds > max_rounds + 2 * k:
            raise DataError(
                f"The rows are too close together or too far apart to form {k} clusters in {rows.dtype}. Rescale "
                "the columns."
            )
        rounds += 1
        shift = move_centres(means, centres, sizes, delta, drift)
        if shift == np.inf:
            restart_empty(read_only(assignment.measure_inertia(centres).farthest), centres, sizes, drift)
        elif converged and not moves:
            break
    masses = sizes[:, WEIGHT] + delta[:, WEIGHT]
    return Clustering(
        centres=centres,
        labels=assignment.labels,
        masses=masses,
        inertia=assignment.measure_inertia(centres).inertia,
        rounds=rounds,
        converged=converged,
    )


def _merged(a: _InertiaSummary, b: _InertiaSummary) -> _InertiaSummary:
    return (a if a.distance >= b.distance else b)._replace(inertia=a.inertia + b.inertia)


def _measured(rows: Rows, centres: Array, labels: Array) -> _InertiaSummary:
    centres = np.array(centres)

    def measure_block(block: Block) -> _InertiaSummary:
        inertia, distance, row = measure_inertia(block.values, block.weights, centres, labels[block.span])
        return _InertiaSummary(inertia, distance, block.values[row : row + 1].copy())

    return functools.reduce(_merged, rows.map(measure_block))


def nearest_centres(rows: Rows, centres: Array) -> Array:
    """Each row's nearest centre, by the same arithmetic as the fit."""
    centres = np.array(centres, rows.dtype, order="C")
    labels, drift = np.full(len(rows), UNASSIGNED, np.int32), _no_drift(len(centres))

    def label_block(block: Block) -> None:
        expiry = np.zeros(len(block.values))
        reassign(block.values, UNWEIGHTED, centres, drift, labels[block.span], expiry, np.zeros((0, 0)))

    rows.map(label_block, len(centres))
    return labels


def inertia_of(rows: Rows, centres: Array, labels: Array | None = None) -> float:
    """The weighted sum of squared distances to the rows' centres, by default their nearest."""
    centres = np.array(centres, rows.dtype, order="C")
    labels = nearest_centres(rows, centres) if labels is None else labels.astype(np.int32)
    return _measured(rows, centres, labels).inertia
