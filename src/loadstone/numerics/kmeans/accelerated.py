"""Kernels of the default search: Lloyd's rounds with momentum, on a single-precision copy laid out as panels.

With no rows to gather and no bounds to keep, measuring every row costs less than deciding which to skip.
"""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.panels import distances_to_two
from loadstone.numerics.jit.simd import Lanes, filled, greater, if_less, lesser, load, store, total, width

_MOST_MOMENTUM = 0.9
_JOIN, _STAY = 0, 1  # the columns of Hartigan's factors
_ONE = np.uint64(1)


@kernel
def pack_rows(source: Array, origin: Array, values: Array, panels: Array) -> None:
    """Write `source - origin` into `values` and `panels`. The last row also fills the last panel."""
    lanes = width(panels)
    for panel in range(len(panels)):
        for lane in range(lanes):
            row = np.uint64(min(panel * lanes + lane, len(source) - 1))
            for column in range(source.shape[1]):
                values[row, column] = panels[panel, column, lane] = source[row, column] - origin[column]


@kernel
def measure_panels(panels: Array, weights: Array, centres: Array, labels: Array, costs: Array, gaps: Array) -> float:
    """Return the inertia.

    Unless `labels` is empty, also write each row's nearest centre, its part of the inertia, and what it would add
    if that centre were gone.
    """
    inertia, last = 0.0, len(centres) - 1
    for panel in range(len(panels)):
        first = panel * width(panels)
        best = second = filled(panels, np.inf)
        label = filled(panels, 0.0)
        for k in range(0, len(centres), 2):
            to_this, to_next = distances_to_two(panels, first * panels.shape[1], centres, k, min(k + 1, last))
            label = if_less(to_this, best, k, label)
            second = lesser(greater(to_this, best), second)
            best = lesser(to_this, best)
            if k < last:
                label = if_less(to_next, best, k + 1, label)
                second = lesser(greater(to_next, best), second)
                best = lesser(to_next, best)
        weight = load(weights, first)
        inertia += total(best * weight)
        if len(labels):
            store(labels, first, label)
            store(costs, first, best * weight)
            store(gaps, first, (second - best) * weight)
    return inertia


@inlined
def _cheapest(
    panels: Array, first: int, centres: Array, old: Lanes, factors: Array, transfers: bool
) -> tuple[Lanes, Lanes]:
    """Each lane's nearest centre and squared distance. With `transfers`, distances are scaled by `factors`."""
    best, label, last = filled(panels, np.inf), filled(panels, 0.0), len(centres) - 1
    for a in range(0, len(centres), 2):
        b = min(a + 1, last)
        to_a, to_b = distances_to_two(panels, first * panels.shape[1], centres, a, b)
        if transfers:
            to_a = to_a * if_less((old - a) * (old - a), 0.5, factors[a, _STAY], factors[a, _JOIN])
            to_b = to_b * if_less((old - b) * (old - b), 0.5, factors[b, _STAY], factors[b, _JOIN])
        label = if_less(to_a, best, a, label)
        best = lesser(to_a, best)
        label = if_less(to_b, best, b, label)
        best = lesser(to_b, best)
    return label, best


@inlined
def _add_row(values: Array, row: np.uint64, weight: float, sums: Array, k: np.uint32) -> None:
    for column in range(values.shape[1]):
        sums[k, column] += weight * values[row, column]
    sums[k, values.shape[1]] += weight


@kernel
def accelerated_run(
    panels: Array, values: Array, weights: Array, centres: Array, sums: Array, max_rounds: int, least_gain: float,
    transfer_weight: float,
) -> tuple[float, int]:  # fmt: skip
    """Improve `centres` in place until a round gains under `least_gain` of the inertia. Return that and the rounds.

    Rows are assigned to points a little ahead of the centres, in the direction of their last move (Nesterov, 1983),
    and the momentum starts again from nothing whenever a round stalls. With a `transfer_weight`, they are assigned
    by Hartigan's rule, which allows for both centres following a row of that weight. Either may overshoot, so the
    best round is kept. `sums` comes as zeros, and ends with each cluster's weighted sums and then its weight.
    """
    lanes, n_columns = width(panels), values.shape[1]
    ahead, means = np.empty(centres.shape, np.float32), np.empty(centres.shape, np.float32)
    factors = np.empty((len(centres), 2), np.float32)
    labels, fresh = np.empty(len(weights), np.float32), np.empty(lanes, np.float32)
    for k in range(len(centres)):
        for column in range(n_columns):
            ahead[k, column] = means[k, column] = centres[k, column]
    for panel in range(len(panels)):
        store(labels, panel * lanes, filled(panels, -1.0))
    squares, inertia, lowest, momentum, streak, rounds = 0.0, np.inf, np.inf, 0.0, 0, 0
    while rounds < max_rounds:
        rounds += 1
        transfers = transfer_weight > 0 and rounds > 1
        for first in range(0, len(weights), lanes):
            label, best = _cheapest(panels, first, ahead, load(labels, first), factors, transfers)
            if rounds == 1:
                squares += total(best * load(weights, first))
            store(fresh, 0, label)
            movers = np.uint64(0)
            for lane in range(np.uint64(lanes)):
                movers |= np.uint64(fresh[lane] != labels[np.uint64(first) + lane]) << lane
            while movers:
                mover, higher = np.uint64(0), movers >> _ONE
                while higher:  # compiles to one instruction
                    mover, higher = mover + _ONE, higher >> _ONE
                movers ^= _ONE << mover
                row = np.uint64(first) + mover
                if weights[row]:
                    _add_row(values, row, np.float64(weights[row]), sums, np.uint32(fresh[mover]))
                    if rounds > 1:
                        _add_row(values, row, -np.float64(weights[row]), sums, np.uint32(labels[row]))
            store(labels, first, label)
        explained = 0.0
        for k in range(len(centres)):
            mass, length = sums[k, n_columns], 0.0
            for column in range(n_columns):
                length += sums[k, column] * sums[k, column]
            explained += length / mass if mass > 0 else 0.0
            if rounds == 1:  # from squares about the centres to squares about the origin
                for column in range(n_columns):
                    squares += (2 * sums[k, column] - mass * centres[k, column]) * centres[k, column]
        before, inertia = inertia, squares - explained
        is_stalled = not before - inertia > least_gain * abs(inertia)
        is_last = is_stalled and momentum == 0
        streak = 0 if is_stalled else streak + 1
        momentum = min(max(streak - 2, 0) / (streak + 1), _MOST_MOMENTUM)
        for k in range(len(centres)):
            mass = sums[k, n_columns]
            factors[k, _JOIN] = mass / (mass + transfer_weight) if mass > 0 else 1.0
            factors[k, _STAY] = mass / (mass - transfer_weight) if mass > 1.5 * transfer_weight else 1.0
            for column in range(n_columns if mass > 0 else 0):
                mean = sums[k, column] / mass
                ahead[k, column] = mean + momentum * (mean - means[k, column])
                means[k, column] = mean
            for column in range(n_columns if inertia < lowest else 0):
                centres[k, column] = means[k, column]
        lowest = min(lowest, inertia)
        if is_last:
            break
    return lowest, rounds
