"""Blockwise passes over a matrix without copying it, with one BLAS product for each block."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map, thread_count
from loadstone.blocks.rows import UNWEIGHTED, Array, Result, Rows

# A tile is centred and multiplied while it is in cache. With many columns BLAS needs more rows than that.
TILE_CELLS = 50_000
MANY_COLUMNS = 128
LONG_TILE_ROWS = 1024
MOST_TILE_CELLS = 8_000_000
# Results that wait to be merged stay within this many cells, or one result for each thread.
WAITING_CELLS = 2_000_000


class StridedRows(Rows):
    """Unweighted rows in any memory order. `Rows` would copy a column-major matrix, as pandas gives, whole."""

    def __init__(self, matrix: Any) -> None:
        self.is_sparse = hasattr(matrix, "toarray")
        self.matrix = matrix.tocsr() if self.is_sparse else matrix
        self.weights = UNWEIGHTED
        self.n_columns = matrix.shape[1]
        self.dtype = matrix.dtype


def dense(part: Any) -> Any:
    return part.toarray() if hasattr(part, "toarray") else part


def map_blocks(function: Callable[[slice], Result], blocks: list[slice], result_cells: int) -> Iterator[Result]:
    """`function` of each block, a wave at a time so that large results do not pile up."""
    wave = thread_count() * max(1, WAITING_CELLS // (result_cells * thread_count()))
    for start in range(0, len(blocks), wave):
        with one_blas_thread():
            results = parallel_map(function, blocks[start : start + wave])
        yield from results
        del results


def tile_rows(n_columns: int) -> int:
    if n_columns < MANY_COLUMNS:
        return TILE_CELLS // n_columns
    return min(LONG_TILE_ROWS, MOST_TILE_CELLS // n_columns + 1)


def centred_tiles(values: Any, origin: Array) -> Iterator[tuple[slice, Array]]:
    """Runs of rows less `origin`, dense and of its type. Each overwrites the one before."""
    n_rows, n_columns = values.shape
    size = min(n_rows, tile_rows(n_columns))
    is_column_major = isinstance(values, np.ndarray) and values.strides[0] < values.strides[1]
    centred = np.empty((size, n_columns), origin.dtype, "F" if is_column_major else "C")
    # NumPy subtracts a whole tile much faster than it broadcasts a short row.
    origins = np.full_like(centred, origin) if n_columns < MANY_COLUMNS and size < n_rows else origin[None]
    for start in range(0, n_rows, size):
        span, length = slice(start, start + size), min(size, n_rows - start)
        yield span, np.subtract(dense(values[span]), origins[:length], out=centred[:length])
