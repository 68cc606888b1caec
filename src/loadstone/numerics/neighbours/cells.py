"""Points grouped into cells around centres, and stored in single precision as offsets from their own centre."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only, row_slices
from loadstone.numerics.distinct import DistinctRows
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.jit.masks import NO_INDEX
from loadstone.numerics.jit.panels import aligned
from loadstone.numerics.jit.simd import LANE_BYTES
from loadstone.numerics.medoids.metrics import Metric, distances

SLOTS = LANE_BYTES // 4  # points in a panel
# More than underflow can take from a sum in single precision.
UNDERFLOW = 1e-30
_SINGLE = np.dtype(np.float32)
_MOST_CELLS = 512
_SAMPLED_PER_CELL = 32
_ROUNDS = 3
_CACHED_ROWS = 512
_TASK_ROWS = 16_384


class VoronoiCells(NamedTuple):
    """Points grouped by their nearest centre, with the bounds that let a search skip a cell."""

    centres: Array
    starts: Array  # each cell's first panel
    panels: Array  # panel x column x slot. A last column holds squared lengths, less their margin for rounding
    points: Array  # the point in each slot
    centre_distances: Array  # centre x centre
    clearance: Array  # [a, b]: no point of cell b has a lower |x - centre a|^2 - |x - centre b|^2


def rounding(n_columns: int) -> float:
    """The relative error bound of a screened distance.

    In single precision, |x|^2 - 2 q.x is off by less than this times 2|x|^2 + |q|^2.
    Rounding the inputs and summing d + 1 terms in any order costs under (d + 3) 2^-24 (|x|^2 + 2|q||x|), and
    2|q||x| <= |q|^2 + |x|^2. Twice that also covers the higher-order terms and the rounding of a threshold.
    """
    return (n_columns + 8) * 2.0**-23


def build_cells(distinct: DistinctRows) -> tuple[VoronoiCells, Array]:
    """The cells, and the cell of each point."""
    n_cells = int(np.clip(min(len(distinct) ** 0.5 / 2.5, len(distinct) / 500), 1, _MOST_CELLS))
    with one_blas_thread():
        centres = _centres(distinct.take(slice(n_cells * _SAMPLED_PER_CELL)), n_cells)
        cell_of_row, clearance = _assign(distinct.values, centres)
    cell_of = cell_of_row[distinct.firsts]
    sizes = np.bincount(cell_of, minlength=n_cells)
    starts = np.concatenate([[0], np.cumsum(-(-sizes // SLOTS))])
    points = np.full(starts[-1] * SLOTS, NO_INDEX)
    shifts = starts[:-1] * SLOTS - (np.cumsum(sizes) - sizes)
    points[np.arange(len(cell_of)) + np.repeat(shifts, sizes)] = np.argsort(cell_of, kind="stable")
    panels = aligned((starts[-1], centres.shape[1] + 1, SLOTS), _SINGLE)
    cells = VoronoiCells(
        centres=centres,
        starts=starts,
        panels=panels,
        points=points,
        centre_distances=distances(centres, centres, Metric()),
        clearance=clearance.T.copy(),
    )
    rows, shrink = np.where(points == NO_INDEX, NO_INDEX, distinct.firsts[points]), 1 - 2 * rounding(centres.shape[1])

    def fill(span: slice) -> None:
        for cell in range(span.start, span.stop):
            first, last = starts[cell : cell + 2]
            _fill(distinct.values, rows[first * SLOTS : last * SLOTS], centres[cell], shrink, panels[first:last])

    parallel_map(fill, row_slices(n_cells, 16))
    return cells, cell_of


def _centres(sample: Array, n_cells: int) -> Array:
    """A few rounds of k-means. Any centres give exact answers, and good ones give them sooner."""
    centres = sample[:n_cells].copy()
    for _ in range(_ROUNDS):
        cell_of = _assign(sample, centres)[0]
        sizes = np.bincount(cell_of, minlength=n_cells)
        used = sizes > 0
        sums = np.add.reduceat(sample[np.argsort(cell_of, kind="stable")], (np.cumsum(sizes) - sizes)[used])
        centres[used] = sums / sizes[used, None]
    return centres


def _assign(values: Array, centres: Array) -> tuple[Array, Array]:
    """Each row's nearest centre, give or take rounding, and the clearances as own cell x other cell."""
    origin = np.median(centres, axis=0)
    lengths, error = ((centres - origin) ** 2).sum(axis=1), rounding(values.shape[1])
    factors = np.vstack([-2 * (centres - origin).T, lengths]).astype(_SINGLE)
    cell_of = np.empty(len(values), np.int16)

    def assign(task: slice) -> Array:
        clearance = np.full((len(centres), len(centres)), np.inf, _SINGLE)
        offsets = np.ones((_CACHED_ROWS, len(factors)), _SINGLE)
        for start in range(task.start, task.stop, _CACHED_ROWS):
            block = values[start : min(start + _CACHED_ROWS, task.stop)]
            margins = np.empty(len(block), _SINGLE)
            _centre(read_only(block), origin, 2 * error, offsets, margins)
            scores = offsets[: len(block)] @ factors
            nearest = cell_of[start : start + len(block)]
            nearest[:] = scores.argmin(axis=1)
            _lower_clearance(scores, nearest, margins, clearance)
        return clearance

    clearance = np.minimum.reduce(parallel_map(assign, row_slices(len(values), max(_TASK_ROWS, len(values) // 64))))
    return cell_of, clearance - 2 * error * (lengths[:, None] + lengths) - UNDERFLOW


@kernel
def _centre(block: Array, origin: Array, error: float, offsets: Array, margins: Array) -> None:
    for row in range(len(block)):
        length = 0.0
        for column in range(len(origin)):
            offset = block[row, column] - origin[column]
            offsets[row, column] = offset
            length += offset * offset
        margins[row] = error * length


@kernel
def _lower_clearance(scores: Array, nearest: Array, margins: Array, clearance: Array) -> None:
    for row in range(len(scores)):
        lowest, home_score = clearance[nearest[row]], scores[row, nearest[row]] + margins[row]
        for cell in range(len(lowest)):
            gap = scores[row, cell] - home_score
            lowest[cell] = gap if gap < lowest[cell] else lowest[cell]


@kernel
def _fill(values: Array, rows: Array, centre: Array, shrink: float, panels: Array) -> None:
    for slot in range(len(rows)):
        panel, lane, row, length = slot // SLOTS, slot % SLOTS, rows[slot], np.inf
        if row != NO_INDEX:
            length = 0.0
            for column in range(len(centre)):
                offset = values[row, column] - centre[column]
                panels[panel, column, lane] = offset
                length += offset * offset
        panels[panel, len(centre), lane] = length * shrink
