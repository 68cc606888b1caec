"""`MatrixCompletion`, for tables with gaps and for sparse ratings."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone.base.errors import DataError, OptionError
from loadstone.blocks.rows import Array
from loadstone.estimators.validation import require_number, seed_from
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import fit_low_rank


class MatrixCompletion(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fills gaps with a mean, row and column offsets, and a regularised product of factors.

    NaN is a gap. In a sparse matrix so is every cell that is not stored, and a stored zero is observed.
    The columns should share a unit: scale them first if they do not.

    Parameters
    ----------
    rank : "auto" or int
        The number of dimensions. 0 fits only the offsets. "auto" chooses on held-out cells.
    penalty : "auto" or float
        The ridge penalty on each row's and each column's factors, in the unit of X. The offsets have
        penalties of their own, which are always chosen on held-out cells.
    row_offsets : bool
        Whether each row has a level of its own, as a generous or a harsh rater does.
    random_state : int, RandomState, Generator or None
        None is the same as 0.

    Attributes
    ----------
    components_ : array of shape (rank_, n_features_in_)
        The columns' factors: orthogonal, strongest first.
    row_factors_ : array of shape (n_samples, rank_)
    rank_, penalty_, mean_, row_offsets_, column_offsets_, n_features_in_, feature_names_in_
    """

    def __init__(
        self,
        rank: int | str = "auto",
        penalty: float | str = "auto",
        *,
        row_offsets: bool = True,
        random_state: Any = None,
    ) -> None:
        self.rank = rank
        self.penalty = penalty
        self.row_offsets = row_offsets
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        rank, penalty = _number_or_auto("rank", self.rank, whole=True), _number_or_auto("penalty", self.penalty)
        cells, seed = self._cells(X, reset=True), seed_from(self.random_state)
        self._settings = choose_settings(cells, seed, rank, penalty, self.row_offsets).settings
        self._model = model = fit_low_rank(cells, self._settings, seed)
        self.rank_, self.penalty_ = self._settings.rank, self._settings.penalty
        self.mean_, self.row_offsets_, self.column_offsets_ = model.mean, model.row_offsets, model.column_offsets
        self.row_factors_, self.components_ = model.row_factors, model.column_factors.T
        return self

    def transform(self, X: Any) -> Array:
        """X, dense, with each row's gaps filled from its own observed cells."""
        check_is_fitted(self)
        cells = self._cells(X, reset=False)
        filled = self._model.fold_in(cells, self._settings).predict(*np.indices(cells.shape, sparse=True))
        filled[cells.rows, cells.columns] = cells.values
        return filled

    def predict_cells(self, rows: Any, columns: Any) -> Array:
        """The model's value at positions in the fitted matrix. -1 is a row or column that it has not seen."""
        check_is_fitted(self)
        return self._model.predict(
            _checked_positions("rows", rows, len(self.row_offsets_)),
            _checked_positions("columns", columns, self.n_features_in_),
        )

    def _cells(self, X: Any, reset: bool) -> ObservedCells:
        X = validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse="csr", ensure_all_finite="allow-nan")
        return ObservedCells.of_dense(X) if isinstance(X, np.ndarray) else ObservedCells.of_sparse(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _number_or_auto(name: str, value: Any, whole: bool = False) -> Any:
    """A checked number, or None for "auto"."""
    if isinstance(value, str) and value == "auto":
        return None
    require_number(name, value, 0, whole)
    if np.isinf(value):
        raise OptionError(f"{name} cannot be infinite. For offsets alone, give rank=0.", name)
    return int(value) if whole else float(value)


def _checked_positions(name: str, given: Any, size: int) -> Array:
    positions = np.asarray(given)
    if positions.size and (positions.dtype.kind not in "iu" or positions.min() < -1 or positions.max() >= size):
        raise DataError(f"{name} must be whole numbers from 0 to {size - 1:,}, or -1 for one that was not seen.")
    return positions.astype(np.int64)
