"""Each unit's index, rank and range of ranks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.tables.table import RowResults


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Units on an index. Each array has an entry for each record of `prepared.whole`."""

    prepared: Prepared
    indicators: list[str]
    index: Array
    ranks: Array
    ranges: dict[str, tuple[Array, Array]]  # the best and worst ranks, by source of uncertainty
    contributions: Array  # units x indicators: the points that each known value adds to an average unit's index
    n_gaps: Array

    @cached_property
    def best(self) -> Array:
        """Each unit's best rank under any source of uncertainty."""
        return np.min([best for best, _ in self.ranges.values()], axis=0)

    @cached_property
    def worst(self) -> Array:
        """Each unit's worst rank under any source of uncertainty."""
        return np.max([worst for _, worst in self.ranges.values()], axis=0)

    @cached_property
    def order(self) -> Array:
        """The units, the highest first."""
        return np.argsort(self.ranks, kind="stable")

    def names(self, units: Array) -> list[str]:
        return self.prepared.whole.row_names(units)

    def results(self) -> RowResults:
        frame = pl.DataFrame(
            {"index": self.index, "rank": self.ranks, "rank_best": self.best, "rank_worst": self.worst}
        )
        numbers = self.prepared.whole.row_numbers.to_numpy()
        order = np.argsort(numbers)

        def of_batch(batch: Batch) -> pl.DataFrame:
            return frame[order[np.searchsorted(numbers, batch.row_numbers, sorter=order)]]

        return self.prepared.row_results(self.prepared.batches.map(of_batch))
