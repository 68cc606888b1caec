"""Principal components as a step that a model stores."""

import msgspec
import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.memory import require_memory
from loadstone.base.mentions import mention
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.pca.moments import Moments
from loadstone.numerics.pca.retention import components_for_share


class Reduction(msgspec.Struct, frozen=True):
    """Principal components of the prepared columns."""

    mean: np.ndarray
    axes: np.ndarray
    shares: tuple[float, ...]  # of the variance

    def __post_init__(self) -> None:
        if self.mean.ndim != 1 or self.axes.shape != (len(self.mean), len(self.shares)):
            raise ValueError("its components do not match its columns")

    def transform(self, matrix: Array) -> Array:
        """The rows' scores on the components."""
        return (matrix - self.mean) @ self.axes

    def inverse_transform(self, points: Array) -> Array:
        """The prepared rows that these scores stand for."""
        return points @ self.axes.T + self.mean

    def first(self, n: int) -> "Reduction":
        """The first `n` components, padded with zeros if there are fewer."""
        spare = max(n - len(self.shares), 0)
        return Reduction(self.mean, np.pad(self.axes[:, :n], ((0, 0), (0, spare))), self.shares[:n] + (0.0,) * spare)

    def enough_for(self, asked: float) -> "Reduction":
        """The components that the option `pca` asks for, as a count or a share of the variance."""
        if asked <= 0 or (asked > 1 and asked % 1) or asked > len(self.shares):
            raise OptionError(
                f"{mention('pca')} cannot be {asked:g}. Give a share of the variance such as 0.8, or a count up to "
                f"{len(self.shares)}.",
                "pca",
            )
        return self.first(int(asked) if asked >= 1 else components_for_share(np.array(self.shares), asked))


def all_components(sample: Rows) -> Reduction:
    """Every principal component of the rows."""
    require_memory(48 * sample.n_columns**2, "Use fewer columns.")
    moments = Moments.of(sample)
    variances, axes = principal_axes(moments.scatter)
    return Reduction(moments.mean, axes, tuple((variances / (variances.sum() or 1)).tolist()))
