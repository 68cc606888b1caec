"""Probabilistic PCA (Tipping and Bishop, 1999): the kept components, and equal noise in every other direction."""

import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.pca.components import Components
from loadstone.numerics.pca.scores import reciprocal, row_blocks
from loadstone.numerics.pca.walk import centred_tiles, in_order


def model_covariance(found: Components) -> Array:
    """In the input's units."""
    return _with_spectrum(found, np.append(found.variances, found.noise_variance), found.columns.divisor)


def model_precision(found: Components) -> Array:
    """The inverse of the covariance, or a generalised inverse if it has none."""
    spectrum = reciprocal(np.append(found.variances, found.noise_variance))
    return _with_spectrum(found, spectrum, 1 / found.columns.divisor)


def log_densities(found: Components, rows: Rows) -> Array:
    """Minus infinity for every row if the covariance is singular, since there is then no density."""
    n_other, divisor = rows.n_columns - len(found.variances), found.columns.divisor
    spectrum = np.append(found.variances, np.full(n_other, found.noise_variance))
    if not spectrum.all():
        return np.full(len(rows), -np.inf)

    def squared_distances(tile: Array) -> Array:
        tile /= divisor
        scores = tile @ found.axes
        distances = scores**2 @ (1 / found.variances)
        if n_other:
            distances += ((tile - scores @ found.axes.T) ** 2).sum(axis=1) / found.noise_variance
        return distances

    def of_block(block: slice) -> Array:
        return np.hstack([squared_distances(tile) for _, tile in centred_tiles(rows.matrix[block], found.columns.mean)])

    distances = np.hstack(list(in_order(of_block, row_blocks(rows), 1)))
    return -(distances + np.log(2 * np.pi * spectrum).sum()) / 2 - np.log(divisor).sum()


def _with_spectrum(found: Components, spectrum: Array, units: Array) -> Array:
    """The last of `spectrum` stands for every direction that was not kept."""
    matrix = (found.axes * (spectrum[:-1] - spectrum[-1])) @ found.axes.T
    matrix[np.diag_indices_from(matrix)] += spectrum[-1]
    return matrix * units * units[:, None]
