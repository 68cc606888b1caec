"""Euclidean distances between rows of hundreds of columns, where one matrix product beats any loop."""

import numpy as np

from loadstone.blocks.rows import Array

WIDE = 200  # columns
_CLOSE = 1e-3  # a squared distance under this share of the squared lengths has lost digits to the subtraction
_PAIRS_AT_A_TIME = 2_000


def distances_by_products(values: Array) -> Array:
    """The Euclidean distances between all rows.

    They are measured from the first row, so whole numbers give exact squares, and so exact ties.
    """
    centred = values - values[0]
    row_lengths = np.einsum("ij,ij->i", centred, centred)
    lengths = np.add.outer(row_lengths, row_lengths)
    squared = centred @ centred.T
    squared *= -2
    squared += lengths
    is_close = squared <= _CLOSE * lengths
    np.fill_diagonal(is_close, False)
    np.fill_diagonal(squared, 0)
    rows, others = np.nonzero(is_close)
    for start in range(0, len(rows), _PAIRS_AT_A_TIME):
        first, second = rows[start : start + _PAIRS_AT_A_TIME], others[start : start + _PAIRS_AT_A_TIME]
        differences = centred[first] - centred[second]
        squared[first, second] = np.einsum("ij,ij->i", differences, differences)
    return np.sqrt(squared, out=squared)
