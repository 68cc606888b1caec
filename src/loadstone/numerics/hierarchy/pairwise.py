"""Any linkage from the distances between clusters, by the Lance-Williams updates.

Updating a column of a distance matrix misses the cache in every cell, so no column is ever updated. A cluster
keeps a line of distances to every slot, and catches up on the merges it missed only when it is next looked
at. A lone row's line is worked out on demand. So at most n / 2 lines are held, and usually about n / 3.
"""

from typing import NamedTuple

import numpy as np

from loadstone.base.memory import require_memory
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array, read_only
from loadstone.numerics.hierarchy.forest import MERGES, Forest, Merges, merges_left, new_forest, next_step, record_merge
from loadstone.numerics.hierarchy.search import searches_per_call
from loadstone.numerics.jit.boxes import LANES, to_rows, whole_panels
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import MAX_DISTANCE, NO_INDEX, at_most, nearer
from loadstone.numerics.jit.panels import aligned, as_panels
from loadstone.numerics.jit.simd import load, root, store

METHODS = ("ward", "average", "complete", "single")
_WARD, _AVERAGE, _COMPLETE, _SINGLE = range(4)
_LONE_LINES = 16  # lone rows keep their lines for a while, since the chain soon comes back to them
_FREE, _LOADED = range(2)  # the entries of `counts`
ADVICE = "Use Ward or single linkage on Euclidean distances, which need little memory, or cluster a sample of the rows."


class _DistanceSource(NamedTuple):
    """Either rows and the same as panels, or condensed distances. The other is empty."""

    values: Array
    panels: Array
    condensed: Array


class _DistanceLines(NamedTuple):
    """The cached lines of the distance matrix, and the log of merges that brings them up to date."""

    cells: Array  # line x slot
    line_of: Array  # by node
    merges_seen: Array  # by node
    node_at: Array  # by slot
    merged_slots: Array  # the slot that each merge kept, then the slot it emptied
    merged_weights: Array  # the weights of those two, then the share of the second
    free: Array  # a stack of lines
    recent: Array  # a ring of the lone rows last given a line
    counts: Array


def line_bytes(n: int) -> int:
    return 8 * _most_lines(n) * whole_panels(n)


def _most_lines(n: int) -> int:
    return n // 2 + _LONE_LINES + 2


def merges_of_rows(values: Array, weights: Array, method: str) -> Merges:
    """Average, complete or single linkage of Euclidean rows."""
    require_memory(line_bytes(len(values)), ADVICE)
    source = _DistanceSource(read_only(values), as_panels(values), read_only(np.empty(0)))
    return _merges(source, weights, np.arange(len(values)), method)


def merges_of_distances(condensed: Array, order: Array, method: str) -> Merges:
    """The merges of condensed distances, where node i is row `order[i]`."""
    source = _DistanceSource(read_only(np.empty((0, 0))), np.empty((0, 0, 0)), read_only(condensed))
    merges = _merges(source, np.ones(len(order)), order, method)
    return merges._replace(heights=np.sqrt(merges.heights)) if method == "ward" else merges


def _merges(source: _DistanceSource, weights: Array, slots: Array, method: str) -> Merges:
    n = len(weights)
    forest = new_forest(weights)
    forest.slot[:n] = slots
    lines = _DistanceLines(
        cells=aligned((_most_lines(n), whole_panels(n)), np.dtype(np.float64)),
        line_of=np.full(2 * n, NO_INDEX),
        merges_seen=np.zeros(2 * n, np.int64),
        node_at=np.argsort(slots),
        merged_slots=np.empty((2, n), np.uint32),
        merged_weights=np.empty((3, n)),
        free=np.arange(_most_lines(n))[::-1].copy(),
        recent=np.full(_LONE_LINES, NO_INDEX),
        counts=np.array([_most_lines(n), 0]),
    )
    while merges_left(forest):
        stop_if_cancelled()
        _follow_chain(forest, lines, source, METHODS.index(method), searches_per_call(10 * n + source.values.size))
    return Merges(forest.children, forest.heights)


@inlined
def _updated(method: int, to_a: float, to_b: float, share: float) -> float:
    """The distance to the result of a merge, of which `share` came from b."""
    if method == _AVERAGE:
        # Equal distances must stay as they are, or rounding would break their ties.
        return to_a if to_a == to_b else (1 - share) * to_a + share * to_b
    if method == _COMPLETE:
        return to_a if to_a > to_b else to_b
    return to_a if to_a < to_b else to_b


@inlined
def _ward_updated(to_a: float, to_b: float, between: float, weight: float, of_a: float, of_b: float) -> float:
    """Ward's squared distance from a cluster of this weight to the result of a merge."""
    return ((of_a + weight) * to_a + (of_b + weight) * to_b - weight * between) / (of_a + of_b + weight)


