"""How well a factor model reproduces the correlations."""

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.factors.extraction import Extraction, degrees_of_freedom

INDICES = (
    "chi_square", "df", "p", "rmsea", "rmsea_low", "rmsea_high", "tli", "cfi", "bic", "rmsr", "ml_discrepancy",
    "null_chi_square",
)  # fmt: skip


def residuals(correlations: Array, loadings: Array) -> Array:
    left = correlations - loadings @ loadings.T
    np.fill_diagonal(left, 0)
    return left


def bartlett_multiplier(n_rows: float, n_items: int, n_factors: int = 0) -> float:
    return n_rows - 1 - (2 * n_items + 5) / 6 - 2 * n_factors / 3


def rmsea_interval(chi_square: float, df: float, n: float) -> tuple[float, float]:
    """The 90% interval, from the non-central chi-square distribution."""

    def limit(probability: float) -> float:
        if special.chdtr(df, chi_square) <= probability:
            return 0.0
        return float(np.sqrt(special.chndtrinc(chi_square, df, probability) / (df * n)))

    return limit(0.95), limit(0.05)


def fit_indices(correlations: Array, found: Extraction, n_rows: float, as_psych: bool = False) -> dict[str, float]:
    """Chi-square has Bartlett's correction. An index that is not defined for this solution is NaN."""
    p, k = found.loadings.shape
    df, null_df = degrees_of_freedom(p, k), p * (p - 1) / 2
    rmsr = np.sqrt((residuals(correlations, found.loadings) ** 2).sum() / (p * (p - 1)))
    indices = dict.fromkeys(INDICES, np.nan) | {"df": df, "rmsr": float(rmsr)}
    multiplier = bartlett_multiplier(n_rows, p, k)
    if found.uniquenesses.min() <= 0 or not multiplier > 0:
        return indices
    implied = found.loadings @ found.loadings.T + np.diag(found.uniquenesses)
    null = -np.linalg.slogdet(correlations)[1]
    discrepancy = max(np.linalg.slogdet(implied)[1] + null + np.trace(np.linalg.solve(implied, correlations)) - p, 0)
    chi_square, null_chi_square = multiplier * discrepancy, bartlett_multiplier(n_rows, p) * null
    indices |= {"ml_discrepancy": discrepancy, "chi_square": chi_square, "null_chi_square": null_chi_square}
    if df > 0:
        misfit = chi_square / (df * n_rows) - 1 / (n_rows - 1) if as_psych else (chi_square - df) / (df * (n_rows - 1))
        null_ratio = (multiplier * null if as_psych else null_chi_square) / null_df
        indices["rmsea_low"], indices["rmsea_high"] = rmsea_interval(chi_square, df, n_rows - 1)
        indices |= {
            "p": special.chdtrc(df, chi_square),
            "rmsea": np.sqrt(max(misfit, 0)),
            "tli": (null_ratio - chi_square / df) / (null_ratio - 1) if null_ratio > 1 else np.nan,
            "cfi": 1 - max(chi_square - df, 0) / max(null_chi_square - null_df, chi_square - df, 1e-300),
            "bic": chi_square - df * np.log(n_rows),
        }
    return {name: value if name == "df" else float(value) for name, value in indices.items()}
