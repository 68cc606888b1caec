"""What the kept components miss, by column and by row."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.numerics.quantiles import quantile_of_each
from loadstone.prepare.batch import Batch, highest_of
from loadstone.studies.components.analysis import ComponentAnalysis
from loadstone.studies.components.model import ComponentModel

_WORST_ROWS = 12


@dataclass(frozen=True, kw_only=True)
class ReconstructionErrors:
    """The differences between the prepared rows and those rebuilt from the kept components."""

    variance_lost: dict[str, float]  # a share for each column, the largest first
    typical: dict[str, float]  # root mean square in a column's own units, for numbers that are not logged
    median: float  # of the rows' errors
    worst_rows: pl.DataFrame  # name, score, and the prepared column with most error


def _losses(model: ComponentModel, pair: tuple[Batch, pl.DataFrame]) -> tuple[Array, pl.DataFrame]:
    """A batch's missed squares, total squares and weight for each prepared column, and its worst rows."""
    batch, scores = pair
    matrix, weights = model.recipe.matrix(batch.records), batch.records.weights
    residuals, weights = model.residuals(batch, matrix), np.ones(len(matrix)) if weights is None else weights
    is_known = ~np.isnan(residuals)
    squares = np.nan_to_num(residuals**2)
    sums = [
        weights @ squares,
        weights @ (is_known * (matrix - model.mean) ** 2),
        weights @ is_known,
    ]
    return np.array(sums), batch.highest(
        scores["reconstruction_error"].to_numpy(), _WORST_ROWS, column=squares.argmax(axis=1)
    )


def reconstruction_errors(
    analysis: ComponentAnalysis, model: ComponentModel, scores: Dataset[pl.DataFrame]
) -> ReconstructionErrors:
    prepared, places = analysis.prepared, analysis.recipe.column_slices()
    (missed, whole, counted), worst = prepared.batches.zip(scores).reduce(
        partial(_losses, model), lambda a, b: (a[0] + b[0], highest_of(_WORST_ROWS, a[1], b[1]))
    )
    lost = {v.name: missed[places[v.name]].sum() / (whole[places[v.name]].sum() or 1) for v in prepared.variables}
    typical = {
        step.variable.name: step.scale * np.sqrt(missed[i] / max(counted[i], 1e-300))
        for i, step in enumerate(analysis.recipe.numbers)
        if step.log_shift is None
    }
    names = sorted(lost, key=lambda name: (-round(lost[name], 9), name))
    (median,) = quantile_of_each(scores.partitions, lambda frame: [(frame["reconstruction_error"].to_numpy(), None)])
    return ReconstructionErrors(
        variance_lost={name: lost[name] for name in names}, typical=typical, median=median, worst_rows=worst
    )
