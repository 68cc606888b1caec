"""`ConfirmatoryFactorAnalysis`: a measurement model as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone.base.errors import DataError
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.estimators.items import column_names, given_correlations, item_values
from loadstone.estimators.validation import require_choice, require_number, row_weights
from loadstone.numerics.confirmatory.solution import fit_confirmatory, modification_indices
from loadstone.numerics.confirmatory.syntax import ModelSpecification, parse_model
from loadstone.numerics.correlations.estimate import usable_rows
from loadstone.numerics.correlations.validity import require_factorable, smoothed
from loadstone.numerics.factors.scores import SCORES, determinacy, factor_scores, score_weights
from loadstone.numerics.summaries import effective_size


class ConfirmatoryFactorAnalysis(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Confirmatory factor analysis by maximum likelihood.

    Parameters
    ----------
    model : str
        In lavaan's syntax: `f =~ a + b + c` and `a ~~ b`. An array's columns are x0, x1, ...
        Columns that the model does not name are ignored.
    missing : "listwise" or "fiml"
    scores : "regression", "bartlett" or "ten_berge"

    Attributes
    ----------
    items_, factors_ : the names, in the model's order, which every array below follows
    loadings_, standard_errors_ : standardised, items x factors. A factor's sign follows its first item.
    fit_indices_ : dict
        chi_square, df, p, cfi, tli, rmsea, rmsea_low, rmsea_high, srmr, bic, satorra_bentler.
    modification_indices_ : list of (line to add, expected fall in chi-square), the largest first
    factor_correlation_, structure_, communalities_, uniquenesses_, heywood_, score_weights_, determinacy_,
    mean_, scale_, n_samples_, n_factors_ : as in `FactorAnalysis`
    """

    def __init__(self, model: str = "", *, missing: str = "listwise", scores: str = "regression") -> None:
        self.model = model
        self.missing = missing
        self.scores = scores

    def _select(self, X: Any, reset: bool) -> tuple[Array, ModelSpecification]:
        X = X if hasattr(X, "columns") else item_values(X)[0]
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = column_names(X, X.shape[1])
        structure = parse_model(self.model, names)
        places = [names.index(item) for item in structure.items]
        return item_values(X.iloc[:, places] if hasattr(X, "iloc") else X[:, places])[0], structure

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        require_choice("missing", self.missing, ("listwise", "fiml"))
        values, structure = self._select(X, reset=True)
        weights = row_weights(sample_weight, len(values))
        kept = usable_rows(values, self.missing) & (True if weights is None else weights > 0)
        if kept.sum() < 2:
            raise DataError(f"There is {kept.sum()} sample to fit to. Add rows, or try missing='fiml'.")
        weights = None if weights is None else weights[kept]
        return self._fit(
            values[kept], weights, int(kept.sum()) if weights is None else effective_size(weights), structure
        )

    def fit_correlation(self, R: Any, n: float) -> Self:
        """Fit to a correlation matrix from `n` rows. `transform` then takes standardised rows."""
        require_number("n", n, 2)
        matrix, names = given_correlations(R)
        validate_data(self, R, skip_check_array=True)
        structure = parse_model(self.model, names)
        places = [names.index(item) for item in structure.items]
        matrix = matrix[np.ix_(places, places)]
        require_factorable(matrix, n, structure.items)
        if smoothed(matrix)[1]:
            raise DataError(
                "This is not a valid correlation matrix (it is not positive definite). Check it for typing errors."
            )
        root = np.linalg.cholesky(matrix).T * np.sqrt(len(matrix))
        self._fit(np.vstack([root, -root]), None, n, structure)  # rows with exactly these correlations
        self.fit_indices_["satorra_bentler"] = np.nan
        return self

    def _fit(self, values: Array, weights: Array | None, n: float, structure: ModelSpecification) -> Self:
        require_choice("scores", self.scores, SCORES)
        found = fit_confirmatory(values, weights, n, structure)
        self.items_, self.factors_, self.n_factors_ = (
            list(structure.items),
            list(structure.factors),
            len(structure.factors),
        )
        self.loadings_, self.structure_, self.factor_correlation_ = (
            found.factors.pattern,
            found.factors.structure,
            found.factors.phi,
        )
        self.standard_errors_, self.fit_indices_, self.n_samples_ = found.standard_errors, found.indices, n
        self.uniquenesses_, self.communalities_, self.heywood_ = (
            found.uniquenesses,
            1 - found.uniquenesses,
            found.heywood,
        )
        self.mean_, self.scale_, self.correlation_ = found.means, found.sds, found.implied
        self.modification_indices_ = modification_indices(found.fitted)
        self.score_weights_ = score_weights(found.implied, found.factors, self.scores)
        self.determinacy_ = determinacy(found.implied, found.factors, self.score_weights_)
        if found.heywood.any():
            items = quoted(np.array(self.items_)[found.heywood])
            warnings.warn(
                f"Heywood case: {items} has a negative residual variance. Check its factor's items.",
                UserWarning,
                stacklevel=3,
            )
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return factor_scores(
            (self._select(X, reset=False)[0] - self.mean_) / self.scale_, self.correlation_, self.score_weights_
        )

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # checks them against the fitted names
        return np.array(self.factors_, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
