"""How consistently a set of items measures one thing, and how distinct two such sets are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.correlations.validity import smoothed, to_correlations
from loadstone.numerics.factors.extraction import extract


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """The internal consistency of one scale.

    Every figure is after reversing. The last four rest on a one-factor maximum likelihood model.
    """

    reversed: list[Any]  # the positions or names of the items that were reversed
    alpha: float
    alpha_standardised: float
    alpha_if_dropped: Array
    item_rest_correlation: Array
    loadings: Array
    omega: float
    composite_reliability: float
    ave: float


def _alpha(n_items: int, item_variance: Any, total: Any) -> Any:
    return n_items / (n_items - 1) * (1 - item_variance / total) if n_items > 1 else item_variance * np.nan


def cronbach_alpha(covariance: Array) -> float:
    """Of items that all run the same way. NaN for a single item."""
    return float(_alpha(len(covariance), np.trace(covariance), covariance.sum()))


def keying(covariance: Array) -> Array:
    """-1 for the items that run against the majority, and 1 for the rest."""
    signs = np.where(principal_axes(to_correlations(covariance))[1][:, 0] < 0, -1, 1)
    return -signs if signs.sum() < 0 else signs


def composite_reliability(loadings: Array) -> float:
    return float(loadings.sum() ** 2 / (loadings.sum() ** 2 + (1 - loadings**2).sum()))


def reliability(covariance: Array, signs: Array) -> Reliability:
    """The reliability of items with this covariance, once those with a sign of -1 are reversed."""
    covariance = covariance * np.outer(signs, signs)
    correlations, p = to_correlations(covariance), len(covariance)
    variances, sums = np.diag(covariance), covariance.sum(axis=0)
    rest = covariance.sum() - 2 * sums + variances
    if p > 2:
        loadings = extract(smoothed(correlations)[0], 1, "ml").loadings[:, 0]
        loadings *= np.sign(loadings.sum()) or 1
    else:  # two items cannot be told apart, so they are taken to load equally
        loadings = np.full(p, np.sqrt(max(correlations[0, 1], 0)) if p == 2 else np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Reliability(
            reversed=np.flatnonzero(signs < 0).tolist(),
            alpha=cronbach_alpha(covariance),
            alpha_standardised=float(_alpha(p, p, correlations.sum())),
            alpha_if_dropped=_alpha(p - 1, variances.sum() - variances, rest),
            item_rest_correlation=(sums - variances) / np.sqrt(variances * rest),
            loadings=loadings,
            omega=float(1 - (1 - loadings**2).sum() / correlations.sum()),
            composite_reliability=composite_reliability(loadings),
            ave=float((loadings**2).mean()),
        )


def htmt(correlations: Array, scales: list[Array]) -> Array:
    """Henseler's heterotrait-monotrait ratios, on absolute correlations. NaN for scales of under 2 items."""
    members = np.array([np.isin(np.arange(len(correlations)), scale) for scale in scales], float)
    sizes = members.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        sums = members @ (np.abs(correlations) * (1 - np.eye(len(correlations)))) @ members.T
        return to_correlations(sums / (np.outer(sizes, sizes) - np.diag(sizes)))
