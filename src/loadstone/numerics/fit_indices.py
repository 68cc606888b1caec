"""Fit indices that follow from a model's chi-square, for exploratory and confirmatory factor analysis alike."""

import numpy as np
from scipy import special


def noncentrality(chi_square: float, df: float) -> float:
    """The excess of chi-square over its degrees of freedom, on which the RMSEA and the CFI rest."""
    return max(chi_square - df, 0)


def rmsea_interval(chi_square: float, df: float, n: float) -> tuple[float, float]:
    """The 90% interval of the RMSEA, from the non-central chi-square distribution."""

    def limit(probability: float) -> float:
        if special.chdtr(df, chi_square) <= probability:
            return 0.0
        return float(np.sqrt(special.chndtrinc(chi_square, df, probability) / (df * n)))

    return limit(0.95), limit(0.05)


def tli(chi_square: float, df: float, null_chi_square: float, null_df: float) -> float:
    """The Tucker-Lewis index, or NaN if the null model has no misfit to improve on."""
    null_ratio = null_chi_square / null_df
    return (null_ratio - chi_square / df) / (null_ratio - 1) if null_ratio > 1 else np.nan


def cfi(chi_square: float, df: float, null_chi_square: float, null_df: float) -> float:
    """The comparative fit index."""
    misfit = noncentrality(chi_square, df)
    return 1 - misfit / max(noncentrality(null_chi_square, null_df), misfit, 1e-300)


def bic(chi_square: float, df: float, n: float) -> float:
    """The Bayesian information criterion, relative to the saturated model."""
    return float(chi_square - df * np.log(n))
