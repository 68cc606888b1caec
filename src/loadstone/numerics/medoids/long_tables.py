"""Medoids on a table too long for a square matrix: samples of it, and swaps priced on all its rows."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import COPIED_CELLS, Array, block_slices
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.medoids.swaps import LEAST_SAVING, NearestTwo, nearest_two, swap_changes

Result = TypeVar("Result")

_MOST_ROUNDS = 10
# A round tries about this many rows beside the medoids, and this many drawn from those served worst.
_NEIGHBOURS, _DRAWN = 160, 32
# Each block returns medoids x candidates, so only this many blocks are held before they are added up.
_BLOCKS_HELD = 16


def priority_sample(weights: Array, size: int, random: np.random.Generator) -> tuple[Array, Array]:
    """`size` different rows, and weights that make their sums unbiased (Duffield, Lund and Thorup, 2007)."""
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priorities, size)
    chosen = np.sort(order[:size])
    return chosen, np.maximum(weights[chosen], priorities[order[size]])


def map_distances(
    values: Array, points: Array, metric: Metric, function: Callable[[Array, slice], Result]
) -> list[Result]:
    """`function` of each block's distances (points x rows) and its span."""
    return parallel_map(
        lambda span: function(distances(points, values[span], metric), span), _blocks(values, len(points))
    )


def _blocks(values: Array, n_points: int) -> list[slice]:
    n_rows, n_columns = values.shape
    return block_slices(n_rows, (100 + n_points) * (10 + n_columns), max(1, COPIED_CELLS // (n_points + n_columns)))


class MedoidRefiner:
    """Costs and swaps of medoids, measured on all the rows without a square matrix."""

    def __init__(self, values: Array, weights: Array, metric: Metric) -> None:
        self.values, self.weights, self.metric = values, weights, metric

    def cost(self, medoids: Array) -> float:
        """The weighted sum of distances to the nearest medoid, or infinity if two medoids coincide."""
        points = self.values[medoids]
        if np.count_nonzero(distances(points, points, self.metric) == 0) > len(points):
            return np.inf
        parts = map_distances(self.values, points, self.metric, lambda block, _: block.min(axis=0))
        return float((self.weights * np.concatenate(parts)).sum())

    def refine(self, medoids: Array, random: np.random.Generator) -> Array:
        """Rounds of swaps with promising rows, while they lower the cost."""
        cost = self.cost(medoids)
        for _ in range(_MOST_ROUNDS):
            parts = map_distances(self.values, self.values[medoids], self.metric, lambda block, _: nearest_two(block))
            ranking = NearestTwo(*map(np.concatenate, zip(*parts, strict=True)))
            candidates = self._candidates(ranking, len(medoids), random)
            changes = self._changes(candidates, ranking, len(medoids))
            savings, entering = -changes.min(axis=1), candidates[changes.argmin(axis=1)]
            # Swaps within different clusters seldom interfere, so they are also tried all together.
            is_local = ranking.labels[entering] == np.arange(len(medoids))
            choices = (np.arange(len(medoids)) == savings.argmax(), is_local & (savings > 0))
            trials = [np.where(swapped, entering, medoids) for swapped in choices]
            costs = [self.cost(trial) for trial in trials]
            if not min(costs) < cost * (1 - LEAST_SAVING):
                break
            cost, medoids = min(costs), trials[int(np.argmin(costs))]
        return medoids

    def _candidates(self, ranking: NearestTwo, k: int, random: np.random.Generator) -> Array:
        each = max(_NEIGHBOURS // k, 4)
        candidates = [priority_sample(self.weights * ranking.nearest, _DRAWN, random)[0]]
        for label in range(k):
            members = np.flatnonzero(ranking.labels == label)
            candidates.append(
                members[np.argpartition(ranking.nearest[members], min(each, len(members) - 1))[: each + 1]]
            )
        return np.unique(np.concatenate(candidates))

    def _changes(self, candidates: Array, ranking: NearestTwo, k: int) -> Array:
        points = self.values[candidates]

        def price(span: slice) -> Array:
            block = distances(self.values[span], points, self.metric)
            return swap_changes(block, self.weights[span], NearestTwo(*(part[span] for part in ranking)), k)

        blocks, changes = _blocks(self.values, len(points)), np.zeros((k, len(points)))
        for first in range(0, len(blocks), _BLOCKS_HELD):
            changes += sum(parallel_map(price, blocks[first : first + _BLOCKS_HELD]))
        return changes
