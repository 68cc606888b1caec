"""How well a factor model reproduces the correlations."""

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.factors.extraction import Extraction, degrees_of_freedom
from loadstone.numerics.fit_indices import bic, cfi, noncentrality, rmsea_interval, tli

INDICES = (
    "chi_square", "df", "p", "rmsea", "rmsea_low", "rmsea_high", "tli", "cfi", "bic", "rmsr", "ml_discrepancy",
    "null_chi_square",
)  # fmt: skip


def residuals(correlations: Array, loadings: Array) -> Array:
    """The correlations less those that the loadings imply, with a diagonal of zeros."""
    left = correlations - loadings @ loadings.T
    np.fill_diagonal(left, 0)
    return left


def bartlett_multiplier(n_rows: float, n_items: int, n_factors: int = 0) -> float:
    return n_rows - 1 - (2 * n_items + 5) / 6 - 2 * n_factors / 3


def fit_indices(correlations: Array, extraction: Extraction, n_rows: float, as_psych: bool = False) -> dict[str, float]:
    """The fit indices of an exploratory solution.

    Chi-square has Bartlett's correction. An index that is not defined for this solution is NaN.
    """
    p, k = extraction.loadings.shape
    df, null_df = degrees_of_freedom(p, k), p * (p - 1) / 2
    rmsr = np.sqrt((residuals(correlations, extraction.loadings) ** 2).sum() / (p * (p - 1)))
    indices = dict.fromkeys(INDICES, np.nan) | {"df": df, "rmsr": float(rmsr)}
    multiplier = bartlett_multiplier(n_rows, p, k)
    if extraction.uniquenesses.min() <= 0 or not multiplier > 0:
        return indices
    implied = extraction.loadings @ extraction.loadings.T + np.diag(extraction.uniquenesses)
    null = -np.linalg.slogdet(correlations)[1]
    discrepancy = max(np.linalg.slogdet(implied)[1] + null + np.trace(np.linalg.solve(implied, correlations)) - p, 0)
    chi_square, null_chi_square = multiplier * discrepancy, bartlett_multiplier(n_rows, p) * null
    indices |= {"ml_discrepancy": discrepancy, "chi_square": chi_square, "null_chi_square": null_chi_square}
    if df > 0:
        indices["rmsea_low"], indices["rmsea_high"] = rmsea_interval(chi_square, df, n_rows - 1)
        indices |= {
            "p": special.chdtrc(df, chi_square),
            "rmsea": np.sqrt(noncentrality(chi_square, df) / (df * (n_rows - 1))),
            "tli": tli(chi_square, df, null_chi_square, null_df),
            "cfi": cfi(chi_square, df, null_chi_square, null_df),
            "bic": bic(chi_square, df, n_rows),
        }
        if as_psych:  # R's psych package has its own forms of these two
            indices["rmsea"] = np.sqrt(max(chi_square / (df * n_rows) - 1 / (n_rows - 1), 0))
            indices["tli"] = tli(chi_square, df, multiplier * null, null_df)
    return {name: value if name == "df" else float(value) for name, value in indices.items()}
