"""`KMeans`, with scikit-learn's parameters and attributes."""

import copy
from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from loadstone.base.errors import DataError, OptionError
from loadstone.blocks.rows import AnyRows, Array, Rows, stack_rows
from loadstone.estimators.choices import Auto
from loadstone.estimators.dask_arrays import is_dask, map_row_blocks, row_blocks, with_fitted_names
from loadstone.estimators.validation import (
    float_matrix,
    number_of_starts,
    raise_not_finite,
    require_choice,
    require_number,
    row_weights,
    seed_from,
)
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.kmeans.adaptive import adaptive_kmeans
from loadstone.numerics.kmeans.lloyd import Clustering, inertia_of, lloyd, nearest_centres
from loadstone.numerics.kmeans.search import CentreInitialiser, kmeans, require_distinct_rows
from loadstone.numerics.variance import mean_variance


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """k-means clustering, with scikit-learn's parameters and a more thorough default search.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, at most the number of distinct rows. No cluster is ever empty.
    init : {"k-means++", "random"}, array-like or callable, default="k-means++"
        How the first centres are chosen. An array of shape (n_clusters, n_features) gives one run, and clusters keep
        its order. Otherwise they are numbered by size, largest first. A function is called as `init(X, n_clusters,
        random_state=...)` and returns such an array.
    n_init : "auto" or int, default="auto"
        A number gives that many plain runs. "auto" tries starts until they agree, or for as long as the table's size
        affords, and improves each by moving centres from where they are least useful.
    max_iter : int, default=300
        The most rounds in one run.
    tol : float, default=1e-4
        A run stops when the centres' squared moves add up to this share of the columns' mean variance.
    verbose : int, default=0
        Accepted for compatibility. Nothing is printed.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the starts. None is the same as 0.
    copy_x : bool, default=True
        Accepted for compatibility. X is never changed.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
        Accepted for compatibility. Both run Lloyd's algorithm.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centres.
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, from 0. After a fit on Dask it is a lazy Dask array, which is not pickled.
    inertia_ : float
        The weighted sum of the rows' squared distances to their centres.
    n_iter_ : int
        The number of rounds in the run that gave the result, not counting those of the search before it.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0, 0.0], [0.0, 1.0], [0.0, 2.0], [9.0, 0.0], [9.0, 2.0]])
    >>> model = ls.KMeans(2).fit(X)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> round(float(model.inertia_), 2)
    4.0
    >>> model.predict([[8.0, 1.0]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Literal["k-means++", "random"] | Array | list[list[float]] | Callable[..., Any] = "k-means++",
        n_init: int | Auto = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: Literal["lloyd", "elkan"] = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            The rows, with no gaps.
        y : None, default=None
            Ignored.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Each row's weight, 0 or more. None weighs them equally. Not for a Dask array.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_parameters()
        if is_dask(X):
            return self._fit_dask(X, sample_weight)
        X = float_matrix(self, X, reset=True, finite=False)
        weights = row_weights(sample_weight, X.shape[0])
        rows = Rows(X, weights)
        variance = mean_variance(rows)
        if not np.isfinite(variance):
            raise_not_finite(self, X)
        weighted_rows = rows if weights is None or weights.all() else Rows(X[weights > 0], weights[weights > 0])
        clustering = self._cluster(weighted_rows, self.tol * variance)
        self.cluster_centers_ = clustering.centres
        self.labels_: Any = clustering.labels if weighted_rows is rows else nearest_centres(rows, clustering.centres)
        self.inertia_ = clustering.inertia
        self.n_iter_ = clustering.rounds
        return self

    def _fit_dask(self, X: Any, sample_weight: Any) -> Self:
        if sample_weight is not None or callable(self.init):
            raise OptionError("With a Dask array, leave out sample_weight, and give init as a word or as centres.")
        rows = stack_rows(row_blocks(self, X, reset=True).map(Rows).persist())
        if not len(rows) or not np.isfinite(variance := mean_variance(rows)):
            raise DataError("X has no rows, or contains NaN, infinity or values too large to square. Clean it first.")
        clustering = self._cluster(rows, self.tol * variance)
        self.cluster_centers_, self.inertia_, self.n_iter_ = clustering.centres, clustering.inertia, clustering.rounds
        self.labels_ = self.predict(X)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The state without lazy Dask labels, which hold on to the data or to a cluster."""
        return {name: value for name, value in super().__getstate__().items() if not is_dask(value)}

    def _without_labels(self) -> Self:
        """A copy that is small enough to send to the workers."""
        check_is_fitted(self)
        model = copy.copy(self)
        model.labels_ = None
        return model

    def predict(self, X: Any) -> Array:
        """Return each row's nearest centre.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            The rows to assign.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster numbers. A lazy Dask array if X is on Dask.
        """
        if is_dask(X):
            return map_row_blocks(self, self._without_labels().predict, X)
        return nearest_centres(self._new_rows(X), self.cluster_centers_)

    def transform(self, X: Any) -> Array:
        """Return each row's distance to each centre.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            The rows to measure.

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            Euclidean distances. A lazy Dask array if X is on Dask.
        """
        if is_dask(X):
            return map_row_blocks(self, self._without_labels()._distances, X)
        return self._distances(X)

    def _distances(self, X: Any) -> Array:
        rows = self._new_rows(X)
        distances = np.empty((len(rows), len(self.cluster_centers_)), rows.dtype)

        def fill(values: Array, out: Array) -> None:
            np.sqrt(squared_distances(values, self.cluster_centers_, out), out=out)

        rows.map(lambda block: fill(block.values, distances[block.span]), len(self.cluster_centers_))
        return distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the inertia of X, negated so that higher is better.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            The rows to score.
        y : None, default=None
            Ignored.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Each row's weight, 0 or more. None weighs them equally.

        Returns
        -------
        float
            Minus the weighted sum of squared distances to the nearest centres.
        """
        if is_dask(X) and sample_weight is None:
            model = self._without_labels()
            return row_blocks(self, X, reset=False).reduce(
                lambda block: model.score(with_fitted_names(model, block)) if len(block) else 0.0
            )
        return -inertia_of(self._new_rows(X, sample_weight), self.cluster_centers_)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _new_rows(self, X: Any, sample_weight: Any = None) -> Rows:
        check_is_fitted(self)
        X = float_matrix(self, X, reset=False)
        return Rows(X, row_weights(sample_weight, X.shape[0]))

    def _check_parameters(self) -> None:
        require_number("n_clusters", self.n_clusters, 1, whole=True)
        require_number("max_iter", self.max_iter, 1, whole=True)
        require_number("tol", self.tol, 0)
        require_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        number_of_starts(self.n_init)
        if isinstance(self.init, str):
            require_choice("init", self.init, ("k-means++", "random"))

    def _cluster(self, rows: AnyRows, tolerance: float) -> Clustering:
        k, max_rounds = int(self.n_clusters), int(self.max_iter)
        if not isinstance(self.init, str) and not callable(self.init):
            require_distinct_rows(rows, k)
            return lloyd(rows, self._checked_centres(self.init, rows), max_rounds, tolerance)
        seed, starts, starter = seed_from(self.random_state), number_of_starts(self.n_init), self._initialiser(rows)
        if starts is None and starter is None:
            return adaptive_kmeans(rows, k, seed=seed, max_rounds=max_rounds, tolerance=tolerance)
        return kmeans(rows, k, seed=seed, starts=starts, starter=starter, max_rounds=max_rounds, tolerance=tolerance)

    def _initialiser(self, rows: AnyRows) -> CentreInitialiser | None:
        if callable(init := self.init) and isinstance(rows, Rows):
            return lambda random: self._checked_centres(
                init(rows.matrix, self.n_clusters, random_state=np.random.RandomState(seed_from(random))),
                rows,
            )
        if self.init == "random":
            probabilities = rows.weights / rows.weights.sum() if isinstance(rows, Rows) and len(rows.weights) else None
            return lambda random: rows.take(random.choice(len(rows), self.n_clusters, replace=False, p=probabilities))
        return None

    def _checked_centres(self, centres: Any, rows: AnyRows) -> Array:
        centres = check_array(centres, dtype=rows.dtype, input_name="init")
        if centres.shape != (self.n_clusters, rows.n_columns):
            raise OptionError(
                f"The shape of the initial centers {centres.shape} does not match the number of clusters "
                f"and of features {(self.n_clusters, rows.n_columns)}. Give one row per cluster.",
                "init",
            )
        return centres

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
