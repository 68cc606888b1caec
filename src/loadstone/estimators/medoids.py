"""`KMedoids`, and Gower's distance for tables of mixed types."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array, block_slices
from loadstone.estimators.choices import Auto
from loadstone.estimators.validation import (
    float_matrix,
    mixed_array,
    number_of_starts,
    require_choice,
    require_number,
    row_weights,
    seed_from,
)
from loadstone.numerics.medoids.long_tables import map_distances
from loadstone.numerics.medoids.metrics import METRICS, Metric, MetricName, distances
from loadstone.numerics.medoids.search import EXACT_ROWS, kmedoids, medoids_of
from loadstone.prepare.gower import GowerEncoding, TypedColumns

# Precomputed distances may be off by this share of the largest, as single precision leaves them.
_ROUNDING = 1e-5


def gower(frame: Any, other: Any = None) -> Array:
    """Return Gower's distances between the rows of a table of mixed types, as R's `cluster::daisy` does.

    Numbers and dates differ by their share of the column's range. Text, categorical and boolean columns differ by 0 or
    1. A gap drops out of the pair's average.

    Parameters
    ----------
    frame : pandas frame, Polars frame or array-like of shape (n_samples, n_features)
        The rows. The columns' ranges come from these alone.
    other : frame or array-like of shape (n_other, n_features), default=None
        The rows to compare them with. None is `frame` itself. A row that lies outside the ranges can be more than 1
        away.

    Returns
    -------
    ndarray of shape (n_samples, n_samples) or (n_samples, n_other)
        The distances. Rows with no column in common are NaN apart.

    Examples
    --------
    >>> import polars as pl
    >>> import loadstone as ls
    >>> people = pl.DataFrame({"age": [20, 30, 60], "region": ["North", "North", "South"]})
    >>> ls.gower(people).round(3).tolist()
    [[0.0, 0.125, 1.0], [0.125, 0.0, 0.875], [1.0, 0.875, 0.0]]
    """
    columns = TypedColumns.of(frame)
    encoding = GowerEncoding.fit(columns)
    values = encoding.encode(columns)
    others = values if other is None else encoding.encode(TypedColumns.of(other))
    return distances(values, others, replace(encoding.metric, incomparable=np.nan))


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """k-medoids clustering: each cluster is represented by one of its own rows.

    Up to 5,000 distinct rows, no swap of one medoid for another row improves the result. Beyond that the search runs on
    samples, is refined on all the rows, and warns.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, at most the number of distinct rows. They are numbered by size, largest first, and none
        is ever empty.
    metric : {"euclidean", "manhattan", "cosine", "gower", "precomputed"}, default="euclidean"
        "gower" takes frames of mixed types with gaps, and puts rows with no column in common 1 apart. "precomputed"
        fits a square matrix, and then takes distances from new rows to the fitted ones.
    n_init : "auto" or int, default="auto"
        The number of starts. "auto" makes as many as the table's size affords.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts and the samples. None is the same as 0.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The medoids' positions in X.
    cluster_centers_ : ndarray or frame of shape (n_clusters, n_features), or None
        The medoids' rows. A frame if "gower" was given one, and None for "precomputed".
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, from 0.
    inertia_ : float
        The weighted sum of each row's distance to its medoid, not squared.
    sample_size_ : int or None
        The number of rows in each sample, or None if the search used them all.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [2.0], [3.0], [4.0], [20.0], [21.0], [25.0]])
    >>> model = ls.KMedoids(2).fit(X)
    >>> model.medoid_indices_.tolist()
    [2, 6]
    >>> model.predict([[5.0], [18.0]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: MetricName | Literal["precomputed"] = "euclidean",
        n_init: int | Auto = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the medoids.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their square matrix of distances.
        y : None, default=None
            Ignored.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Each row's weight, 0 or more. None weighs them equally.

        Returns
        -------
        self
            The fitted estimator.
        """
        require_number("n_clusters", self.n_clusters, 1, whole=True)
        require_choice("metric", self.metric, (*METRICS, "precomputed"))
        k, starts, seed = int(self.n_clusters), number_of_starts(self.n_init), seed_from(self.random_state)
        values = self._validated(X, reset=True)
        weights = row_weights(sample_weight, len(values))
        if self.metric == "precomputed":
            clustering = medoids_of(_checked_distances(values), k, weights, seed, starts)
            self.cluster_centers_ = None
        else:
            if self.metric == "gower":
                self._encoding = GowerEncoding.fit(values, None if weights is None else weights > 0)
                values = self._encoding.encode(values)
            clustering = kmedoids(values, k, self._metric(), weights, seed, starts)
            self._medoids = values[clustering.indices]
            self.cluster_centers_ = _take_rows(X, clustering.indices) if self.metric == "gower" else self._medoids
        self.medoid_indices_, self.labels_ = clustering.indices, clustering.labels
        self.inertia_, self.sample_size_ = clustering.cost, clustering.sample_size
        if clustering.sample_size:
            message = (
                f"X has more than {EXACT_ROWS:,} distinct rows, so the medoids were sought in samples of "
                f"{clustering.sample_size:,} and refined on all the rows. Slightly better ones may exist."
            )
            warnings.warn(message, UserWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> Array:
        """Return each row's nearest medoid.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their distances to all the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster numbers.
        """
        return self._medoid_distances(X).argmin(axis=1)

    def transform(self, X: Any) -> Array:
        """Return each row's distance to each medoid.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their distances to all the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            Distances under `metric`.
        """
        return self._medoid_distances(X)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the inertia of X, negated so that higher is better.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their distances to all the fitted rows.
        y : None, default=None
            Ignored.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Each row's weight, 0 or more. None weighs them equally.

        Returns
        -------
        float
            Minus the weighted sum of distances to the nearest medoids.
        """
        nearest = self._medoid_distances(X).min(axis=1)
        weights = row_weights(sample_weight, len(nearest))
        return -float(nearest.sum() if weights is None else nearest @ weights)

    @property
    def _n_features_out(self) -> int:
        return len(self.medoid_indices_)

    def _metric(self) -> Metric:
        return self._encoding.metric if self.metric == "gower" else Metric(METRICS[METRICS.index(self.metric)])

    def _validated(self, X: Any, reset: bool) -> Any:
        """A float matrix, or typed columns for Gower's distance."""
        if self.metric != "gower":
            X = float_matrix(self, X, reset=reset, sparse=False)
            if self.metric == "precomputed":
                check_non_negative(X, "KMedoids with metric='precomputed'")
            return X
        if hasattr(X, "columns"):
            return TypedColumns.of(validate_data(self, X, reset=reset, skip_check_array=True))
        return TypedColumns.of(mixed_array(self, X, reset=reset))

    def _medoid_distances(self, X: Any) -> Array:
        check_is_fitted(self)
        values = self._validated(X, reset=False)
        if self.metric == "precomputed":
            return values[:, self.medoid_indices_].astype(np.float64)
        values = self._encoding.encode(values) if self.metric == "gower" else values
        return np.concatenate(map_distances(values, self._medoids, self._metric(), lambda block, _: block.T))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = tags.input_tags.string = self.metric == "gower"
        return tags


def _take_rows(X: Any, indices: Array) -> Any:
    if hasattr(X, "columns"):
        return getattr(X, "iloc", X)[indices]
    return np.asarray(X, object if isinstance(X, list | tuple) else None)[indices]


def _checked_distances(matrix: Array) -> Array:
    """Precomputed distances, checked, and with rounding errors evened out."""
    if matrix.shape[0] != matrix.shape[1]:
        raise DataError(f"Precomputed distances must be a square matrix, but X has shape {matrix.shape}.")
    allowed, noise = _ROUNDING * matrix.max(), matrix.diagonal().max()
    if noise > allowed:
        raise DataError("Precomputed distances must be 0 on the diagonal. If X holds similarities, convert them.")
    spans = block_slices(len(matrix), 30 * len(matrix))
    asymmetry = max(np.abs(matrix[span] - matrix[:, span].T).max() for span in spans)
    if asymmetry > allowed:
        raise DataError("Precomputed distances must be symmetric. Average X with its transpose.")
    matrix = np.maximum(matrix, matrix.T) if asymmetry else matrix
    return np.where(matrix > noise, matrix, 0) if noise else matrix
