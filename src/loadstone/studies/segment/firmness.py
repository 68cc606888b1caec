"""How firmly a row sits in its segment, measured in the same way whichever method formed it."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import group_means
from loadstone.studies.segment.assignment import Assignment, Classification
from loadstone.studies.segment.methods.prototypes import Prototypes
from loadstone.studies.segment.points import Points

_ONE_CENTRE_SERVES = 0.8  # the share of each segment's rows that must be nearest to its mean
_MOST_CENTRES, _FEWEST_EACH = 300, 4


class Yardstick(msgspec.Struct, frozen=True):
    """The centres that firmness is measured from."""

    centres: Prototypes

    @classmethod
    def of(cls, points: Points, labels: Array, k: int, *, are_distinct: bool) -> "Yardstick":
        """Each segment's mean or, for distinct groups of a shape that no mean stands for, several centres along it."""
        matrix = points.rows.matrix
        means = Prototypes(group_means(matrix, labels, k, points.records.weights), tuple(range(k)))
        sizes = np.bincount(labels, minlength=k)
        if (
            not are_distinct
            or not sizes.all()
            or (np.bincount(labels, means.nearest(matrix) == labels, k) >= _ONE_CENTRE_SERVES * sizes).all()
        ):
            return cls(means)
        return cls(Prototypes.covering(matrix, labels, max(_MOST_CENTRES // k, _FEWEST_EACH), 0))

    def assign(self, points: Points, classes: Classification) -> Assignment:
        """A filled value earns no confidence, so firmness shrinks with the share of a row that is missing."""
        distances, firmness = self.centres.measure(points.rows.matrix, classes.labels)
        return Assignment(*classes, distances, firmness * points.known_shares)
