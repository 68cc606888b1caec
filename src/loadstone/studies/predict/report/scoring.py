"""The report on new rows that a saved predictor has scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, percent
from loadstone.base.words import count
from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.findings.model import Findings, ReportTable, Section, report_table
from loadstone.numerics.quantiles import quantile_of_each
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.predict.predictions import Predictions
from loadstone.studies.predict.target import QUANTILES, Target


@dataclass(frozen=True, kw_only=True)
class ScoringEvidence:
    """A method's own part of the report on new rows."""

    description: str  # one sentence on where the predictions come from
    summary: dict[str, Any]
    checks: Sequence[Check] = ()
    shows_recipe: bool = True  # trees take the values as they are


def _predictions_table(target: Target, predictions: Dataset[Predictions], n_rows: int, training: Array) -> ReportTable:
    mean = predictions.reduce(lambda batch: batch.expected.sum(axis=0)) / n_rows
    if n_classes := len(target.classes):
        counts = predictions.reduce(lambda batch: np.bincount(batch.y_pred, minlength=n_classes))
        headings = [
            ("Class", str),
            ("Rows predicted", figure),
            ("Mean probability", percent),
            ("Share in training", percent),
        ]
        return report_table(
            "predictions", target.name, headings, zip(target.classes, counts, mean, training, strict=True)
        )
    quantiles = [
        quantile_of_each(predictions.partitions, lambda batch: [(batch.y_pred, None)], level)[0] for level in QUANTILES
    ]
    figures = ((name, target.variable.show) for name in ("10th percentile", "Median", "90th percentile", "Mean"))
    rows = [("Predicted now", *quantiles, mean[0]), ("Training rows", *training)]
    return report_table("predictions", target.name, [("Of", str), *figures], rows)


def scoring_findings(
    rows: NewRows,
    predictions: Dataset[Predictions],
    *,
    target: Target,
    recipe: Recipe,
    training_distribution: Array,
    evidence: ScoringEvidence,
) -> Findings:
    n_rows = rows.prepared.n_rows
    table = _predictions_table(target, predictions, n_rows, training_distribution)
    report = ScoringReport(
        study="predict",
        headline=f"{target.name} predicted for {count(n_rows, 'row')}",
        lead=f"{evidence.description} The report made with the model says how far to trust them.",
        summary=evidence.summary,
        checks=evidence.checks,
        sections=[Section("predictions", "The predictions", [table, rows.shifts])],
        digest=[f"{row[0]}: rows predicted {row[1]}" for row in table.shown[:10]] if target.classes else [],
    )
    if not evidence.shows_recipe:
        return rows.findings(report, None, "Trees take the values as they are.")
    return rows.findings(report, recipe, "Caps, logs, scales and the filling of gaps are the saved model's.")
