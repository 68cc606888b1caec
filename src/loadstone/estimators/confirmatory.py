"""`ConfirmatoryFactorAnalysis`: a measurement model as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from loadstone.base.errors import DataError
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.estimators.items import column_names, correlation_matrix, item_values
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

    def _model_columns(self, X: Any, reset: bool) -> tuple[Array, ModelSpecification]:
        """The values of the model's items, in its order, and the parsed model."""
        X = X if hasattr(X, "columns") else item_values(X)[0]
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = column_names(X, X.shape[1])
        specification = parse_model(self.model, names)
        positions = [names.index(item) for item in specification.items]
        return item_values(X.iloc[:, positions] if hasattr(X, "iloc") else X[:, positions])[0], specification

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        require_choice("missing", self.missing, ("listwise", "fiml"))
        values, specification = self._model_columns(X, reset=True)
        weights = row_weights(sample_weight, len(values))
        kept = usable_rows(values, self.missing)
        if weights is not None:
            kept = kept & (weights > 0)
        if kept.sum() < 2:
            raise DataError(f"There is {kept.sum()} sample to fit to. Add rows, or try missing='fiml'.")
        weights = None if weights is None else weights[kept]
        n = int(kept.sum()) if weights is None else effective_size(weights)
        return self._fit(values[kept], weights, n, specification)

    def fit_correlation(self, R: Any, n: float) -> Self:
        """Fit to a correlation matrix from `n` rows. `transform` then takes standardised rows."""
        require_number("n", n, 2)
        matrix, names = correlation_matrix(R)
        validate_data(self, R, skip_check_array=True)
        specification = parse_model(self.model, names)
        positions = [names.index(item) for item in specification.items]
        matrix = matrix[np.ix_(positions, positions)]
        require_factorable(matrix, n, specification.items)
        if smoothed(matrix)[1]:
            raise DataError(
                "This is not a valid correlation matrix (it is not positive definite). Check it for typing errors."
            )
        root = np.linalg.cholesky(matrix).T * np.sqrt(len(matrix))
        self._fit(np.vstack([root, -root]), None, n, specification)  # rows with exactly these correlations
        self.fit_indices_["satorra_bentler"] = np.nan
        return self

    def _fit(self, values: Array, weights: Array | None, n: float, specification: ModelSpecification) -> Self:
        require_choice("scores", self.scores, SCORES)
        solution = fit_confirmatory(values, weights, n, specification)
        self.items_ = list(specification.items)
        self.factors_ = list(specification.factors)
        self.n_factors_ = len(specification.factors)
        self.n_samples_ = n
        self.loadings_ = solution.factors.pattern
        self.structure_ = solution.factors.structure
        self.factor_correlation_ = solution.factors.phi
        self.standard_errors_ = solution.standard_errors
        self.fit_indices_ = solution.indices
        self.uniquenesses_ = solution.uniquenesses
        self.communalities_ = 1 - solution.uniquenesses
        self.heywood_ = solution.heywood
        self.mean_, self.scale_ = solution.means, solution.sds
        self.correlation_ = solution.implied
        self.modification_indices_ = modification_indices(solution.fitted)
        self.score_weights_ = score_weights(solution.implied, solution.factors, self.scores)
        self.determinacy_ = determinacy(solution.implied, solution.factors, self.score_weights_)
        if solution.heywood.any():
            items = quoted(np.array(self.items_)[solution.heywood])
            warnings.warn(
                f"Heywood case: {items} has a negative residual variance. Check its factor's items.",
                UserWarning,
                stacklevel=3,
            )
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        values, _ = self._model_columns(X, reset=False)
        return factor_scores((values - self.mean_) / self.scale_, self.correlation_, self.score_weights_)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # checks them against the fitted names
        return np.array(self.factors_, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
