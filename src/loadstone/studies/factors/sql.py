"""Factor scores and scale means, in SQL."""

import numpy as np

from loadstone.studies.common.sql.imputation import conditional_means
from loadstone.studies.common.sql.matrix import centred_rows
from loadstone.studies.common.sql.probabilities import argmax
from loadstone.studies.common.sql.query import ScoreQuery
from loadstone.studies.common.sql.syntax import count_known, label, number, real, total, weighted_sum, when
from loadstone.studies.factors.model import FactorModel

MODEL = FactorModel


def _standardised(model: FactorModel, values: list[str]) -> list[str]:
    moments = zip(values, model.means, model.sds, strict=True)
    return [f"({value} - {number(mean)}) / {number(sd)}" for value, mean, sd in moments]


def _scale_mean(model: FactorModel, values: list[str], factor: int) -> str:
    signs = model.keys[:, factor]
    items = np.flatnonzero(signs)
    if not len(items):
        return real("NULL")
    if model.is_on_one_scale(items):
        keyed = [f"{number(model.ends[j].sum())} - {values[j]}" if signs[j] < 0 else values[j] for j in items]
    else:
        standardised = _standardised(model, values)
        keyed = [f"{standardised[j]} * {number(signs[j])}" for j in items]
    answered = count_known(values[j] for j in items)
    return when(f"2 * {answered} >= {len(items)}", f"{total(f'COALESCE({own}, 0)' for own in keyed)} / {answered}")


def add_results(query: ScoreQuery, model: FactorModel) -> None:
    steps = query.steps
    values = steps.add_all(map(real, query.read(model.variables).values()))
    known = query.require_values(values, complete_only=model.complete_only)
    answers = _standardised(model, centred_rows(steps, values) if model.centres_rows else values)
    filled = conditional_means(steps, answers, np.linalg.inv(model.correlations))
    is_enough = f"2 * {known} >= {len(values)}"
    scores = steps.add_all(when(is_enough, weighted_sum(weights, filled)) for weights in model.weights.T)
    for code, score in zip(model.codes, scores, strict=True):
        query.result(code, score)
    for factor, code in enumerate(model.codes):
        query.result(f"{code}_mean", _scale_mean(model, values, factor))
    if model.notes:
        highest = argmax(steps, scores)
        query.result("highest_factor", label(highest, model.names))
        if any(model.notes):
            query.result("highest_factor_note", label(highest, model.notes))
    query.explain_blanks(f"NOT ({is_enough})", "more than half of its answers are missing")
