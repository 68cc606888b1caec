"""Single linkage in linear memory: Boruvka's minimum spanning tree, then its edges from shortest to longest."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.hierarchy.forest import Merges
from loadstone.numerics.hierarchy.search import SlotAttributes, find_nearest
from loadstone.numerics.jit.boxes import build_boxes, summarised
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import MAX_DISTANCE, NO_INDEX


def single_merges(values: Array) -> Merges:
    """The single-linkage merges of Euclidean rows."""
    edges, squared = _spanning_tree(values)
    shortest_first = np.argsort(squared, kind="stable")
    children, _ = _join(edges[shortest_first], len(values))
    return Merges(children, np.sqrt(squared[shortest_first]))


def _spanning_tree(values: Array) -> tuple[Array, Array]:
    """The edges and their squared lengths. Each round joins every group of rows to its nearest other."""
    n = len(values)
    boxes = build_boxes(values)
    halves = summarised(boxes, np.full(n, 0.5), np.maximum)  # so that costs are plain squared distances
    group, nearest, costs = np.arange(n), np.full(n, NO_INDEX), np.zeros(n)
    edges, squared = [np.empty((0, 2), np.int64)], [np.empty(0)]
    while (n_groups := int(group.max()) + 1) > 1:
        holds = (nearest != NO_INDEX) & (group[nearest] != group)
        limits = _least_by_group(group[holds], costs[holds], n_groups, MAX_DISTANCE)
        lowest, highest = (summarised(boxes, group[boxes.order], end) for end in (np.minimum, np.maximum))
        attributes = SlotAttributes(boxes.order, np.where(lowest == highest, lowest, NO_INDEX), halves)
        find_nearest(boxes, attributes, np.flatnonzero(~holds[boxes.order]), limits, nearest, costs)

        rows = np.flatnonzero(nearest != NO_INDEX)
        rows = rows[costs[rows] == _least_by_group(group[rows], costs[rows], n_groups, MAX_DISTANCE)[group[rows]]]
        rows = _least_by_group(group[rows], rows, n_groups, n)
        offered = np.column_stack([rows, nearest[rows]])
        children, joined = _join(group[offered], n_groups)
        is_new = children[:, 0] != children[:, 1]
        edges.append(offered[is_new])
        squared.append(costs[rows[is_new]])
        group = (np.cumsum(np.bincount(joined) > 0) - 1)[joined][group]
    return np.concatenate(edges), np.concatenate(squared)


def _least_by_group(group: Array, values: Array, n_groups: int, otherwise: float) -> Array:
    lowest = np.full(n_groups, otherwise)
    np.minimum.at(lowest, group, values)
    return lowest


def _join(edges: Array, n: int) -> tuple[Array, Array]:
    """The two nodes that each edge merges (the same one twice if it closes a loop), and each leaf's root."""
    parent, children = np.arange(2 * n), edges.copy()
    _unite(children, parent, n)
    return children, parent[:n]


@inlined
def _root(parent: Array, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _unite(edges: Array, parent: Array, n: int) -> None:
    for edge in range(len(edges)):
        a, b = _root(parent, edges[edge, 0]), _root(parent, edges[edge, 1])
        edges[edge, 0], edges[edge, 1] = a, b
        parent[a] = parent[b] = n + edge
    for leaf in range(n):
        parent[leaf] = _root(parent, leaf)
