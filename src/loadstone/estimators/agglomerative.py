"""`linkage`, as SciPy's, and `AgglomerativeClustering`, with scikit-learn's parameters and attributes."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone.base.errors import DataError, OptionError
from loadstone.blocks.rows import Array
from loadstone.estimators.choices import Auto, Linkage
from loadstone.estimators.validation import float_matrix, require_choice, require_number
from loadstone.numerics.hierarchy.assign import assign_by_distances, assign_by_ward, distances_to
from loadstone.numerics.hierarchy.build import (
    METHODS,
    linkage_matrix,
    node_sizes,
    require_room_for_distances,
    tree_by_metric,
    tree_of_distances,
)
from loadstone.numerics.hierarchy.cut import cut_tree, has_tied_cut

_SCIPY_NAMES = {"l2": "euclidean", "l1": "cityblock", "manhattan": "cityblock"}


def linkage(X: Any, method: Linkage = "ward", metric: Any = "euclidean") -> Array:
    """Return the tree of a hierarchical clustering as SciPy's linkage matrix.

    Ties are broken by the rows' values, not by their order.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples * (n_samples - 1) / 2,)
        The rows, or their condensed distances from `pdist`.
    method : {"ward", "average", "complete", "single"}, default="ward"
        How the distance between two clusters is measured.
    metric : str or callable, default="euclidean"
        Any that `pdist` takes, or "l1", "l2" or "manhattan". Ward is only Euclidean. Ignored for condensed distances.

    Returns
    -------
    ndarray of shape (n_samples - 1, 4)
        For each merge: its two nodes, its height and its number of rows. Merge i makes node n_samples + i.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> tree = ls.linkage(X, "single")
    >>> tree[:, 2].round(2).tolist()
    [1.0, 2.0, 4.0, 7.0]
    """
    require_choice("method", method, METHODS)
    X = check_array(X, dtype=np.float64, ensure_2d=False, input_name="X")
    if X.ndim == 1:
        return tree_of_distances(X, method)
    _require_two_rows(X)
    return _tree_of_rows(X, method, _checked_metric(metric, method))


def _require_two_rows(X: Array) -> None:
    if len(X) < 2:
        raise DataError("X has 1 sample, and a tree needs at least 2.")


def _tree_of_rows(X: Array, method: str, metric: Any) -> Array:
    return linkage_matrix(X, method) if metric == "euclidean" else tree_by_metric(X, method, metric)


def _checked_metric(metric: Any, method: str) -> Any:
    """The metric under SciPy's name for it."""
    if not isinstance(metric, str) and not callable(metric):
        raise OptionError(f"metric cannot be {metric!r}. Give the name of a metric, or a function.", "metric")
    metric = _SCIPY_NAMES.get(metric, metric) if isinstance(metric, str) else metric
    if method == "ward" and metric != "euclidean":
        raise OptionError(
            f"Ward linkage works only with Euclidean distances, not {metric!r}. Choose average or complete linkage.",
            "metric",
        )
    return metric


def _condensed(square: Array) -> Array:
    if square.shape[0] != square.shape[1]:
        raise DataError(f"A distance matrix should be square, and this has shape {square.shape}.")
    require_room_for_distances(len(square))
    return squareform(square, checks=False)


class AgglomerativeClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Hierarchical clustering, with scikit-learn's parameters.

    Clusters are numbered by size, largest first. Ties are broken by the rows' values, not by their order.

    Parameters
    ----------
    n_clusters : int or None, default=2
        Exactly this many are made, with a warning if the cut falls between merges of equal height.
    metric : str or callable, default="euclidean"
        A metric of SciPy's `pdist`, "l1", "l2", "manhattan" or "precomputed" (the upper triangle is read). A function
        takes the table and returns its square matrix of distances. Ward is only Euclidean.
    memory : str, joblib.Memory or None, default=None
        scikit-learn's cache of the tree, used only with `connectivity`.
    connectivity : array-like, sparse matrix, callable or None, default=None
        Which rows are neighbours. If given, scikit-learn builds the tree, and breaks ties in its own way.
    compute_full_tree : "auto" or bool, default="auto"
        Accepted for compatibility. The whole tree is always built.
    linkage : {"ward", "average", "complete", "single"}, default="ward"
        How the distance between two clusters is measured.
    distance_threshold : float or None, default=None
        Merges at or above this height are not made. Give this or `n_clusters`, and None for the other.
    compute_distances : bool, default=False
        Accepted for compatibility. The heights are always computed.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, from 0.
    n_clusters_ : int
        The number of clusters made.
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The tree, as `linkage` returns it.
    children_ : ndarray of shape (n_samples - 1, 2)
        The two nodes of each merge.
    distances_ : ndarray of shape (n_samples - 1,)
        The height of each merge.
    n_leaves_ : int
        The number of rows.
    n_connected_components_ : int
        The number of connected components of `connectivity`, or 1 without it.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> model = ls.AgglomerativeClustering(2).fit(X)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> model.predict([[11.0]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Any = "euclidean",
        memory: Any = None,
        connectivity: Any = None,
        compute_full_tree: bool | Auto = "auto",
        linkage: Linkage = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the tree and cut it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their square matrix of distances. Rows are copied and kept for `predict`.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        metric = self._check_parameters()
        X = float_matrix(self, X, reset=True, sparse=False)
        # The rows are kept for `predict`, so they are copied. Distances are not kept.
        X = np.array(X, np.float64, order="C", copy=None if metric == "precomputed" else True)
        _require_two_rows(X)
        if (self.n_clusters or 0) > len(X):
            raise OptionError(
                f"Cannot make {self.n_clusters} clusters from {len(X):,} samples. Ask for fewer.", "n_clusters"
            )
        tree, self.n_connected_components_ = self._tree(X, metric)
        self.linkage_matrix_ = tree
        self.children_, self.distances_ = tree[:, :2].astype(np.intp), tree[:, 2].copy()
        self.n_leaves_ = len(X)
        if self.n_clusters is None:
            self.n_clusters_ = 1 + int(np.count_nonzero(self.distances_ >= self.distance_threshold))
        else:
            self.n_clusters_ = int(self.n_clusters)
        self.labels_ = cut_tree(tree, self.n_clusters_)
        self._rows = None if metric == "precomputed" else X
        if self.n_clusters and has_tied_cut(tree, self.n_clusters_):
            warnings.warn(
                f"The cut into {self.n_clusters} clusters falls between merges tied at height "
                f"{tree[-self.n_clusters_, 2]:g}, so other cuts are as good. Try another n_clusters or linkage.",
                stacklevel=2,
            )
        return self

    def predict(self, X: Any) -> Array:
        """Return the cluster that the linkage would merge each row with, the clusters staying as they are.

        That is the least rise in the sum of squares for Ward, and otherwise the least mean (average), greatest
        (complete) or least (single) distance to the cluster's rows. Ties go to the larger cluster, and `connectivity`
        plays no part. A training row near a border may not get its own label back. A metric function is called as
        `metric(X, rows)`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, or with "precomputed" their distances to all the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster numbers.
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        rows, metric = self._rows, _checked_metric(self.metric, self.linkage)
        if rows is None:
            return assign_by_distances(X, np.asarray, self.labels_, self.linkage)
        if self.linkage == "ward":
            return assign_by_ward(X, rows, self.labels_)
        return assign_by_distances(X, distances_to(rows, metric), self.labels_, self.linkage)

    def _check_parameters(self) -> Any:
        require_choice("linkage", self.linkage, METHODS)
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise OptionError(
                "Exactly one of n_clusters and distance_threshold has to be set, and the other needs to be None.",
                "n_clusters",
            )
        if self.n_clusters is None:
            require_number("distance_threshold", self.distance_threshold, 0)
        else:
            require_number("n_clusters", self.n_clusters, 1, whole=True)
        return _checked_metric(self.metric, self.linkage)

    def _tree(self, X: Array, metric: Any) -> tuple[Array, int]:
        """The linkage matrix, and the number of connected components."""
        if self.connectivity is not None:
            from sklearn import cluster

            whole_tree = {"compute_full_tree": True, "compute_distances": True}
            model = cluster.AgglomerativeClustering(**self.get_params(deep=False) | whole_tree).fit(X)
            tree = np.column_stack([model.children_, model.distances_, node_sizes(model.children_)])
            return tree, model.n_connected_components_
        if metric == "precomputed":
            return tree_of_distances(_condensed(X), self.linkage), 1
        if callable(metric):
            require_room_for_distances(len(X))  # before the function makes its square matrix, too
            return tree_of_distances(_condensed(check_array(metric(X), input_name="metric(X)")), self.linkage), 1
        return _tree_of_rows(X, self.linkage, metric), 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
