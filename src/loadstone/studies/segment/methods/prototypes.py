"""The stored form of methods that assign a row to the nearest of a few points."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array, Block, Rows
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.medoids.metrics import Metric, MetricName, distances
from loadstone.studies.segment.assignment import Assignment


class Prototypes(msgspec.Struct, frozen=True):
    """A row belongs to the segment that owns the nearest point."""

    points: np.ndarray
    owners: tuple[int, ...]
    metric: MetricName = "euclidean"

    def __post_init__(self) -> None:
        if self.points.ndim != 2 or len(self.points) != len(self.owners) or set(self.owners) != set(range(self.k)):
            raise ValueError("its centres do not match its segments")

    @property
    def k(self) -> int:
        return len(set(self.owners))

    @property
    def width(self) -> int:
        return self.points.shape[1]

    @property
    def rule(self) -> str:
        return "Each row went to the segment whose centre is nearest."

    def renumbered(self, numbers: Array) -> "Prototypes":
        return Prototypes(self.points, tuple(numbers[list(self.owners)].tolist()), self.metric)

    def assign(self, points: Array, labels: Array | None = None) -> Assignment:
        owners = np.array(self.owners)

        def assign_block(block: Block) -> tuple[Array, Array, Array]:
            if self.metric == "euclidean":
                to_points = np.sqrt(squared_distances(block.values, self.points))
            else:
                to_points = distances(self.points, block.values, Metric(self.metric)).T
            own = owners[to_points.argmin(axis=1)] if labels is None else labels[block.span]
            is_own = owners == own[:, None]
            near, other = (
                np.where(is_own, to_points, np.inf).min(axis=1),
                np.where(is_own, np.inf, to_points).min(axis=1),
            )
            return own, near, np.clip(1 - near / np.maximum(other, 1e-300), 0, 1) * (other > 0)

        parts = Rows(points).map(assign_block, 40 * len(owners))
        own, near, firmness = (np.concatenate(part) for part in zip(*parts, strict=True))
        return Assignment(own, near, firmness)
