"""The numbering of clusters by size."""

import numpy as np

from loadstone.blocks.rows import Array


def rank_by_size(masses: Array, *tie_breakers: Array, decimals: int | None = 6) -> Array:
    """Each cluster's number, from 0 for the largest.

    Masses that agree to `decimals` places are equal, since sums of weights carry rounding; None compares them
    exactly. Equal masses go by the lowest value of each tie breaker in turn, and then by position.
    """
    compared = masses if decimals is None else masses.round(decimals)
    return np.argsort(np.lexsort([*reversed(tie_breakers), -compared]))
