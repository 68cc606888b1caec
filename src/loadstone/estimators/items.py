"""Tables of items and correlation matrices as users pass them, with their names."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import checked_matrix, require_factorable, smoothed


def column_names(X: Any, n_columns: int) -> list[str]:
    return [str(name) for name in X.columns] if hasattr(X, "columns") else [f"x{j}" for j in range(n_columns)]


def item_values(X: Any) -> tuple[Array, list[str]]:
    """`X` as float64 with NaN for gaps, and its column names."""
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == np.float64 and not np.isinf(X).any()
    values = X if is_ready else check_array(X, dtype=np.float64, ensure_all_finite="allow-nan")
    return values, column_names(X, values.shape[1])


def model_columns(X: Any, wanted: Sequence[str]) -> Array:
    """The columns of a frame or array that a model names, in its order."""
    names = column_names(X, X.shape[1])
    positions = [names.index(name) for name in wanted]
    return item_values(X.iloc[:, positions] if hasattr(X, "iloc") else X[:, positions])[0]


def correlation_matrix(R: Any) -> tuple[Array, list[str]]:
    """`R` as a checked correlation matrix, and its column names."""
    values, names = item_values(R)
    if values.shape[0] != values.shape[1]:
        raise DataError(
            f"A correlation matrix is square, and this is {values.shape}. For rows of data, use correlation(X)."
        )
    return checked_matrix(values, names), names


def factorable(matrix: Array, n_rows: float, names: list[str]) -> tuple[Array, float]:
    """The matrix, smoothed with a warning if need be, and the largest change."""
    require_factorable(matrix, n_rows, names)
    matrix, change = smoothed(matrix)
    if change:
        message = (
            "This is not a valid correlation matrix (it is not positive definite), so it was smoothed. "
            f"The largest change to a correlation was {change:.3f}."
        )
        warnings.warn(message, UserWarning, stacklevel=4)
    return matrix, change
