"""Distances between two sets of rows, from differences, so that they are right at any offset."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, block_slices, read_only
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.jit.panels import as_panels, new_panels
from loadstone.numerics.jit.simd import Lanes, filled, greater, if_less, load, multiply_add, root, store, width

MetricName = Literal["euclidean", "manhattan", "cosine", "gower"]
METRICS: tuple[MetricName, ...] = ("euclidean", "manhattan", "cosine", "gower")
_EUCLIDEAN, _MANHATTAN, _COSINE, _GOWER = range(len(METRICS))
# Parallel rows, once scaled to length 1, differ by rounding alone.
SAME_DIRECTION = 1e-29
# This many rows use a panel while it is in the cache.
_ROWS_PER_PANEL = 16


@dataclass(frozen=True)
class Metric:
    """How rows are compared. The other fields are Gower's, whose numbers come divided by their range."""

    name: MetricName = "euclidean"
    categorical: tuple[bool, ...] = ()  # one per column, or none if all are numbers
    incomparable: float = 1.0  # the distance of two rows when gaps leave them no column in common


def distances(a: Array, b: Array, metric: Metric) -> Array:
    """The distances as `len(a)` x `len(b)`, in double precision. It is fastest with the longer set as `b`.

    Gower: NaN is a gap, which drops out of the pair's average. Cosine: a row of zeros is 1 from any other
    row. Under every metric, equal rows are 0 apart.
    """
    if a.shape[1] != b.shape[1] or len(metric.categorical) not in (0, a.shape[1]):
        raise ValueError("the rows and the metric must have the same columns")
    result = np.empty((len(a), len(b)))
    if not result.size:
        return result
    a, b = read_only(a, np.float64), read_only(b, np.float64)
    if metric.name == "cosine":
        a, b = directions(a), directions(b)
    panels, code = read_only(as_panels(b)), METRICS.index(metric.name)
    categorical = read_only(np.array(metric.categorical or [False] * a.shape[1], bool))
    parallel_map(
        lambda span: _fill(a[span], panels, code, categorical, float(metric.incomparable), result[span]),
        block_slices(len(a), len(b) * (10 + a.shape[1])),
    )
    return result


def directions(values: Array) -> Array:
    """Rows of length 1. Rows of zeros point along an extra axis, at right angles to all the others."""
    largest = np.abs(values).max(axis=1, keepdims=True)
    scaled = np.hstack([values / np.where(largest > 0, largest, 1), largest == 0])
    return read_only(scaled / np.linalg.norm(scaled, axis=1, keepdims=True))


@inlined
def _difference(panels: Array, panel: int, row: Array, column: int) -> Lanes:
    return load(panels, (panel * len(row) + column) * width(panels)) - row[column]


@inlined
def _absolute(lanes: Lanes) -> Lanes:
    return greater(lanes, lanes * -1.0) + 0.0  # -0.0 becomes 0.0


@inlined
def _squares(panels: Array, panel: int, row: Array) -> Lanes:
    summed = filled(panels, 0.0)
    for column in range(len(row)):
        difference = _difference(panels, panel, row, column)
        summed = multiply_add(difference, difference, summed)
    return summed


@inlined
def _manhattan(panels: Array, panel: int, row: Array) -> Lanes:
    summed = filled(panels, 0.0)
    for column in range(len(row)):
        summed = summed + _absolute(_difference(panels, panel, row, column))
    return summed


@inlined
def _gower(panels: Array, panel: int, row: Array, categorical: Array) -> tuple[Lanes, Lanes]:
    """The summed differences, and how many columns they come from. Any comparison with a gap is false."""
    summed = shared = zero = filled(panels, 0.0)
    for column in range(len(row)):
        absolute = _absolute(_difference(panels, panel, row, column))
        summed = summed + if_less(zero, absolute, filled(panels, 1.0) if categorical[column] else absolute, 0.0)
        shared = shared + if_less(absolute, np.inf, 1.0, 0.0)
    return summed, shared


@inlined
def _both_blank(panels: Array, panel: int, lane: int, row: Array) -> bool:
    column = 0
    while column < len(row) and np.isnan(row[column]) and np.isnan(panels[panel, column, lane]):
        column += 1
    return column == len(row)


@kernel
def _fill(rows: Array, panels: Array, code: int, categorical: Array, incomparable: float, result: Array) -> None:
    lanes = width(panels)
    scratch, counts = new_panels(panels, 1), new_panels(panels, 1)
    for first in range(0, len(rows), _ROWS_PER_PANEL):
        for panel in range(len(panels)):
            for i in range(first, min(first + _ROWS_PER_PANEL, len(rows))):
                row, out = rows[i], result[i, panel * lanes : (panel + 1) * lanes]
                if code == _GOWER:
                    summed, shared = _gower(panels, panel, row, categorical)
                    store(scratch, 0, summed)
                    store(counts, 0, shared)
                    for lane in range(len(out)):
                        if counts[lane]:
                            out[lane] = scratch[lane] / counts[lane]
                        else:
                            out[lane] = 0.0 if _both_blank(panels, panel, lane, row) else incomparable
                    continue
                if code == _MANHATTAN:
                    store(scratch, 0, _manhattan(panels, panel, row))
                else:
                    squares = _squares(panels, panel, row)
                    if code == _COSINE:
                        store(scratch, 0, if_less(squares, SAME_DIRECTION, 0.0, squares * 0.5))
                    else:
                        store(scratch, 0, root(squares))
                for lane in range(len(out)):
                    out[lane] = scratch[lane]
