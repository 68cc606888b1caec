"""Rows or distances become a SciPy linkage matrix.

The linkages break ties by node number. Nodes are numbered here by their values, so row order changes nothing.
"""

import math
from typing import Any

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.memory import require_memory
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.hierarchy.forest import Merges
from loadstone.numerics.hierarchy.pairwise import ADVICE, METHODS, line_bytes, merges_of_distances, merges_of_rows
from loadstone.numerics.hierarchy.single import single_merges
from loadstone.numerics.hierarchy.ward import ward_merges
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.wide import WIDE, distances_by_products

__all__ = [
    "METHODS",
    "linkage_matrix",
    "node_sizes",
    "require_room_for_distances",
    "tree_by_metric",
    "tree_of_distances",
]

# Squares of numbers within this many powers of two of 1 are far from overflow and underflow.
_SAFE_EXPONENT = 200
_FEW_ROWS, _MOST_PAIRED_ROWS = 400, 4_000


def linkage_matrix(values: Array, method: str, weights: Array | None = None) -> Array:
    """The tree of Euclidean rows. Weights count as repeated rows, though the size column counts rows."""
    _require_method(method)
    values = np.asarray(values, np.float64)
    if values.ndim != 2 or not values.size:
        raise DataError(f"A tree needs a table with rows and columns, and this has shape {values.shape}.")
    n = len(values)
    weights = np.ones(n) if weights is None else np.asarray(weights, np.float64)
    if weights.shape != (n,) or not 0 < weights.min() <= weights.sum() < np.inf:
        raise DataError("A tree needs one finite weight above 0 for each row. Leave out the rows that weigh nothing.")
    values, unit = _in_safe_units(values)
    order = _value_order(values, weights)
    values = values[order]
    is_first = np.concatenate([[True], (values[1:] != values[:-1]).any(axis=1)])
    firsts = np.flatnonzero(is_first)
    weights = np.add.reduceat(weights[order], firsts)
    if len(firsts) < n:
        values = values[firsts]
    return _linkage_matrix(_expand_to_rows(_merges(values, weights, method), order, is_first), unit)


def _merges(values: Array, weights: Array, method: str) -> Merges:
    """The merges of distinct rows, by the algorithm that suits their shape."""
    n = len(values)
    if values.shape[1] >= WIDE and 1 < n <= _MOST_PAIRED_ROWS and (weights == 1).all():
        pairs = distances_by_products(values)[np.arange(n)[:, None] < np.arange(n)]
        return merges_of_distances(pairs, np.arange(n), method)
    if method == "ward":
        return ward_merges(values, weights)
    return single_merges(values) if method == "single" and n > _FEW_ROWS else merges_of_rows(values, weights, method)


