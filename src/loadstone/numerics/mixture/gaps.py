"""Exact treatment of missing numbers under full covariances, as corrections to a pass that takes them as 0.

With precision P and missing columns m, let g = (P (x - mean))[m] and C = inverse(P[m, m]). The expected values
of the gaps are -C g and their covariance is C. The distance of the observed cells is that of the whole row less
g' C g. So a row costs only as much as its gaps. Here the lanes hold components, not rows.

The subtraction costs a component s standard deviations from the middle about 1e-16 * s ** 2 in a row's log density.
"""

import math
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.jit.simd import filled, load, multiply_add, store, total, width
from loadstone.numerics.mixture.scratch import LANES, scratch, zeros

_LOG_TWO_PI = math.log(2 * math.pi)


class GapRows(NamedTuple):
    """The rows of a block that have gaps, which come first in it. Row i misses `columns[starts[i] : starts[i + 1]]`."""

    values: Array  # row-major, with 0 in the gaps
    starts: Array
    columns: Array
    places: Array  # where each row's C is kept; neighbours with the same gaps share one
    n_places: int

    @classmethod
    def of(cls, values: Array, missing: Array) -> "GapRows":
        counts = missing.sum(axis=1)
        is_new = np.append(True, (missing[1:] != missing[:-1]).any(axis=1))
        ends = np.cumsum(is_new * counts**2)
        columns = np.nonzero(missing)[1].astype(np.uint32)
        filled_in = np.ascontiguousarray(np.where(missing, 0.0, values))
        return cls(filled_in, np.append(0, np.cumsum(counts)), columns, ends - counts**2, int(ends[-1]))


class LanePrecisions(NamedTuple):
    """The precisions of as many components as there are lanes, with the component as the last axis."""

    components: slice
    precisions: Array  # p x p x lanes, or p x p x 1 if they are tied
    pulls: Array  # p x lanes: precision times mean


def lane_precisions(precisions: Array, means: Array) -> list[LanePrecisions]:
    """The components in sets. `precisions` has one matrix for each, or one for all."""
    k, p = means.shape
    pulls = (precisions @ means[:, :, None])[:, :, 0]
    sets = []
    for first in range(0, k, LANES):
        span = slice(first, min(first + LANES, k))
        lane_pulls = zeros(p, LANES)
        lane_pulls[:, : span.stop - first] = pulls[span].T
        matrices = zeros(p, p, 1 if len(precisions) == 1 else LANES)
        chosen = precisions if len(precisions) == 1 else precisions[span]
        matrices[:, :, : len(chosen)] = chosen.transpose(1, 2, 0)
        sets.append(LanePrecisions(span, matrices, lane_pulls))
    return sets


def marginalise(gaps: GapRows, sets: list[LanePrecisions], logs: Array) -> list[tuple[Array, Array]]:
    """Correct `logs` to the densities of the observed cells. Return the gaps' expected values and covariances."""
    conditionals = []
    for components, precisions, pulls in sets:
        expected, covariances = scratch(len(gaps.columns) * LANES), scratch(gaps.n_places * LANES)
        work = zeros(len(pulls) + 3, LANES)
        _condition(*gaps[:4], precisions.ravel(), pulls, work, expected, covariances, logs[components])
        conditionals.append((expected, covariances))
    return conditionals


def expected_moments(
    gaps: GapRows, sets: list[LanePrecisions], conditionals: list[tuple[Array, Array]], masses: Array
) -> tuple[Array, Array]:
    """What the gaps add to each component's sums, and to its products about 0 (summed, if precisions are tied)."""
    all_sums, all_products = [], []
    for (components, precisions, pulls), conditional in zip(sets, conditionals, strict=True):
        sums, products = zeros(*pulls.shape), zeros(*precisions.shape)
        _add_expected(*gaps[:4], *conditional, masses[components], zeros(LANES), sums, products.ravel())
        count = components.stop - components.start
        all_sums.append(sums[:, :count].T)
        all_products.append(products[:, :, :count].transpose(2, 0, 1))
    halves = np.concatenate(all_products)
    if sets[0].precisions.shape[2] == 1:
        halves = halves.sum(axis=0, keepdims=True)
    return np.concatenate(all_sums), halves + halves.transpose(0, 2, 1)


