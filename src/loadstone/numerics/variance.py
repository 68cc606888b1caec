"""The mean variance of a table's columns, in one pass that also notices values that are not finite."""

from functools import partial

import numpy as np

from loadstone.blocks.rows import AnyRows, Array, Rows
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.jit.simd import filled, load, multiply_add, store, total, width


@kernel
def _shifted_sums(values: Array, origins: Array, sums: Array) -> float:
    """Add the cells, less `origins`, into `sums`, and return the sum of their squares.

    Both arrays repeat the columns until they fill whole sets of lanes, so the block is read as one run.
    """
    lanes, period = width(values), len(origins)
    whole = values.size // period * period
    squares = 0.0
    for start in range(0, whole, period):
        squared = filled(values, 0.0)
        for place in range(0, period, lanes):
            cells = load(values, start + place) - load(origins, place)
            store(sums, place, load(sums, place) + cells)
            squared = multiply_add(cells, cells, squared)
        squares += total(squared)
    place = 0
    for row in range(whole // values.shape[1], len(values)):
        for column in range(values.shape[1]):
            cell = values[row, column] - origins[place]
            sums[place] += cell
            squares += cell * cell
            place += 1
    return squares


def _sums_about(origin: Array, rows: Rows) -> tuple[float, Array]:
    origins = np.tile(origin, width(origin) // np.gcd(width(origin), len(origin)))

    def sum_block(values: Array) -> tuple[float, Array]:
        sums = np.zeros_like(origins)
        return _shifted_sums(values, origins, sums), sums

    with np.errstate(all="ignore"):
        squares, sums = zip(*rows.map(lambda block: sum_block(block.values)), strict=True)
        return sum(squares), np.reshape(sums, (-1, len(origin))).sum(axis=0, dtype=np.float64)


@np.errstate(all="ignore")
def mean_variance(rows: AnyRows) -> float:
    """The columns' mean variance, unweighted. It is not finite if any cell is not, or is too large."""
    squares, sums = rows.partitions.reduce(partial(_sums_about, rows.take(slice(0, 1))[0]))
    means = sums / len(rows)
    return float(abs(squares / len(rows) - means @ means) / len(means))
