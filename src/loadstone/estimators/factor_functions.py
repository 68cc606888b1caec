"""The steps of a factor analysis, each on its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import suggestion
from loadstone.blocks.rows import Array
from loadstone.estimators.items import factorable, given_correlations, item_values
from loadstone.estimators.validation import require_choice, require_number, seed_from
from loadstone.numerics.correlations.estimate import CORRELATIONS, MISSING, Correlations, correlate
from loadstone.numerics.factors import adequacy as suitability
from loadstone.numerics.factors import reliability as scales
from loadstone.numerics.factors import retention, rotation


def _correlate(X: Any, method: str, missing: str) -> tuple[Correlations, list[str]]:
    require_choice("method", method, CORRELATIONS)
    require_choice("missing", missing, MISSING)
    values, names = item_values(X)
    if values.shape[0] == values.shape[1] > 2 and (np.diag(values) == 1).all() and np.allclose(values, values.T):
        raise DataError(
            "This is a correlation matrix, and rows of answers are needed. Or use FactorAnalysis.fit_correlation."
        )
    return correlate(values, None, method, missing, names), names


def correlation(X: Any, method: str = "pearson", missing: str = "pairwise") -> Array:
    """The p x p matrix: "pearson", "spearman" or "polychoric", with gaps "pairwise", "listwise" or "fiml"."""
    return _correlate(X, method, missing)[0].matrix


def rotate(
    loadings: Any, method: str | None = "varimax", kaiser: bool | None = None, *, promax: str = "r"
) -> rotation.RotatedLoadings:
    """The best of many starts, with `.pattern`, `.phi`, `.structure` and `.variance`.

    `kaiser=None` normalises, except for oblimin and geomin. `promax` is "r", "spss" or "psych".
    """
    return rotation.rotate(check_array(loadings, dtype=np.float64), method, kaiser, promax)


def parallel_analysis(
    X: Any, n_draws: int | None = None, *, method: str = "pearson", missing: str = "pairwise", random_state: Any = None
) -> retention.ParallelAnalysis:
    """`.n_factors`: how many leading `.eigenvalues` exceed their `.thresholds`, the 95th percentiles in noise."""
    if n_draws is not None:
        require_number("n_draws", n_draws, 1, whole=True)
    found = _correlate(X, method, missing)[0]
    eigenvalues = np.linalg.eigvalsh(found.matrix)[::-1]
    return retention.parallel_analysis(eigenvalues, found.n_rows, None, n_draws, seed_from(random_state), found.noise)


def adequacy(R: Any, n: float) -> suitability.Adequacy:
    """`.kmo`, `.kmo_items`, `.bartlett_chi_square`, `.bartlett_df`, `.bartlett_p`, `.smc` and `.determinant`."""
    require_number("n", n, 2)
    matrix, names = given_correlations(R)
    return suitability.adequacy(factorable(matrix, n, names)[0], n)


def reliability(items: Any, reverse: bool | Sequence[Any] = True, *, missing: str = "pairwise") -> scales.Reliability:
    """`.alpha`, `.omega`, `.composite_reliability`, `.ave`, `.alpha_if_dropped` and more, for one scale.

    Items that run against the majority are reversed first, and listed in `.reversed`. Give `reverse` their
    names or positions to choose them yourself, or False for none.
    """
    found, names = _correlate(items, "pearson", missing)
    if len(names) < 2:
        raise DataError("Reliability needs at least 2 items.")
    labels = list(getattr(items, "columns", range(len(names))))
    signs = scales.keying(found.covariance) if reverse is True else np.ones(len(names))
    for item in [] if isinstance(reverse, bool) else [reverse] if isinstance(reverse, str) else reverse:
        if item not in labels and item not in range(len(names)):
            raise OptionError(f"reverse names {item!r}, which is no item. {suggestion(str(item), names)}", "reverse")
        signs[labels.index(item) if item in labels else int(item)] = -1
    result = scales.reliability(found.covariance, signs)
    return replace(result, reversed=[labels[position] for position in result.reversed])
