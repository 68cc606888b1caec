"""`StructuralEquationModel`: factors and the paths among them, in lavaan's syntax."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from loadstone.base.errors import DataError
from loadstone.base.words import listing, quoted, suggestion
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Array
from loadstone.estimators.items import column_names, item_values, model_columns
from loadstone.estimators.validation import require_choice
from loadstone.numerics.sem.defaults import Conventions
from loadstone.numerics.sem.estimates import ParameterRow, explained, parameter_rows
from loadstone.numerics.sem.fitting import Estimation, choose_estimation, rows_to_fit
from loadstone.numerics.sem.improper import improprieties
from loadstone.numerics.sem.indices import model_indices
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.robust import satorra_bentler
from loadstone.numerics.sem.sample import observed_values, split_groups
from loadstone.numerics.sem.syntax import ModelSpecification, parse_model


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given or ())


def _is_gap(label: Any) -> bool:
    return label is None or type(label).__name__ in ("NAType", "NaTType") or bool(label != label)


def _codes(X: Any, given: Any, name: str) -> tuple[Array, list[Any]]:
    """Each row's number among the labels, in order of appearance, or -1 for a gap; and the labels."""
    if isinstance(given, str):
        names = column_names(X, X.shape[1])
        if given not in names or not hasattr(X, "columns"):
            raise DataError(f"{name} names {given!r}, but there is no such column. {suggestion(given, names)}")
        given = X[given]
    column = np.asarray(given, object)
    if column.shape != (len(X),):
        raise DataError(f"{name} needs a column's name, or one label for each of the {len(X):,} rows.")
    numbers = {label: code for code, label in enumerate(x for x in dict.fromkeys(column) if not _is_gap(x))}
    return np.array([numbers.get(label, -1) for label in column], np.intp), list(numbers)


