"""The stored form of a mixture."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.mixture.densities import posterior
from loadstone.numerics.mixture.model import MixtureParameters
from loadstone.studies.segment.assignment import Classification
from loadstone.studies.segment.points import Points, Space


class MixtureComponents(msgspec.Struct, frozen=True, kw_only=True):
    """A component for each segment: normal in the numbers, with a share for each level of each category."""

    shares: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    probabilities: np.ndarray

    def __post_init__(self) -> None:
        k, p = self.means.shape
        if (self.shares.shape, self.covariances.shape, self.probabilities.shape[:-1]) != ((k,), (k, p, p), (k,)):
            raise ValueError("its components do not match each other")
        if (
            (self.shares < 0).any()
            or (self.probabilities < 0).any()
            or (p and np.linalg.eigvalsh(self.covariances).min() <= 0)
        ):
            raise ValueError("its components are impossible")

    @classmethod
    def of(cls, parameters: MixtureParameters) -> "MixtureComponents":
        return cls(**vars(parameters))

    @property
    def parameters(self) -> MixtureParameters:
        return MixtureParameters(**msgspec.structs.asdict(self))

    @property
    def k(self) -> int:
        return len(self.shares)

    @property
    def rule(self) -> str:
        return "Each row went to the segment that its known values make most probable."

    def fits(self, space: Space) -> bool:
        return (self.means.shape[1], self.probabilities.shape[1]) == (len(space.continuous), sum(space.n_levels))

    def renumbered(self, numbers: Array) -> "MixtureComponents":
        return self.of(self.parameters.take(np.argsort(numbers)))

    def classify(self, points: Points) -> Classification:
        responsibilities = posterior(points.observations, self.parameters)[0]
        return Classification(responsibilities.argmax(axis=1), responsibilities.max(axis=1))
