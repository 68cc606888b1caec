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
from loadstone.prepare.choosing import variables_of
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.gower import TypedColumns
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.recipe import require_named
from loadstone.prepare.records import Records, select_records
from loadstone.schema.options import ColumnOptions
from loadstone.schema.roles import assign_roles
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Column, Table


@dataclass(frozen=True, kw_only=True)
class _PreparerOptions(ReadOptions, ColumnOptions, RecipeOptions):
    """The studies' options for reading, choosing and preparing columns."""


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a frame of mixed types into the matrix that `segment` clusters, with one row for each row given.

    Numbers are capped, logged if skewed, scaled and filled. Dates become days ago. A category becomes a centred
    dummy for each level, all 0 for a gap or an unseen level. IDs, names, free text and constants are left out.
    An array's columns are x0, x1, ... A pandas index is not read.

    Parameters
    ----------
    columns, exclude, id, keep_codes
        Which columns are used, as in `segment`.
    scale, clip, log, fill, category_weight, as_of
        How they are prepared, as in `segment`. `fill` cannot be "drop".
    numeric, categorical, missing_values, rating_scale, decimal, date_order
        How cells are read, as in `read_table`.
    random_state : int, RandomState, Generator or None
        Picks the sample of a long table. None is the same as 0.

    Attributes
    ----------
    roles_ : dict
        "number", "date" or "category" for each column that is used, in the order of the output.
    left_out_ : dict
        The reason for each of the others.
    n_features_in_, feature_names_in_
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
        """Whole weights count as repeated rows, and others are relative."""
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
        check_is_fitted(self)
        recipe, frame = self._recipe, self._frame(X, reset=False)
        table = read_table(frame, self._options, {variable.name: variable.column for variable in recipe.variables})
        require_named(table, list(recipe.order))
        self._warn_of_notes(table)
        # Not `select_records`, which shuffles the rows and leaves out the blank ones.
        values = {variable.name: variable.encode(table) for variable in recipe.variables}
        rows = np.arange(len(table))
        records = Records(values=values, weights=None, positions=rows, left_out=pl.Series(dtype=pl.String), hashes=rows)
        matrix = recipe.matrix(records)
        places = recipe.places()
        return matrix.take(np.r_[tuple(places[name] for name in recipe.order)], axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """A number or date keeps its name, and a level is `region=North`."""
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
