"""The points that stand for each segment, and how rows are placed by them."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array, Block, Rows
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.medoids.metrics import Metric, MetricName, distances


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

    def renumbered(self, numbers: Array) -> "Prototypes":
        return Prototypes(self.points, tuple(numbers[list(self.owners)].tolist()), self.metric)

    def locate(self, points: Array, labels: Array | None = None) -> tuple[Array, Array, Array]:
        """Each row's segment (unless given), its distance from it, and its firmness from 0 to 1."""
        owners = np.array(self.owners)

        def locate_block(block: Block) -> tuple[Array, Array, Array]:
            if self.metric == "euclidean":
                apart = np.sqrt(squared_distances(block.values, self.points))
            else:
                apart = distances(self.points, block.values, Metric(self.metric)).T
            own = owners[apart.argmin(axis=1)] if labels is None else labels[block.span]
            is_own = owners == own[:, None]
            near, other = np.where(is_own, apart, np.inf).min(axis=1), np.where(is_own, np.inf, apart).min(axis=1)
            return own, near, np.clip(1 - near / np.maximum(other, 1e-300), 0, 1) * (other > 0)

        parts = Rows(points).map(locate_block, 40 * len(owners))
        own, near, firmness = (np.concatenate(part) for part in zip(*parts, strict=True))
        return own, near, firmness
