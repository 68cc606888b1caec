"""Weights that turn standardised answers into factor scores."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.factors.extraction import FLOOR
from loadstone.numerics.factors.rotation import RotatedLoadings
from loadstone.numerics.imputation import conditional_means

SCORES = ("regression", "bartlett", "ten_berge")


def _power(symmetric: Array, exponent: float) -> Array:
    eigenvalues, axes = np.linalg.eigh(symmetric)
    is_live = eigenvalues > 1e-12
    return (axes[:, is_live] * eigenvalues[is_live] ** exponent) @ axes[:, is_live].T


def score_weights(correlations: Array, factors: RotatedLoadings, method: str) -> Array:
    """The weights of the factor scores, as items x factors.

    Regression scores come closest to the factors, Bartlett's are unbiased, and ten Berge's correlate with
    each other exactly as the factors do.
    """
    if method == "regression":
        return np.linalg.solve(correlations, factors.structure)
    if method == "bartlett":
        uniquenesses = np.maximum(1 - (factors.pattern * factors.structure).sum(axis=1), FLOOR)
        weighted = factors.pattern / uniquenesses[:, None]
        return weighted @ _power(factors.pattern.T @ weighted, -1)
    root = _power(factors.phi, 0.5)
    weights = np.linalg.solve(correlations, factors.pattern @ root)
    return weights @ _power(weights.T @ correlations @ weights, -0.5) @ root


def determinacy(correlations: Array, factors: RotatedLoadings, weights: Array) -> Array:
    """The correlation of each score with its factor."""
    sds = np.sqrt(((correlations @ weights) * weights).sum(axis=0))
    return np.minimum((weights * factors.structure).sum(axis=0) / np.maximum(sds, 1e-300), 1)


def factor_scores(standardised: Array, correlations: Array, weights: Array) -> Array:
    """Each row's factor scores.

    A gap counts as the answer expected from the rest of its row. A row that is mostly gaps gets NaN.
    """
    n_gaps = np.isnan(standardised).sum(axis=1)
    if not n_gaps.any():
        return standardised @ weights
    scores = conditional_means(standardised, np.linalg.inv(correlations)).values @ weights
    scores[n_gaps > standardised.shape[1] / 2] = np.nan
    return scores
