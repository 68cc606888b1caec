"""Partial dependence: the mean prediction as one column is set to each of its usual values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.prepare.variables import Variable
from loadstone.studies.predict.methods.base import Predictor

ROWS = 200
_POINTS, _MOST_LEVELS, _MOST_COLUMNS = 14, 10, 6
_FEWEST_IN_LEVEL = 10
_LEAST_SHARE = 0.03  # of the leading column's importance


class EffectCurve(NamedTuple):
    variable: Variable
    values: Array
    expected: Array  # values x classes, or one column for a number


def _usual_values(variable: Variable, values: Array) -> Array:
    known = values[values >= 0] if variable.role == "category" else values[~np.isnan(values)]
    if variable.role == "category":
        levels, counts = np.unique(known, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
        return np.sort(levels[commonest[counts[commonest] >= _FEWEST_IN_LEVEL]])
    return np.unique(np.quantile(known, np.linspace(0.03, 0.97, _POINTS), method="nearest")) if len(known) else known


def effect_curves(predictor: Predictor, importances: dict[str, float]) -> list[EffectCurve]:
    """Those of the leading columns."""
    task, sample, curves = predictor.task, predictor.training.records.head(ROWS), []
    variables, floor = {v.name: v for v in task.prepared.variables}, _LEAST_SHARE * max([0, *importances.values()])
    leading = sorted(
        (n for n in predictor.columns if importances.get(n, 0) > floor), key=lambda n: (-importances[n], n)
    )
    for name in leading[:_MOST_COLUMNS]:
        values = _usual_values(variables[name], predictor.training.records.values[name])
        if len(values) > 1:
            copies = sample.take(np.tile(np.arange(len(sample)), len(values)))
            copies = replace(copies, values=copies.values | {name: np.repeat(values, len(sample))})
            expected = predictor.predict(predictor.matrix(copies)).expected
            curves.append(
                EffectCurve(variables[name], values, expected.reshape(len(values), len(sample), -1).mean(axis=1))
            )
    return curves
