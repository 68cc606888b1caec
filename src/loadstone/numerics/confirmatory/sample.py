"""One group's rows, as the likelihood needs them. Deviances are per row, without the constant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.estimate import correlate
from loadstone.numerics.correlations.validity import require_factorable, to_correlations
from loadstone.numerics.imputation import conditional_means, fit_normal


class Likelihood(NamedTuple):
    """A sample's deviance under a model, with what its derivatives need."""

    deviance: float
    precision: Array  # the model's
    offset: Array  # the rows' expected mean, less the model's
    scatter: Array  # the rows' expected products about the model's mean


class GroupSample:
    """One group's rows and moments, with its saturated and independence deviances.

    Gaps are handled by full-information maximum likelihood. `n` is the sample size for tests.
    """

    def __init__(self, values: Array, weights: Array | None, n: float, names: Sequence[str], label: str = "") -> None:
        self.values, self.n, self.label = values, n, label
        self.weights = np.ones(len(values)) if weights is None else weights
        self.weights, self.has_gaps = self.weights / self.weights.sum(), bool(np.isnan(values).any())
        try:
            require_factorable(correlate(values, None, "pearson", "pairwise", names).matrix, min(n, len(values)), names)
        except DataError as error:
            raise DataError(f"In the group {label!r}: {error}" if label else str(error)) from None
        self.mean, self.covariance = fit_normal(values, self.weights, shrinkage=1e-12, max_rounds=2000, tolerance=1e-8)
        self.saturated = self.likelihood(self.mean, self.covariance).deviance
        present = self.weights @ ~np.isnan(values)
        means = self.weights @ np.nan_to_num(values) / present
        self.independent = float(present @ (1 + np.log(self.weights @ np.nan_to_num(values - means) ** 2 / present)))

    @property
    def correlations(self) -> Array:
        return to_correlations(self.covariance)

    def likelihood(self, mean: Array, covariance: Array) -> Likelihood:
        """The likelihood of the rows under a model's mean and covariance.

        Raises LinAlgError if the covariance is not positive definite.
        """
        log_determinant = 2 * np.log(np.diag(np.linalg.cholesky(covariance))).sum()
        precision = np.linalg.inv(covariance)
        if not self.has_gaps:
            offset = self.mean - mean
            scatter = self.covariance + np.outer(offset, offset)
            return Likelihood(float(log_determinant + (precision * scatter).sum()), precision, offset, scatter)
        filled = conditional_means(self.values - mean, precision, self.weights)
        scatter = (filled.values.T * self.weights) @ filled.values
        deviance = log_determinant + filled.log_determinant + (precision * scatter).sum()
        return Likelihood(float(deviance), precision, self.weights @ filled.values, scatter + filled.uncertainty)
