"""Predictions from neighbours: what the plain and cross-validated classifiers and regressors share."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.estimators.choices import NeighbourSearch
from loadstone.estimators.neighbours_base import KNeighborsBase
from loadstone.estimators.validation import require_choice
from loadstone.numerics.neighbours.votes import WEIGHTINGS, NeighbourPredictions, NeighbourPredictor


class KNeighborsPredictorBase(MultiOutputMixin, KNeighborsBase):  # type: ignore[misc]
    """The fitting of targets and the weighted votes that classifiers and regressors share."""

    weights: Any
    # Some rows, and their votes at `n_neighbors`. Cross-validation sets it, so that a scorer needs no search.
    _cached_votes: tuple[Any, list[NeighbourPredictions]] | None = None

    def __init__(
        self,
        n_neighbors: Any = 5,
        *,
        weights: Any = "uniform",
        algorithm: NeighbourSearch = "auto",
        leaf_size: int = 30,
        p: float | None = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        recall: float | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.recall = recall
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.metric = metric
        self.p = p
        self.metric_params = metric_params

    def fit(self, X: Any, y: Any) -> Self:
        """Index the rows and keep their targets.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to search. With "gower" they may be a frame of mixed types, and with "precomputed" X is their
            square matrix of distances.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The targets.

        Returns
        -------
        self
            The fitted estimator.
        """
        if not callable(self.weights):
            require_choice("weights", self.weights, (*WEIGHTINGS, None))
        self._fit_rows(X)
        self._targets = self._encode_targets(self._checked_targets(y))
        if len(self._targets[0][0]) != self.n_samples_fit_:
            raise DataError(f"X has {self.n_samples_fit_:,} rows, but y has {len(self._targets[0][0]):,}.")
        index = None if callable(self.weights) else self._index
        self._predictors = [NeighbourPredictor(index, *target) for target in self._targets] if index else []
        return self

    def _checked_targets(self, y: Any) -> Array:
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        return check_array(y, ensure_2d=False, dtype=None, input_name="y", estimator=self)

    def _encode_targets(self, y: Array) -> list[tuple[Array, int | None]]:
        """For each output, the targets and the number of classes."""
        raise NotImplementedError

    def _votes(self, X: Any, ks: Sequence[int] | None = None) -> list[NeighbourPredictions]:
        """Each output's votes for the rows of `X`, at each of `ks` or else at the estimator's own k."""
        check_is_fitted(self)
        if self._cached_votes and self._cached_votes[0] is X:
            return self._cached_votes[1]
        ks = ks or [self._k]
        queries = self._queries(X, max(ks))
        if self._predictors:
            votes = [predictor.votes(queries, ks, [self.weights or "uniform"]) for predictor in self._predictors]
        else:
            distances, rows = self._nearest(queries, max(ks))
            weights = [self._vote_weights(distances[:, :k]) for k in ks]
            votes = [_votes_of_k(targets[rows], weights, n_classes) for targets, n_classes in self._targets]
        return [
            NeighbourPredictions(means.astype(self._float_type(queries), copy=False), winners)
            for means, winners in votes
        ]

    def _vote_weights(self, distances: Array) -> Array:
        """Shares that sum to 1 for each query."""
        weights = np.ones(distances.shape)
        if callable(self.weights):
            weights = weights * self.weights(distances)
        elif self.weights == "distance":
            np.divide(distances[:, :1], distances, out=weights, where=distances > 0)
        if not weights.any(axis=1).all():
            raise DataError("All neighbors of some sample have zero weight. Change the `weights` function.")
        return weights / weights.sum(axis=1, keepdims=True)


def _votes_of_k(targets: Array, weights: list[Array], n_classes: int | None) -> NeighbourPredictions:
    """Votes of exactly k neighbours, for weights or metrics that `NeighbourPredictor` does not know."""
    if n_classes is None:
        averages = [(one * targets[:, : one.shape[1]]).sum(axis=1, keepdims=True) for one in weights]
        return NeighbourPredictions(np.array([averages]), None)
    means, winners = np.zeros((len(weights), len(targets), n_classes)), np.empty((len(weights), len(targets)), int)
    queries = np.arange(len(targets))
    for shares, one, best in zip(means, weights, winners, strict=True):
        codes = targets[:, : one.shape[1]]
        np.add.at(shares, (queries[:, None], codes), one)
        best[:] = codes[queries, shares[queries[:, None], codes].argmax(axis=1)]  # the nearest of the tied classes
    return NeighbourPredictions(means[None], winners[None])


def _probabilities(votes: NeighbourPredictions) -> Array:
    """The vote shares, with the winner of a tie raised by one rounding step so that argmax finds it."""
    shares = votes.means[0, 0]
    is_winner = np.arange(shares.shape[1]) == np.reshape(votes.winners, (-1, 1))  # type: ignore[arg-type]
    runner_up = np.where(is_winner, 0, shares).max(axis=1, keepdims=True)
    return np.where(is_winner & (shares <= runner_up), np.nextafter(runner_up, 1), shares)


class KNeighborsClassifierBase(ClassifierMixin, KNeighborsPredictorBase):  # type: ignore[misc]
    """The prediction of classes, for the plain and the cross-validated classifier."""

    def predict(self, X: Any) -> Array:
        """Return each query's class.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features), or None
            The query rows. None takes each fitted row, and leaves it out of its own neighbours.

        Returns
        -------
        ndarray of shape (n_queries,) or (n_queries, n_outputs)
            The class with the most votes.
        """
        return self._predictions(self._votes(X))[0]

    def predict_proba(self, X: Any) -> Array | list[Array]:
        """Return each class's share of the votes.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features), or None
            The query rows. None takes each fitted row, and leaves it out of its own neighbours.

        Returns
        -------
        ndarray of shape (n_queries, n_classes), or a list of them for several outputs
            The shares, in the order of `classes_`. The winner of a tied vote leads by one rounding step, so that argmax
            agrees with `predict`.
        """
        shares = [_probabilities(votes) for votes in self._votes(X)]
        return shares if self.outputs_2d_ else shares[0]

    def _encode_targets(self, y: Array) -> list[tuple[Array, int | None]]:
        self.outputs_2d_ = y.ndim == 2 and y.shape[1] > 1
        y = y if self.outputs_2d_ else column_or_1d(y, warn=True)
        if y.dtype.kind not in "iubU":  # these can only be classes
            check_classification_targets(y)
        coded = [np.unique(column, return_inverse=True) for column in y.reshape(len(y), -1).T]
        self.classes_: Any = [classes for classes, _ in coded] if self.outputs_2d_ else coded[0][0]
        return [(codes, len(classes)) for classes, codes in coded]

    def _predictions(self, votes: list[NeighbourPredictions]) -> Array:
        """The predicted classes as k x query, and x output if there are several."""
        if not self.outputs_2d_:
            return self.classes_[votes[0].winners][0]
        return np.stack([classes[one.winners][0] for classes, one in zip(self.classes_, votes, strict=True)], axis=-1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class KNeighborsRegressorBase(RegressorMixin, KNeighborsPredictorBase):  # type: ignore[misc]
    """The prediction of numbers, for the plain and the cross-validated regressor."""

    def predict(self, X: Any) -> Array:
        """Return the weighted mean target of each query's neighbours.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features), or None
            The query rows. None takes each fitted row, and leaves it out of its own neighbours.

        Returns
        -------
        ndarray of shape (n_queries,) or (n_queries, n_outputs)
            The predictions, with columns if y had them.
        """
        return self._predictions(self._votes(X))[0]

    def _encode_targets(self, y: Array) -> list[tuple[Array, int | None]]:
        self._is_flat = y.ndim == 1
        return [(column, None) for column in check_array(y.reshape(len(y), -1), dtype=np.float64, input_name="y").T]

    def _predictions(self, votes: list[NeighbourPredictions]) -> Array:
        """The predicted values as k x query, and x output if y had columns."""
        means = np.concatenate([one.means[0] for one in votes], axis=-1)
        return means[..., 0] if self._is_flat else means
