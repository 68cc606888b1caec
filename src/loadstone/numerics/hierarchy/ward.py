"""Ward linkage in linear memory, from the clusters' centres.

A round searches on all threads, then merges every pair that is mutually nearest. When few pairs are, as
along a line of widening intervals, or when few clusters remain, the chain takes over.
"""

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array
from loadstone.numerics.hierarchy.forest import Forest, Merges, merges_left, new_forest, next_step, record_merge
from loadstone.numerics.hierarchy.search import SlotAttributes, find_nearest, new_scratch, search, searches_per_call
from loadstone.numerics.jit.boxes import LANES, BoxTree, build_boxes, place, summarised
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import MAX_DISTANCE, NO_INDEX

_FEW_CLUSTERS = 512
_POOR_ROUND = 0.02  # the share of clusters merged
_SEARCHED = 0.4  # the share of clusters, those with the least costs, that a round brings up to date
_THINNED = 0.8  # the share of slots still in use at which boxes are rebuilt


def ward_merges(values: Array, weights: Array) -> Merges:
    """The Ward merges of weighted Euclidean rows."""
    forest = new_forest(weights)
    centres = np.empty((2 * len(values), values.shape[1]))
    # Centres are rounded in proportion to their size, so the origin moves to the middle of the data.
    centres[: len(values)] = values - np.partition(values, len(values) // 2, axis=0)[len(values) // 2]
    while merges_left(forest):
        nodes = np.flatnonzero(forest.slot != NO_INDEX)
        boxes = build_boxes(centres[nodes])
        nodes = nodes[boxes.order]
        forest.slot[nodes] = np.arange(len(nodes))
        inverse_weight = summarised(boxes, 1 / forest.weight[nodes], np.maximum)
        attributes = SlotAttributes(nodes, np.arange(len(inverse_weight), dtype=np.float64), inverse_weight)
        is_few = len(nodes) <= _FEW_CLUSTERS
        until = 0 if is_few else int(_THINNED * len(nodes))
        while merges_left(forest) > until:
            if is_few or _round(forest, centres, boxes, attributes) < _POOR_ROUND:
                _chain(forest, centres, boxes, attributes, until)
    return Merges(forest.children, np.sqrt(2 * forest.heights))


def _round(forest: Forest, centres: Array, boxes: BoxTree, attributes: SlotAttributes) -> float:
    """Merge the pairs that are mutually nearest, and return the share of clusters merged."""
    before = merges_left(forest)
    nodes = np.flatnonzero(forest.slot != NO_INDEX)
    # A cluster with a high cost will not merge for a while, and would lose its nearest again before then.
    rank = int(_SEARCHED * len(nodes))
    due = nodes[forest.cost[nodes] <= np.partition(forest.cost[nodes], rank)[rank]]
    slots = np.sort(forest.slot[due[forest.slot[forest.nearest[due]] == NO_INDEX]])
    find_nearest(boxes, attributes, slots, np.full(len(attributes.node), MAX_DISTANCE), forest.nearest, forest.cost)
    _merge_each(forest, centres, boxes, attributes, nodes[forest.cost[forest.nearest[nodes]] >= forest.cost[nodes]])
    return 1 - merges_left(forest) / before


def _chain(forest: Forest, centres: Array, boxes: BoxTree, attributes: SlotAttributes, until: int) -> None:
    while (wanted := merges_left(forest) - until) > 0:
        stop_if_cancelled()
        _follow_chain(
            forest, centres, boxes, attributes, new_scratch(boxes), wanted, searches_per_call(boxes.panels.size)
        )


@inlined
def _merge(forest: Forest, centres: Array, boxes: BoxTree, attributes: SlotAttributes, a: int, b: int) -> None:
    slot, emptied = forest.slot[a], forest.slot[b]
    node = record_merge(forest, a, b)
    share = forest.weight[b] / forest.weight[node]
    for column in range(centres.shape[1]):
        centres[node, column] = centres[a, column] + share * (centres[b, column] - centres[a, column])
    place(boxes, slot, centres, node)
    boxes.panels[emptied // LANES, 0, emptied % LANES] = np.inf
    attributes.node[slot], attributes.inverse_weight[slot] = node, 1 / forest.weight[node]


@kernel
def _merge_each(forest: Forest, centres: Array, boxes: BoxTree, attributes: SlotAttributes, nodes: Array) -> None:
    for a in nodes:
        if forest.slot[a] != NO_INDEX and forest.slot[forest.nearest[a]] != NO_INDEX:
            _merge(forest, centres, boxes, attributes, a, forest.nearest[a])


@kernel
def _follow_chain(
    forest: Forest,
    centres: Array,
    boxes: BoxTree,
    attributes: SlotAttributes,
    scratch: tuple[Array, Array],
    merges: int,
    searches: int,
) -> None:
    while merges and searches:
        a, b = next_step(forest)
        if b == NO_INDEX:
            forest.cost[a], forest.nearest[a] = search(boxes, attributes, forest.slot[a], MAX_DISTANCE, scratch)
            searches -= 1
        else:
            _merge(forest, centres, boxes, attributes, a, b)
            merges -= 1
