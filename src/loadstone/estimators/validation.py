"""Checks of parameters and input that the estimators share."""

import numbers
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import validate_data

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array

FLOATS = (np.float64, np.float32)


def float_matrix(estimator: Any, X: Any, *, reset: bool, finite: bool = True, sparse: bool = True) -> Any:
    """`X` as a dense or CSR matrix of floats, with its columns recorded or checked."""
    values = _unwrap_float_frame(X)
    is_ready = type(values) is np.ndarray and values.ndim == 2 and values.size and values.dtype in FLOATS
    if is_ready and (not finite or _has_finite_sum(values)):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return values
    formats = "csr" if sparse else False
    return validate_data(estimator, X, reset=reset, dtype=FLOATS, accept_sparse=formats, ensure_all_finite=finite)


def mixed_array(estimator: Any, X: Any, *, reset: bool) -> Array:
    """`X`, which is not a frame, as an array whose cells keep their types, with its columns recorded or checked."""
    cells = np.array(X, object) if isinstance(X, list | tuple) else X
    return validate_data(estimator, cells, reset=reset, dtype=None, ensure_all_finite=False)


def _unwrap_float_frame(X: Any) -> Any:
    """The array of a pandas frame whose columns all have one NumPy float type. Anything else as it is."""
    if type(X).__name__ != "DataFrame" or not hasattr(X, "iloc"):
        return X
    kinds = set(X.dtypes.to_numpy())
    return X.to_numpy() if len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind in FLOATS else X


def _has_finite_sum(X: Array) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.isfinite(X.sum()))


def raise_not_finite(estimator: Any, X: Any) -> None:
    """Raise the error that explains why a pass over `X` gave a sum that is not finite."""
    check_array(X, accept_sparse=True, estimator=estimator, input_name="X")
    raise DataError(f"X has values too large to square in {X.dtype}. Rescale its columns first.")


def row_weights(sample_weight: Any, n_rows: int) -> Array | None:
    """`sample_weight` as one checked weight per row, or None."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight.shape == {weights.shape}, expected {(n_rows,)}: one weight per row.")
    if weights.min() < 0:
        raise DataError(f"sample_weight is negative at index {weights.argmin()}. Weights must be 0 or more.")
    if not weights.any():
        raise DataError("Every sample weight is zero. At least one row must have a non-zero weight.")
    return weights


def seed_from(random_state: Any) -> int:
    """An integer seed. None means 0, so that results repeat. A RandomState or Generator gives a new seed each time."""
    if random_state is None or isinstance(random_state, numbers.Integral):
        require_number("random_state", random_state or 0, 0, whole=True)
        return int(random_state or 0)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


def numbered_names(estimator: Any, prefix: str, n: int, input_features: Any) -> Array:
    """Output names such as PC1, PC2, ..."""
    OneToOneFeatureMixin.get_feature_names_out(estimator, input_features)  # checks them against the fitted names
    return np.array([f"{prefix}{number + 1}" for number in range(n)], dtype=object)


def number_of_starts(n_init: Any) -> int | None:
    """`n_init` as a count, or None for "auto"."""
    if n_init == "auto":
        return None
    require_number("n_init", n_init, 1, whole=True)
    return int(n_init)


def require_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise OptionError(f"{name} cannot be {value!r}. Choose {quoted(choices, 'or')}.", name)


def require_number(name: str, value: Any, low: float, whole: bool = False) -> None:
    if not isinstance(value, numbers.Integral if whole else numbers.Real) or not float(value) >= low:
        kind = "a whole number" if whole else "a number"
        raise OptionError(f"{name} cannot be {value!r}. Give {kind} of {low:g} or more.", name)
