"""A linear model, boosted trees or their blend, with its calibration and decision rule, in SQL."""

import itertools

import numpy as np

from loadstone.base.mentions import mention
from loadstone.numerics.learning.calibration import PredictionInterval
from loadstone.numerics.learning.trees import Trees
from loadstone.studies.common.sql.matrix import SqlMatrix
from loadstone.studies.common.sql.probabilities import argmax, softmax
from loadstone.studies.common.sql.query import ScoreQuery
from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import (
    case,
    clipped,
    label,
    number,
    real,
    total,
    unwritable,
    weighted_sum,
    when,
)
from loadstone.studies.predict.methods.additive_model import AdditiveModel
from loadstone.studies.predict.methods.terms import LinearTerm, TreeTerm
from loadstone.studies.predict.predictions import Decision
from loadstone.studies.predict.spec import PredictOptions
from loadstone.studies.predict.target import Target
from loadstone.studies.predict.task import with_method

MODEL = AdditiveModel


def require_writable(options: PredictOptions) -> None:
    if with_method(options).method == "neighbours":
        raise unwritable(
            "nearest neighbours need every training row. "
            f"Use {mention('method', 'auto')} without their settings, or leave that format out."
        )


def _linear_scores(steps: Steps, term: LinearTerm, values: dict[str, str]) -> list[str]:
    matrix, end = SqlMatrix.of(steps, term.recipe, values), 1 + term.recipe.width
    flags = [when(f"{values[name]} IS NULL", "1", "0") for name in term.flagged]
    return [total([matrix.dot(own[1:end], own[0]), weighted_sum(own[end:], flags)]) for own in term.weights.T]


def _tree(trees: Trees, node: int, columns: list[str]) -> tuple[list[tuple[str, str]], str, int]:
    """A node as the branches of a CASE, its ELSE, and how deeply they nest.

    The deeper child continues the list of branches, since SQLite's parser has room for little nesting.
    """
    column, low, high, gap = trees.nodes[node]
    if column < 0:
        return [], number(trees.values[node]), 0
    shallow, deep = sorted(((*_tree(trees, child, columns), child) for child in (low, high)), key=lambda own: own[2])
    threshold = number(np.clip(trees.thresholds[node], -1e300, 1e300))
    condition = f"{columns[column]} {'<=' if shallow[3] == low else '>'} {threshold}"
    if shallow[3] == gap:
        condition += f" OR {columns[column]} IS NULL"
    return [(condition, case(*shallow[:2])), *deep[0]], deep[1], max(shallow[2] + 1, deep[2])


def _tree_scores(steps: Steps, term: TreeTerm, values: dict[str, str]) -> list[str]:
    columns, trees = [], term.trees
    for variable in term.variables:
        value, n_levels = values[variable.name], len(variable.levels)
        levels = range(n_levels) if n_levels > 2 else [n_levels - 1]
        dummies = [real(case([(f"{value} = {level}", "1"), (f"{value} >= 0", "0")])) for level in levels]
        columns += steps.add_all(dummies) if n_levels else [value]
    leaves = [real(case(*_tree(trees, root, columns)[:2])) for root in trees.roots]
    return [total(leaves[score :: trees.n_scores]) for score in range(trees.n_scores)]


def _interval_end(prediction: str, interval: PredictionInterval, errors: tuple[float, ...]) -> str:
    """The prediction plus an error that is interpolated between the bands."""
    branches = [(f"{prediction} < {number(interval.centres[0])}", number(errors[0]))]
    for (start, first), (end, last) in itertools.pairwise(zip(interval.centres, errors, strict=True)):
        if end > start:
            line = f"{number(first)} + ({prediction} - {number(start)}) * {number((last - first) / (end - start))}"
            branches.append((f"{prediction} < {number(end)}", line))
    return f"{prediction} + {case(branches, number(errors[-1]))}"


def _probabilities(steps: Steps, scores: list[str], decision: Decision) -> list[str]:
    def of(scores: list[str]) -> list[str]:
        return softmax(steps, [real("0"), *scores] if len(scores) == 1 else scores)

    probabilities, calibration = of(scores), decision.calibration
    if calibration is None:
        return probabilities
    logs = [f"LN({own} + {number(calibration.floor)})" for own in probabilities]
    logs = [f"({logs[1]} - {logs[0]})"] if len(logs) == 2 else logs
    return of([f"{number(calibration.slope)} * {own} + {number(calibration.offset)}" for own in logs])


def _decided(steps: Steps, probabilities: list[str], decision: Decision, positive: int) -> str:
    """As `Decision.apply`: the code of the predicted class."""
    if decision.threshold is not None:
        is_positive = f"{probabilities[positive]} >= {number(decision.threshold - 1e-12)}"
        return steps.add(when(is_positive, str(positive), str(1 - positive)))
    likeliest = argmax(steps, probabilities)
    lifts = [
        f"{own} / {number(max(prior, 1e-12))} + {when(f'{likeliest} = {code}', '1e-9', '0')}"
        for code, (own, prior) in enumerate(zip(probabilities, decision.priors, strict=False))
    ]
    return argmax(steps, lifts) if lifts else likeliest


def _class_name(code: str, target: Target) -> str:
    if target.written_as == "text":
        return label(code, target.classes)
    if target.written_as == "boolean":
        return f"{code} = 1"
    figures = (repr(float(name)).removesuffix(".0") for name in target.classes)
    return case(((str(place), figure) for place, figure in enumerate(figures)), of=code)


def add_results(query: ScoreQuery, model: AdditiveModel) -> None:
    steps, decision, target = query.steps, model.decision, model.target
    values = query.read(model.recipe.variables)
    query.require_values(list(values.values()), complete_only=model.recipe.complete_only)
    terms = [
        _linear_scores(steps, term, values) if isinstance(term, LinearTerm) else _tree_scores(steps, term, values)
        for term in model.terms.terms
    ]
    scores = steps.add_all(weighted_sum(model.terms.weights, own) for own in zip(*terms, strict=True))
    if not target.classes:
        query.result("prediction", clipped(scores[0], decision.interval.least if decision.interval else None, None))
        if interval := decision.interval:
            for name, errors in (("prediction_low", interval.below), ("prediction_high", interval.above)):
                query.result(name, clipped(steps.add(_interval_end(scores[0], interval, errors)), interval.least, None))
        return
    probabilities = _probabilities(steps, scores, decision)
    query.result("prediction", _class_name(_decided(steps, probabilities, decision, target.positive), target))
    for name, probability in zip(target.classes, probabilities, strict=True):
        query.result(f"p_{name}", probability)
    if decision.break_even is not None:
        query.result("contact", f"{probabilities[target.positive]} > {number(decision.break_even)}")
