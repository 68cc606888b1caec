"""Rules of thumb for the number of clusters."""

import numpy as np

from loadstone.blocks.rows import Array


def elbow(ks: list[int], inertias: Array | list[float]) -> int:
    """The K whose inertia lies farthest below the straight line from the first to the last."""
    line = np.interp(ks, [ks[0], ks[-1]], [inertias[0], inertias[-1]])
    return ks[int(np.argmax(line - inertias))]


def calinski_harabasz(inertia: float, total: float, n_rows: float, k: int) -> float:
    """The variance between clusters over the variance within them, each per degree of freedom."""
    return (total - inertia) / (k - 1) / (inertia / (n_rows - k)) if inertia > 0 and n_rows > k else np.inf
