"""The steps of a factor analysis, each on its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import suggestion
from loadstone.blocks.rows import Array
from loadstone.estimators.items import correlation_matrix, factorable, item_values
from loadstone.estimators.validation import require_choice, require_number, seed_from
from loadstone.numerics.correlations.estimate import CORRELATIONS, MISSING, Correlations, correlate
from loadstone.numerics.factors import retention, rotation
from loadstone.numerics.factors.adequacy import Adequacy
from loadstone.numerics.factors.adequacy import adequacy as compute_adequacy
from loadstone.numerics.factors.reliability import Reliability, keying
from loadstone.numerics.factors.reliability import reliability as compute_reliability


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
    correlations = _correlate(X, method, missing)[0]
    eigenvalues = np.linalg.eigvalsh(correlations.matrix)[::-1]
    return retention.parallel_analysis(
        eigenvalues, correlations.n_rows, n_draws=n_draws, seed=seed_from(random_state), noise=correlations.noise
    )


def adequacy(R: Any, n: float) -> Adequacy:
    """`.kmo`, `.kmo_items`, `.bartlett_chi_square`, `.bartlett_df`, `.bartlett_p`, `.smc` and `.determinant`."""
    require_number("n", n, 2)
    matrix, names = correlation_matrix(R)
    return compute_adequacy(factorable(matrix, n, names)[0], n)


def reliability(items: Any, reverse: bool | Sequence[Any] = True, *, missing: str = "pairwise") -> Reliability:
    """`.alpha`, `.omega`, `.composite_reliability`, `.ave`, `.alpha_if_dropped` and more, for one scale.

    Items that run against the majority are reversed first, and listed in `.reversed`. Give `reverse` their
    names or positions to choose them yourself, or False for none.
    """
    correlations, names = _correlate(items, "pearson", missing)
    if len(names) < 2:
        raise DataError("Reliability needs at least 2 items.")
    labels = list(getattr(items, "columns", range(len(names))))
    signs = keying(correlations.covariance) if reverse is True else _chosen_signs(reverse, labels, names)
    result = compute_reliability(correlations.covariance, signs)
    return replace(result, reversed=[labels[position] for position in result.reversed])


def _chosen_signs(reverse: bool | Sequence[Any], labels: list[Any], names: list[str]) -> Array:
    """-1 for each item that `reverse` gives by label or position, and 1 for the rest."""
    signs = np.ones(len(names))
    if isinstance(reverse, bool):
        return signs
    chosen = [reverse] if isinstance(reverse, str) else reverse
    for item in chosen:
        if item in labels:
            signs[labels.index(item)] = -1
        elif item in range(len(names)):
            signs[int(item)] = -1
        else:
            raise OptionError(f"reverse names {item!r}, which is no item. {suggestion(str(item), names)}", "reverse")
    return signs
