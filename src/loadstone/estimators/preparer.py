"""`Preparer`: the studies' reading and preparation of a table, as a scikit-learn transformer."""

import datetime
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import as_keyword, spell
from loadstone.blocks.rows import Array
from loadstone.estimators.validation import mixed_array, row_weights, seed_from
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.gower import TypedColumns
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.selection import variables_of
from loadstone.schema.columns.required import require_columns
from loadstone.schema.columns.roles import assign_roles
from loadstone.schema.options import ColumnOptions
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Column, Table


@dataclass(frozen=True, kw_only=True)
class _PreparerOptions(ReadOptions, ColumnOptions, RecipeOptions):
    """The studies' options for reading, choosing and preparing columns."""


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a frame of mixed types into the matrix that `segment` clusters, with one row for each row given.

    Numbers are capped, logged if skewed, scaled and filled. Dates become days ago. A category becomes a centred dummy
    for each level, all 0 for a gap or an unseen level. IDs, names, free text and constants are left out. An array's
    columns are x0, x1, ... A pandas index is not read.

    Parameters
    ----------
    columns : sequence of str, default=()
        Use exactly these columns. If empty, they are chosen from the data.
    exclude : sequence of str, default=()
        Leave these columns out.
    id : str or None, default=None
        The column that names each row, or "none". None looks for one.
    keep_codes : bool, default=False
        Take values such as 99 or -999 as real, even if they look like codes for a gap.
    scale : {"z", "minmax", "robust", "none"}, default="z"
        How numbers are put on one scale.
    clip : "auto" or float, default="auto"
        The percentage of each end of a column that is capped; 0 for none. "auto" is 2, or 0 if unscaled.
    log : {"auto", "none"} or sequence of str, default="auto"
        The columns to put on a log scale. "auto" takes the skewed ones, unless unscaled.
    fill : {"regression", "lowrank", "mean", "median"}, default="regression"
        How a gap in a number is filled. `segment`'s "drop" is refused, since every row is returned.
    category_weight : float, default=1.0
        What a mismatch in a category costs, in standard deviations.
    as_of : str, datetime.date or None, default=None
        Count days back from this date (YYYY-MM-DD). None counts from each column's latest.
    numeric : sequence of str, default=()
        Columns to read as numbers, whatever they look like.
    categorical : sequence of str, default=()
        Columns to read as categories, such as numeric codes.
    missing_values : sequence, default=()
        Further values that mean a gap, such as 99 or -1.
    rating_scale : sequence of str, default=()
        The words of a rating scale, lowest first.
    decimal : {".", ","} or None, default=None
        The decimal mark of numbers that are held as text. None infers it.
    date_order : {"dmy", "mdy", "ymd"} or None, default=None
        The order of day, month and year in dates such as 03/04/2026. None infers it.
    random_state : int, RandomState, Generator or None, default=None
        Picks the sample of a long table. None is the same as 0.

    Attributes
    ----------
    roles_ : dict of str to str
        "number", "date" or "category" for each column that is used, in the order of the output.
    left_out_ : dict of str to str
        The reason for each of the others.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import polars as pl
    >>> import loadstone as ls
    >>> people = pl.DataFrame({"age": [23, 35, 41, 58, None, 30], "region": ["North", "South"] * 3})
    >>> preparer = ls.Preparer().fit(people)
    >>> preparer.roles_
    {'age': 'number', 'region': 'category'}
    >>> preparer.get_feature_names_out().tolist()
    ['age', 'region=North', 'region=South']
    >>> preparer.transform(people).shape
    (6, 3)
    """

    def __init__(
        self,
        columns: Sequence[str] = (),
        *,
        exclude: Sequence[str] = (),
        id: str | None = None,
        keep_codes: bool = False,
        scale: str = "z",
        clip: float | str = "auto",
        log: str | Sequence[str] = "auto",
        fill: str = "regression",
        category_weight: float = 1.0,
        as_of: str | datetime.date | None = None,
        numeric: Sequence[str] = (),
        categorical: Sequence[str] = (),
        missing_values: Sequence[Any] = (),
        rating_scale: Sequence[str] = (),
        decimal: str | None = None,
        date_order: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.columns = columns
        self.exclude = exclude
        self.id = id
        self.keep_codes = keep_codes
        self.scale = scale
        self.clip = clip
        self.log = log
        self.fill = fill
        self.category_weight = category_weight
        self.as_of = as_of
        self.numeric = numeric
        self.categorical = categorical
        self.missing_values = missing_values
        self.rating_scale = rating_scale
        self.decimal = decimal
        self.date_order = date_order
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Choose the columns, and learn how to prepare each.

        Parameters
        ----------
        X : pandas frame, Polars frame or array-like of shape (n_samples, n_features)
            At least 2 rows, of any types and with gaps.
        y : None, default=None
            Ignored.
        sample_weight : array-like of shape (n_samples,) or None, default=None
            Each row's weight, 0 or more. None weighs them equally. Whole weights count as repeated rows, and others are
            relative.

        Returns
        -------
        self
            The fitted estimator.
        """
        options, frame = self._parsed_options(), self._frame(X, reset=True)
        weights = row_weights(sample_weight, len(frame))
        if weights is not None:  # a row of no weight must not bring a level or a latest date
            has_weight = np.flatnonzero(weights)
            frame, weights = getattr(frame, "iloc", frame)[has_weight], weights[has_weight]
        if len(frame) < 2:
            raise DataError(f"X has {len(frame)} sample to learn from, and a scale needs at least 2 rows.")
        table = read_table(frame, options)
        roles = assign_roles(table, options, numeric=options.numeric, categorical=options.categorical)
        variables = variables_of(table, roles, options)
        weighted, weight = _with_weights(table, weights)
        records = select_records(weighted, variables, weight=weight, seed=seed_from(self.random_state))
        self._recipe, self._options = fit_recipe(variables, records, options), options
        self.roles_ = roles.used
        self.left_out_ = {name: spell(why, as_keyword) for name, why in roles.left_out.items()}
        self._warn_of_notes(table)
        return self

    def transform(self, X: Any) -> Array:
        """Return the prepared matrix.

        Parameters
        ----------
        X : pandas frame, Polars frame or array-like of shape (n_samples, n_features)
            The rows, with the columns seen in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            Every row, in order and with no gaps. `get_feature_names_out` names the columns.
        """
        check_is_fitted(self)
        recipe, frame = self._recipe, self._frame(X, reset=False)
        table = read_table(frame, self._options, {variable.name: variable.column for variable in recipe.variables})
        require_columns(table, list(recipe.order))
        self._warn_of_notes(table)
        # Not `select_records`, which shuffles the rows and leaves out the blank ones.
        values = {variable.name: variable.encode(table) for variable in recipe.variables}
        rows = np.arange(len(table))
        records = Records(values=values, weights=None, positions=rows, left_out=pl.Series(dtype=pl.String), hashes=rows)
        matrix = recipe.matrix(records)
        places = recipe.column_slices()
        return matrix.take(np.r_[tuple(places[name] for name in recipe.order)], axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the prepared columns.

        Parameters
        ----------
        input_features : array-like of str or None, default=None
            The input's names. They replace x0, x1, ... after a fit to an array, and must otherwise be those seen in
            `fit`.

        Returns
        -------
        ndarray of shape (n_features_out,)
            A number or date keeps its name, and a level is named like "region=North".
        """
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        # An earlier step may know names for what reached this one as an array.
        renamed = dict(zip(self._names, given, strict=True))
        names = []
        for variable in self._recipe.variables:
            name = renamed.get(variable.name, variable.name)
            names += [f"{name}={level}" for level in variable.levels] or [name]
        return np.array(names, dtype=object)

    def _parsed_options(self) -> _PreparerOptions:
        given = {name: value for name, value in self.get_params().items() if name != "random_state"}
        if isinstance(self.as_of, datetime.date):
            given["as_of"] = f"{self.as_of:%Y-%m-%d}"
        options = _PreparerOptions.parse(given)
        if options.fill == "drop":
            raise OptionError("fill cannot be 'drop', since every row is returned. Drop the rows first.", "fill")
        return options

    def _frame(self, X: Any, reset: bool) -> Any:
        """`X` as a frame with the column names that were fitted."""
        X = X.collect() if isinstance(X, pl.LazyFrame) else X
        if isinstance(X, pl.DataFrame):  # before 1.9, scikit-learn does not see the names of a Polars 2 frame
            if not reset and list(getattr(self, "feature_names_in_", X.columns)) != X.columns:
                raise DataError("The feature names should match those that were passed during fit.")
            if reset:
                self.feature_names_in_, self.n_features_in_ = np.array(X.columns, object), X.width
            elif X.width != self.n_features_in_:
                raise DataError(f"X has {X.width} features, but Preparer is expecting {self.n_features_in_}.")
        elif hasattr(X, "iloc") and X.ndim == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = mixed_array(self, X, reset=reset)
        if reset:
            self._names = list(getattr(self, "feature_names_in_", (f"x{j}" for j in range(X.shape[1]))))
        if hasattr(X, "iloc"):
            return X.reset_index(drop=True).set_axis(self._names, axis=1)
        columns = X.get_columns() if isinstance(X, pl.DataFrame) else TypedColumns.of(X).series
        return pl.DataFrame(dict(zip(self._names, columns, strict=True)))

    def _warn_of_notes(self, table: Table) -> None:
        for note in table.notes:
            if note.warning and note.column in self.roles_:
                warnings.warn(spell(f"{note.text} {note.advice}".strip(), as_keyword), UserWarning, stacklevel=3)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "roles_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _with_weights(table: Table, weights: Array | None) -> tuple[Table, str | None]:
    """The table with its weights as a column, and that column's name."""
    if weights is None:
        return table, None
    name = "weight of " + max(table.columns, key=len)  # longer than any name that is taken
    data = table.data.with_columns(pl.Series(name, weights))
    return replace(table, data=data, columns=table.columns | {name: Column(name, "number")}), name
