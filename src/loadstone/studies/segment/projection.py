"""The flat map that rows are drawn on: the first two principal components."""

import msgspec
import numpy as np

from loadstone.base.figures import percent
from loadstone.base.words import shortened
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import principal_axes
from loadstone.prepare.recipe import Recipe


class Projection(msgspec.Struct, frozen=True):
    mean: np.ndarray
    axes: np.ndarray  # columns x 2
    shares: tuple[float, float]  # of the variance

    def __post_init__(self) -> None:
        if self.mean.ndim != 1 or self.axes.shape != (len(self.mean), 2):
            raise ValueError("the map's axes do not match its columns")

    def place(self, points: Array) -> Array:
        return (points - self.mean) @ self.axes

    def titles(self, recipe: Recipe) -> list[str]:
        """Each axis, with the columns that weigh most on it."""
        places, titles = recipe.places(), []
        for axis, share in enumerate(self.shares):
            weights = {v.label: (self.axes[places[v.name], axis] ** 2).sum().round(9) for v in recipe.variables}
            heaviest = [label for label in sorted(weights, key=lambda label: -weights[label])[:2] if weights[label]]
            titles.append(f"PC{axis + 1} ({percent(share)}): " + ", ".join(shortened(name, 24) for name in heaviest))
        return titles


def fit_projection(values: Array) -> Projection:
    mean = values.mean(axis=0)
    variances, axes = principal_axes((values - mean).T @ (values - mean))
    first, second = np.append(variances, 0)[:2] / variances.sum()
    return Projection(mean, np.pad(axes[:, :2], ((0, 0), (0, 1)))[:, :2], (float(first), float(second)))
