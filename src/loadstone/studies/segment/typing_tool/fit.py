"""Chooses the questions, tests them on rows that played no part in the choice, and fits the short model."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step, stop_if_cancelled
from loadstone.base.words import count
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.learning.links import log_probabilities
from loadstone.numerics.learning.ridge import ridge_path
from loadstone.numerics.summaries import group_means
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.reduction import all_components
from loadstone.studies.segment.assignment import Classifier
from loadstone.studies.segment.firmness import Yardstick
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.outliers import fit_limits
from loadstone.studies.segment.points import Space
from loadstone.studies.segment.typing_tool.scores import METHOD_NAME, LinearScores

ROWS, FOLDS, MOST_QUESTIONS = 5_000, 5, 30
_FEWEST_ROWS, _MOST_CANDIDATES = 20, 150
_PENALTY, _RIDGE = 0.3, 0.02
_OPTIONS = RecipeOptions(fill="mean")  # a workbook can follow it


@dataclass(frozen=True, kw_only=True)
class TypingTool:
    model: SegmentModel[Classifier]
    questions: list[Variable]  # in the order in which they were chosen
    ranges: dict[str, tuple[float, float]]  # of the answers to those that are numbers
    accuracies: Array  # cross-validated, with 1, 2, ... questions
    confusion: Array  # the full model's segments x the short one's, cross-validated


def _discriminant_loss(matrix: Array, labels: Array, k: int) -> float:
    """Minus the log-likelihood of the labels under linear discriminants, which are quick to fit."""
    means, sizes = group_means(matrix, labels, k, None), np.bincount(labels, minlength=k)
    within = matrix - means[labels]
    pulls = np.linalg.solve(within.T @ within / len(matrix) + _RIDGE * np.eye(matrix.shape[1]), means.T)
    scores = matrix @ pulls - (means.T * pulls).sum(axis=0) / 2 + np.log(sizes + 0.5)
    return round(float(-log_probabilities(scores)[np.arange(len(labels)), labels].mean()), 9)


def _forward_selection(matrix: Array, places: dict[str, Array], labels: Array, k: int, most: int) -> list[str]:
    chosen: list[str] = []
    while len(chosen) < most:
        stop_if_cancelled()
        tried = [name for name in sorted(places) if name not in chosen]
        columns = (np.concatenate([places[own] for own in (*chosen, name)]) for name in tried)
        chosen.append(tried[int(np.argmin([_discriminant_loss(matrix[:, own], labels, k) for own in columns]))])
    return chosen


def _logistic(matrix: Array, labels: Array, k: int) -> LinearScores:
    *_, weights = ridge_path(matrix, labels, k, [10 * _PENALTY, _PENALTY])
    return LinearScores(np.hstack([np.zeros_like(weights), weights]) if k == 2 else weights)


def _places(recipe: Recipe) -> dict[str, Array]:
    return {name: np.arange(recipe.width)[own] for name, own in recipe.column_slices().items()}


def _cross_validated(matrix: Array, places: dict[str, Array], labels: Array, k: int, most: int) -> Array:
    """Counts of questions x rows: each row's segment by questions that were chosen and weighed without it."""
    fold_of, typed = np.argsort(np.argsort(labels, kind="stable")) % FOLDS, np.zeros((most, len(labels)), np.intp)

    def test(fold: int) -> None:
        is_test = fold_of == fold
        train, own = matrix[~is_test], labels[~is_test]
        order = _forward_selection(train, places, own, k, most)
        for n in range(1, most + 1):
            columns = np.concatenate([places[name] for name in order[:n]])
            typed[n - 1, is_test] = (
                _logistic(train[:, columns], own, k).probabilities(matrix[is_test][:, columns]).argmax(axis=1)
            )

    parallel_map(test, range(FOLDS))
    return typed


def require_enough(prepared: Prepared, n_questions: int) -> None:
    most = min(len(prepared.variables), MOST_QUESTIONS)
    if n_questions > most:
        raise OptionError(f"{mention('questions', n_questions)} is too many. Give {most} or fewer.", "questions")
    if prepared.n_rows < _FEWEST_ROWS:
        raise OptionError(
            f"It takes {count(_FEWEST_ROWS, 'row')} to choose {mention('questions')}. Leave it out.", "questions"
        )


def fit_typing_tool(
    prepared: Prepared, full: SegmentModel[Classifier], labels: Array, candidates: list[Variable], n_questions: int
) -> TypingTool:
    """`labels` are the segments of the sample, and `candidates` come with the most telling first."""
    step("Choosing the questions")
    batch, labels, k = prepared.sample.head(ROWS), labels[:ROWS], len(full.names)
    records = replace(batch.records, weights=None)  # each person is to be typed rightly, whatever their weight
    recipe = fit_recipe(candidates[:_MOST_CANDIDATES], records, _OPTIONS)
    matrix, places = recipe.matrix(records), _places(recipe)
    with one_blas_thread():
        typed = _cross_validated(matrix, places, labels, k, min(len(places), max(n_questions + 3, 8)))
        order = _forward_selection(matrix, places, labels, k, n_questions)
        questions = sorted((own for own in candidates if own.name in order), key=lambda own: order.index(own.name))
        points = Space(fit_recipe(questions, records, _OPTIONS)).points(records)
        classifier = _logistic(points.rows.matrix, labels, k)
    classes, short = classifier.classify(points), points.space.recipe
    yardstick = Yardstick.of(points, labels, k, are_distinct=False)
    model = msgspec.structs.replace(
        full,
        recipe=short,
        method=METHOD_NAME,
        reduction=None,
        classifier=classifier,
        shares=tuple((np.bincount(classes.labels, batch.records.weights, k) / batch.records.total_weight).tolist()),
        map=all_components(points.rows).first(2),
        limits=fit_limits(batch, short, yardstick.assign(points, classes), k),
        baselines={name: full.baselines[name] for name in order},
        yardstick=yardstick,
    )
    confusion = contingency_table(labels, typed[n_questions - 1], (k, k))
    numbers = {own.name: records.values[own.name] for own in questions if own.role == "number"}
    ranges = {name: (float(np.nanmin(own)), float(np.nanmax(own))) for name, own in numbers.items()}
    return TypingTool(
        ranges=ranges, model=model, questions=questions, accuracies=(typed == labels).mean(axis=1), confusion=confusion
    )
