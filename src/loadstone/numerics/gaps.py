"""Gaps under a multivariate normal model: what each is expected to hold, and the fit by EM."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array

_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Completed:
    values: Array  # centred, with each gap at its expected value
    uncertainty: Array  # the weighted sum of the gaps' conditional covariances
    log_determinant: float  # the weighted sum, over rows, of log |precision| among their gaps


def complete(centred: Array, precision: Array, weights: Array | None = None) -> Completed:
    """Fill each gap by regression on the rest of its row. The last two results need `weights`."""
    n_columns = centred.shape[1]
    gaps = np.isnan(centred)
    values = np.where(gaps, 0.0, centred)
    uncertainty, log_determinant = np.zeros(n_columns**2), 0.0
    n_gaps = gaps.sum(axis=1)
    # Rows with equally many gaps are solved together, whichever columns the gaps are in.
    for size in np.flatnonzero(np.bincount(n_gaps)[1:]) + 1:
        alike = np.flatnonzero(n_gaps == size)
        for rows in np.array_split(alike, -(-len(alike) * size**2 // _BATCH_CELLS)):
            stop_if_cancelled()
            columns = np.nonzero(gaps[rows])[1].reshape(-1, size)
            pairs = columns[:, :, None] * n_columns + columns[:, None, :]
            among_gaps = precision.ravel()[pairs]
            covariance = 1 / among_gaps if size == 1 else np.linalg.inv(among_gaps)
            pull = np.take_along_axis(values[rows] @ precision, columns, axis=1)
            values[rows[:, None], columns] = -np.einsum("rab,rb->ra", covariance, pull)
            if weights is not None:
                weighted = covariance * weights[rows, None, None]
                uncertainty += np.bincount(pairs.ravel(), weighted.ravel(), n_columns**2)
                log_determinant += weights[rows] @ np.linalg.slogdet(among_gaps)[1]
    return Completed(values, uncertainty.reshape(n_columns, n_columns), log_determinant)


def fit_normal(
    values: Array, weights: Array | None, *, shrinkage: float, max_rounds: int, tolerance: float
) -> tuple[Array, Array]:
    """The mean and covariance (divisor n) of rows with gaps, with correlations shrunk by a share."""
    weights = np.ones(len(values)) if weights is None else weights
    mean = np.nan_to_num(values).T @ weights / np.maximum(~np.isnan(values).T @ weights, 1e-300)
    variances = np.nan_to_num((values - mean) ** 2).T @ weights / weights.sum()
    scale = np.sqrt(np.where(variances > 0, variances, 1))
    standard = (values - mean) / scale
    centre, covariance = np.zeros(len(mean)), np.eye(len(mean))
    for _ in range(max_rounds if np.isnan(values).any() else 1):
        expected = complete(standard - centre, np.linalg.inv(covariance), weights)
        step = weights @ expected.values / weights.sum()
        rows = (expected.values - step) * np.sqrt(weights)[:, None]
        updated = (rows.T @ rows + expected.uncertainty) / weights.sum()
        updated = (1 - shrinkage) * updated + shrinkage * np.diag(np.maximum(np.diag(updated), 1e-6))
        change = max(np.abs(updated - covariance).max(), np.abs(step).max())
        centre, covariance = centre + step, updated
        if change < tolerance:
            break
    return mean + centre * scale, covariance * np.outer(scale, scale)
