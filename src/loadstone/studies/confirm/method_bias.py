"""The usual checks for common-method variance."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import step
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.pairwise import PairBlock
from loadstone.numerics.correlations.validity import smoothed, to_correlations
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.fitting import Estimation
from loadstone.numerics.sem.indices import model_indices
from loadstone.numerics.sem.method_variance import CommonFactor, common_factor, single_factor
from loadstone.studies.confirm.validity import answer_covariance

MOST_VIF = 3.3  # Kock (2015)
MOST_COMMON_SHARE = 0.25
_MOST_SHARE_ERROR = 0.1
_Z95 = 1.96


@dataclass(frozen=True, kw_only=True)
class MarkerAdjustment:
    """The scales' correlations, less the smallest of theirs with a marker variable (Lindell and Whitney, 2001)."""

    name: str
    correlation: float
    adjusted: Array
    lost: list[tuple[int, int]]  # the pairs that are significant only before it


@dataclass(frozen=True, kw_only=True)
class MethodBias:
    """The results of the checks. A model that could not be fitted is None."""

    indices: dict[str, float]  # of the measurement model
    single_indices: dict[str, float] | None
    first_share: float  # of the first principal component: Harman's test
    common: CommonFactor | None
    correlations: Array  # of the scale means
    vifs: Array
    marker: MarkerAdjustment | None

    @property
    def is_one_factor_enough(self) -> bool:
        return bool(self.single_indices and self.single_indices["cfi"] > self.indices["cfi"] - 0.01)

    @property
    def is_common_factor_large(self) -> bool | None:
        """None if the rows cannot tell, as when all loadings are about equal and none is reversed."""
        if not self.common or self.common.share.se > _MOST_SHARE_ERROR:
            return None
        return self.common.share.value > MOST_COMMON_SHARE and self.common.share.z > _Z95


def _adjusted(name: str, correlations: Array, n: float) -> MarkerAdjustment:
    smallest, among = float(np.abs(correlations[-1, :-1]).min()), correlations[:-1, :-1]
    adjusted = np.sign(among) * np.maximum(np.abs(among) - smallest, 0) / max(1 - smallest, 1e-12)
    least = np.tanh(_Z95 / np.sqrt(max(n - 3, 1)))
    lost = np.argwhere(np.triu((np.abs(among) > least) & (np.abs(adjusted) <= least), 1))
    return MarkerAdjustment(name=name, correlation=smallest, adjusted=adjusted, lost=[(a, b) for a, b in lost.tolist()])


def method_bias(
    measured: ModelFit, estimation: Estimation, scale_means: Array, marker: tuple[str, Array] | None
) -> MethodBias:
    step("Checking for common-method variance")
    single, sample, k = single_factor(measured, estimation), measured.sample.samples[0], scale_means.shape[1]
    columns = np.column_stack([scale_means, marker[1]]) if marker else scale_means
    correlations = np.nan_to_num(PairBlock(columns).sums(sample.weights).correlations)
    np.fill_diagonal(correlations, 1)
    return MethodBias(
        indices=model_indices(measured),
        single_indices=model_indices(single) if single else None,
        first_share=float(np.linalg.eigvalsh(to_correlations(answer_covariance(measured)))[-1] / measured.table.p),
        common=common_factor(measured, estimation),
        correlations=correlations[:k, :k],
        vifs=np.diag(np.linalg.inv(smoothed(correlations[:k, :k])[0])),
        marker=_adjusted(marker[0], correlations, sample.n) if marker else None,
    )
