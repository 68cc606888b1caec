"""Counts of the rows used and left out, and of their gaps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from loadstone.numerics.summaries import kish_size
from loadstone.prepare.batch import Batch, FlaggedRows
from loadstone.prepare.variables import UNSEEN, Variable, level_text
from loadstone.tables.table import value_counts


class RowCounts(NamedTuple):
    """Counts over all the rows. Those of two batches add up."""

    n_rows: int
    weight: float
    squared_weights: float
    fractional_weights: int
    left_out: dict[str, int]  # by reason
    gaps: dict[str, int]
    thin: FlaggedRows  # rows that are mostly gaps
    codes: dict[str, dict[float, int]]  # values that became gaps
    unseen: dict[str, dict[str, int]]  # levels that are new to a model
    later: dict[str, int]  # dates after the day that they are counted from

    @property
    def effective_rows(self) -> float:
        """The sample size for tests. Even whole weights may stand for people who were never asked."""
        return kish_size(self.weight, self.squared_weights)


def _counts(values: pl.Series) -> dict[Any, int]:
    return dict(value_counts(values).iter_rows())


def count_rows(batch: Batch, variables: Sequence[Variable], is_new: bool) -> RowCounts:
    """The counts of one batch, whose table must have all the variables."""
    records, n_gaps = batch.records, np.zeros(len(batch), np.int32)
    gaps, codes, unseen, later = {}, {}, {}, {}
    for variable in variables:
        name, values = variable.name, records.values[variable.name]
        is_gap = np.isnan(values)
        n_gaps += is_gap
        gaps[name] = int(np.count_nonzero(is_gap))
        if variable.gap_codes or variable.scale:
            given = batch.table.values(name).cast(pl.Float64)
            codes[name] = _counts(given.filter(variable.is_no_answer(given.to_numpy())))
        if is_new and variable.role == "category":
            unseen[name] = _counts(level_text(batch.values_at(name, records.positions[values == UNSEEN])))
        if variable.role == "date":
            later[name] = int((values < 0).sum())
    weights = records.weights
    return RowCounts(
        n_rows=len(records),
        weight=records.total_weight,
        squared_weights=float(len(records) if weights is None else (weights**2).sum()),
        fractional_weights=0 if weights is None else int((weights % 1 > 0).sum()),
        left_out=_counts(records.left_out),
        gaps=gaps,
        thin=batch.flagged(n_gaps > len(gaps) / 2),
        codes=codes,
        unseen=unseen,
        later=later,
    )
