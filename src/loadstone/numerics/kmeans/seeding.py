"""Greedy k-means++ (Arthur and Vassilvitskii, 2007): each new centre is the best of a few far-off rows."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.panels import distances_to_two, new_panels
from loadstone.numerics.jit.simd import filled, lesser, load, store, total, width


def candidates_per_centre(k: int) -> int:
    """About 2 + ln k, rounded up to an even number since candidates are measured in pairs."""
    return 2 * ((3 + int(np.log(k))) // 2)


@inlined
def _draw_row(weights: Array, closest: Array, panel_costs: Array, draw: float) -> int:
    """A row, with a chance in proportion to its weight times its squared distance."""
    remaining = 0.0
    for cost in panel_costs:
        remaining += draw * cost
    panel = chosen = 0
    for index in range(len(panel_costs)):
        if panel_costs[index] > 0:
            panel = index
            if remaining < panel_costs[index]:
                break
            remaining -= panel_costs[index]
    for row in range(panel * width(weights), (panel + 1) * width(weights)):
        if weights[row] * closest[row] > 0:
            chosen = row
            remaining -= weights[row] * closest[row]
            if remaining < 0:
                break
    return chosen


@kernel
def complete_centres(panels: Array, weights: Array, centres: Array, known: int, draws: Array) -> None:
    """Choose `centres[known:]`. `draws` has a row of uniform numbers for each, and `weights` is padded."""
    n_panels, n_columns, lanes = panels.shape
    closest = new_panels(weights, n_panels)
    panel_costs = np.empty(n_panels)
    candidates = np.empty((draws.shape[1], n_columns), centres.dtype)
    measured = 0
    for k in range(known, len(centres)):
        for panel in range(n_panels):
            nearest = load(closest, panel * lanes) if measured else filled(weights, np.inf if k else 1.0)
            for a in range(measured, k, 2):
                to_a, to_b = distances_to_two(panels, panel * n_columns * lanes, centres, a, min(a + 1, k - 1))
                nearest = lesser(lesser(to_a, to_b), nearest)
            store(closest, panel * lanes, nearest)
            panel_costs[panel] = total(nearest * load(weights, panel * lanes))
        measured = k
        for trial in range(len(candidates)):
            row = _draw_row(weights, closest, panel_costs, draws[k - known, trial])
            for column in range(n_columns):
                candidates[trial, column] = panels[row // lanes, column, row % lanes]
        best, lowest = 0, np.inf
        for a in range(0, len(candidates) if k else 0, 2):
            with_a = with_b = 0.0
            for panel in range(n_panels):
                to_a, to_b = distances_to_two(panels, panel * n_columns * lanes, candidates, a, a + 1)
                nearest, weight = load(closest, panel * lanes), load(weights, panel * lanes)
                with_a += total(lesser(to_a, nearest) * weight)
                with_b += total(lesser(to_b, nearest) * weight)
            if min(with_a, with_b) < lowest:
                best, lowest = a + (with_b < with_a), min(with_a, with_b)
        for column in range(n_columns):
            centres[k, column] = candidates[best, column]


def seed_centres(panels: Array, weights: Array, k: int, random: np.random.Generator, keep: Array | None) -> Array:
    """K centres: those in `keep`, then more by k-means++. `weights` is padded."""
    centres = np.empty((k, panels.shape[1]), panels.dtype)
    known = 0 if keep is None else len(keep)
    centres[:known] = 0 if keep is None else keep
    complete_centres(panels, weights, centres, known, random.random((k - known, candidates_per_centre(k))))
    return centres
