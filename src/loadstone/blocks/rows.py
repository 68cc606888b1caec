"""A matrix seen as blocks of rows. Blocks are sized from the data, never from the thread count."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from loadstone.blocks.partitions import LocalPartitions, Partitions
from loadstone.blocks.pool import parallel_map

Array = NDArray[Any]
Result = TypeVar("Result")

# Enough arithmetic to hide the cost of handing a block to a thread, and little enough to stop promptly.
BLOCK_OPERATIONS = 32_000_000
# A block that has to be copied first stays within this many cells.
COPIED_CELLS = 2_000_000
FEWEST_BLOCK_ROWS = 64


def read_only(array: Array, dtype: Any = None) -> Array:
    """A contiguous read-only view: the one form of input that kernels are compiled for."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view


# Kernels take an empty array to mean that every row weighs 1.
UNWEIGHTED = read_only(np.empty(0))


class Block(NamedTuple):
    values: Array
    weights: Array
    span: slice


def row_slices(length: int, size: int) -> list[slice]:
    """Near-equal runs of at most `size`, an even number of them so that pairs of cores finish together."""
    number = -(-length // max(size, 1))
    number += number % 2 if 1 < number < length else 0
    return [slice(length * i // number, length * (i + 1) // number) for i in range(number)]


def block_slices(n_rows: int, operations_per_row: float, most_rows: int | None = None) -> list[slice]:
    """Runs of rows that each hold about a block's worth of work."""
    return row_slices(
        n_rows, min(max(int(BLOCK_OPERATIONS / operations_per_row), FEWEST_BLOCK_ROWS), most_rows or n_rows)
    )


class Rows:
    """A dense or sparse float matrix, with optional row weights."""

    def __init__(self, matrix: Any, weights: Array | None = None) -> None:
        self.is_sparse = hasattr(matrix, "toarray")
        self.matrix = matrix.tocsr() if self.is_sparse else read_only(matrix)
        self.weights = UNWEIGHTED if weights is None else read_only(weights, np.float64)
        self.n_columns: int = matrix.shape[1]
        self.dtype = matrix.dtype

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @property
    def partitions(self) -> Partitions["Rows"]:
        return LocalPartitions(self)

    def take(self, which: slice | Array) -> Array:
        """Some rows, dense."""
        values: Any = self.matrix[which]
        return read_only(values.toarray() if self.is_sparse else values)

    def each_weight(self) -> Array:
        return self.weights if len(self.weights) else read_only(np.ones(len(self)))

    def map(self, function: Callable[[Block], Result], operations_per_cell: float = 1) -> list[Result]:
        """`function` of each block, in order."""
        most_rows = max(1, COPIED_CELLS // self.n_columns) if self.is_sparse else None
        # Touching a row costs about as much as a hundred vectorised operations, and a cell as ten.
        cost = 100 + self.n_columns * (10 + operations_per_cell)
        return parallel_map(
            lambda span: function(Block(self.take(span), self.weights[span], span)),
            block_slices(len(self), cost, most_rows),
        )


def _taken(pair: tuple[Rows, Array]) -> Array:
    return pair[0].take(pair[1])


class PartitionedRows:
    """A matrix whose parts lie on a cluster, one under the other."""

    def __init__(self, parts: Partitions[Rows]) -> None:
        shapes = parts.collect(lambda rows: (len(rows), rows.n_columns, rows.dtype))
        self.partitions = parts.select(place for place, shape in enumerate(shapes) if shape[0])
        self.starts = np.cumsum([0, *(shape[0] for shape in shapes if shape[0])])
        self.n_columns: int = shapes[0][1]
        self.dtype = shapes[0][2]

    def __len__(self) -> int:
        return int(self.starts[-1])

    def take(self, which: slice | Array) -> Array:
        rows = np.arange(*which.indices(len(self))) if isinstance(which, slice) else which
        owners = np.searchsorted(self.starts, rows, "right") - 1
        asked = np.unique(owners).tolist()
        own = self.partitions.scatter(rows[owners == part] - self.starts[part] for part in asked)
        taken = np.concatenate(self.partitions.select(asked).zip(own).collect(_taken))
        return read_only(taken[np.argsort(np.argsort(owners, kind="stable"))])


AnyRows = Rows | PartitionedRows


def stack_rows(partitions: Partitions[Rows]) -> AnyRows:
    """The partitions as one matrix."""
    rows = partitions.local()
    return PartitionedRows(partitions) if rows is None else rows