class StructuralEquationModel(BaseEstimator):  # type: ignore[misc]
    """A structural equation model, with the defaults and results of lavaan's `sem`.

    Parameters
    ----------
    model : str, default=""
        The model in lavaan's syntax. It must be given before `fit`. An array's columns are x0, x1, ...
    estimator : {"auto", "ml", "mlr", "wlsmv"}, default="auto"
        "auto" is WLSMV if `ordered` is given or the items have up to four levels, unless there are clusters or
        `missing` is "fiml". Otherwise it is MLR.
    missing : {"listwise", "fiml"}, default="listwise"
        Use only complete rows, or full-information maximum likelihood. That still needs the observed predictors.
    ordered : sequence of str or None, default=None
        The columns that WLSMV takes as ordered. None is every item.
    group_equal : sequence of str or None, default=None
        What groups share: any of "loadings", "intercepts", "means", "thresholds", "regressions", "residuals",
        "residual.covariances", "lv.variances" and "lv.covariances".

    Attributes
    ----------
    parameters_ : polars.DataFrame
        One row for each parameter, with lhs, op, rhs, group, label, est, se, z, p, std_all and free. Groups count
        from 1, and a parameter defined by `:=` has the group 0.
    fit_indices_ : dict of str to float
        Has chi_square, df, p, cfi, tli, rmsea, rmsea_low, rmsea_high, srmr, log_likelihood, aic, bic and
        satorra_bentler. MLR and WLSMV add chi_square_scaled, p_scaled, cfi_scaled and so on.
    r_squared_ : list of dict of str to float
        For each group, the share of each item's and outcome's variance that is explained.
    estimator_ : str
        The estimator that was used.
    groups_ : list
        The groups' labels in order of appearance, or an empty list.
    n_samples_ : int
        The number of rows used.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if the table was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(500, 1)) + random.normal(size=(500, 4))
    >>> model = ls.StructuralEquationModel("trust =~ x0 + x1 + x2; x3 ~ trust").fit(X)
    >>> path = model.parameters_.filter(op="~").row(0, named=True)
    >>> model.estimator_, path["rhs"], path["p"] < 0.001
    ('mlr', 'trust', True)
    """

    def __init__(
        self,
        model: str = "",
        *,
        estimator: Literal["auto", "ml", "mlr", "wlsmv"] = "auto",
        missing: Literal["listwise", "fiml"] = "listwise",
        ordered: Sequence[str] | None = None,
        group_equal: Sequence[str] | None = None,
    ) -> None:
        self.model = model
        self.estimator = estimator
        self.missing = missing
        self.ordered = ordered
        self.group_equal = group_equal

    def _estimation(self, model: ModelSpecification, values: Array, is_clustered: bool) -> Estimation:
        ordered, is_fiml = _words(self.ordered), self.missing == "fiml"
        if unknown := [name for name in ordered if name not in model.observed]:
            raise DataError(f"ordered names {quoted(unknown)}, which the model does not use. Take it out.")
        if ordered and self.estimator in ("ml", "mlr"):
            raise DataError("Ordered items need estimator='wlsmv'. Use that, or leave out ordered.")
        if (ordered or self.estimator == "wlsmv") and (is_fiml or is_clustered):
            raise DataError("WLSMV takes neither missing='fiml' nor clusters. Use estimator='mlr', without ordered.")
        if ordered:
            return Estimation("wlsmv", ordered)
        return choose_estimation(model, values, self.estimator, is_fiml=is_fiml, is_clustered=is_clustered)

    def fit(self, frame: Any, groups: Any = None, clusters: Any = None) -> Self:
        """Estimate the model.

        Parameters
        ----------
        frame : array-like of shape (n_samples, n_features)
            A table that holds the model's columns. NaN is a gap.
        groups : str, array-like of shape (n_samples,) or None, default=None
            Each row's group, or the column that holds it. Rows with none are left out.
        clusters : str, array-like of shape (n_samples,) or None, default=None
            Each row's cluster, or the column that holds it, for cluster-robust standard errors and tests.

        Returns
        -------
        self
            The fitted estimator.
        """
        require_choice("estimator", self.estimator, ("auto", "ml", "mlr", "wlsmv"))
        require_choice("missing", self.missing, ("listwise", "fiml"))
        if self.group_equal and groups is None:
            raise DataError("group_equal needs groups. Pass them to fit.")
        X = frame if hasattr(frame, "columns") else item_values(frame)[0]
        validate_data(self, X, skip_check_array=True)
        model = parse_model(self.model, column_names(X, X.shape[1]))
        values = observed_values(model, model_columns(X, model.columns))
        codes, labels = (np.zeros(len(X), np.intp), []) if groups is None else _codes(X, groups, "groups")
        nests = None if clusters is None else _codes(X, clusters, "clusters")[0]
        kept = rows_to_fit(model, values, self.missing == "fiml") & (codes >= 0) & (nests is None or nests >= 0)
        if (sizes := np.bincount(codes[kept], minlength=max(len(labels), 1))).min() < 2:
            where = f" in the group {labels[sizes.argmin()]!r}" if labels else ""
            raise DataError(f"There is {sizes.min()} sample to fit to{where}. Add rows, or try missing='fiml'.")
        estimation = self._estimation(model, values[kept], nests is not None)
        samples = split_groups(
            values[kept], None, None if nests is None else nests[kept], codes[kept], [*map(str, labels)] or [""]
        )
        with one_blas_thread():
            sample = estimation.discrepancy(model, samples)
            fit = estimation.fit(model, sample, Conventions(equal=_words(self.group_equal)))
            self.parameters_ = pl.DataFrame(parameter_rows(fit), ParameterRow._fields, orient="row")
            self.fit_indices_ = model_indices(fit) | {"satorra_bentler": satorra_bentler(fit)}
        outcomes, names = np.unique(fit.table.i[fit.table.paths]), fit.table.variables
        self.r_squared_ = [{names[i]: float(shares[i]) for i in outcomes} for shares in explained(fit.at)]
        self.estimator_, self.groups_, self.n_samples_ = estimation.estimator, labels, int(kept.sum())
        if isinstance(sample, OrdinalDiscrepancy) and sample.merged:
            message = (
                f"Some group never gave an answer to {quoted(sample.merged)}, so it was joined with its neighbour."
            )
            warnings.warn(message, UserWarning, stacklevel=2)
        if faults := [fault.text for fault in improprieties(fit)]:
            warnings.warn(f"The solution is improper: {listing(faults)}. Check the model.", UserWarning, stacklevel=2)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
