"""`KNeighborsClassifierCV` and `KNeighborsRegressorCV`: k chosen with one search per fold."""

import copy
import numbers
import time
import warnings
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold, LeaveOneOut, StratifiedGroupKFold, check_cv
from sklearn.utils import _safe_indexing, indexable  # public, despite the underscore

from loadstone.base.errors import DataError, OptionError
from loadstone.blocks.rows import Array
from loadstone.estimators.choices import NeighbourSearch
from loadstone.estimators.neighbours import KNeighborsClassifier, KNeighborsRegressor
from loadstone.estimators.neighbours_voting import (
    KNeighborsClassifierBase,
    KNeighborsPredictorBase,
    KNeighborsRegressorBase,
)
from loadstone.estimators.validation import require_number
from loadstone.numerics.neighbours.votes import NeighbourPredictions

# Scores that are a mean over rows, from k x row x output. They take every k at once, where a scorer takes one.
_ROW_SCORES = {
    "accuracy": lambda predicted, y: (predicted == y).all(axis=2),
    "neg_mean_squared_error": lambda predicted, y: -((predicted - y) ** 2).mean(axis=2),
    "neg_mean_absolute_error": lambda predicted, y: -np.abs(predicted - y).mean(axis=2),
}


class _FoldResult(NamedTuple):
    """The scores and timings of one fold."""

    scores: Array  # candidate x split
    fit_seconds: float
    score_seconds: float


