"""The reliability and validity of a model's scales."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.reliability import composite_reliability, cronbach_alpha, htmt
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.solution import ConfirmatorySolution

LEAST_AVE = 0.5


@dataclass(frozen=True, kw_only=True)
class ScaleValidity:
    """Reliability and convergent validity by factor, and discriminant validity by pair, for factors with items."""

    factors: list[str]
    alpha: Array
    composite_reliability: Array
    ave: Array  # the average variance extracted
    htmt: Array
    correlations: Array
    is_own_scale: Array  # it has several items, most of them under no other factor

    @property
    def below_correlation(self) -> list[tuple[int, int]]:
        """Each factor and another with which it correlates more than the root of its AVE (Fornell and Larcker)."""
        fails = (self.correlations**2 > self.ave[:, None]) & self.is_own_scale[:, None]
        return [(int(a), int(b)) for a, b in np.argwhere(fails) if a != b]


def answer_covariance(fit: ModelFit) -> Array:
    """Of the answers as they were given, even where the fit takes them as ordered."""
    sample = fit.sample.samples[0]
    return np.cov(sample.values.T, aweights=sample.weights, ddof=0) if fit.table.ordered else fit.sample.covariances[0]


def scale_validity(fit: ModelFit, solution: ConfirmatorySolution) -> ScaleValidity:
    model, covariance, pattern = fit.table.model, answer_covariance(fit), solution.factors.pattern
    members = (
        fit.table.positions(name for name in items if name in model.items) for items in model.indicators.values()
    )
    scales = {f: items for f, items in enumerate(members) if len(items)}
    alpha, composite, ave = np.full((3, len(scales)), np.nan)
    for place, (f, items) in enumerate(scales.items()):
        loadings, signs = pattern[items, f], np.where(pattern[items, f] < 0, -1, 1)
        alpha[place] = cronbach_alpha(covariance[np.ix_(items, items)] * np.outer(signs, signs))
        composite[place] = composite_reliability(np.abs(loadings))
        ave[place] = (loadings**2).mean()
    is_shared = np.count_nonzero(pattern, axis=1) > 1
    return ScaleValidity(
        factors=[model.factors[f] for f in scales],
        alpha=alpha,
        composite_reliability=composite,
        ave=ave,
        htmt=htmt(to_correlations(covariance), list(scales.values())),
        correlations=solution.factors.phi[np.ix_(list(scales), list(scales))],
        is_own_scale=np.array([len(items) > 1 and is_shared[items].mean() <= 0.5 for items in scales.values()]),
    )
