"""Euclidean search for many columns: skip cells that are out of reach, and screen the rest in single precision.

The screen gives a floor under each squared distance. A floor serves as the key when the true value is surely
within `_SCREEN_TOLERANCE` of it, and otherwise the pair is measured at once. The few that last are measured at the end.
"""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.distinct import DistinctRows
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import MAX_DISTANCE, at_most, first_lane
from loadstone.numerics.jit.panels import aligned, distance_between
from loadstone.numerics.jit.simd import LANE_BYTES, Lanes, load, multiply_add, store
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.neighbours.cells import SLOTS, UNDERFLOW, VoronoiCells, build_cells, rounding
from loadstone.numerics.neighbours.shortlist import (
    GUARD,
    NeighbourLists,
    SearchLimits,
    insert,
    new_lists,
    new_neighbour_lists,
)

_SCREEN_TOLERANCE = 1e-3
# Queries that share each load of a panel. Narrower processors also have half as many registers.
_QUERIES_PER_LOAD = 4 if LANE_BYTES >= 256 else 3
# Queries that use a panel while it is in the cache. Each has a bit in one integer.
_BATCH = 15 * _QUERIES_PER_LOAD
# A squared length beyond this could overflow single precision, so such a query is not screened.
_HUGE = 1e36


class VoronoiSearch:
    """Euclidean search over Voronoi cells."""

    def __init__(self, distinct: DistinctRows) -> None:
        self.distinct = distinct
        self.cells, self.cell_of = build_cells(distinct)
        self.operations = 20_000 + distinct.values.shape[1] * len(distinct) // 200

    def to_centres(self, queries: Array) -> Array:
        return distances(queries, self.cells.centres, Metric())

    def search(self, queries: Array, reach: SearchLimits, probes: int | None = None) -> NeighbourLists:
        """The nearest points. With `probes`, only in that many nearest cells, unless they hold too few points."""
        to_centres = self.to_centres(queries)
        homes, farthest = to_centres.argmin(axis=1), np.full(len(queries), np.inf)
        if probes is not None:
            farthest = np.sort(to_centres, axis=1)[:, probes - 1].copy()
        reach = reach._replace(stretch=reach.stretch * (1 + _SCREEN_TOLERANCE))
        keys, points = new_lists(len(queries), reach)
        limits, error = np.full(len(queries), MAX_DISTANCE), rounding(queries.shape[1])
        values, firsts = self.distinct.values, self.distinct.firsts
        probing = np.empty(len(queries), np.int64)
        factors, scores = (aligned((_BATCH, size), np.dtype(np.float32)) for size in (queries.shape[1], SLOTS))
        scratch = (factors, scores, np.zeros(_BATCH), np.zeros(_BATCH, np.float32))
        for at_home in (True, False):
            for cell in np.unique(homes).tolist() if at_home else range(len(self.cells.centres)):
                count = _probing_queries(self.cells, cell, at_home, to_centres, homes, farthest, limits, probing)
                if count:
                    lists = (keys, points, limits)
                    _scan(self.cells, cell, values, firsts, queries, probing[:count], error, reach, lists, scratch)
        neighbours = new_neighbour_lists(len(queries), reach)
        _measure(values, firsts, queries, keys, points, limits, neighbours)
        return neighbours


@kernel
def _probing_queries(
    cells: VoronoiCells,
    cell: int,
    at_home: bool,
    to_centres: Array,
    homes: Array,
    farthest: Array,
    limits: Array,
    probing: Array,
) -> int:
    """List the queries that must look in a cell, and count them.

    |x - home|^2 - |x - centre|^2 is linear in x, with a slope of twice the distance between the two centres.
    So its rise from a query to the cell's clearance puts a floor under the distance to every point there.
    """
    count = 0
    for query in range(len(homes)):
        home, away = homes[query], to_centres[query, cell]
        if (home == cell) != at_home or (away > farthest[query] and limits[query] < MAX_DISTANCE):
            continue
        rise = cells.clearance[home, cell] + away * away * (1 - 1e-9) - to_centres[query, home] ** 2
        if at_home or not rise > 2 * cells.centre_distances[home, cell] * np.sqrt(limits[query]):
            probing[count] = query
            count += 1
    return count


