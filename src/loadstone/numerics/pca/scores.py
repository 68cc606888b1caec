"""Rows to scores."""

import numpy as np

from loadstone.blocks.rows import Array, Rows, row_slices
from loadstone.numerics.pca.blockwise import centred_tiles, map_blocks
from loadstone.numerics.pca.moments import BLOCK_CELLS


def reciprocal(values: Array) -> Array:
    """1 / `values`, with 0 for 0, so that a direction with no variance is dropped and not blown up."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def project(rows: Rows, mean: Array, weights: Array, dtype: np.dtype, is_near: bool = False) -> Array:
    """`(rows - mean) @ weights`. A cell that is not finite leaves its row's scores not finite.

    `is_near` says that the means are small beside the SDs, so that subtracting them last loses no digits.
    """
    scores = np.empty((len(rows), weights.shape[1]), dtype)
    working = np.float64 if rows.is_sparse else dtype
    mean, weights = mean.astype(working, copy=False), np.ascontiguousarray(weights, working)

    @np.errstate(all="ignore")
    def fill(block: slice) -> None:
        if rows.is_sparse or is_near:
            scores[block] = rows.matrix[block] @ weights - mean @ weights
        else:
            for span, tile in centred_tiles(rows.matrix[block], mean):
                np.matmul(tile, weights, out=scores[block][span])

    list(map_blocks(fill, row_blocks(rows), 1))
    return scores


def row_blocks(rows: Rows) -> list[slice]:
    cells = rows.matrix.size  # of a sparse matrix, those stored
    return row_slices(len(rows), BLOCK_CELLS * len(rows) // max(cells, 1))