@inlined
def _measure(source: _DistanceSource, row: int, n: int, method: int, line: Array) -> None:
    """The distances from one row to all the others."""
    values, panels, condensed = source
    if len(values):
        point = values[row]
        for panel in range(len(panels)):
            store(line, panel * LANES, root(to_rows(panels, panel, point)))
    else:
        for other in range(n):
            low, high = (row, other) if row < other else (other, row)
            distance = condensed[low * (2 * n - low - 3) // 2 + high - 1]
            line[other] = distance * distance if method == _WARD else distance
    line[row] = np.inf
    for spare in range(n, len(line)):
        line[spare] = np.inf


@inlined
def _release(lines: _DistanceLines, node: int) -> None:
    if lines.line_of[node] != NO_INDEX:
        lines.free[lines.counts[_FREE]] = lines.line_of[node]
        lines.counts[_FREE] += 1
        lines.line_of[node] = NO_INDEX


@inlined
def _current_line(
    forest: Forest, lines: _DistanceLines, source: _DistanceSource, method: int, node: int, spared: int
) -> Array:
    """The distances from `node` to every slot. Making room for them never takes the line of `spared`."""
    if lines.line_of[node] == NO_INDEX:
        lines.counts[_LOADED] += 1
        if lines.recent[lines.counts[_LOADED] % _LONE_LINES] == spared:
            lines.counts[_LOADED] += 1
        turn = lines.counts[_LOADED] % _LONE_LINES
        _release(lines, lines.recent[turn])
        lines.counts[_FREE] -= 1
        lines.recent[turn], lines.line_of[node], lines.merges_seen[node] = node, lines.free[lines.counts[_FREE]], 0
        _measure(source, forest.slot[node], len(forest.chain), method, lines.cells[lines.line_of[node]])
    line, weight = lines.cells[lines.line_of[node]], forest.weight[node]
    slots, merged, heights = lines.merged_slots, lines.merged_weights, forest.heights
    for merge in range(np.uint64(lines.merges_seen[node]), np.uint64(forest.counts[MERGES])):
        kept, emptied = slots[0, merge], slots[1, merge]
        to_a, to_b = line[kept], line[emptied]
        if method == _WARD:
            line[kept] = _ward_updated(to_a, to_b, heights[merge], weight, merged[0, merge], merged[1, merge])
        else:
            line[kept] = _updated(method, to_a, to_b, merged[2, merge])
        line[emptied] = np.inf
    lines.merges_seen[node] = forest.counts[MERGES]
    return line


@inlined
def _merge(forest: Forest, lines: _DistanceLines, method: int, a: int, b: int) -> None:
    kept, emptied, merge = forest.slot[a], forest.slot[b], forest.counts[MERGES]
    node = record_merge(forest, a, b)
    merged, weight, node_at = lines.merged_weights, forest.weight, lines.node_at
    between, of_a, of_b, share = forest.heights[merge], weight[a], weight[b], weight[b] / weight[node]
    lines.merged_slots[0, merge], lines.merged_slots[1, merge] = kept, emptied
    merged[0, merge], merged[1, merge], merged[2, merge] = of_a, of_b, share
    from_a, from_b = lines.cells[lines.line_of[a]], lines.cells[lines.line_of[b]]
    for slot in range(len(node_at)):
        if method == _WARD:
            from_a[slot] = _ward_updated(from_a[slot], from_b[slot], between, weight[node_at[slot]], of_a, of_b)
        else:
            from_a[slot] = _updated(method, from_a[slot], from_b[slot], share)
    from_a[kept] = from_a[emptied] = np.inf
    lines.line_of[node], lines.merges_seen[node], node_at[kept] = lines.line_of[a], merge + 1, node
    lines.line_of[a] = NO_INDEX
    _release(lines, b)


@kernel
def _follow_chain(forest: Forest, lines: _DistanceLines, source: _DistanceSource, method: int, steps: int) -> None:
    node_at = lines.node_at
    while steps and forest.counts[MERGES] < len(forest.heights):
        steps -= 1
        a, b = next_step(forest)
        line = _current_line(forest, lines, source, method, a, a)
        if b == NO_INDEX:
            cost, nearest = MAX_DISTANCE, NO_INDEX
            for start in range(0, len(line), LANES):
                if at_most(load(line, start), cost):
                    cost, nearest = nearer(load(line, start), node_at, start, cost, nearest)
            forest.cost[a], forest.nearest[a] = cost, nearest
        else:
            _current_line(forest, lines, source, method, b, a)
            _merge(forest, lines, method, a, b)
