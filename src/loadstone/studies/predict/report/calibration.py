"""Whether probabilities and intervals mean what they say, on the test rows."""

from typing import NamedTuple

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, percent
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, Text, report_table
from loadstone.numerics.learning.calibration import COVERAGE
from loadstone.studies.predict.check_types import CALIBRATION
from loadstone.studies.predict.fit import PredictionFit
from loadstone.studies.predict.report import charts

_ROWS_PER_BAND, _MOST_BANDS = 30, 10
_SLACK, _STANDARD_ERRORS = 0.05, 3


class Bands(NamedTuple):
    """The test rows in bands of their probability, lowest first."""

    rows: Array
    stated: Array
    observed: Array

    @property
    def is_off(self) -> Array:
        chance = _STANDARD_ERRORS * np.sqrt(np.maximum(self.stated * (1 - self.stated), 0) / self.rows)
        return np.abs(self.observed - self.stated) > np.maximum(chance, _SLACK)


def _bands(fit: PredictionFit) -> Bands:
    """For two classes, of the class of interest; for more, of each row's likeliest."""
    y_true, y_proba, target = fit.evaluation.y_true, fit.evaluation.predictions["model"].expected, fit.task.target
    classes = np.full(len(y_true), target.positive) if target.is_binary else y_proba.argmax(axis=1)
    stated, n_bands = y_proba[np.arange(len(classes)), classes], np.clip(len(classes) // _ROWS_PER_BAND, 2, _MOST_BANDS)
    # Rows with equal probabilities stay in one band.
    band = np.unique(
        np.searchsorted(np.quantile(stated, np.arange(1, n_bands) / n_bands), stated), return_inverse=True
    )[1]
    rows = np.bincount(band)
    return Bands(rows, np.bincount(band, stated) / rows, np.bincount(band, y_true == classes) / rows)


def interval_coverage(fit: PredictionFit) -> float | None:
    bounds, y_true = fit.evaluation.predictions["model"].bounds, fit.evaluation.y_true
    return None if bounds is None else float(((bounds[:, 0] <= y_true) & (y_true <= bounds[:, 1])).mean())


def calibration_check(fit: PredictionFit) -> Check:
    if (covered := interval_coverage(fit)) is not None:
        chance = _STANDARD_ERRORS * np.sqrt(COVERAGE * (1 - COVERAGE) / len(fit.evaluation.y_true))
        text = f"The {percent(COVERAGE)} prediction intervals hold {percent(covered)} of the test rows' outcomes."
        return CALIBRATION.judge(bool(COVERAGE - covered <= max(chance, _SLACK)), text)
    bands = _bands(fit)
    if not bands.is_off.any():
        return CALIBRATION.passed("Outcomes happen about as often as their probabilities say.")
    worst = int(np.argmax(np.abs(bands.observed - bands.stated) * bands.is_off))
    stated, observed = percent(bands.stated[worst]), percent(bands.observed[worst])
    text = f"Where the probability averages {stated}, the outcome happens {observed} of the time."
    # Plain shares of the vote were asked for by name.
    return CALIBRATION.warning(text) if fit.predictor.decision.calibration else CALIBRATION.note(text)


def calibration_blocks(fit: PredictionFit) -> list[Block]:
    target, bounds = fit.task.target, fit.evaluation.predictions["model"].bounds
    if bounds is not None:
        width = target.variable.show(float(np.median(bounds[:, 1] - bounds[:, 0])))
        return [Text(f"{calibration_check(fit).text} A typical one is {width} wide.")]
    bands = _bands(fit)
    what = repr(target.classes[target.positive]) if target.is_binary else "the likeliest class"
    caption = (
        f"The test rows in {len(bands.rows)} bands of their probability of {what}. In the highest it averages "
        f"{percent(bands.stated[-1])}, and {percent(bands.observed[-1])} are so. Right probabilities lie on the line."
    )
    headings = [("Rows", figure), ("Mean probability", percent), ("Share that are so", percent)]
    return [
        Chart("calibration", "Calibration", caption, charts.calibration(bands.stated, bands.observed), most_width=480),
        report_table("calibration", "Calibration, as figures", headings, zip(*bands, strict=True), folded=True),
    ]
