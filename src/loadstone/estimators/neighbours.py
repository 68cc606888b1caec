"""`NearestNeighbors`, `KNeighborsClassifier` and `KNeighborsRegressor`."""

from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from loadstone.base.errors import OptionError
from loadstone.estimators.neighbours_base import KNeighborsBase
from loadstone.estimators.neighbours_voting import KNeighborsClassifierBase, KNeighborsRegressorBase


class NearestNeighbors(KNeighborsBase):
    """Finds the nearest rows, exactly and at any offset. Equally distant rows are listed by their values.

    Parameters
    ----------
    n_neighbors, radius, p, metric_params : as in scikit-learn
    metric : str or callable
        "minkowski", "euclidean", "manhattan", "chebyshev", "cosine", or "gower" for frames of mixed types with
        gaps. scikit-learn does the search for other metrics, for radius queries, and for sparse tables of over
        30 million cells, and its ties go by row order.
    algorithm, leaf_size, n_jobs
        Used only where scikit-learn does the search. Ours follows the data, on LOADSTONE_THREADS threads.
    recall : float or None
        The share of the true neighbours that is enough. It speeds up Euclidean and cosine searches of large,
        wide tables. Others stay exact.

    Attributes
    ----------
    effective_metric_, effective_metric_params_, n_samples_fit_, n_features_in_, feature_names_in_
    recall_ : the share of true neighbours found for a sample of the fitted rows. 1 for an exact search
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: str = "auto",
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
        self._fit_rows(X)
        return self

    def radius_neighbors(
        self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False
    ) -> Any:
        """The fitted rows within `radius` of each row."""
        return self._radius_query("radius_neighbors", X, radius, return_distance, sort_results)

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        """The same, as a sparse matrix of queries x fitted rows."""
        return self._radius_query("radius_neighbors_graph", X, radius, mode, sort_results)

    def _radius_query(self, method: str, X: Any, radius: float | None, *options: Any) -> Any:
        check_is_fitted(self)
        if self.metric == "gower":
            raise OptionError("Radius queries do not take metric='gower'. Use kneighbors, or gower().", "metric")
        self._delegate = self._delegate or self._scikit_learn_search()
        return getattr(self._delegate, method)(self._queries(X, 0), self.radius if radius is None else radius, *options)


class KNeighborsClassifier(KNeighborsClassifierBase):
    """Classifies a row by the votes of its nearest rows.

    Rows tied at the k-th distance share the remaining votes, and a tied vote goes to the nearer class, so neither
    row order nor class names change a prediction. A callable `weights` is given exactly k distances.

    `weights`, `classes_` and `outputs_2d_` are as in scikit-learn. See `NearestNeighbors` for the rest.
    """


class KNeighborsRegressor(KNeighborsRegressorBase):
    """Predicts the mean target of a row's nearest rows.

    Rows tied at the k-th distance share the remaining weight. A callable `weights` is given exactly k distances.

    `weights` is as in scikit-learn. See `NearestNeighbors` for the rest.
    """
