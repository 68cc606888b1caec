"""Each point's nearest point outside its own group: the search behind Ward and single linkage.

The gap between two points is their squared distance over the sum of their lightness, which is 1 / weight.
"""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.jit.boxes import LANES, Boxes, to_boxes, to_rows
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.masks import NOBODY, at_most, divided, first_lane, if_equal, least, nearer
from loadstone.numerics.jit.simd import Lanes, load, store

_CELLS_PER_CALL = 500_000_000  # a fraction of a second, even when no box can be skipped
_MOST_SEARCHES = 1024


class Tags(NamedTuple):
    """What is known of each slot and then, in `group` and `lightness`, of each box."""

    node: Array
    group: Array  # a box has its slots' group if they all agree, and NOBODY otherwise
    lightness: Array  # a box has its slots' greatest


def searches_per_call(n_cells: int) -> int:
    return min(_CELLS_PER_CALL // n_cells + 1, _MOST_SEARCHES)


def find_nearest(boxes: Boxes, tags: Tags, slots: Array, limits: Array, nearest: Array, gaps: Array) -> None:
    """Write `nearest` and `gaps` for the nodes in `slots`, looking no farther than their group's limit.

    A node with nobody in reach gets NOBODY, and a gap that is a lower bound. Limits fall as neighbours are
    found. Threads race to lower them, which changes the work done but never a group's nearest pairs.
    """
    parallel_map(
        lambda span: _search_each(boxes, tags, slots[span], limits, nearest, gaps, new_scratch(boxes)),
        row_slices(len(slots), searches_per_call(boxes.panels.size)),
    )


def new_scratch(boxes: Boxes) -> tuple[Array, Array]:
    return np.empty(boxes.panels.shape[1]), np.empty(2 * LANES)


@inlined
def _gaps(squared: Lanes, group: Array, lightness: Array, start: int, slot: int) -> Lanes:
    gaps = divided(squared, load(lightness, start) + lightness[slot])
    return if_equal(load(group, start), group[slot], np.inf, gaps)


@inlined
def search(boxes: Boxes, tags: Tags, slot: int, gap: float, scratch: tuple[Array, Array]) -> tuple[float, int]:
    """The least gap from `slot`, if it is within `gap`, and the node at that gap."""
    panels, low, high = boxes.panels, boxes.low, boxes.high
    node_at, group, lightness = tags
    point, bounds = scratch
    for column in range(len(point)):
        point[column] = panels[slot // LANES, column, slot % LANES]
    n_slots, first_top = len(panels) * LANES, boxes.first_branch // LANES
    n_tops = len(low) - first_top
    nearest = NOBODY
    for turn in range(n_tops):
        top = (slot // LANES**3 + turn) % n_tops
        found = to_boxes(low, high, first_top + top, point)
        found = _gaps(found, group, lightness, n_slots + (first_top + top) * LANES, slot)
        store(bounds, 0, found)
        branches = at_most(found, gap)
        # The closest box goes first, since what it holds rules out most of the others.
        closest = at_most(found, least(found))
        while branches:
            lane = first_lane(branches & closest if branches & closest else branches)
            branches ^= 1 << lane
            branch = top * LANES + lane
            found = _gaps(to_boxes(low, high, branch, point), group, lightness, n_slots + branch * LANES, slot)
            store(bounds, LANES, found)
            leaves = at_most(found, gap)
            first = at_most(found, least(found)) if nearest == NOBODY else 0
            while leaves:
                lane = first_lane(leaves & first if leaves & first else leaves)
                leaves ^= 1 << lane
                leaf = branch * LANES + lane
                found = _gaps(to_rows(panels, leaf, point), group, lightness, leaf * LANES, slot)
                if at_most(found, gap):
                    gap, nearest = nearer(found, node_at, leaf * LANES, gap, nearest)
                    leaves &= at_most(load(bounds, LANES), gap)
                    branches &= at_most(load(bounds, 0), gap)
    return gap, nearest


@kernel
def _search_each(
    boxes: Boxes, tags: Tags, slots: Array, limits: Array, nearest: Array, gaps: Array, scratch: tuple[Array, Array]
) -> None:
    for slot in slots:
        node, group = tags.node[slot], np.int64(tags.group[slot])
        limit = limits[group]
        nearest[node] = NOBODY
        if gaps[node] <= limit:
            gaps[node], nearest[node] = search(boxes, tags, slot, limit, scratch)
            if nearest[node] != NOBODY and gaps[node] < limits[group]:
                limits[group] = gaps[node]
