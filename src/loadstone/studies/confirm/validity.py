"""The reliability and validity of a confirmatory model's scales."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution
from loadstone.numerics.factors.reliability import composite_reliability, htmt, reliability


@dataclass(frozen=True, kw_only=True)
class ScaleValidity:
    """Reliability and convergent validity by factor, and discriminant validity by pair of factors."""

    alpha: Array
    composite_reliability: Array
    ave: Array  # the average variance extracted
    htmt: Array


def scale_validity(solution: ConfirmatorySolution) -> ScaleValidity:
    structure, sample = solution.fitted.model.layout.structure, solution.fitted.model.samples[0]
    scales = [np.array(structure.items_of(f)) for f in range(len(structure.factors))]
    units = solution.sds / np.sqrt(np.diag(solution.fitted.of_group().covariance))
    covariance = sample.covariance * np.outer(units, units)
    alpha, composite, ave = np.empty((3, len(scales)))
    for f, items in enumerate(scales):
        loadings = solution.factors.pattern[items, f]
        alpha[f] = reliability(covariance[np.ix_(items, items)], np.where(loadings < 0, -1, 1)).alpha
        composite[f] = composite_reliability(np.abs(loadings))
        ave[f] = (loadings**2).mean()
    return ScaleValidity(alpha=alpha, composite_reliability=composite, ave=ave, htmt=htmt(sample.correlations, scales))
