"""Probabilistic PCA (Tipping and Bishop, 1999): the kept components, and equal noise in every other direction."""

import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.pca.blockwise import centred_tiles, map_blocks
from loadstone.numerics.pca.components import PrincipalComponents
from loadstone.numerics.pca.scores import reciprocal, row_blocks


def model_covariance(components: PrincipalComponents) -> Array:
    """The model's covariance, in the input's units."""
    return _with_spectrum(
        components, np.append(components.variances, components.noise_variance), components.columns.divisor
    )


def model_precision(components: PrincipalComponents) -> Array:
    """The inverse of the covariance, or a generalised inverse if it has none."""
    spectrum = reciprocal(np.append(components.variances, components.noise_variance))
    return _with_spectrum(components, spectrum, 1 / components.columns.divisor)


def log_densities(components: PrincipalComponents, rows: Rows) -> Array:
    """Each row's log density. All are minus infinity if the covariance is singular, since there is no density."""
    n_other, divisor = rows.n_columns - len(components.variances), components.columns.divisor
    spectrum = np.append(components.variances, np.full(n_other, components.noise_variance))
    if not spectrum.all():
        return np.full(len(rows), -np.inf)

    def squared_distances(tile: Array) -> Array:
        tile /= divisor
        scores = tile @ components.axes
        distances = scores**2 @ (1 / components.variances)
        if n_other:
            distances += ((tile - scores @ components.axes.T) ** 2).sum(axis=1) / components.noise_variance
        return distances

    def of_block(block: slice) -> Array:
        return np.hstack(
            [squared_distances(tile) for _, tile in centred_tiles(rows.matrix[block], components.columns.mean)]
        )

    distances = np.hstack(list(map_blocks(of_block, row_blocks(rows), 1)))
    return -(distances + np.log(2 * np.pi * spectrum).sum()) / 2 - np.log(divisor).sum()


def _with_spectrum(components: PrincipalComponents, spectrum: Array, units: Array) -> Array:
    """The matrix with these eigenvalues, of which the last stands for every direction that was not kept."""
    matrix = (components.axes * (spectrum[:-1] - spectrum[-1])) @ components.axes.T
    matrix[np.diag_indices_from(matrix)] += spectrum[-1]
    return matrix * units * units[:, None]
