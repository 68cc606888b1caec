"""Swaps of a medoid for another row, after FasterPAM (Schubert and Rousseeuw, 2021).

One pass over the rows prices a candidate against every medoid. Candidates are priced a batch at a time, which
vectorises, and a batch's best swap is made at once. Medoids never coincide, so that each keeps at least its own row.
"""

from typing import NamedTuple

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import BLOCK_OPERATIONS, Array, read_only
from loadstone.numerics.jit.kernel import kernel

_BATCH = 64
# A swap must save this share of the cost, so that rounding cannot make two swaps undo each other for ever.
LEAST_SAVING = 1e-11
# A handful is usual. Only a matrix that is not quite symmetric could go on swapping.
_MOST_PASSES_PER_MEDOID = 100


class NearestTwo(NamedTuple):
    """Each row's nearest medoid, and its distances to that one and to the next."""

    labels: Array
    nearest: Array
    second: Array


def nearest_two(to_medoids: Array) -> NearestTwo:
    """Each row's nearest two medoids, from distances laid out as medoids x rows."""
    ranking = _empty_nearest_two(to_medoids.shape[1])
    _rank(read_only(to_medoids), np.arange(len(to_medoids)), ranking)
    return ranking


def swap_changes(to_candidates: Array, weights: Array, ranking: NearestTwo, k: int) -> Array:
    """Medoids x candidates: how each swap changes the cost of these rows."""
    changes = np.empty((k, to_candidates.shape[1]))
    _price(read_only(to_candidates), 0, to_candidates.shape[1], read_only(weights), ranking, changes)
    return changes


def seed_medoids(distances: Array, weights: Array, k: int, random: np.random.Generator) -> Array:
    """Rows drawn by their distance from those before, and fewer than `k` if all the rest are at distance 0."""
    chosen: list[int] = []
    nearest = np.ones(len(weights))
    while len(chosen) < k and (chances := weights * nearest).any():
        chosen.append(int(random.choice(len(chances), p=chances / chances.sum())))
        nearest = np.minimum(nearest if len(chosen) > 1 else np.inf, distances[chosen[-1]])
    return np.array(chosen, np.intp)


def swap_to_convergence(distances: Array, weights: Array, medoids: Array) -> float:
    """Swap `medoids` in place until no swap helps, and return their cost."""
    ranking = _empty_nearest_two(len(weights))
    batches = -(-len(weights) // _BATCH)
    step = max(1, BLOCK_OPERATIONS // (len(weights) * (_BATCH + len(medoids))))
    position, left = 0, batches
    while left and position < _MOST_PASSES_PER_MEDOID * len(medoids) * batches:
        stop_if_cancelled()
        left = _sweep(distances, weights, medoids, ranking, position, position + step, left)
        position += step
    return float((weights * ranking.nearest).sum())


def _empty_nearest_two(n_rows: int) -> NearestTwo:
    return NearestTwo(np.zeros(n_rows, np.intp), np.empty(n_rows), np.empty(n_rows))


@kernel
def _rank(distances: Array, medoids: Array, ranking: NearestTwo) -> None:
    labels, nearest, second = ranking
    for row in range(len(labels)):
        nearest[row] = second[row] = np.inf
    for label in range(len(medoids)):
        to_medoid = distances[medoids[label]]
        for row in range(len(labels)):
            distance, best = to_medoid[row], nearest[row]
            labels[row] = label if distance < best else labels[row]
            second[row] = min(second[row], max(distance, best))
            nearest[row] = min(distance, best)


@kernel
def _price(distances: Array, start: int, stop: int, weights: Array, ranking: NearestTwo, changes: Array) -> None:
    """Fill `changes` for the candidates in columns `start` to `stop`."""
    gains = np.zeros(stop - start)
    changes[:] = 0.0
    for row in range(len(weights)):
        to_candidates, losses = distances[row, start:stop], changes[ranking.labels[row]]
        weight, nearest, second = weights[row], ranking.nearest[row], ranking.second[row]
        for candidate in range(len(gains)):
            distance = to_candidates[candidate]
            if_kept = min(distance, nearest)
            gains[candidate] += weight * (nearest - if_kept)
            losses[candidate] += weight * (min(distance, second) - if_kept)
    for label in range(len(changes)):
        for candidate in range(len(gains)):
            changes[label, candidate] -= gains[candidate]


@kernel
def _sweep(
    distances: Array, weights: Array, medoids: Array, ranking: NearestTwo, first: int, last: int, left: int
) -> int:
    """Try batches `first` to `last`, wrapping round. `left` counts those not tried since the latest swap."""
    batches = -(-len(weights) // _BATCH)
    changes = np.empty((len(medoids), _BATCH))
    _rank(distances, medoids, ranking)
    for batch in range(first, last):
        start = batch % batches * _BATCH
        stop = min(start + _BATCH, len(weights))
        _price(distances, start, stop, weights, ranking, changes)
        best, leaving, entering = 0.0, -1, -1
        for row in range(len(weights)):
            best -= LEAST_SAVING * weights[row] * ranking.nearest[row]
        for label in range(len(medoids)):
            for row in range(start, stop):
                to_others = ranking.second[row] if ranking.labels[row] == label else ranking.nearest[row]
                if changes[label, row - start] < best and to_others > 0:
                    best, leaving, entering = changes[label, row - start], label, row
        left -= 1
        if leaving >= 0:
            medoids[leaving], left = entering, batches
            _rank(distances, medoids, ranking)
        if not left:
            break
    return left
