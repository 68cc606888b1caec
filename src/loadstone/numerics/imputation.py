"""Gaps under a multivariate normal model: what each is expected to hold, and the fit by EM."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.partitions import LocalPartitions, Partitions
from loadstone.blocks.rows import Array

_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class ImputedRows:
    """Rows with their gaps filled, and the sums that EM needs about those gaps."""

    values: Array  # centred, with each gap at its expected value
    uncertainty: Array  # the weighted sum of the gaps' conditional covariances
    log_determinant: float  # the weighted sum, over rows, of log |precision| among their gaps


def conditional_means(centred: Array, precision: Array, weights: Array | None = None) -> ImputedRows:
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
            products = np.take_along_axis(values[rows] @ precision, columns, axis=1)
            values[rows[:, None], columns] = -np.einsum("rab,rb->ra", covariance, products)
            if weights is not None:
                weighted = covariance * weights[rows, None, None]
                uncertainty += np.bincount(pairs.ravel(), weighted.ravel(), n_columns**2)
                log_determinant += weights[rows] @ np.linalg.slogdet(among_gaps)[1]
    return ImputedRows(values, uncertainty.reshape(n_columns, n_columns), log_determinant)


def fit_normal(
    values: Array, weights: Array | None, *, shrinkage: float, max_rounds: int, tolerance: float
) -> tuple[Array, Array]:
    """The mean and covariance (divisor n) of rows with gaps, with correlations shrunk by a share."""
    weights = np.ones(len(values)) if weights is None else weights
    return fit_normal_partitioned(LocalPartitions((values, weights)), shrinkage, max_rounds, tolerance)


def _expected_sums(centre: Array, precision: Array, part: tuple[Array, Array]) -> tuple[Array, Array]:
    standard, weights = part
    expected = conditional_means(standard - centre, precision, weights)
    rows = expected.values * np.sqrt(weights)[:, None]
    return weights @ expected.values, rows.T @ rows + expected.uncertainty


def fit_normal_partitioned(
    parts: Partitions[tuple[Array, Array]], shrinkage: float, max_rounds: int, tolerance: float
) -> tuple[Array, Array]:
    """`fit_normal` for partitioned rows. Each part has values and weights."""
    weight, present, sums, gaps = parts.reduce(
        lambda p: (p[1].sum(), ~np.isnan(p[0]).T @ p[1], np.nan_to_num(p[0]).T @ p[1], np.isnan(p[0]).sum())
    )
    mean = sums / np.maximum(present, 1e-300)
    variances = parts.reduce(lambda p: np.nan_to_num((p[0] - mean) ** 2).T @ p[1]) / weight
    scale = np.sqrt(np.where(variances > 0, variances, 1))
    standard = parts.map(lambda p: ((p[0] - mean) / scale, p[1]))
    centre, covariance = np.zeros(len(mean)), np.eye(len(mean))
    for _ in range(max_rounds if gaps else 1):
        sums, products = standard.reduce(partial(_expected_sums, centre, np.linalg.inv(covariance)))
        step = sums / weight
        updated = products / weight - np.outer(step, step)
        updated = (1 - shrinkage) * updated + shrinkage * np.diag(np.maximum(np.diag(updated), 1e-6))
        change = max(np.abs(updated - covariance).max(), np.abs(step).max())
        centre, covariance = centre + step, updated
        if change < tolerance:
            break
    return mean + centre * scale, covariance * np.outer(scale, scale)
