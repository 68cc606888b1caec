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

    NaN is a gap. In a sparse matrix so is every cell that is not stored, and a stored zero is observed. The columns
    should share a unit: scale them first if they do not.

    Parameters
    ----------
    rank : "auto" or int, default="auto"
        The number of dimensions. 0 fits only the offsets. "auto" chooses on held-out cells.
    penalty : "auto" or float, default="auto"
        The ridge penalty on each row's and each column's factors, in the unit of X. "auto" chooses on held-out cells.
        The offsets have penalties of their own, which are always chosen that way.
    row_offsets : bool, default=True
        Whether each row has a level of its own, as a generous or a harsh rater does.
    random_state : int, RandomState, Generator or None, default=None
        Picks the held-out cells and the start. None is the same as 0.

    Attributes
    ----------
    rank_ : int
        The rank that was given or chosen.
    penalty_ : float
        The penalty that was given or chosen.
    mean_ : float
        The mean of the observed cells.
    row_offsets_ : ndarray of shape (n_samples,)
        Each fitted row's level, relative to the mean.
    column_offsets_ : ndarray of shape (n_features,)
        Each column's level, relative to the mean.
    row_factors_ : ndarray of shape (n_samples, rank_)
        The fitted rows' factors.
    components_ : ndarray of shape (rank_, n_features)
        The columns' factors: orthogonal, strongest first.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.outer(np.arange(1.0, 21.0), np.arange(1.0, 7.0))
    >>> X[9, 2] = np.nan  # was 30
    >>> filled = ls.MatrixCompletion(rank=1, penalty=0.01).fit_transform(X)
    >>> filled[9].round().tolist()
    [10.0, 20.0, 30.0, 40.0, 50.0, 60.0]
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
        """Fit the model to the observed cells.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The table, with gaps.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        rank, penalty = _number_or_auto("rank", self.rank, whole=True), _number_or_auto("penalty", self.penalty)
        cells, seed = self._cells(X, reset=True), seed_from(self.random_state)
        self._settings = choose_settings(cells, seed, rank, penalty, self.row_offsets).settings
        self._model = model = fit_low_rank(cells, self._settings, seed)
        self.rank_, self.penalty_ = self._settings.rank, self._settings.penalty
        self.mean_, self.row_offsets_, self.column_offsets_ = model.mean, model.row_offsets, model.column_offsets
        self.row_factors_, self.components_ = model.row_factors, model.column_factors.T
        return self

    def transform(self, X: Any) -> Array:
        """Return X with each row's gaps filled from its own observed cells.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Fitted or new rows, with gaps.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            A dense copy, in which the observed cells are unchanged.
        """
        check_is_fitted(self)
        cells = self._cells(X, reset=False)
        filled = self._model.fold_in(cells, self._settings).predict(*np.indices(cells.shape, sparse=True))
        filled[cells.rows, cells.columns] = cells.values
        return filled

    def predict_cells(self, rows: Any, columns: Any) -> Array:
        """Return the model's value at positions in the fitted matrix.

        Parameters
        ----------
        rows : array-like of int of shape (n_cells,)
            Each cell's row. -1 is a row that the model has not seen.
        columns : array-like of int of shape (n_cells,)
            Each cell's column. -1 is a column that the model has not seen.

        Returns
        -------
        ndarray of shape (n_cells,)
            The model's values, also for cells that were observed.
        """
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
