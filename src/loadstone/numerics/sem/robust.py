"""Corrections of chi-square for answers that are not normal, clustered or ordered; and tests between nested fits."""

from typing import NamedTuple

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.implied import transposed
from loadstone.numerics.sem.information import CellMatrix
from loadstone.numerics.sem.normal import NormalDiscrepancy
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy, scaled_and_shifted
from loadstone.numerics.sem.sample import Scaling


class ChiSquareTest(NamedTuple):
    chi_square: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.chi_square)) if self.df > 0 else 1.0


def _traces(matrix: CellMatrix, meat: Array) -> tuple[float, float]:
    """The traces of a product and of its square."""
    return matrix.trace(meat), matrix.sandwich(meat).trace(meat)


def scaling(fit: ModelFit) -> Scaling:
    """Yuan and Bentler's correction as Mplus makes it, or for ordered items the scaled and shifted one."""
    if not fit.df:
        return Scaling(1.0)
    sample = fit.sample
    if isinstance(sample, OrdinalDiscrepancy):
        (total, square), (absorbed, absorbed_square) = sample.traces(), _traces(fit.inverse, fit.score_covariance)
        square += absorbed_square - 2 * fit.inverse.trace(sample.third_moment(fit.at))
        return scaled_and_shifted(fit.df, total - absorbed, square)
    assert isinstance(sample, NormalDiscrepancy)
    left = sample.unrestricted_trace(fit.table.given, fit.table.has_means) - fit.inverse.trace(fit.score_covariance)
    return Scaling(left / fit.df if left > 0 else np.nan)


def satorra_bentler(fit: ModelFit) -> float:
    """Chi-square, scaled for the kurtosis of the rows (Satorra and Bentler, 1994). It needs one complete group."""
    table, sample = fit.table, fit.sample.samples[0]
    if fit.sample.has_gaps or table.ordered or table.n_groups > 1 or not fit.df or sample.clusters is not None:
        return np.nan
    centred, implied = sample.values - fit.sample.means[0], fit.at.covariance[0]

    def total(columns: Array) -> float:
        block, rows = np.ix_(columns, columns), centred[:, columns]
        precision = np.linalg.inv(implied[block])
        ratio = precision @ fit.sample.covariances[0][block]
        spread = (sample.weights @ ((rows @ precision) * rows).sum(axis=1) ** 2 - (ratio * ratio.T).sum()) / 2
        return float(spread + table.has_means * np.trace(ratio))

    weighted, (u, v, w) = centred @ np.linalg.inv(implied), fit.at.observed_slopes
    scores = (weighted @ u[0]) * (weighted @ v[0]) + weighted @ w[0]
    scores -= sample.weights @ scores
    absorbed = fit.expected_inverse.trace(sample.n * (scores.T * sample.weights) @ scores)
    return fit.chi_square * fit.df / (total(np.arange(table.p)) - total(table.given) - absorbed)


def _cell_map(narrow: ModelFit, wide: ModelFit) -> Array:
    """For each group, the move of the wider model's cells that best mimics a move of the narrower one's."""
    same = np.eye(len(wide.table.rows))
    if not isinstance(wide.sample, OrdinalDiscrepancy):
        return same
    own, other = wide.sample.jacobian(wide.at), wide.sample.jacobian(narrow.at)
    return same + wide.free.inverse(transposed(own) @ own).own @ (transposed(own) @ (other - own))


def difference_test(narrow: ModelFit, wide: ModelFit) -> ChiSquareTest:
    """The test of a fit against one with the same rows and fewer constraints.

    It is Satorra and Bentler's (2001) under MLR, and Satorra's (2000) for ordered items, or where the first fails by
    giving a negative factor.
    """
    chi_square, df = max(narrow.chi_square - wide.chi_square, 0.0), narrow.df - wide.df
    if df <= 0 or not narrow.is_robust:
        return ChiSquareTest(chi_square, df)
    if not narrow.table.ordered:
        factor = (wide.inverse.trace(wide.score_covariance) - narrow.inverse.trace(narrow.score_covariance)) / df
        if factor > 0:
            return ChiSquareTest(chi_square / factor, df)
    into = _cell_map(narrow, wide)
    inner = narrow.free.inverse(transposed(into) @ wide.information @ into)
    gap = wide.expected_inverse - CellMatrix(into @ inner.own @ transposed(into), into @ inner.link, inner.core)
    return ChiSquareTest(max(scaled_and_shifted(df, *_traces(gap, wide.score_covariance)).of(chi_square), 0.0), df)


def wald_test(differences: Array, covariance: Array) -> ChiSquareTest:
    """The test that some differences are all 0."""
    sds = np.sqrt(np.abs(np.diag(covariance)))
    z, correlations = differences / sds, covariance / np.outer(sds, sds)
    df = int(np.linalg.matrix_rank(correlations, 1e-9, hermitian=True))
    return ChiSquareTest(float(z @ np.linalg.pinv(correlations, 1e-10, hermitian=True) @ z), df)
