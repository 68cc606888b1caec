"""Random splits of rows into parts."""

import numpy as np


def cuts(random, n, parts):
    """Where to split `n` rows. Some parts may be empty."""
    return np.sort(random.integers(n + 1, size=parts - 1))
