"""Means and cross-products that can be merged, and are right at any offset."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from loadstone.blocks.rows import Array, Rows, row_slices
from loadstone.numerics.pca.blockwise import LONG_TILE_ROWS, centred_tiles, dense, map_blocks, tile_rows

BLOCK_CELLS = 1_500_000
ORIGIN_ROWS = 64
NARROW = 96


@dataclass(frozen=True)
class Moments:
    """The total weight, mean and scatter of some rows.

    `scatter` is the weighted sum of products about `mean`. Both are float64, whatever the input.
    """

    weight: float
    mean: Array
    scatter: Array

    @classmethod
    def of(cls, rows: Rows) -> "Moments":
        """The moments of rows, in one pass. A cell that is not finite leaves the diagonal of `scatter` not finite."""
        blocks = row_slices(len(rows), max(BLOCK_CELLS // rows.n_columns, 6 * LONG_TILE_ROWS))
        parts = map_blocks(lambda span: cls.of_block(rows.matrix[span], rows.weights[span]), blocks, rows.n_columns**2)
        return functools.reduce(cls.__add__, parts, cls.of_nothing(rows.n_columns))

    @classmethod
    def of_nothing(cls, n_columns: int) -> "Moments":
        return cls(0.0, np.zeros(n_columns), np.zeros((n_columns, n_columns)))

    @classmethod
    @np.errstate(all="ignore")
    def of_block(cls, values: Any, weights: Array) -> "Moments":
        """The moments of dense or sparse `values`. Empty `weights` mean that every row weighs 1."""
        if not weights.all():
            values, weights = values[weights > 0], weights[weights > 0]
        n_rows, n_columns = values.shape
        if not n_rows:
            return cls.of_nothing(n_columns)
        origin = _origin(values, weights)
        sums, products = _sums_and_products(values, weights, origin)
        weight = float(weights.sum() if len(weights) else n_rows)
        products -= _outer(sums, 1 / weight)
        return cls(weight, origin + sums / weight, products)

    @property
    def covariance(self) -> Array:
        return self.scatter / (self.weight - 1)

    @np.errstate(all="ignore")
    def __add__(self, other: "Moments") -> "Moments":
        if not (self.weight and other.weight):
            return self if self.weight else other
        weight, gap = self.weight + other.weight, other.mean - self.mean
        scatter = _outer(gap, self.weight * other.weight / weight)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(weight, self.mean + gap * (other.weight / weight), scatter)


def _sums_and_products(values: Any, weights: Array, origin: Array) -> tuple[Array, Array]:
    n_rows, n_columns = values.shape
    if isinstance(values, np.ndarray) and not len(weights) and n_columns < NARROW and values.size > BLOCK_CELLS / 2:
        from loadstone.numerics.pca.narrow import sums_and_products  # small tables need not load the compiler

        return sums_and_products(values, origin)
    roots = np.sqrt(weights) if len(weights) else np.ones(min(n_rows, tile_rows(n_columns)))
    sums, products = np.zeros(n_columns), np.zeros((n_columns, n_columns))
    for span, tile in centred_tiles(values, origin):
        if len(weights):
            tile *= roots[span, None]
        sums += (roots[span] if len(weights) else roots[: len(tile)]) @ tile
        products += tile.T @ tile
    return sums, products


def _origin(values: Any, weights: Array) -> Array:
    """A point near the mean, which for a constant column is exactly its value."""
    if len(weights):  # the heaviest row cannot be far out, however uneven the weights
        return dense(values[[weights.argmax()]])[0].astype(np.float64)
    sample = dense(values[:: -(-values.shape[0] // ORIGIN_ROWS)])
    return sample[0] + np.subtract(sample, sample[0], dtype=np.float64).sum(axis=0) / len(sample)


def _outer(vector: Array, factor: float) -> Array:
    """Scaled before it is multiplied out, so that the result is exactly symmetric."""
    scaled = vector * np.sqrt(factor)
    return scaled[:, None] * scaled
