"""`NearestNeighbors`, `KNeighborsClassifier` and `KNeighborsRegressor`."""

from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from loadstone.base.errors import OptionError
from loadstone.estimators.choices import NeighbourSearch
from loadstone.estimators.neighbours_base import KNeighborsBase
from loadstone.estimators.neighbours_voting import KNeighborsClassifierBase, KNeighborsRegressorBase


class NearestNeighbors(KNeighborsBase):
    """Finds the nearest rows, exactly and at any offset. Equally distant rows are listed by their values.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that `kneighbors` returns unless told otherwise.
    radius : float, default=1.0
        The radius of `radius_neighbors` unless told otherwise. scikit-learn answers radius queries.
    algorithm : {"auto", "ball_tree", "kd_tree", "brute"}, default="auto"
        Used only where scikit-learn does the search. Otherwise the method follows the data.
    leaf_size : int, default=30
        Used only where scikit-learn does the search.
    metric : str or callable, default="minkowski"
        "minkowski", "euclidean", "manhattan", "chebyshev", "cosine", or "gower" for frames of mixed types with gaps.
        scikit-learn does the search for other metrics, for `p` below 1 and for sparse tables of over 30 million cells,
        and its ties go by row order.
    p : float, default=2
        The power of the Minkowski metric: 1 is Manhattan, and 2 Euclidean.
    metric_params : dict or None, default=None
        Further arguments of the metric. With any but "p", scikit-learn does the search.
    n_jobs : int or None, default=None
        Used only where scikit-learn does the search. Otherwise LOADSTONE_THREADS sets the number of threads.
    recall : float or None, default=None
        The share of the true neighbours that is enough, above 0 and at most 1. It speeds up Euclidean and cosine
        searches of large, wide tables. Others stay exact, as all do with None.

    Attributes
    ----------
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
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> distances, rows = ls.NearestNeighbors(n_neighbors=2).fit(X).kneighbors([[9.0]])
    >>> distances.round(2).tolist(), rows.tolist()
    ([[1.0, 5.0]], [[3, 4]])
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: NeighbourSearch = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        recall: float | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.recall = recall
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Index the rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to search. With "gower" they may be a frame of mixed types, and with "precomputed" X is their
            square matrix of distances.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        self._fit_rows(X)
        return self

    def radius_neighbors(
        self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False
    ) -> Any:
        """Return the fitted rows within `radius` of each query. It does not take metric="gower".

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features), or None, default=None
            The query rows. None takes each fitted row, and leaves it out of its own neighbours.
        radius : float or None, default=None
            The greatest distance. None is the estimator's `radius`.
        return_distance : bool, default=True
            Whether to return the distances too.
        sort_results : bool, default=False
            Whether each query's neighbours are listed nearest first. It needs `return_distance`.

        Returns
        -------
        distances : ndarray of shape (n_queries,)
            An array of distances for each query. Only with `return_distance`.
        indices : ndarray of shape (n_queries,)
            An array of positions among the fitted rows for each query.
        """
        return self._radius_query("radius_neighbors", X, radius, return_distance, sort_results)

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        """Return the graph of fitted rows within `radius` of each query. It does not take metric="gower".

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_queries, n_features), or None, default=None
            The query rows. None takes each fitted row, and leaves it out of its own neighbours.
        radius : float or None, default=None
            The greatest distance. None is the estimator's `radius`.
        mode : {"connectivity", "distance"}, default="connectivity"
            Whether the cells hold ones or distances.
        sort_results : bool, default=False
            Whether each query's neighbours are listed nearest first.

        Returns
        -------
        sparse matrix of shape (n_queries, n_samples_fit_)
            A CSR matrix with a stored cell for each neighbour.
        """
        return self._radius_query("radius_neighbors_graph", X, radius, mode, sort_results)

    def _radius_query(self, method: str, X: Any, radius: float | None, *options: Any) -> Any:
        check_is_fitted(self)
        if self.metric == "gower":
            raise OptionError("Radius queries do not take metric='gower'. Use kneighbors, or gower().", "metric")
        self._delegate = self._delegate or self._scikit_learn_search()
        return getattr(self._delegate, method)(self._queries(X, 0), self.radius if radius is None else radius, *options)


class KNeighborsClassifier(KNeighborsClassifierBase):
    """Classifies a row by the votes of its nearest rows.

    Rows tied at the k-th distance share the remaining votes, and a tied vote goes to the nearer class, so neither row
    order nor class names change a prediction.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that vote.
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
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> model = ls.KNeighborsClassifier(3).fit(X, ["low", "low", "low", "high", "high"])
    >>> model.predict([[2.0], [11.0]]).tolist()
    ['low', 'high']
    >>> model.predict_proba([[11.0]]).round(2).tolist()
    [[0.67, 0.33]]
    """


class KNeighborsRegressor(KNeighborsRegressorBase):
    """Predicts the mean target of a row's nearest rows.

    Rows tied at the k-th distance share the remaining weight.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours that are averaged.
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
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> model = ls.KNeighborsRegressor(2).fit(X, [1.0, 2.0, 3.0, 10.0, 20.0])
    >>> model.predict([[0.4], [11.0]]).round(2).tolist()
    [1.5, 15.0]
    """
