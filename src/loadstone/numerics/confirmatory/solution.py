"""A one-group solution in standardised form, with its standard errors and what would improve it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.estimation import MeasurementModel, ModelFit, estimate, require_identified
from loadstone.numerics.confirmatory.parameters import FIXED, Constraints, ParameterLayout
from loadstone.numerics.confirmatory.sample import GroupSample
from loadstone.numerics.confirmatory.syntax import ModelSpecification
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.rotation import RotatedLoadings

_MOST_SUGGESTED_ITEMS = 60


@dataclass(frozen=True, kw_only=True)
class ConfirmatorySolution:
    """The standardised solution of a one-group confirmatory factor analysis."""

    fitted: ModelFit
    factors: RotatedLoadings  # standardised
    standard_errors: Array
    theta: Array  # standardised
    implied: Array  # the correlations that the model gives
    means: Array
    sds: Array
    indices: dict[str, float]

    @property
    def uniquenesses(self) -> Array:
        return np.diag(self.theta)

    @property
    def heywood(self) -> Array:
        return self.uniquenesses <= 0


def standardised(values: Array) -> tuple[Array, Array, Array]:
    """Columns on one scale, which keeps the estimation well conditioned; and their means and SDs."""
    means, sds = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    sds[~(sds > 0)] = 1
    return (values - means) / sds, means, sds


def _satorra_bentler(fitted: ModelFit) -> float:
    """Chi-square, scaled for the kurtosis of the rows (Satorra and Bentler, 1994)."""
    model, at, sample = fitted.model, fitted.of_group(), fitted.model.samples[0]
    if sample.has_gaps or not model.df:
        return np.nan
    precision, jacobian = np.linalg.inv(at.covariance), model.layout.jacobian(at)
    centred = sample.values - sample.mean
    weighted, free = centred @ precision, model.slots[0] != FIXED
    scores = ((weighted @ jacobian.u) * (weighted @ jacobian.v))[:, free]
    scores -= sample.weights @ scores
    ratio = precision @ sample.covariance
    total = (sample.weights @ (weighted * centred).sum(axis=1) ** 2 - (ratio * ratio.T).sum()) / 2
    absorbed = (np.linalg.pinv(fitted.information / 2, hermitian=True) * ((scores.T * sample.weights) @ scores)).sum()
    return float(fitted.indices["chi_square"] * model.df / (total - absorbed))


def fit_confirmatory(
    values: Array, weights: Array | None, n: float, structure: ModelSpecification
) -> ConfirmatorySolution:
    """The fit of a measurement model to one group. `n` is the sample size for tests."""
    scaled, means, sds = standardised(values)
    layout = ParameterLayout(structure)
    model = MeasurementModel(layout, [GroupSample(scaled, weights, n, structure.items)], Constraints())
    require_identified(model)
    fitted = estimate(model)
    at = fitted.of_group()
    signs = fitted.factor_signs()
    implied_sds, jacobian, items = np.sqrt(np.diag(at.covariance)), layout.jacobian(at), layout.loads[0]
    # A standardised loading moves with itself, and against its item's implied variance.
    slopes = np.eye(layout.size)[layout.of_loadings] / implied_sds[items, None]
    slopes -= (at.loadings[*layout.loads] / implied_sds[items] ** 3)[:, None] * (jacobian.u * jacobian.v)[items]
    errors = np.full(at.loadings.shape, np.nan)
    covariance = fitted.covariance[np.ix_(model.slots[0], model.slots[0])]
    errors[*layout.loads] = np.sqrt(np.abs(((slopes @ covariance) * slopes).sum(axis=1)))
    return ConfirmatorySolution(
        fitted=fitted,
        factors=RotatedLoadings(
            at.loadings * signs / implied_sds[:, None], at.phi * np.outer(signs, signs), np.eye(layout.m)
        ),
        standard_errors=errors,
        theta=at.theta / np.outer(implied_sds, implied_sds),
        implied=to_correlations(at.covariance),
        means=means + sds * at.mean,
        sds=sds * implied_sds,
        indices=fitted.indices | {"satorra_bentler": _satorra_bentler(fitted)},
    )


def modification_indices(fitted: ModelFit) -> Sequence[tuple[str, float]]:
    """Each cross-loading and residual covariance, with the fall in chi-square expected from freeing it."""
    layout, at, sample = fitted.model.layout, fitted.of_group(), fitted.model.samples[0]
    structure, (p, m) = layout.structure, at.loadings.shape
    loadings = [(i, f) for i in range(p) for f in range(m) if (i, f) not in structure.loadings]
    pairs = []
    if p <= _MOST_SUGGESTED_ITEMS:
        pairs = [(i, j) for j in range(p) for i in range(j) if (i, j) not in structure.covariances]
    wider = ParameterLayout(
        replace(structure, loadings=(*structure.loadings, *loadings), covariances=(*structure.covariances, *pairs))
    )
    added = np.append(wider.of_loadings[len(structure.loadings) :], wider.of_theta[p + len(structure.covariances) :])
    free = np.setdiff1d(np.arange(wider.size), np.concatenate([added, wider.of_variances, wider.of_means]))
    jacobian, (_, precision, offset, scatter) = wider.jacobian(at), sample.likelihood(at.mean, at.covariance)
    information = jacobian.information(precision)
    shared = information[np.ix_(free, added)]
    inverse = np.linalg.pinv(information[np.ix_(free, free)], hermitian=True)
    left = np.diag(information)[added] - (shared * (inverse @ shared)).sum(axis=0)
    gradient = jacobian.gradient(precision, offset, scatter)[added]
    gains = sample.n / 2 * gradient**2 / np.where(left > 1e-8, left, np.inf)
    texts = [f"{structure.factors[f]} =~ {structure.items[i]}" for i, f in loadings]
    texts += [f"{structure.items[i]} ~~ {structure.items[j]}" for i, j in pairs]
    return sorted(zip(texts, gains.tolist(), strict=True), key=lambda pair: -round(pair[1], 6))
