"""Rotated components."""

import numpy as np

from loadstone.blocks.rows import Array


def rotation_matrix(loadings: Array, method: str) -> Array:
    """`loadings @ matrix` is the rotated pattern. Components with no variance are left as they are."""
    from loadstone.numerics.factors.rotation import rotate

    matrix, rank = np.eye(loadings.shape[1]), np.count_nonzero(loadings.any(axis=0))
    if rank > 1:
        # A constant column's loadings are rounding error, which Kaiser's normalisation would give a full vote.
        lengths = np.linalg.norm(loadings, axis=1)
        matrix[:rank, :rank] = rotate(loadings[lengths > 1e-13 * lengths.max(), :rank], method).matrix
    return matrix
