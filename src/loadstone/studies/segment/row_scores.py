"""Each record's segment, firmness and oddness, their totals, and the columns that they add to the rows."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch, highest_of
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.segment.assignment import Assignment
from loadstone.studies.segment.outliers import OutlierLimits, unusual_rows

RESULT_COLUMNS = "segment|segment_name|segment_note|firmness|probability|unusual|unusual_reason|previous_segment"
LISTED_ROWS = 15
_BORDER_FIRMNESS = 0.1


@dataclass(frozen=True)
class RowScores:
    """The results of one batch of records."""

    labels: Array
    probability: Array | None
    firmness: Array
    reasons: pl.Series  # why a record is unusual, or null
    outlier_scores: Array

    @classmethod
    def of(cls, recipe: Recipe, limits: OutlierLimits, is_new: bool, pair: tuple[Batch, Assignment]) -> "RowScores":
        batch, assignment = pair
        return cls(
            assignment.labels,
            assignment.probability,
            assignment.firmness,
            *unusual_rows(batch, recipe, limits, assignment, is_new),
        )

    def columns(self, names: list[str], notes: tuple[str, ...], more: list[pl.Series]) -> pl.DataFrame:
        columns = [pl.Series("segment", self.labels + 1, pl.Int64), labels_column(names, self.labels, "segment_name")]
        if notes:
            columns.append(labels_column(list(notes), self.labels, "segment_note").replace("", None))
        if self.probability is not None:
            columns.append(pl.Series("probability", self.probability.round(3)))
        columns += [pl.Series("firmness", self.firmness.round(3)), self.reasons.is_not_null().alias("unusual")]
        return pl.DataFrame([*columns, self.reasons, *more])


class ScoreTotals(NamedTuple):
    firmness: Array  # summed in each segment
    on_a_border: Array
    n_unusual: int
    most_unusual: pl.DataFrame


def _batch_totals(k: int, pair: tuple[Batch, RowScores]) -> ScoreTotals:
    batch, scores = pair
    ranked = np.where(scores.reasons.is_null().to_numpy(), np.nan, scores.outlier_scores)
    return ScoreTotals(
        np.bincount(scores.labels, scores.firmness, k),
        np.bincount(scores.labels, scores.firmness < _BORDER_FIRMNESS, k),
        scores.reasons.count(),
        batch.highest(ranked, LISTED_ROWS, segment=scores.labels + 1, reason=scores.reasons),
    )


def _merged(a: ScoreTotals, b: ScoreTotals) -> ScoreTotals:
    unusual = highest_of(LISTED_ROWS, a.most_unusual, b.most_unusual)
    return ScoreTotals(a.firmness + b.firmness, a.on_a_border + b.on_a_border, a.n_unusual + b.n_unusual, unusual)


def score_totals(batches: Dataset[Batch], scores: Dataset[RowScores], k: int) -> ScoreTotals:
    return batches.zip(scores).reduce(partial(_batch_totals, k), _merged)
