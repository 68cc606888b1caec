"""Dask arrays as input. Dask is imported only if one is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from loadstone.base.errors import DataError
from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def _with_names(block: Array, columns: Any) -> Any:
    if columns is None:
        return block
    import pandas as pd

    return pd.DataFrame(block, columns=columns, copy=False)


def with_fitted_names(estimator: Any, block: Array) -> Any:
    """A block under the names that `estimator` knows, once the whole array has been checked against them."""
    return _with_names(block, getattr(estimator, "feature_names_in_", None))


def _validated(estimator: Any, X: Any, reset: bool) -> Any:
    """A Dask array or frame as a Dask array of floats, in blocks of whole rows."""
    columns = X.columns if hasattr(X, "to_dask_array") else None
    X = X if columns is None else X.astype(np.float64).to_dask_array()
    if X.ndim != 2 or X.dtype.kind not in "fiub":
        raise DataError(f"Expected a 2D array of numbers, and this Dask array is {X.ndim}D, of {X.dtype}. Reshape it.")
    if estimator is not None:
        validate_data(estimator, _with_names(np.empty((1, X.shape[1])), columns), reset=reset, skip_check_array=True)
    X = X.rechunk({1: -1}) if X.numblocks[1] > 1 else X
    return X.astype(np.float32 if X.dtype == np.float32 else np.float64)


def row_blocks(estimator: Any, X: Any, *, reset: bool) -> Partitions[Array]:
    """The blocks of a Dask array or frame, with its columns recorded or checked."""
    from loadstone.blocks.on_dask import DaskPartitions

    return DaskPartitions.of_array(_validated(estimator, X, reset))


def _apply_to_block(method: Callable[[Array], Array], columns: Any, empty_result: Array, block: Array) -> Array:
    return method(_with_names(block, columns)) if len(block) else empty_result


def map_row_blocks(estimator: Any, method: Callable[[Array], Array], X: Any) -> Any:
    """`method` of each block of rows, as a Dask array that is not yet computed.

    The columns are checked against those that `estimator`, if any, was fitted on.
    """
    X = _validated(estimator, X, reset=False)
    columns = getattr(estimator, "feature_names_in_", None)
    empty_result = method(_with_names(np.zeros((1, X.shape[1]), X.dtype), columns))[:0]
    shape: dict[str, Any] = (
        {"drop_axis": 1} if empty_result.ndim == 1 else {"chunks": (X.chunks[0], empty_result.shape[1:])}
    )
    return X.map_blocks(partial(_apply_to_block, method, columns, empty_result), meta=empty_result, **shape)
