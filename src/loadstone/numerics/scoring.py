"""Scores of predictions. Each takes row weights, so that a bootstrap need not copy any rows."""

from collections.abc import Callable

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.stability import contingency_table

LOWER_IS_BETTER = ("rmse", "mae")
REGRESSION_SCORES = (*LOWER_IS_BETTER, "r2")

# From row weights, or None, to a score.
Scorer = Callable[[Array | None], float]


def _auc(is_positive: Array, values: Array) -> Scorer:
    levels, ranks = np.unique(values.round(12), return_inverse=True)

    def score(weights: Array | None) -> float:
        negatives, positives = contingency_table(is_positive.astype(np.intp), ranks, (2, len(levels)), weights)
        pairs = negatives.sum() * positives.sum()
        return float(positives @ (np.cumsum(negatives) - negatives / 2) / pairs) if pairs else np.nan

    return score


def class_scores(confusion: Array) -> tuple[Array, Array, Array]:
    """Precision, recall and F1 of each class, from truth x prediction counts. NaN where undefined."""
    hits, true, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return hits / predicted, hits / true, 2 * hits / (true + predicted)


def _mean_of_known(values: Array | list[float]) -> float:
    known = np.asarray(values)[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def scorer(name: str, truth: Array, means: Array, called: Array | None, positive: int = 1) -> Scorer:
    """A function from row weights to the named score of these predictions.

    `means` is rows x classes of probabilities, or one column of numbers. `called` holds predicted classes.
    """
    m = means.shape[1]
    if name == "auc":
        aucs = [_auc(truth == c, means[:, c]) for c in ([positive] if m == 2 else range(m))]
        return lambda weights: _mean_of_known([auc(weights) for auc in aucs])

    def of_numbers(weights: Array | None) -> float:
        errors = means[:, 0] - truth
        if name == "mae":
            return float(np.average(np.abs(errors), weights=weights))
        squared = float(np.average(errors**2, weights=weights))
        if name == "rmse":
            return squared**0.5
        variance = float(np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights))
        return 1 - squared / variance if variance else np.nan

    def of_classes(weights: Array | None) -> float:
        assert called is not None
        confusion = contingency_table(truth, called, (m, m), weights)
        if name == "accuracy":
            return float(np.trace(confusion) / confusion.sum())
        _, recall, f1 = class_scores(confusion)
        if name == "balanced_accuracy":
            return _mean_of_known(recall)
        return _mean_of_known(f1[[positive]] if m == 2 else f1)

    return of_numbers if name in REGRESSION_SCORES else of_classes


def signed_score(name: str, score: float | Array) -> Array:
    """The score signed so that higher is better, with an undefined score the worst."""
    return np.nan_to_num(np.multiply(score, -1 if name in LOWER_IS_BETTER else 1), nan=-np.inf)


def bootstrap_scores(scorers: list[Scorer], units: Array, resamples: int, seed: int) -> Array:
    """Bootstrap scores, as resamples x scorers. Rows with the same unit, numbered from 0, are drawn together."""
    random, n_units = np.random.default_rng(seed), int(units.max()) + 1
    draws = (np.bincount(random.integers(n_units, size=n_units), minlength=n_units)[units] for _ in range(resamples))
    return np.array([[score(weights) for score in scorers] for weights in draws])
