"""The lanes operations that searches need. A mask is an integer with one bit per lane."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import inlined
from loadstone.numerics.jit.simd import Lanes, _compiled, _Emitter

NO_INDEX = -1
# Beyond any real distance, yet nearer than the infinity that marks an empty lane.
MAX_DISTANCE = float(np.finfo(np.float64).max)


@_compiled(lambda s: s.builder.fdiv(s[0], s[1]))
def divided(a: Lanes, b: Lanes) -> Lanes:
    return a / b


@_compiled(lambda s: s.builder.select(s.builder.fcmp_ordered("==", s[0], s[1]), s[2], s[3]))
def if_equal(a: Lanes, b: Lanes | float, then: Lanes | float, otherwise: Lanes) -> Lanes:
    return np.where(a == b, then, otherwise)


@_compiled(lambda s: s.call("vector.reduce.fmin", s[0], scalar=True, flags=("nnan",)), lambda dtype: dtype)
def least(a: Lanes) -> float:
    return a.min()


def _emit_mask(s: _Emitter) -> Any:
    bits = s.builder.bitcast(s.builder.fcmp_ordered("<=", s[0], s[1]), ir.IntType(s.lanes.count))
    return s.builder.zext(bits, ir.IntType(64))


@_compiled(_emit_mask, lambda _: types.int64)
def at_most(a: Lanes, limit: float) -> int:
    """The mask of the lanes that do not exceed `limit`."""
    return sum(1 << int(lane) for lane in np.flatnonzero(a <= limit))


def first_lane(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


@overload(first_lane)
def _compiled_first_lane(mask):  # type: ignore[no-untyped-def]  # Numba wants the signature of the lambda
    return lambda mask: trailing_zeros(mask)


@inlined
def nearer(costs: Lanes, node_at: Array, start: int, cost: float, nearest: int) -> tuple[float, int]:
    """The best of `nearest` and the nodes in the slots from `start`. Ties go to the lowest node."""
    if at_most(costs, cost):
        if least(costs) < cost:
            cost, nearest = least(costs), NO_INDEX
        tied = at_most(costs, cost)
        while tied:
            node = node_at[start + first_lane(tied)]
            if nearest == NO_INDEX or node < nearest:
                nearest = node
            tied &= tied - 1
    return cost, nearest
