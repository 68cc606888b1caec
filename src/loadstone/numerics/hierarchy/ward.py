"""Ward linkage in linear memory, from the clusters' centres.

A round searches on all threads, then merges every pair that is mutually nearest. When few pairs are, as
along a line of widening gaps, or when few clusters remain, the chain takes over.
"""

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array
from loadstone.numerics.hierarchy.forest import Forest, Merges, merges_left, new_forest, next_step, record_merge
from loadstone.numerics.hierarchy.search import Tags, find_nearest, new_scratch, search, searches_per_call
from loadstone.numerics.jit.boxes import LANES, Boxes, build_boxes, place, summarised
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import FAR, NOBODY

_FEW_CLUSTERS = 512
_POOR_ROUND = 0.02  # the share of clusters merged
_SEARCHED = 0.4  # the share of clusters, those with the least gaps, that a round brings up to date
_THINNED = 0.8  # the share of slots still in use at which boxes are rebuilt


def ward_merges(values: Array, weights: Array) -> Merges:
    forest = new_forest(weights)
    centres = np.empty((2 * len(values), values.shape[1]))
    # Centres are rounded in proportion to their size, so the origin moves to the middle of the data.
    centres[: len(values)] = values - np.partition(values, len(values) // 2, axis=0)[len(values) // 2]
    while merges_left(forest):
        nodes = np.flatnonzero(forest.slot != NOBODY)
        boxes = build_boxes(centres[nodes])
        nodes = nodes[boxes.order]
        forest.slot[nodes] = np.arange(len(nodes))
        lightness = summarised(boxes, 1 / forest.weight[nodes], np.maximum)
        tags = Tags(nodes, np.arange(len(lightness), dtype=np.float64), lightness)
        is_few = len(nodes) <= _FEW_CLUSTERS
        until = 0 if is_few else int(_THINNED * len(nodes))
        while merges_left(forest) > until:
            if is_few or _round(forest, centres, boxes, tags) < _POOR_ROUND:
                _chain(forest, centres, boxes, tags, until)
    return Merges(forest.children, np.sqrt(2 * forest.heights))


def _round(forest: Forest, centres: Array, boxes: Boxes, tags: Tags) -> float:
    """Return the share of clusters merged."""
    before = merges_left(forest)
    nodes = np.flatnonzero(forest.slot != NOBODY)
    # A cluster with a wide gap will not merge for a while, and would lose its nearest again before then.
    rank = int(_SEARCHED * len(nodes))
    due = nodes[forest.gap[nodes] <= np.partition(forest.gap[nodes], rank)[rank]]
    slots = np.sort(forest.slot[due[forest.slot[forest.nearest[due]] == NOBODY]])
    find_nearest(boxes, tags, slots, np.full(len(tags.node), FAR), forest.nearest, forest.gap)
    _merge_each(forest, centres, boxes, tags, nodes[forest.gap[forest.nearest[nodes]] >= forest.gap[nodes]])
    return 1 - merges_left(forest) / before


def _chain(forest: Forest, centres: Array, boxes: Boxes, tags: Tags, until: int) -> None:
    while (wanted := merges_left(forest) - until) > 0:
        stop_if_cancelled()
        _follow_chain(forest, centres, boxes, tags, new_scratch(boxes), wanted, searches_per_call(boxes.panels.size))


@inlined
def _merge(forest: Forest, centres: Array, boxes: Boxes, tags: Tags, a: int, b: int) -> None:
    slot, emptied = forest.slot[a], forest.slot[b]
    node = record_merge(forest, a, b)
    share = forest.weight[b] / forest.weight[node]
    for column in range(centres.shape[1]):
        centres[node, column] = centres[a, column] + share * (centres[b, column] - centres[a, column])
    place(boxes, slot, centres, node)
    boxes.panels[emptied // LANES, 0, emptied % LANES] = np.inf
    tags.node[slot], tags.lightness[slot] = node, 1 / forest.weight[node]


@kernel
def _merge_each(forest: Forest, centres: Array, boxes: Boxes, tags: Tags, nodes: Array) -> None:
    for a in nodes:
        if forest.slot[a] != NOBODY and forest.slot[forest.nearest[a]] != NOBODY:
            _merge(forest, centres, boxes, tags, a, forest.nearest[a])


@kernel
def _follow_chain(
    forest: Forest, centres: Array, boxes: Boxes, tags: Tags, scratch: tuple[Array, Array], merges: int, searches: int
) -> None:
    while merges and searches:
        a, b = next_step(forest)
        if b == NOBODY:
            forest.gap[a], forest.nearest[a] = search(boxes, tags, forest.slot[a], FAR, scratch)
            searches -= 1
        else:
            _merge(forest, centres, boxes, tags, a, b)
            merges -= 1
