"""Rules for how many components to keep."""

import math
from collections.abc import Callable

import numpy as np

from loadstone.blocks.rows import Array

# A count, or a rule that finds one from all the variances, largest first.
ComponentCount = int | Callable[[Array], int]

SHARE_ROUNDING = 1e-12


def count_kept(keep: ComponentCount, variances: Array) -> int:
    return keep(variances) if callable(keep) else keep


def components_for_share(variances: Array, share: float) -> int:
    """The fewest leading components that reach `share` of the sum of `variances`, to within rounding."""
    running = np.cumsum(variances, dtype=np.float64)
    rounding = max(SHARE_ROUNDING, float(np.finfo(np.result_type(np.asarray(variances), np.float32)).eps))
    return min(int(np.searchsorted(running, (share - rounding) * running[-1])) + 1, len(running))


def components_by_minka(variances: Array, n_rows: int) -> int:
    """Minka (2000): the count with the most evidence under probabilistic PCA, by Laplace's approximation."""
    rank = int(np.count_nonzero(variances))
    if rank < len(variances) or rank == 1:  # no noise is left at this count, so its evidence is unbounded
        return max(rank, 1)
    n_columns, log_rows = len(variances), math.log(n_rows)
    evidence, log_prior, log_gaps, log_inverse_gaps = [], 0.0, 0.0, 0.0
    with np.errstate(divide="ignore"):
        for count in range(1, n_columns):
            kept, left = variances[:count], variances[count:]
            noise, half = min(left.mean(), left[0]), (len(left) + 1) / 2
            log_prior += math.lgamma(half) - half * math.log(math.pi) - math.log(2)
            log_gaps += np.log(kept[-1] - left).sum()
            log_inverse_gaps += np.log(1 / kept[-1] - 1 / kept[:-1]).sum()
            n_angles = n_columns * count - count * (count + 1) / 2
            curvature = log_gaps + log_inverse_gaps + len(left) * np.log(1 / noise - 1 / kept).sum()
            log_likelihood = -n_rows / 2 * (np.log(kept).sum() + len(left) * math.log(noise))
            volume = (n_angles + count) / 2 * (math.log(2 * math.pi) - log_rows) - curvature / 2
            evidence.append(log_prior + log_likelihood + volume)
    return int(np.argmax(evidence)) + 1


def components_by_parallel_analysis(variances: Array, n_rows: int, seed: int) -> int:
    """Parallel analysis of a correlation matrix's eigenvalues. At least one is kept."""
    from loadstone.numerics.factors.retention import parallel_analysis

    n_columns = round(variances.sum())  # each column that varies adds 1
    if n_columns < 2:
        return 1
    return max(1, int(parallel_analysis(variances[:n_columns], n_rows, n_columns, seed=seed).n_factors))
