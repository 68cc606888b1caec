"""`silhouette_samples` and `silhouette_score`, with scikit-learn's parameters."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_X_y

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.estimators.validation import FLOATS
from loadstone.numerics.silhouette import silhouettes


def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Array:
    """Return each row's silhouette: how much nearer it is to its own cluster than to the next.

    Euclidean silhouettes of dense rows need no n x n matrix. Sparse input, other metrics and calls with further
    keywords go to scikit-learn.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows, or with "precomputed" their square matrix of distances.
    labels : array-like of shape (n_samples,)
        Each row's cluster. There must be from 2 to n_samples - 1 distinct labels.
    metric : str or callable, default="euclidean"
        Any that scikit-learn's `pairwise_distances` takes.
    **kwds
        Passed to the metric.

    Returns
    -------
    ndarray of shape (n_samples,)
        The silhouettes, from -1 to 1.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> ls.silhouette_samples(X, [0, 0, 0, 1, 1]).round(2).tolist()
    [0.83, 0.86, 0.72, 0.54, 0.68]
    """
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
    """Return the mean silhouette of the rows, which is exact unless `sample_size` is given.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows, or with "precomputed" their square matrix of distances.
    labels : array-like of shape (n_samples,)
        Each row's cluster. There must be from 2 to n_samples - 1 distinct labels.
    metric : str or callable, default="euclidean"
        Any that scikit-learn's `pairwise_distances` takes.
    sample_size : int or None, default=None
        Score a random sample of this many rows. None uses them all.
    random_state : int, RandomState or None, default=None
        Picks the sample. None is the same as 0.
    **kwds
        Passed to the metric.

    Returns
    -------
    float
        The mean of `silhouette_samples`, from -1 to 1. Higher is better.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[0.0], [1.0], [3.0], [10.0], [14.0]])
    >>> round(ls.silhouette_score(X, [0, 0, 0, 1, 1]), 2)
    0.73
    """
    if sample_size is not None:
        X, labels = check_X_y(X, labels, accept_sparse="csr")
        chosen = check_random_state(random_state or 0).permutation(len(labels))[:sample_size]
        X, labels = X[chosen], labels[chosen]
        if metric == "precomputed":
            X = X[:, chosen]
    return float(silhouette_samples(X, labels, metric=metric, **kwds).mean(dtype=np.float64))
