"""Lloyd's rounds from given centres, over blocks of rows."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import UNWEIGHTED, Array, Block, Rows
from loadstone.numerics.kmeans.rounds import ROWS, UNASSIGNED, measure, move_centres, reassign, restart_empty


@dataclass(frozen=True)
class Clustering:
    centres: Array
    labels: Array
    inertia: float
    rounds: int
    converged: bool
    starts: int = 1


def _no_drift(k: int) -> Array:
    drift = np.zeros(k + 1)
    drift[UNASSIGNED] = np.inf
    return drift


def lloyd(rows: Rows, start: Array, max_rounds: int, tolerance: float, trail: list[Array] | None = None) -> Clustering:
    """Run until no row moves, or the centres' squared moves add up to `tolerance` or less.

    Weights must be positive. `trail` collects the centres that each round began with.
    """
    k, n_columns = start.shape
    centres = np.array(start, rows.dtype, order="C")
    means, sizes, drift = centres.astype(np.float64), np.zeros((k, 2)), _no_drift(k)
    labels, expiry = np.full(len(rows), UNASSIGNED, np.int32), np.zeros(len(rows))

    def reassign_block(block: Block) -> tuple[int, Array]:
        pull = np.zeros((k, n_columns + 2))
        span = block.span
        return reassign(block.values, block.weights, centres, drift, labels[span], expiry[span], pull), pull

    rounds, shift = 0, np.inf
    while True:
        if trail is not None:
            trail.append(centres.copy())
        moves, pulls = zip(*rows.map(reassign_block, k), strict=True)
        pull = sum(pulls[1:], pulls[0])
        converged = shift <= tolerance or not any(moves)
        # The last pass only labels the rows, unless it leaves a cluster empty.
        is_last = shift <= tolerance or rounds >= max_rounds
        if is_last and (sizes[:, ROWS] + pull[:, ROWS]).all():
            break
        if rounds > max_rounds + 2 * k:
            raise DataError(
                f"The rows are too close together or too far apart to form {k} clusters in {rows.dtype}. Rescale "
                "the columns."
            )
        rounds += 1
        shift = move_centres(means, centres, sizes, pull, drift)
        if shift == np.inf:
            farthest = _measure_all(rows, centres, labels)[1]
            restart_empty(rows.take(slice(farthest, farthest + 1)), centres, sizes, drift)
        elif converged and not any(moves):
            break
    return Clustering(centres, labels, _measure_all(rows, centres, labels)[0], rounds, converged)


def _measure_all(rows: Rows, centres: Array, labels: Array) -> tuple[float, int]:
    """The inertia, and the row farthest from its centre."""

    def measure_block(block: Block) -> tuple[float, float, int]:
        inertia, farthest, row = measure(block.values, block.weights, centres, labels[block.span])
        return inertia, farthest, block.span.start + row

    parts = rows.map(measure_block)
    return sum(part[0] for part in parts), max(parts, key=lambda part: part[1])[2]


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
    return _measure_all(rows, centres, labels)[0]
