"""The two simple models that a predictor is compared with: a constant, and a linear or logistic regression."""

import warnings

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.records import Records
from loadstone.studies.predict.predictions import Decision, Predictions
from loadstone.studies.predict.training import TrainingSet

_LINEAR_ROWS = 50_000


def constant_predictions(training: TrainingSet, n_rows: int) -> Predictions:
    """The mean, or the commonest class, for every row."""
    task, n_classes = training.task, len(training.task.target.classes)
    if not n_classes:
        return Predictions(np.full(n_rows, training.y.mean()))
    # F1 is 0 for a rule that never names the class of interest, and anything would beat that.
    label = task.target.positive if task.is_binary_f1 else np.bincount(training.y).argmax()
    return Predictions(np.full(n_rows, label), np.full((n_rows, n_classes), 1 / n_classes))


def _linear_fit(train: Array, y: Array, n_classes: int, test: Array) -> tuple[float, Predictions]:
    """How well a linear or logistic model fits its training rows, and its predictions for the test rows."""
    from sklearn.linear_model import LogisticRegression, Ridge

    mean, sd = train.mean(axis=0), np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), np.inf)
    train, test = (train - mean) / sd, (test - mean) / sd
    if not n_classes:
        ridge = Ridge().fit(train, y)
        return ridge.score(train, y), Predictions(ridge.predict(test))
    with warnings.catch_warnings(action="ignore"):  # a baseline need not have fully converged
        logistic = LogisticRegression(max_iter=200).fit(train, y)
    y_proba = np.zeros((len(test), n_classes))
    y_proba[:, logistic.classes_] = logistic.predict_proba(test)
    goodness = logistic.predict_proba(train)[y[:, None] == logistic.classes_].mean()
    return goodness, Predictions(y_proba.argmax(axis=1), y_proba)


def linear_predictions(training: TrainingSet, decision: Decision, records: Records) -> Predictions:
    """A linear or logistic model's predictions.

    Logs and caps help some linear fits and spoil others, so it gets whichever fits the training rows better.
    """
    task, y = training.task, training.y[:_LINEAR_ROWS]
    if np.ptp(y) == 0:
        return constant_predictions(training, len(records))
    train = task.records(training.rows[:_LINEAR_ROWS])
    untransformed = fit_recipe(task.prepared.variables, train, RecipeOptions(clip=0, log="none"))
    fits = (
        _linear_fit(recipe.matrix(train), y, len(task.target.classes), recipe.matrix(records))
        for recipe in (training.recipe, untransformed)
    )
    return decision.apply(max(fits, key=lambda fit: fit[0])[1], task.target.positive)
