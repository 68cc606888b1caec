"""Principal axes, and the rule that fixes their signs."""

import numpy as np

from loadstone.blocks.rows import Array


def column_signs(loadings: Array) -> Array:
    """+1 or -1 for each column, so that it sums to a positive number.

    Where the sum is zero to within rounding, the first entry that is not decides.
    """
    noise = 1e-7 * np.abs(loadings).sum(axis=0)
    sums = loadings.sum(axis=0)
    first_clear = (np.abs(loadings) > noise).argmax(axis=0)
    deciders = np.where(np.abs(sums) > noise, sums, loadings[first_clear, np.arange(loadings.shape[1])])
    return np.where(deciders < 0, -1.0, 1.0)


def principal_axes(covariance: Array) -> tuple[Array, Array]:
    """Variances from the largest down, and their axes as columns."""
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    return variances, axes * column_signs(axes)