@inlined
def _screen(panels: Array, panel: int, factors: Array, first: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """|x|^2 - 2 q.x for a panel of points and a few queries."""
    n_columns = factors.shape[1]
    start = panel * (n_columns + 1) * SLOTS
    a = b = c = d = load(panels, start + n_columns * SLOTS)
    for column in range(n_columns):
        cells = load(panels, start + column * SLOTS)
        a = multiply_add(cells, factors[np.uint64(first), column], a)
        b = multiply_add(cells, factors[np.uint64(first + 1), column], b)
        c = multiply_add(cells, factors[np.uint64(first + 2), column], c)
        if _QUERIES_PER_LOAD == 4:
            d = multiply_add(cells, factors[np.uint64(first + 3), column], d)
    return a, b, c, d


@inlined
def _threshold(limit: float, length: float, error: float) -> float:
    """The highest score that may hide a wanted point. Empty slots score infinity, and never pass."""
    if limit > _HUGE or length > _HUGE:
        return 100 * _HUGE
    return limit * (1 + error) - length * (1 - error) + UNDERFLOW


@kernel
def _scan(
    cells: VoronoiCells,
    cell: int,
    values: Array,
    firsts: Array,
    queries: Array,
    probing: Array,
    error: float,
    reach: SearchLimits,
    lists: tuple[Array, Array, Array],
    scratch: tuple[Array, Array, Array, Array],
) -> None:
    keys, points, limits = lists
    factors, scores, lengths, thresholds = scratch
    panels, centres, point_at = cells.panels, cells.centres, cells.points
    n_columns = queries.shape[1]
    for start in range(0, len(probing), _BATCH):
        count = _BATCH if start + _BATCH < len(probing) else len(probing) - start
        for i in range(_BATCH):
            thresholds[i] = -np.inf
        for i in range(count):
            query = probing[start + i]
            lengths[i] = distance_between(queries, query, centres, cell)
            thresholds[i] = _threshold(limits[query], lengths[i], error)
            factor = 0.0 if lengths[i] > _HUGE else -2.0
            for column in range(n_columns):
                factors[i, column] = factor * (queries[query, column] - centres[cell, column])
        for panel in range(cells.starts[cell], cells.starts[cell + 1]):
            passed = 0  # a bit for each query of the batch
            for first in range(0, count, _QUERIES_PER_LOAD):
                screened = _screen(panels, panel, factors, first)
                for member in range(_QUERIES_PER_LOAD):
                    store(scores, (first + member) * SLOTS, screened[member])
                    passed |= int(at_most(screened[member], thresholds[first + member]) != 0) << (first + member)
            while passed:
                i = first_lane(passed)
                passed &= passed - 1
                query, near = probing[start + i], at_most(load(scores, i * SLOTS), thresholds[i])
                while near:
                    lane = first_lane(near)
                    near &= near - 1
                    point = point_at[panel * SLOTS + lane]
                    key = np.float64(scores[i, lane]) + lengths[i] * (1 - error) - UNDERFLOW
                    uncertainty = (
                        2 * error * (3 * np.float64(panels[panel, n_columns, lane]) + lengths[i]) + 2 * UNDERFLOW
                    )
                    if uncertainty > _SCREEN_TOLERANCE * key or lengths[i] > _HUGE:
                        key = distance_between(values, firsts[point], queries, query)
                    if key <= limits[query]:
                        limits[query] = insert(keys, points, query, key, point, reach)
                thresholds[i] = _threshold(limits[query], lengths[i], error)


@kernel
def _measure(
    values: Array, firsts: Array, queries: Array, keys: Array, points: Array, limits: Array, neighbours: NeighbourLists
) -> None:
    """Put each list's true distances in `neighbours`. They are nearly in order already."""
    measured, nearest = neighbours
    for query in range(len(queries)):
        for listed in range(measured.shape[1]):
            if keys[query, GUARD + listed] > limits[query]:
                break
            point, place = np.int64(points[query, GUARD + listed]), listed
            distance = np.sqrt(distance_between(values, firsts[point], queries, query))
            while place and measured[query, place - 1] > distance:
                measured[query, place], nearest[query, place] = measured[query, place - 1], nearest[query, place - 1]
                place -= 1
            measured[query, place], nearest[query, place] = distance, point
