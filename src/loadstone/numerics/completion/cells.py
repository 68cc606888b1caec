"""The observed cells of a matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from loadstone.blocks.rows import Array


@dataclass(frozen=True)
class ObservedCells:
    """The row, column and value of each observed cell, in any order. A cell listed twice counts twice."""

    rows: Array
    columns: Array
    values: Array
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        for name, dtype in (("rows", np.int64), ("columns", np.int64), ("values", np.float64)):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype))
        # Kernels check no bounds.
        for indices, size in zip((self.rows, self.columns), self.shape, strict=True):
            if len(indices) != len(self) or (len(self) and not 0 <= indices.min() <= indices.max() < size):
                raise ValueError(f"Each value needs a row and a column within the shape {self.shape}.")

    @classmethod
    def of_dense(cls, matrix: Array) -> Self:
        """The cells of a dense matrix that are not NaN."""
        rows, columns = np.nonzero(~np.isnan(matrix))
        return cls(rows, columns, matrix[rows, columns], matrix.shape)

    @classmethod
    def of_sparse(cls, matrix: Any) -> Self:
        """The stored entries, zeros included, other than NaN."""
        stored = matrix.tocoo()
        return cls(stored.row, stored.col, stored.data, stored.shape).take(~np.isnan(stored.data))

    def take(self, which: slice | Array) -> Self:
        """Some of the cells, in a matrix of the same shape."""
        return type(self)(self.rows[which], self.columns[which], self.values[which], self.shape)

    def __len__(self) -> int:
        return len(self.values)
