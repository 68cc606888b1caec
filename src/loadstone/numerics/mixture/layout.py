"""Observations laid out for the kernels: centred, in column-major blocks, with like gaps side by side."""

from functools import cached_property

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.mixture.gaps import GapRows
from loadstone.numerics.mixture.model import Observations
from loadstone.numerics.mixture.scratch import LANES, zeros

# A block has about this many cells, counting its scratch space, so that a round works within the cache.
_BLOCK_CELLS = 300_000
_FEWEST_BLOCK_ROWS = 1024
_MOST_GAP_CELLS = 1_000_000


class MixtureBlock:
    """Some rows, padded to whole lanes with rows of no weight."""

    def __init__(self, observations: Observations, rows: Array | slice, origin: Array, has_gaps: bool) -> None:
        numbers, codes = observations.numbers[rows], observations.codes[rows]
        self.rows, self.has_gaps = rows, has_gaps
        self.n_rows, p = numbers.shape
        self.weights = np.zeros(-(-self.n_rows // LANES) * LANES)
        self.weights[: self.n_rows] = observations.weights[rows]
        is_even = self.n_rows > 500 and (self.weights[: self.n_rows] == self.weights[0]).all()
        self.common_weight = float(self.weights[0]) if is_even else None
        # The numbers with 0 in their gaps, and then a row of ones.
        self.cells = zeros(p + 1, len(self.weights))
        np.subtract(numbers.T, origin[:, None], out=self.cells[:p, : self.n_rows])
        self.cells[p] = 1.0
        self.missing = np.isnan(self.cells[:p]) if has_gaps else None
        if self.missing is not None:
            self.cells[:p][self.missing] = 0.0
        # Positions among all the levels. One more stands for every gap.
        ends = observations.n_levels.cumsum()
        self.n_levels = int(ends[-1]) if len(ends) else 0
        self.levels = np.where(codes < 0, self.n_levels, codes + (ends - observations.n_levels)).astype(np.uint32, "C")

    @cached_property
    def gap_rows(self) -> GapRows | None:
        if self.missing is None or not (count := int(self.missing.any(axis=0).sum())):
            return None
        return GapRows.of(self.cells[:-1, :count].T, self.missing[:, :count].T)

    @cached_property
    def cells_with_nan(self) -> Array:
        return self.cells[:-1] if self.missing is None else np.where(self.missing, np.nan, self.cells[:-1])

    @cached_property
    def observed(self) -> Array:
        """1 for each number that is there, and 0 for each gap."""
        return 1.0 - np.isnan(self.cells_with_nan)

    @cached_property
    def products(self) -> Array:
        """The weighted products of the numbers, summed over the rows."""
        scaled = self.cells[:-1] * np.sqrt(self.weights)
        return scaled @ scaled.T


def split_into_blocks(observations: Observations, origin: Array, k: int) -> list[MixtureBlock]:
    """Blocks whose sizes depend on the data and on the number of components, never on the threads."""
    n, p = observations.numbers.shape
    most = max(_BLOCK_CELLS // (p + k + len(observations.n_levels) + 8), _FEWEST_BLOCK_ROWS)
    # An odd number of lanes keeps a block's columns out of each other's places in the cache.
    size = (-(-n // (-(-n // most) * LANES)) | 1) * LANES if n else 1
    missing = np.isnan(observations.numbers)
    if not missing.any():
        spans = [slice(start, start + size) for start in range(0, n, size)]
        return parallel_map(lambda span: MixtureBlock(observations, span, origin, False), spans)
    order = np.lexsort(~np.packbits(missing, axis=1).T)
    gap_cells = np.cumsum(missing.sum(axis=1)[order] ** 2) * LANES
    crowded = np.flatnonzero(np.diff(gap_cells // _MOST_GAP_CELLS)) + 1
    parts = np.split(order, np.union1d(np.arange(size, n, size), crowded))
    return parallel_map(lambda rows: MixtureBlock(observations, rows, origin, True), parts)
