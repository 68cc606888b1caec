"""The stored form of a short model."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.learning.links import log_probabilities
from loadstone.studies.segment.assignment import Classification
from loadstone.studies.segment.points import Points, Space

METHOD_NAME = "questions"


class LinearScores(msgspec.Struct, frozen=True):
    """A multinomial logistic regression of the segments on the prepared answers."""

    weights: np.ndarray  # the intercepts and then the coefficients, as (1 + columns) x segments

    def __post_init__(self) -> None:
        if self.weights.ndim != 2:
            raise ValueError("its weights are malformed")

    @property
    def k(self) -> int:
        return int(self.weights.shape[1])

    @property
    def rule(self) -> str:
        return "Each row went to the segment that its answers to a few questions make most probable."

    def fits(self, space: Space) -> bool:
        return space.reduction is None and len(self.weights) == 1 + space.recipe.width

    def renumbered(self, numbers: Array) -> "LinearScores":
        return LinearScores(self.weights[:, np.argsort(numbers)])

    def probabilities(self, matrix: Array) -> Array:
        return np.exp(log_probabilities(self.weights[0] + matrix @ self.weights[1:]))

    def classify(self, points: Points) -> Classification:
        probabilities = self.probabilities(points.rows.matrix)
        return Classification(probabilities.argmax(axis=1), probabilities.max(axis=1))
