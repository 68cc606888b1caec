"""The space that rows are clustered in, and the points there that stand for each segment."""

import msgspec
import numpy as np

from loadstone.base.errors import OptionError
from loadstone.blocks.rows import Array, Block, Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.medoids.metrics import Metric, MetricName, distances
from loadstone.numerics.pca.counts import components_for_share
from loadstone.numerics.pca.moments import Moments


class Reduction(msgspec.Struct, frozen=True):
    """Principal components of the prepared columns."""

    mean: np.ndarray
    axes: np.ndarray
    shares: tuple[float, ...]  # of the variance

    def __post_init__(self) -> None:
        if self.mean.ndim != 1 or self.axes.shape != (len(self.mean), len(self.shares)):
            raise ValueError("its components do not match its columns")

    def place(self, matrix: Array) -> Array:
        return (matrix - self.mean) @ self.axes

    def restore(self, points: Array) -> Array:
        return points @ self.axes.T + self.mean

    def first(self, n: int) -> "Reduction":
        """Padded with zeros if there are fewer."""
        spare = max(n - len(self.shares), 0)
        return Reduction(self.mean, np.pad(self.axes[:, :n], ((0, 0), (0, spare))), self.shares[:n] + (0.0,) * spare)

    def enough_for(self, asked: float) -> "Reduction":
        if asked <= 0 or (asked > 1 and asked % 1) or asked > len(self.shares):
            raise OptionError(
                f"--pca cannot be {asked:g}. Give a share of the variance such as 0.8, or a count up to "
                f"{len(self.shares)}.",
                "pca",
            )
        return self.first(int(asked) if asked >= 1 else components_for_share(np.array(self.shares), asked))


def all_components(sample: Rows) -> Reduction:
    moments = Moments.of(sample)
    variances, axes = principal_axes(moments.scatter)
    return Reduction(moments.mean, axes, tuple((variances / (variances.sum() or 1)).tolist()))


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
