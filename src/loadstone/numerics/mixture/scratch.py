"""Working arrays for the kernels."""

import math

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.simd import LANE_BYTES

LANES = LANE_BYTES // 8


def in_fours(count: int) -> int:
    return -(-count // 4) * 4


def scratch(*shape: int) -> Array:
    """Cells that are not cleared. They start on a cache line if there are enough for that to repay the look-up."""
    size = math.prod(shape)
    if size < 4096:
        return np.empty(shape)
    spare = np.empty(size + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size].reshape(shape)


def zeros(*shape: int) -> Array:
    cells = scratch(*shape)
    cells.fill(0.0)
    return cells
