"""The clusters so far, and the nearest-neighbour chain that says what to do next.

Rows are nodes 0 to n - 1, and each merge makes the next node. In all four linkages a merged cluster is no
nearer to a third than the nearer of its parts was. So a node's nearest neighbour holds until that neighbour
is merged, and two nodes that are nearest to each other may be merged at any time.
"""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import inlined
from loadstone.numerics.jit.masks import NO_INDEX

MERGES, DEPTH, OLDEST = range(3)  # the entries of `counts`


class Merges(NamedTuple):
    """The children and height of each merge, in any order that puts a node after its children."""

    children: Array
    heights: Array


class Forest(NamedTuple):
    """The state of an agglomeration: the merges so far, each node's nearest neighbour, and the chain."""

    children: Array
    heights: Array
    weight: Array
    slot: Array  # where the linkage keeps a node; NO_INDEX before it is made and once it is merged
    nearest: Array
    cost: Array  # to the nearest; once that is merged, a lower bound
    chain: Array
    counts: Array


def new_forest(weights: Array) -> Forest:
    n = len(weights)
    slot = np.full(2 * n, NO_INDEX)  # one entry more than there are nodes, for NO_INDEX to look up
    slot[:n] = np.arange(n)
    return Forest(
        children=np.empty((n - 1, 2), np.int64),
        heights=np.empty(n - 1),
        weight=np.concatenate([weights, np.zeros(n)]),
        slot=slot,
        nearest=np.full(2 * n, NO_INDEX),
        cost=np.zeros(2 * n),
        chain=np.empty(n, np.int64),
        counts=np.zeros(3, np.int64),
    )


def merges_left(forest: Forest) -> int:
    return len(forest.heights) - int(forest.counts[MERGES])


@inlined
def next_step(forest: Forest) -> tuple[int, int]:
    """Two nodes to merge, or NO_INDEX after a node whose nearest must be found first."""
    slot, nearest, cost, chain, counts = forest.slot, forest.nearest, forest.cost, forest.chain, forest.counts
    while True:
        if not counts[DEPTH]:
            while slot[counts[OLDEST]] == NO_INDEX:
                counts[OLDEST] += 1
            chain[0], counts[DEPTH] = counts[OLDEST], 1
        a = chain[counts[DEPTH] - 1]
        b = nearest[a]
        if slot[a] == NO_INDEX:
            counts[DEPTH] -= 1
        elif slot[b] == NO_INDEX:
            return a, NO_INDEX
        elif cost[b] >= cost[a]:
            return a, b
        elif slot[nearest[b]] == NO_INDEX:
            return b, NO_INDEX
        else:
            # Rounding can put a node on the chain twice. Should that ever fill it, it starts again from here.
            counts[DEPTH] = counts[DEPTH] % len(chain) + 1
            chain[counts[DEPTH] - 1] = b


@inlined
def record_merge(forest: Forest, a: int, b: int) -> int:
    """Merge `a` with its nearest, `b`. The new node, which is returned, takes over the slot of `a`."""
    merge = forest.counts[MERGES]
    node = len(forest.chain) + merge
    forest.children[merge, 0], forest.children[merge, 1], forest.heights[merge] = a, b, forest.cost[a]
    forest.weight[node] = forest.weight[a] + forest.weight[b]
    forest.slot[node] = forest.slot[a]
    forest.slot[a] = forest.slot[b] = NO_INDEX
    forest.counts[MERGES] += 1
    return node
