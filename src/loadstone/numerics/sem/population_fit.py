"""The misfit that complete, continuous answers would have shown, on which lavaan's robust indices rest.

It follows Savalei (2021) for ordered items, and Zhang and Savalei (2023) for FIML.
"""

import numpy as np
from scipy import linalg

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.information import solve
from loadstone.numerics.sem.normal import moment_information, moment_slopes, score_products
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy

_MOST_VARIABLES = 50  # the work grows as their sixth power


def _pair_information(covariance: Array, a: Array, b: Array) -> Array:
    """One complete row's information about the covariances of these pairs."""
    precision, halves = np.linalg.inv(covariance), np.where(a == b, 0.5, 1)
    products = precision[np.ix_(a, a)] * precision[np.ix_(b, b)] + precision[np.ix_(a, b)] * precision[np.ix_(b, a)]
    return products * np.outer(halves, halves)


def _bias(jacobian: Array, weights: Array, metric: Array, gamma: Array) -> float:
    """The chi-square expected of a true model that is fitted with `weights` and judged by `metric`."""
    weighted = jacobian.T @ weights
    residual = np.eye(len(gamma)) - jacobian @ solve(weighted @ jacobian, weighted)
    return float(((metric @ residual) * (residual @ gamma)).sum())


def _ordinal_biases(fit: ModelFit, sample: OrdinalDiscrepancy) -> tuple[float, float]:
    a, b = np.triu_indices(fit.table.p, 1)
    pairs = slice(-len(a), None)
    gamma, jacobian = sample.gamma[0, pairs, pairs], sample.jacobian(fit.at)[0, pairs] @ fit.free.own[0]
    metric = _pair_information(fit.at.covariance[0], a, b)
    return _bias(jacobian, np.diag(sample.weights[0, pairs]), metric, gamma), float(np.trace(gamma))


def _fiml_biases(fit: ModelFit) -> tuple[float, float]:
    table, rows, mean, covariance = fit.table, fit.sample.samples[0], fit.sample.means[0], fit.sample.covariances[0]
    (a, b), (u, v, w) = np.triu_indices(table.p), (slope[0] for slope in fit.at.observed_slopes)
    weights = moment_information(rows, mean, covariance)
    gamma = rows.n * solve(weights, solve(weights, score_products(rows, mean, covariance, moment_slopes(table.p))).T)
    metric = linalg.block_diag(np.linalg.inv(covariance), _pair_information(covariance, a, b))
    by_cell = np.vstack([w, u[a] * v[b] + u[b] * v[a]])
    jacobian = np.hstack([by_cell @ fit.free.own[0], by_cell[:, table.given_rows]])
    in_baseline = np.r_[np.ones(table.p, bool), (a == b) | (np.isin(a, table.given) & np.isin(b, table.given))]
    return _bias(jacobian, weights, metric, gamma), _bias(np.eye(len(gamma))[:, in_baseline], weights, metric, gamma)


def population_misfit(fit: ModelFit) -> tuple[float, float] | None:
    """The noncentrality of the model and of the baseline, for one group of ordered items or of rows with gaps."""
    table, sample, observed, implied = fit.table, fit.sample, fit.sample.covariances[0], fit.at.covariance[0]
    if table.n_groups > 1 or table.p > _MOST_VARIABLES or len(table.ordered) not in (0, table.p):
        return None
    if min(np.linalg.eigvalsh(observed)[0], np.linalg.eigvalsh(implied)[0]) <= 0:
        return None
    is_ordinal, n = isinstance(sample, OrdinalDiscrepancy), sample.samples[0].n
    offset = np.zeros(table.p) if is_ordinal else sample.means[0] - fit.at.mean[0]
    baseline, block = np.diag(np.diag(observed)), np.ix_(table.given, table.given)
    baseline[block] = observed[block]

    def chi_square(covariance: Array, scatter: Array) -> float:
        logs = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(observed)[1]
        return float(n * (logs + np.trace(np.linalg.solve(covariance, scatter)) - table.p))

    own, null = _ordinal_biases(fit, sample) if isinstance(sample, OrdinalDiscrepancy) else _fiml_biases(fit)
    return chi_square(implied, observed + np.outer(offset, offset)) - own, chi_square(baseline, observed) - null