def tree_of_distances(condensed: Array, method: str) -> Array:
    """The tree of distances in `pdist` order. Ward takes them to be Euclidean."""
    _require_method(method)
    condensed = np.asarray(condensed, np.float64)
    n = (1 + math.isqrt(1 + 8 * condensed.size)) // 2
    if condensed.shape != (n * (n - 1) // 2,):
        raise DataError(f"Condensed distances are n (n - 1) / 2 numbers in a row, not shape {condensed.shape}.")
    require_memory(line_bytes(n), ADVICE)
    condensed, unit = _in_safe_units(condensed)
    if condensed.min(initial=0) < 0:
        raise DataError(f"Negative values in data: a distance cannot be {condensed.min() * unit:g}.")
    order = _distance_order(condensed, n)
    return _linkage_matrix(
        _expand_to_rows(merges_of_distances(condensed, order, method), order, np.ones(n, bool)), unit
    )


def tree_by_metric(values: Array, method: str, metric: Any) -> Array:
    """The tree of rows under any metric of SciPy's `pdist`."""
    from scipy.spatial.distance import pdist

    n = len(values)
    require_room_for_distances(n)
    order = _value_order(values, np.ones(n))
    condensed = pdist(values[order], metric)
    if not np.isfinite(condensed.max(initial=0)):
        raise DataError(
            f"The metric {metric!r} is undefined for some rows, as cosine is for a row of zeros. "
            "Leave those rows out, or choose another metric."
        )
    tree = tree_of_distances(condensed, method)
    tree[:, :2] = np.sort(np.concatenate([order, np.arange(n, 2 * n)])[tree[:, :2].astype(np.int64)], axis=1)
    return tree


def require_room_for_distances(n: int) -> None:
    """Raise an error unless memory can hold the condensed distances of `n` rows and their linkage."""
    require_memory(4 * n * n + line_bytes(n), ADVICE)


def node_sizes(children: Array) -> Array:
    """The number of rows under each merge."""
    return _sizes_and_heights(Merges(np.array(children, np.int64, order="C"), np.zeros(len(children))))[0]


def _require_method(method: str) -> None:
    if method not in METHODS:
        raise OptionError(f"method cannot be {method!r}. Choose {quoted(METHODS, 'or')}.", "method")


def _in_safe_units(values: Array) -> tuple[Array, float]:
    """The values and their unit: divided, if need be, by a power of two, which rounds nothing."""
    largest = max(values.max(initial=0), -values.min(initial=0))
    if not np.isfinite(largest):
        raise DataError("A tree cannot be built from NaN or infinite values. Fill them in, or leave those rows out.")
    exponent = math.frexp(largest)[1] - 1
    return (values, 1.0) if abs(exponent) < _SAFE_EXPONENT else (np.ldexp(values, -exponent), 2.0**exponent)


def _value_order(values: Array, weights: Array) -> Array:
    order = np.argsort(values[:, 0])
    same = np.diff(values[order, 0]) == 0
    if not same.any():
        return order
    # Only the rows that tie on the first column need the slower sort.
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    rows = np.sort(order[tied])
    for key in (weights, *values.T[::-1]):
        stop_if_cancelled()
        rows = rows[np.argsort(key[rows], kind="stable")]
    order[tied] = rows
    return order


def _distance_order(condensed: Array, n: int) -> Array:
    """Rows in order of a checksum of their distances, which ignores the order of those distances."""
    sums, start = np.zeros(n, np.uint64), 0
    for row in range(n - 1):
        stop_if_cancelled()
        bits = (condensed[start : start + n - 1 - row] + 0.0).view(np.uint64)
        bits ^= bits >> np.uint64(32)
        bits *= bits
        sums[row : row + 1] += bits.sum()
        sums[row + 1 :] += bits
        start += len(bits)
    return np.argsort(sums, kind="stable")


def _expand_to_rows(merges: Merges, order: Array, is_first: Array) -> Merges:
    """Merges of the sorted, distinct rows become merges of the rows as given. Repeats join first, at height 0."""
    n, repeats = len(order), np.flatnonzero(~is_first)
    gathered = order.copy()  # the node that holds each sorted row and its repeats so far
    gathered[repeats] = n + np.arange(len(repeats))
    nodes = np.concatenate([gathered[np.append(is_first[1:], True)], np.arange(n + len(repeats), 2 * n - 1)])
    return Merges(
        np.concatenate([np.column_stack([gathered[repeats - 1], order[repeats]]), nodes[merges.children]]),
        np.concatenate([np.zeros(len(repeats)), merges.heights]),
    )


def _linkage_matrix(merges: Merges, unit: float) -> Array:
    n = len(merges.heights) + 1
    sizes, heights = _sizes_and_heights(merges)
    lowest_first = np.argsort(heights, kind="stable")
    renumbered = np.arange(2 * n - 1)
    renumbered[n + lowest_first] = np.arange(n, 2 * n - 1)
    a, b = renumbered[merges.children[lowest_first]].T
    return np.column_stack([np.minimum(a, b), np.maximum(a, b), heights[lowest_first] * unit, sizes[lowest_first]])


def _sizes_and_heights(merges: Merges) -> tuple[Array, Array]:
    n = len(merges.heights) + 1
    sizes, heights = np.ones(2 * n - 1), np.concatenate([np.zeros(n), merges.heights])
    _accumulate(merges.children, heights, sizes)
    return sizes[n:], heights[n:]


@kernel
def _accumulate(children: Array, heights: Array, sizes: Array) -> None:
    """Count each node's rows, and lift any node that rounding left below a child."""
    for merge in range(len(children)):
        node, a, b = len(children) + 1 + merge, children[merge, 0], children[merge, 1]
        sizes[node] = sizes[a] + sizes[b]
        heights[node] = max(heights[node], heights[a], heights[b])
