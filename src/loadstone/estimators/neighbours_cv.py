"""`KNeighborsClassifierCV` and `KNeighborsRegressorCV`: k chosen with one search per fold."""

import copy
import numbers
import time
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, LeaveOneOut, StratifiedGroupKFold, check_cv
from sklearn.utils import _safe_indexing, indexable  # public, despite the underscore

from loadstone.base.errors import DataError, OptionError
from loadstone.blocks.rows import Array
from loadstone.estimators.neighbours import KNeighborsClassifier, KNeighborsRegressor
from loadstone.estimators.neighbours_voting import Classifying, Regressing, Voting
from loadstone.estimators.validation import require_number
from loadstone.numerics.neighbours.votes import NeighbourPredictions

# Scores that are a mean over rows, from k x row x output. They take every k at once, where a scorer takes one.
_ROW_SCORES = {
    "accuracy": lambda predicted, y: (predicted == y).all(axis=2),
    "neg_mean_squared_error": lambda predicted, y: -((predicted - y) ** 2).mean(axis=2),
    "neg_mean_absolute_error": lambda predicted, y: -np.abs(predicted - y).mean(axis=2),
}


class _Choosing(Voting):
    _plain: ClassVar[Any]

    def __init__(
        self,
        n_neighbors: Any = (1, 3, 5, 7, 9, 15, 25),
        *,
        cv: Any = None,
        scoring: Any = None,
        weights: Any = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        recall: float | None = None,
    ) -> None:
        search: dict[str, Any] = {"algorithm": algorithm, "leaf_size": leaf_size, "n_jobs": n_jobs, "recall": recall}
        super().__init__(n_neighbors, weights=weights, p=p, metric=metric, metric_params=metric_params, **search)
        self.cv, self.scoring = cv, scoring

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` goes to the splitter. If `cv` is a number or None, each group is kept within one fold."""
        ks = self._candidates()
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise OptionError("scoring must be one name or one callable, since it chooses k.", "scoring")
        self.n_neighbors_ = min(ks)
        super().fit(X, y)
        X, y = X if self.metric == "gower" else self._rows, self._checked_targets(y)
        y = y.ravel() if y.shape[1:] == (1,) else y
        if isinstance(self.cv, LeaveOneOut):
            folds = [self._fold(X, y, None, None, ks)]
        else:
            folds = [self._fold(X, y, train, test, ks) for train, test in self._splitter(y, groups).split(X, y, groups)]
        self.cv_results_ = _results(ks, folds)
        means = self.cv_results_["mean_test_score"]
        if np.isnan(means).all():
            raise DataError(f"No n_neighbors in {ks} could be scored in every fold, with n_samples={len(y)}.")
        if np.isnan(means).any():
            unscored = np.array(ks)[np.isnan(means)].tolist()
            warnings.warn(f"n_neighbors of {unscored} could not be scored in every fold.", UserWarning, stacklevel=2)
        self.best_index_ = int(np.nanargmax(means))
        self.n_neighbors_, self.best_score_ = ks[self.best_index_], float(means[self.best_index_])
        self.best_params_ = {"n_neighbors": self.n_neighbors_}
        return self

    @property
    def _k(self) -> int:
        return self.n_neighbors_

    def _candidates(self) -> list[int]:
        ks = list(self.n_neighbors) if np.iterable(self.n_neighbors) else [self.n_neighbors]
        for k in ks or [ks]:
            require_number("n_neighbors", k, 1, whole=True)
        return [int(k) for k in ks]

    def _splitter(self, y: Array, groups: Any) -> Any:
        if groups is not None and isinstance(self.cv, numbers.Integral | None):
            return (StratifiedGroupKFold if is_classifier(self) and y.ndim == 1 else GroupKFold)(self.cv or 5)
        return check_cv(self.cv, y, classifier=is_classifier(self))

    def _fold(self, X: Any, y: Array, train: Any, test: Any, ks: list[int]) -> tuple[Array, float, float]:
        """Scores as k x split, and the seconds taken to fit and to score. Without `test`, it leaves one out."""
        started = time.perf_counter()
        model = self._plain(**{name: getattr(self, name) for name in self._plain().get_params()})
        model.n_neighbors = 1
        fitted, held = (X, X) if test is None else (_safe_indexing(*indexable(X), rows) for rows in (train, test))
        if test is not None and self.metric == "precomputed":
            fitted, held = fitted[:, train], held[:, train]
        model.fit(fitted, y if test is None else y[train])
        ready = time.perf_counter()
        fits = np.array(ks) <= model.n_samples_fit_ - (test is None)
        usable, found = np.array(ks)[fits].tolist(), np.empty((0, 1))
        if usable:
            votes = model._votes(None if test is None else held, usable)
            found = self._scores(model, votes, usable, held, y if test is None else y[test])
        found = found if test is None else found.mean(axis=1, keepdims=True)
        scores = np.full((len(ks), found.shape[1]), np.nan)
        scores[fits] = found
        return scores, ready - started, time.perf_counter() - ready

    def _scores(self, model: Any, votes: list[NeighbourPredictions], ks: list[int], held: Any, y: Array) -> Array:
        """k x row for a score that each row has, and otherwise k x 1."""
        scoring = self.scoring or ("accuracy" if is_classifier(self) else "r2")
        if scoring in _ROW_SCORES:
            return _ROW_SCORES[scoring](model._predictions(votes).reshape(len(ks), len(y), -1), y.reshape(len(y), -1))
        scorer, scores = check_scoring(model, scoring), np.empty((len(ks), 1))
        for i, k in enumerate(ks):
            at_k = copy.copy(model)
            counted = [
                NeighbourPredictions(means[:, [i]], None if winners is None else winners[:, [i]])
                for means, winners in votes
            ]
            at_k.n_neighbors, at_k._counted = k, (held, counted)
            scores[i] = scorer(at_k, held, y)
        return scores


def _results(ks: list[int], folds: list[tuple[Array, float, float]]) -> dict[str, Any]:
    """As GridSearchCV's. A fold's time is shared equally among the candidates."""
    scores, results = np.hstack([fold[0] for fold in folds]), dict[str, Any]()
    for name, seconds in zip(("fit", "score"), np.array([fold[1:] for fold in folds]).T / len(ks), strict=True):
        results[f"mean_{name}_time"] = np.full(len(ks), seconds.mean())
        results[f"std_{name}_time"] = np.full(len(ks), seconds.std())
    means = scores.mean(axis=1)
    losses = np.where(np.isnan(means), np.inf, -means)
    return results | {
        "param_n_neighbors": np.ma.array(ks, mask=False),
        "params": [{"n_neighbors": k} for k in ks],
        **{f"split{number}_test_score": split for number, split in enumerate(scores.T)},
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": (np.searchsorted(np.sort(losses), losses) + 1).astype(np.int32),
    }


class KNeighborsClassifierCV(_Choosing, Classifying):
    """A `KNeighborsClassifier` that chooses `n_neighbors` by cross-validation, then fits all the rows.

    Parameters
    ----------
    n_neighbors : list of int
        The candidates. The first of the best wins. One too large for a fold scores NaN, with a warning.
    cv : int, splitter, list of splits or None
        As in GridSearchCV. `LeaveOneOut()` takes a single search. Accuracy and mean squared or absolute error
        then have a split per row. Other scores are taken once, over all the left-out predictions.
    scoring : str, callable or None
        None is accuracy.

    Attributes
    ----------
    n_neighbors_ : the chosen candidate
    cv_results_, best_score_, best_index_, best_params_ : as in GridSearchCV
    """

    _plain = KNeighborsClassifier


class KNeighborsRegressorCV(_Choosing, Regressing):
    """A `KNeighborsRegressor` that chooses `n_neighbors` as `KNeighborsClassifierCV` does, by R² unless told."""

    _plain = KNeighborsRegressor
