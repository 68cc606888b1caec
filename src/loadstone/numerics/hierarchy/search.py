"""Each point's nearest point outside its own group: the search behind Ward and single linkage.

The cost of merging two points is their squared distance over the sum of their inverse weights.
"""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.jit.boxes import LANES, BoxTree, to_boxes, to_rows
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import NO_INDEX, at_most, divided, first_lane, if_equal, least, nearer
from loadstone.numerics.jit.simd import Lanes, load, store

_CELLS_PER_CALL = 500_000_000  # a fraction of a second, even when no box can be skipped
_MOST_SEARCHES = 1024


class SlotAttributes(NamedTuple):
    """The node in each slot, and the group and inverse weight of each slot and then of each box."""

    node: Array
    group: Array  # a box has its slots' group if they all agree, and NO_INDEX otherwise
    inverse_weight: Array  # a box has its slots' greatest


def searches_per_call(n_cells: int) -> int:
    return min(_CELLS_PER_CALL // n_cells + 1, _MOST_SEARCHES)


def find_nearest(
    boxes: BoxTree, attributes: SlotAttributes, slots: Array, limits: Array, nearest: Array, costs: Array
) -> None:
    """Write `nearest` and `costs` for the nodes in `slots`, looking no farther than their group's limit.

    A node with nobody in reach gets NO_INDEX, and a cost that is a lower bound. Limits fall as neighbours are
    found. Threads race to lower them, which changes the work done but never a group's nearest pairs.
    """
    parallel_map(
        lambda span: _search_each(boxes, attributes, slots[span], limits, nearest, costs, new_scratch(boxes)),
        row_slices(len(slots), searches_per_call(boxes.panels.size)),
    )


def new_scratch(boxes: BoxTree) -> tuple[Array, Array]:
    return np.empty(boxes.panels.shape[1]), np.empty(2 * LANES)


@inlined
def _merge_costs(squared: Lanes, group: Array, inverse_weight: Array, start: int, slot: int) -> Lanes:
    costs = divided(squared, load(inverse_weight, start) + inverse_weight[slot])
    return if_equal(load(group, start), group[slot], np.inf, costs)


@inlined
def search(
    boxes: BoxTree, attributes: SlotAttributes, slot: int, cost: float, scratch: tuple[Array, Array]
) -> tuple[float, int]:
    """The least cost from `slot`, if it is within `cost`, and the node at that cost."""
    panels, low, high = boxes.panels, boxes.low, boxes.high
    node_at, group, inverse_weight = attributes
    point, bounds = scratch
    for column in range(len(point)):
        point[column] = panels[slot // LANES, column, slot % LANES]
    n_slots, first_top = len(panels) * LANES, boxes.first_branch // LANES
    n_tops = len(low) - first_top
    nearest = NO_INDEX
    for turn in range(n_tops):
        top = (slot // LANES**3 + turn) % n_tops
        lanes = to_boxes(low, high, first_top + top, point)
        lanes = _merge_costs(lanes, group, inverse_weight, n_slots + (first_top + top) * LANES, slot)
        store(bounds, 0, lanes)
        branches = at_most(lanes, cost)
        # The closest box goes first, since what it holds rules out most of the others.
        closest = at_most(lanes, least(lanes))
        while branches:
            lane = first_lane(branches & closest if branches & closest else branches)
            branches ^= 1 << lane
            branch = top * LANES + lane
            lanes = _merge_costs(
                to_boxes(low, high, branch, point), group, inverse_weight, n_slots + branch * LANES, slot
            )
            store(bounds, LANES, lanes)
            leaves = at_most(lanes, cost)
            first = at_most(lanes, least(lanes)) if nearest == NO_INDEX else 0
            while leaves:
                lane = first_lane(leaves & first if leaves & first else leaves)
                leaves ^= 1 << lane
                leaf = branch * LANES + lane
                lanes = _merge_costs(to_rows(panels, leaf, point), group, inverse_weight, leaf * LANES, slot)
                if at_most(lanes, cost):
                    cost, nearest = nearer(lanes, node_at, leaf * LANES, cost, nearest)
                    leaves &= at_most(load(bounds, LANES), cost)
                    branches &= at_most(load(bounds, 0), cost)
    return cost, nearest


@kernel
def _search_each(
    boxes: BoxTree,
    attributes: SlotAttributes,
    slots: Array,
    limits: Array,
    nearest: Array,
    costs: Array,
    scratch: tuple[Array, Array],
) -> None:
    for slot in slots:
        node, group = attributes.node[slot], np.int64(attributes.group[slot])
        limit = limits[group]
        nearest[node] = NO_INDEX
        if costs[node] <= limit:
            costs[node], nearest[node] = search(boxes, attributes, slot, limit, scratch)
            if nearest[node] != NO_INDEX and costs[node] < limits[group]:
                limits[group] = costs[node]