@kernel
def _condition(
    values: Array, starts: Array, columns: Array, places: Array, precisions: Array, pulls: Array, work: Array,
    expected: Array, covariances: Array, logs: Array,
) -> None:  # fmt: skip
    """The rows of `work` hold reciprocals of a pivot, log determinants, a row's corrections, and then g."""
    lanes, p = width(work), values.shape[1]
    tied = len(precisions) == p * p
    for row in range(len(values)):
        first, m, place = starts[row], starts[row + 1] - starts[row], places[row] * lanes
        if row == 0 or places[row] != places[row - 1]:
            for a in range(m):
                for b in range(m):
                    i, j = columns[first + a], columns[first + b]
                    entry = filled(work, precisions[i * p + j]) if tied else load(precisions, (i * p + j) * lanes)
                    store(covariances, place + (a * m + b) * lanes, entry)
            store(work, lanes, filled(work, 0.0))
            for a in range(m):  # Gauss-Jordan inversion in place
                pivot_row = place + a * m * lanes
                for k in range(1 if tied else len(logs)):
                    pivot = covariances[pivot_row + a * lanes + k]
                    pivot = pivot if pivot > 1e-300 else 1e-300
                    work[0, k] = 1 / pivot
                    work[1, k] += _LOG_TWO_PI - math.log(pivot)
                reciprocal = filled(work, work[0, 0]) if tied else load(work, 0)
                store(covariances, pivot_row + a * lanes, filled(work, 1.0))
                for at in range(pivot_row, pivot_row + m * lanes, lanes):
                    store(covariances, at, load(covariances, at) * reciprocal)
                for other_row in range(place, place + m * m * lanes, m * lanes):
                    if other_row != pivot_row:
                        factor = load(covariances, other_row + a * lanes)
                        store(covariances, other_row + a * lanes, filled(work, 0.0))
                        for at in range(0, m * lanes, lanes):
                            less = factor * load(covariances, pivot_row + at)
                            store(covariances, other_row + at, load(covariances, other_row + at) - less)
        for a in range(m):
            i, pulled, dot = columns[first + a], filled(work, 0.0), 0.0
            if tied:
                for j in range(np.uint64(p)):
                    dot += precisions[np.uint64(i * p) + j] * values[np.uint64(row), j]
            else:
                for j in range(np.uint64(p)):
                    pulled = multiply_add(load(precisions, (i * p + j) * lanes), values[np.uint64(row), j], pulled)
            store(work, (3 + a) * lanes, load(pulls, i * lanes) - pulled - dot)
        correction = filled(work, work[1, 0]) if tied else load(work, lanes)
        for a in range(m):
            fill = filled(work, 0.0)
            for b in range(m):
                fill = multiply_add(load(covariances, place + (a * m + b) * lanes), load(work, (3 + b) * lanes), fill)
            store(expected, (first + a) * lanes, fill)
            correction = multiply_add(fill, load(work, (3 + a) * lanes), correction)
        store(work, 2 * lanes, correction)
        for k in range(np.uint64(len(logs))):
            logs[k, np.uint64(row)] += 0.5 * work[2, k]


@kernel
def _add_expected(
    values: Array, starts: Array, columns: Array, places: Array, expected: Array, covariances: Array, masses: Array,
    row_masses: Array, sums: Array, halves: Array,
) -> None:  # fmt: skip
    """Add to `sums`, and to matrices that give the products once their transposes are added."""
    lanes, p = width(sums), values.shape[1]
    tied = len(halves) == p * p
    for row in range(np.uint64(len(values))):
        first, m = starts[row], starts[row + np.uint64(1)] - starts[row]
        for k in range(np.uint64(len(masses))):
            row_masses[k] = masses[k, row]
        mass = load(row_masses, 0)
        for a in range(m):
            i, weighted = columns[first + a], load(expected, (first + a) * lanes) * mass
            store(sums, i * lanes, load(sums, i * lanes) + weighted)
            if tied:
                summed = total(weighted)
                for j in range(np.uint64(p)):
                    halves[np.uint64(i * p) + j] += summed * values[row, j]
            else:
                for j in range(np.uint64(p)):
                    at = (i * p + j) * lanes
                    store(halves, at, multiply_add(weighted, values[row, j], load(halves, at)))
            for b in range(m):
                uncertain = load(covariances, (places[row] + a * m + b) * lanes) * mass
                half = multiply_add(weighted, load(expected, (first + b) * lanes), uncertain) * 0.5
                if tied:
                    halves[i * p + columns[first + b]] += total(half)
                else:
                    at = (i * p + columns[first + b]) * lanes
                    store(halves, at, load(halves, at) + half)
