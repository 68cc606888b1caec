"""Points that stand for segments: the stored form of most methods, and the measure of firmness in all."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array, Block, Rows
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.kmeans.search import SEARCH_ROWS, kmeans
from loadstone.numerics.medoids.metrics import Metric, MetricName, distances
from loadstone.studies.segment.assignment import Classification
from loadstone.studies.segment.points import Points, Space

_ROWS_PER_PROTOTYPE = 5


class Prototypes(msgspec.Struct, frozen=True):
    """A row belongs to the segment that owns the nearest point."""

    points: np.ndarray
    owners: tuple[int, ...]
    metric: MetricName = "euclidean"
    columns: tuple[int, ...] | None = None  # of the prepared matrix, if the points have only some

    def __post_init__(self) -> None:
        if self.points.ndim != 2 or len(self.points) != len(self.owners) or set(self.owners) != set(range(self.k)):
            raise ValueError("its centres do not match its segments")

    @classmethod
    def covering(
        cls, matrix: Array, labels: Array, most_each: int, seed: int, columns: tuple[int, ...] | None = None
    ) -> "Prototypes":
        """Several centres within each segment, which follow its shape without being its rows. -1 is in no segment."""
        centres = []
        for segment in range(labels.max() + 1):
            rows = matrix[np.flatnonzero(labels == segment)[:SEARCH_ROWS]]
            members = Rows(rows if columns is None else rows[:, columns])
            number = count_distinct_rows(members, int(np.clip(len(members) // _ROWS_PER_PROTOTYPE, 1, most_each)))
            centres.append(kmeans(members, number, seed=seed, starts=1, max_rounds=30).centres)
        owners = tuple(segment for segment, own in enumerate(centres) for _ in own)
        return cls(np.concatenate(centres), owners, columns=columns)

    @property
    def k(self) -> int:
        return len(set(self.owners))

    @property
    def rule(self) -> str:
        if len(self.owners) > self.k:
            return "Each segment has several centres, and each row went to the segment of the nearest."
        return "Each row went to the segment whose centre is nearest."

    def fits(self, space: Space) -> bool:
        width = len(space.reduction.shares) if space.reduction else space.recipe.width
        if self.columns is None:
            return self.points.shape[1] == width
        return self.points.shape[1] == len(self.columns) and set(self.columns) <= set(range(width))

    def renumbered(self, numbers: Array) -> "Prototypes":
        return msgspec.structs.replace(self, owners=tuple(numbers[list(self.owners)].tolist()))

    def _distances(self, values: Array) -> Array:
        """Rows x points, squared if Euclidean."""
        values = values if self.columns is None else values[:, self.columns]
        if self.metric == "euclidean":
            return squared_distances(values, self.points)
        return distances(self.points, np.ascontiguousarray(values), Metric(self.metric)).T

    def nearest(self, matrix: Array) -> Array:
        """Each row's segment."""
        blocks = Rows(matrix).map(lambda block: self._distances(block.values).argmin(axis=1), 40 * len(self.owners))
        return np.array(self.owners)[np.concatenate(blocks)]

    def classify(self, points: Points) -> Classification:
        return Classification(self.nearest(points.rows.matrix))

    def measure(self, matrix: Array, labels: Array) -> tuple[Array, Array]:
        """Each row's distance from its segment, and its firmness: 1 less that over its distance from the next."""
        order = np.argsort(self.owners, kind="stable")
        by_owner = msgspec.structs.replace(self, points=self.points[order], owners=tuple(sorted(self.owners)))
        starts = np.searchsorted(by_owner.owners, np.arange(self.k))

        def measure_block(block: Block) -> tuple[Array, Array]:
            to_segments = by_owner._distances(block.values)
            if len(order) > self.k:
                to_segments = np.minimum.reduceat(to_segments, starts, axis=1)
            own = np.arange(len(to_segments)), labels[block.span]
            near, to_segments[own] = to_segments[own], np.inf
            other = to_segments.min(axis=1)
            if self.metric == "euclidean":
                near, other = np.sqrt(near), np.sqrt(other)
            return near, np.where(other > 0, np.clip(1 - near / np.maximum(other, 1e-300), 0, 1), 0.0)

        near, firmness = zip(*Rows(matrix).map(measure_block, 40 * len(order)), strict=True)
        return np.concatenate(near), np.concatenate(firmness)
