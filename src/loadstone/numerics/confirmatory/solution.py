"""A one-group solution in standardised form, with its standard errors and what would improve it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.estimation import MeasurementModel, ModelFit, estimate, require_identified
from loadstone.numerics.confirmatory.parameters import FIXED, Constraints, Layout
from loadstone.numerics.confirmatory.sample import Sample
from loadstone.numerics.confirmatory.syntax import Structure
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.rotation import Rotated

_MOST_SUGGESTED_ITEMS = 60


@dataclass(frozen=True)
class Confirmed:
    fitted: ModelFit
    factors: Rotated  # standardised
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
    precision, directions, centred = (
        np.linalg.inv(at.covariance),
        model.layout.directions(at),
        sample.values - sample.mean,
    )
    pulled, free = centred @ precision, model.slots[0] != FIXED
    scores = ((pulled @ directions.u) * (pulled @ directions.v))[:, free]
    scores -= sample.weights @ scores
    ratio = precision @ sample.covariance
    total = (sample.weights @ (pulled * centred).sum(axis=1) ** 2 - (ratio * ratio.T).sum()) / 2
    absorbed = (np.linalg.pinv(fitted.information / 2, hermitian=True) * ((scores.T * sample.weights) @ scores)).sum()
    return float(fitted.indices["chi_square"] * model.df / (total - absorbed))


def confirm(values: Array, weights: Array | None, n: float, structure: Structure) -> Confirmed:
    scaled, means, sds = standardised(values)
    layout = Layout(structure)
    model = MeasurementModel(layout, [Sample(scaled, weights, n, structure.items)], Constraints())
    require_identified(model)
    fitted = estimate(model)
    at = fitted.of_group()
    signs = np.array([-1 if at.loadings[structure.items_of(f)[0], f] < 0 else 1 for f in range(layout.m)])
    spread, directions, items = np.sqrt(np.diag(at.covariance)), layout.directions(at), layout.loads[0]
    # A standardised loading moves with itself, and against its item's implied variance.
    slopes = np.eye(layout.size)[layout.of_loadings] / spread[items, None]
    slopes -= (at.loadings[*layout.loads] / spread[items] ** 3)[:, None] * (directions.u * directions.v)[items]
    errors = np.full(at.loadings.shape, np.nan)
    errors[*layout.loads] = np.sqrt(
        np.abs(((slopes @ fitted.covariance[np.ix_(model.slots[0], model.slots[0])]) * slopes).sum(axis=1))
    )
    return Confirmed(
        fitted,
        Rotated(at.loadings * signs / spread[:, None], at.phi * np.outer(signs, signs), np.eye(layout.m)),
        errors,
        at.theta / np.outer(spread, spread),
        to_correlations(at.covariance),
        means + sds * at.mean,
        sds * spread,
        fitted.indices | {"satorra_bentler": _satorra_bentler(fitted)},
    )


def modification_indices(fitted: ModelFit) -> Sequence[tuple[str, float]]:
    """Each cross-loading and residual covariance, with the fall in chi-square expected from freeing it."""
    layout, at, sample = fitted.model.layout, fitted.of_group(), fitted.model.samples[0]
    own, (p, m) = layout.structure, at.loadings.shape
    loadings = [(i, f) for i in range(p) for f in range(m) if (i, f) not in own.loadings]
    pairs = [
        (i, j) for j in range(p if p <= _MOST_SUGGESTED_ITEMS else 0) for i in range(j) if (i, j) not in own.covariances
    ]
    wider = Layout(replace(own, loadings=(*own.loadings, *loadings), covariances=(*own.covariances, *pairs)))
    added = np.append(wider.of_loadings[len(own.loadings) :], wider.of_theta[p + len(own.covariances) :])
    free = np.setdiff1d(np.arange(wider.size), np.concatenate([added, wider.of_variances, wider.of_means]))
    directions, (_, precision, offset, scatter) = wider.directions(at), sample.against(at.mean, at.covariance)
    information = directions.information(precision)
    shared = information[np.ix_(free, added)]
    left = np.diag(information)[added] - (
        shared * (np.linalg.pinv(information[np.ix_(free, free)], hermitian=True) @ shared)
    ).sum(axis=0)
    gains = (
        sample.n / 2 * directions.gradient(precision, offset, scatter)[added] ** 2 / np.where(left > 1e-8, left, np.inf)
    )
    texts = [f"{own.factors[f]} =~ {own.items[i]}" for i, f in loadings] + [
        f"{own.items[i]} ~~ {own.items[j]}" for i, j in pairs
    ]
    return sorted(zip(texts, gains.tolist(), strict=True), key=lambda pair: -round(pair[1], 6))
