"""Whether a correlation matrix has enough in common to be worth factoring."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.extraction import smc
from loadstone.numerics.factors.fit import bartlett_multiplier


@dataclass(frozen=True, kw_only=True)
class Adequacy:
    """Measures of whether a correlation matrix is worth factoring."""

    kmo: float
    kmo_items: Array
    bartlett_chi_square: float
    bartlett_df: int
    bartlett_p: float
    smc: Array
    determinant: float


def adequacy(correlations: Array, n_rows: float) -> Adequacy:
    """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity."""
    p = len(correlations)
    off_diagonal = 1 - np.eye(p)
    shared = (correlations**2 * off_diagonal).sum(axis=0)
    partial = (to_correlations(np.linalg.inv(correlations)) ** 2 * off_diagonal).sum(axis=0)
    log_determinant, df = np.linalg.slogdet(correlations)[1], p * (p - 1) // 2
    chi_square = max(-bartlett_multiplier(n_rows, p) * log_determinant, 0.0)
    with np.errstate(invalid="ignore"):  # an item that correlates with nothing has no KMO
        kmo, kmo_items = shared.sum() / (shared + partial).sum(), shared / (shared + partial)
    p_value = float(special.chdtrc(df, chi_square))
    return Adequacy(
        kmo=float(kmo),
        kmo_items=kmo_items,
        bartlett_chi_square=float(chi_square),
        bartlett_df=df,
        bartlett_p=p_value,
        smc=smc(correlations),
        determinant=float(np.exp(log_determinant)),
    )
