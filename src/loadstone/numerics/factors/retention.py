"""Rules for how many factors or components to keep, from a correlation matrix's eigenvalues."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array

_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class ParallelAnalysis:
    """The observed eigenvalues beside those of noise, and how many factors exceed it."""

    n_factors: int
    eigenvalues: Array
    thresholds: Array  # the 95th percentile of each eigenvalue in noise
    means: Array
    n_draws: int


def _leading_run(passes: Array) -> int:
    return int(np.cumprod(passes).sum())


def wishart_factors(n_rows: float, n_columns: int, n_draws: int, random: np.random.Generator) -> Array:
    """Matrices B such that B @ B.T is distributed as the scatter of independent normal columns.

    This is Bartlett's decomposition of a Wishart matrix, whose cost does not grow with the rows.
    """
    rank = min(int(n_rows) - 1, n_columns)
    factors = np.zeros((n_draws, n_columns, rank))
    below, diagonal = np.tri(n_columns, rank, -1, bool), np.arange(rank)
    factors[:, below] = random.standard_normal((n_draws, int(below.sum())))
    factors[:, diagonal, diagonal] = np.sqrt(random.chisquare(n_rows - 1 - diagonal, (n_draws, rank)))
    return factors


def parallel_analysis(
    eigenvalues: Array,
    n_rows: float,
    n_columns: int | None = None,
    n_draws: int | None = None,
    seed: int = 0,
    noise: Array | None = None,
) -> ParallelAnalysis:
    """Horn's rule: keep the leading eigenvalues that exceed those of 95% of tables of pure noise.

    `noise` holds, for each pair, how many times wider its correlation scatters by chance than Pearson's on
    `n_rows` complete rows does. Gaps and polychoric estimates widen it. Its diagonal holds the variances.
    """
    p = n_columns or len(eigenvalues)
    n_rows = max(n_rows, 2)
    rank = min(int(n_rows) - 1, p)
    n_draws = n_draws or int(np.clip(4e9 / (p * rank * (rank + 50)), 20, 300))
    random, batch = np.random.default_rng(seed), max(1, _BATCH_CELLS // (p * (rank if noise is None else p)))
    drawn = np.zeros((n_draws, max(p, len(eigenvalues))))
    for start in range(0, n_draws, batch):
        stop_if_cancelled()
        factors = wishart_factors(n_rows, p, min(batch, n_draws - start), random)
        factors /= np.linalg.norm(factors, axis=2, keepdims=True)
        transposed = factors.transpose(0, 2, 1)
        matrices = transposed @ factors if noise is None else factors @ transposed * noise
        drawn[start : start + batch, : matrices.shape[1]] = np.linalg.eigvalsh(matrices)[:, ::-1]
    drawn = drawn[:, : len(eigenvalues)]
    thresholds = np.quantile(drawn, 0.95, axis=0)
    kept = _leading_run(eigenvalues > thresholds + 1e-10)
    return ParallelAnalysis(
        n_factors=kept, eigenvalues=eigenvalues, thresholds=thresholds, means=drawn.mean(axis=0), n_draws=n_draws
    )


def kaiser(eigenvalues: Array) -> int:
    """Kaiser's rule: the number of eigenvalues above 1."""
    return int((eigenvalues > 1 + 1e-10).sum())


def empirical_kaiser(eigenvalues: Array, n_rows: float) -> int:
    """Braeken and van Assen (2017): the largest eigenvalue of noise, scaled to the variance still left."""
    p = len(eigenvalues)
    left = (p - np.cumsum(eigenvalues) + eigenvalues) / np.arange(p, 0, -1)
    return _leading_run(eigenvalues > np.maximum(left * (1 + np.sqrt(p / n_rows)) ** 2, 1))


def average_partials(correlations: Array, power: int = 2) -> Array:
    """Velicer's MAP: the mean partial correlation, raised to `power`, with 0, 1, ... components removed."""
    eigenvalues, axes = np.linalg.eigh(correlations)
    p, left, averages = len(axes), correlations.copy(), []
    for removed in range(1, p):
        if np.diag(left).min() < 1e-12:
            break
        sds = np.sqrt(np.diag(left))
        averages.append((((left / np.outer(sds, sds)) ** power).sum() - p) / (p * (p - 1)))
        left -= eigenvalues[-removed] * np.outer(axes[:, -removed], axes[:, -removed])
    return np.array(averages)