class _KNeighborsCVBase(KNeighborsPredictorBase):
    """The choice of `n_neighbors` by cross-validation, for the classifier and the regressor."""

    _estimator_class: ClassVar[Any]

    def __init__(
        self,
        n_neighbors: Any = (1, 3, 5, 7, 9, 15, 25),
        *,
        cv: Any = None,
        scoring: Any = None,
        weights: Any = "uniform",
        algorithm: NeighbourSearch = "auto",
        leaf_size: int = 30,
        p: float | None = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        recall: float | None = None,
    ) -> None:
        super().__init__(
            n_neighbors,
            weights=weights,
            algorithm=algorithm,
            leaf_size=leaf_size,
            p=p,
            metric=metric,
            metric_params=metric_params,
            n_jobs=n_jobs,
            recall=recall,
        )
        self.cv = cv
        self.scoring = scoring

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose `n_neighbors_` by cross-validation, and fit all the rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to search. With "gower" they may be a frame of mixed types, and with "precomputed" X is their
            square matrix of distances.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The targets.
        groups : array-like of shape (n_samples,) or None, default=None
            Each row's group, for the splitter. If `cv` is a number or None, each group is kept within one fold.

        Returns
        -------
        self
            The fitted estimator.
        """
        ks = self._candidates()
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise OptionError("scoring must be one name or one callable, since it chooses k.", "scoring")
        self.n_neighbors_ = min(ks)
        super().fit(X, y)
        if self.metric != "gower":
            X = self._rows
        y = self._checked_targets(y)
        y = y.ravel() if y.shape[1:] == (1,) else y
        if isinstance(self.cv, LeaveOneOut):
            folds = [self._leave_one_out(X, y, ks)]
        else:
            splits = self._splitter(y, groups).split(X, y, groups)
            folds = [self._score_fold(X, y, split, ks) for split in splits]
        self.cv_results_ = _cv_results(ks, folds)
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
        if not ks:
            raise OptionError("n_neighbors cannot be []. Give a whole number of 1 or more.", "n_neighbors")
        for k in ks:
            require_number("n_neighbors", k, 1, whole=True)
        return [int(k) for k in ks]

    def _splitter(self, y: Array, groups: Any) -> Any:
        if groups is not None and isinstance(self.cv, numbers.Integral | None):
            splitter = StratifiedGroupKFold if is_classifier(self) and y.ndim == 1 else GroupKFold
            return splitter(self.cv or 5)
        return check_cv(self.cv, y, classifier=is_classifier(self))

    def _fold_model(self) -> Any:
        """An unfitted estimator with the same search parameters and no cross-validation."""
        shared = {name: getattr(self, name) for name in self._estimator_class().get_params()}
        return self._estimator_class(**shared | {"n_neighbors": 1})

    def _score_fold(self, X: Any, y: Array, split: tuple[Array, Array], ks: list[int]) -> _FoldResult:
        """One score for each candidate, or NaN where it exceeds the training rows."""
        started = time.perf_counter()
        train, test = split
        X_train, X_test = (_safe_indexing(*indexable(X), rows) for rows in split)
        if self.metric == "precomputed":
            X_train, X_test = X_train[:, train], X_test[:, train]
        model = self._fold_model().fit(X_train, y[train])
        fitted = time.perf_counter()
        scores = np.full((len(ks), 1), np.nan)
        if usable := [k for k in ks if k <= model.n_samples_fit_]:
            votes = model._votes(X_test, usable)
            scores[np.isin(ks, usable), 0] = self._scores(model, votes, usable, X_test, y[test]).mean(axis=1)
        return _FoldResult(scores, fitted - started, time.perf_counter() - fitted)

    def _leave_one_out(self, X: Any, y: Array, ks: list[int]) -> _FoldResult:
        """The scores of every leave-one-out split, from a single search."""
        started = time.perf_counter()
        model = self._fold_model().fit(X, y)
        fitted = time.perf_counter()
        usable = [k for k in ks if k < model.n_samples_fit_]
        usable_scores = self._scores(model, model._votes(None, usable), usable, X, y) if usable else np.empty((0, 1))
        scores = np.full((len(ks), usable_scores.shape[1]), np.nan)
        scores[np.isin(ks, usable)] = usable_scores
        return _FoldResult(scores, fitted - started, time.perf_counter() - fitted)

    def _scores(self, model: Any, votes: list[NeighbourPredictions], ks: list[int], X_test: Any, y: Array) -> Array:
        """The scores as k x row for a score that each row has, and otherwise k x 1."""
        scoring = self.scoring or ("accuracy" if is_classifier(self) else "r2")
        if scoring in _ROW_SCORES:
            return _ROW_SCORES[scoring](model._predictions(votes).reshape(len(ks), len(y), -1), y.reshape(len(y), -1))
        scorer, scores = check_scoring(model, scoring), np.empty((len(ks), 1))
        for i, k in enumerate(ks):
            at_k = copy.copy(model)
            votes_at_k = [
                NeighbourPredictions(means[:, [i]], None if winners is None else winners[:, [i]])
                for means, winners in votes
            ]
            at_k.n_neighbors, at_k._cached_votes = k, (X_test, votes_at_k)
            scores[i] = scorer(at_k, X_test, y)
        return scores


def _cv_results(ks: list[int], folds: list[_FoldResult]) -> dict[str, Any]:
    """A dict like GridSearchCV's `cv_results_`. A fold's time is shared equally among the candidates."""
    scores = np.hstack([fold.scores for fold in folds])
    timings = {"fit": [fold.fit_seconds for fold in folds], "score": [fold.score_seconds for fold in folds]}
    results: dict[str, Any] = {}
    for name, fold_seconds in timings.items():
        seconds = np.array(fold_seconds) / len(ks)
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


class KNeighborsClassifierCV(_KNeighborsCVBase, KNeighborsClassifierBase):
    """A `KNeighborsClassifier` that chooses `n_neighbors` by cross-validation, with one search per fold.

    Parameters
    ----------
    n_neighbors : int or sequence of int, default=(1, 3, 5, 7, 9, 15, 25)
        The candidates. The first of the best wins. One too large for a fold scores NaN, with a warning.
    cv : int, splitter, iterable of splits or None, default=None
        As in GridSearchCV, where None is 5 folds. `LeaveOneOut()` takes a single search. Accuracy and mean squared or
        absolute error then have a split per row. Other scores are taken once, over all the left-out predictions.
    scoring : str, callable or None, default=None
        One scikit-learn scorer. None is accuracy.
    weights : {"uniform", "distance"}, callable or None, default="uniform"
        Weigh neighbours equally (also None), or by the inverse of their distance. A function is given exactly k
        distances for each row and returns their weights, so tied rows do not share.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Used only where scikit-learn does the search. Otherwise the method follows the data.
    leaf_size : int, default=30
        Used only where scikit-learn does the search.
    p : float, default=2
        The power of the Minkowski metric: 1 is Manhattan, and 2 Euclidean.
    metric : str or callable, default="minkowski"
        "minkowski", "euclidean", "manhattan", "chebyshev", "cosine", or "gower" for frames of mixed types with gaps.
        scikit-learn does the search for other metrics, for `p` below 1 and for sparse tables of over 30 million cells,
        and its ties go by row order.
    metric_params : dict or None, default=None
        Further arguments of the metric. With any but "p", scikit-learn does the search.
    n_jobs : int or None, default=None
        Used only where scikit-learn does the search. Otherwise LOADSTONE_THREADS sets the number of threads.
    recall : float or None, default=None
        The share of the true neighbours that is enough, above 0 and at most 1. It speeds up Euclidean and cosine
        searches of large, wide tables. Others stay exact, as all do with None.

    Attributes
    ----------
    n_neighbors_ : int
        The chosen candidate.
    best_score_ : float
        Its mean score over the splits.
    best_index_ : int
        Its position among the candidates.
    best_params_ : dict
        `{"n_neighbors": n_neighbors_}`.
    cv_results_ : dict
        The scores and timings, with an entry for each candidate, under GridSearchCV's keys.
    classes_ : ndarray of shape (n_classes,), or a list of them
        The sorted classes, for each output if there are several.
    outputs_2d_ : bool
        Whether y had more than one column.
    effective_metric_ : str or callable
        The metric in use, such as "euclidean" for "minkowski" with p=2.
    effective_metric_params_ : dict
        Its further arguments.
    n_samples_fit_ : int
        The number of fitted rows.
    recall_ : float
        The share of true neighbours found for a sample of the fitted rows. 1 for an exact search.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [2.0], [3.0], [10.0], [11.0], [12.0], [13.0]])
    >>> model = ls.KNeighborsClassifierCV([1, 3], cv=2).fit(X, [0, 0, 0, 0, 1, 1, 1, 1])
    >>> model.n_neighbors_, model.best_score_
    (1, 1.0)
    """

    _estimator_class = KNeighborsClassifier


class KNeighborsRegressorCV(_KNeighborsCVBase, KNeighborsRegressorBase):
    """A `KNeighborsRegressor` that chooses `n_neighbors` by cross-validation, with one search per fold.

    Parameters
    ----------
    n_neighbors : int or sequence of int, default=(1, 3, 5, 7, 9, 15, 25)
        The candidates. The first of the best wins. One too large for a fold scores NaN, with a warning.
    cv : int, splitter, iterable of splits or None, default=None
        As in GridSearchCV, where None is 5 folds. `LeaveOneOut()` takes a single search. Mean squared or absolute error
        then has a split per row. Other scores are taken once, over all the left-out predictions.
    scoring : str, callable or None, default=None
        One scikit-learn scorer. None is R².
    weights : {"uniform", "distance"}, callable or None, default="uniform"
        Weigh neighbours equally (also None), or by the inverse of their distance. A function is given exactly k
        distances for each row and returns their weights, so tied rows do not share.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Used only where scikit-learn does the search. Otherwise the method follows the data.
    leaf_size : int, default=30
        Used only where scikit-learn does the search.
    p : float, default=2
        The power of the Minkowski metric: 1 is Manhattan, and 2 Euclidean.
    metric : str or callable, default="minkowski"
        "minkowski", "euclidean", "manhattan", "chebyshev", "cosine", or "gower" for frames of mixed types with gaps.
        scikit-learn does the search for other metrics, for `p` below 1 and for sparse tables of over 30 million cells,
        and its ties go by row order.
    metric_params : dict or None, default=None
        Further arguments of the metric. With any but "p", scikit-learn does the search.
    n_jobs : int or None, default=None
        Used only where scikit-learn does the search. Otherwise LOADSTONE_THREADS sets the number of threads.
    recall : float or None, default=None
        The share of the true neighbours that is enough, above 0 and at most 1. It speeds up Euclidean and cosine
        searches of large, wide tables. Others stay exact, as all do with None.

    Attributes
    ----------
    n_neighbors_ : int
        The chosen candidate.
    best_score_ : float
        Its mean score over the splits.
    best_index_ : int
        Its position among the candidates.
    best_params_ : dict
        `{"n_neighbors": n_neighbors_}`.
    cv_results_ : dict
        The scores and timings, with an entry for each candidate, under GridSearchCV's keys.
    effective_metric_ : str or callable
        The metric in use, such as "euclidean" for "minkowski" with p=2.
    effective_metric_params_ : dict
        Its further arguments.
    n_samples_fit_ : int
        The number of fitted rows.
    recall_ : float
        The share of true neighbours found for a sample of the fitted rows. 1 for an exact search.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> from sklearn.model_selection import LeaveOneOut
    >>> X = np.arange(20.0).reshape(-1, 1)
    >>> model = ls.KNeighborsRegressorCV([2, 6], cv=LeaveOneOut()).fit(X, 3 * X[:, 0])
    >>> model.n_neighbors_, round(model.best_score_, 2)
    (2, 0.99)
    """

    _estimator_class = KNeighborsRegressor
