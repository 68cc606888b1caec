"""Walks over a matrix where it lies, with a product of BLAS for each block."""

from collections.abc import Callable, Iterator
from typing import Any

from loadstone.blocks.pool import run_each, thread_count
from loadstone.blocks.rows import UNWEIGHTED, Result, Rows
from loadstone.numerics.pca.blas import one_blas_thread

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


def runs(length: int, size: int) -> list[slice]:
    """Near-equal runs of at most `size`, an even number of them so that pairs of cores finish together."""
    number = -(-length // max(size, 1))
    number += number % 2 if 1 < number < length else 0
    return [slice(length * i // number, length * (i + 1) // number) for i in range(number)]


def in_order(function: Callable[[slice], Result], blocks: list[slice], result_cells: int) -> Iterator[Result]:
    """`function` of each block, a wave at a time so that large results do not pile up."""
    wave = thread_count() * max(1, WAITING_CELLS // (result_cells * thread_count()))
    for start in range(0, len(blocks), wave):
        with one_blas_thread():
            results = run_each(function, blocks[start : start + wave])
        yield from results
