"""Single linkage in linear memory: Boruvka's minimum spanning tree, then its edges from shortest to longest."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.hierarchy.forest import Merges
from loadstone.numerics.hierarchy.search import Tags, find_nearest
from loadstone.numerics.jit.boxes import build_boxes, summarised
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import FAR, NOBODY


def single_merges(values: Array) -> Merges:
    edges, squared = _spanning_tree(values)
    shortest_first = np.argsort(squared, kind="stable")
    children, _ = _join(edges[shortest_first], len(values))
    return Merges(children, np.sqrt(squared[shortest_first]))


def _spanning_tree(values: Array) -> tuple[Array, Array]:
    """Each round joins every group of rows to its nearest other. Returns the edges and their squared lengths."""
    n = len(values)
    boxes = build_boxes(values)
    halves = summarised(boxes, np.full(n, 0.5), np.maximum)  # so that gaps are plain squared distances
    group, nearest, gaps = np.arange(n), np.full(n, NOBODY), np.zeros(n)
    edges, squared = [np.empty((0, 2), np.int64)], [np.empty(0)]
    while (n_groups := int(group.max()) + 1) > 1:
        holds = (nearest != NOBODY) & (group[nearest] != group)
        limits = _least_by_group(group[holds], gaps[holds], n_groups, FAR)
        lowest, highest = (summarised(boxes, group[boxes.order], end) for end in (np.minimum, np.maximum))
        tags = Tags(boxes.order, np.where(lowest == highest, lowest, NOBODY), halves)
        find_nearest(boxes, tags, np.flatnonzero(~holds[boxes.order]), limits, nearest, gaps)

        rows = np.flatnonzero(nearest != NOBODY)
        rows = rows[gaps[rows] == _least_by_group(group[rows], gaps[rows], n_groups, FAR)[group[rows]]]
        rows = _least_by_group(group[rows], rows, n_groups, n)
        offered = np.column_stack([rows, nearest[rows]])
        children, joined = _join(group[offered], n_groups)
        is_new = children[:, 0] != children[:, 1]
        edges.append(offered[is_new])
        squared.append(gaps[rows[is_new]])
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
