"""Each column's mean and standard deviation, and what it is divided by."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array, Rows, row_slices
from loadstone.numerics.pca.blockwise import dense, map_blocks
from loadstone.numerics.pca.moments import Moments

STRIP_CELLS = 250_000
FEWEST_STRIP_COLUMNS = 16


class NotFiniteError(DataError):
    """A cell is missing, infinite or too large to square."""


@dataclass(frozen=True, kw_only=True)
class ColumnStatistics:
    """The columns' means and standard deviations, and whether they are scaled."""

    n_rows: float
    mean: Array
    sd: Array  # with divisor n - 1
    is_scaled: bool
    dtype: Any  # of the input, which says how finely it was recorded

    def __post_init__(self) -> None:
        if not np.isfinite(self.sd).all():
            raise NotFiniteError("The table has values that are missing, infinite or too large to square.")

    @classmethod
    def from_moments(cls, moments: Moments, is_scaled: bool, dtype: Any) -> "ColumnStatistics":
        variances = np.maximum(moments.scatter.diagonal(), 0) / (moments.weight - 1)
        return cls(n_rows=moments.weight, mean=moments.mean, sd=np.sqrt(variances), is_scaled=is_scaled, dtype=dtype)

    @classmethod
    def of(cls, rows: Rows, is_scaled: bool) -> "ColumnStatistics":
        """The statistics of rows, found without cross-products, for tables too wide to hold them."""
        if rows.is_sparse:
            mean, deviation = _sparse_summary(rows.matrix)
            return cls(n_rows=len(rows), mean=mean, sd=deviation, is_scaled=is_scaled, dtype=rows.dtype)
        strips = row_slices(rows.n_columns, max(STRIP_CELLS // len(rows), FEWEST_STRIP_COLUMNS))
        parts = map_blocks(lambda span: centred_strip(rows.matrix[:, span], is_scaled)[1], strips, 1)
        return cls.joined(list(parts))

    @classmethod
    def joined(cls, parts: list["ColumnStatistics"]) -> "ColumnStatistics":
        mean, deviation = np.hstack([(part.mean, part.sd) for part in parts])
        return cls(n_rows=parts[0].n_rows, mean=mean, sd=deviation, is_scaled=parts[0].is_scaled, dtype=parts[0].dtype)

    @cached_property
    def rounding(self) -> Array:
        """A bound on the deviation that storing the input can add, in its own units."""
        return float(np.finfo(self.dtype).eps) / 2 * np.hypot(self.mean, self.sd)

    @cached_property
    def varies(self) -> Array:
        return self.sd > 2 * self.rounding

    @cached_property
    def divisor(self) -> Array:
        return np.where(self.varies, self.sd, 1.0) if self.is_scaled else np.ones(len(self.mean))

    @cached_property
    def scaled_sd(self) -> Array:
        """Each column's standard deviation after any scaling."""
        return self.sd / self.divisor

    @property
    def total_variance(self) -> float:
        return float(self.scaled_sd @ self.scaled_sd)

    @property
    def most_components(self) -> int:
        return min(int(self.n_rows), len(self.mean))

    def standardised(self, values: Any, span: slice = slice(None)) -> Array:
        """A float64 copy of `values`, which hold the columns in `span`."""
        centred = dense(values) - self.mean[span]
        if self.is_scaled:
            centred /= self.divisor[span]
        return centred


@np.errstate(all="ignore")
def centred_strip(values: Any, is_scaled: bool) -> tuple[Array, ColumnStatistics]:
    """Some whole columns as they are analysed, and their summary."""
    values = dense(values)
    # Starting from the first row keeps the sums small, and makes a constant column exactly zero.
    centred = np.subtract(values, values[0], dtype=np.float64)
    shift = np.ones(len(values)) @ centred / len(values)
    centred -= shift
    deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(values) - 1))
    columns = ColumnStatistics(
        n_rows=len(values), mean=values[0] + shift, sd=deviation, is_scaled=is_scaled, dtype=values.dtype
    )
    if is_scaled:
        centred /= columns.divisor
    return centred, columns


@np.errstate(all="ignore")
def _sparse_summary(matrix: Any) -> tuple[Array, Array]:
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    n_rows, n_columns = matrix.shape
    zeros = n_rows - np.bincount(matrix.indices, minlength=n_columns)

    def sum_of_powers(origin: Array, power: int) -> Array:
        stored = (matrix.data - origin[matrix.indices]) ** power
        return np.bincount(matrix.indices, stored, n_columns) + zeros * (-origin) ** power

    mean = sum_of_powers(np.zeros(n_columns), 1) / n_rows
    mean += sum_of_powers(mean, 1) / n_rows  # takes out the rounding of the first sum
    return mean, np.sqrt(sum_of_powers(mean, 2) / (n_rows - 1))
