"""`silhouette_samples` and `silhouette_score`, with scikit-learn's parameters."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_X_y

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.estimators.validation import FLOATS
from loadstone.numerics.silhouette import silhouettes


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Array:
    """Each row's silhouette, from -1 to 1. Sparse input and other metrics go to scikit-learn."""
    X, labels = check_X_y(X, labels, accept_sparse="csr", dtype=FLOATS)
    if metric not in ("euclidean", "l2") or kwds or not isinstance(X, np.ndarray):
        from sklearn import metrics

        return metrics.silhouette_samples(X, labels, metric=metric, **kwds)
    names, codes = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(X):
        raise DataError(f"Number of labels is {len(names)}. Valid values are 2 to n_samples - 1 (inclusive).")
    return silhouettes(X, codes[None])[0].astype(X.dtype)


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean silhouette: exact, unless `sample_size` is given. A `random_state` of None is 0."""
    if sample_size is not None:
        X, labels = check_X_y(X, labels, accept_sparse="csr")
        chosen = check_random_state(random_state or 0).permutation(len(labels))[:sample_size]
        X, labels = X[chosen], labels[chosen]
        if metric == "precomputed":
            X = X[:, chosen]
    return float(silhouette_samples(X, labels, metric=metric, **kwds).mean(dtype=np.float64))
