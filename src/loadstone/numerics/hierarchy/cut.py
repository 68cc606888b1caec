"""Cutting a SciPy linkage matrix into clusters."""

import math

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.blocks.rows import Array
from loadstone.numerics.cluster_labels import rank_by_size

_TIED = 1e-12  # heights this close, in proportion, differ only by rounding


def cut_tree(tree: Array, k: int) -> Array:
    """Labels for exactly `k` clusters, from 0, largest first. Equal sizes go by their place in the tree."""
    n = len(tree) + 1
    if not 1 <= k <= n:
        raise OptionError(f"Cannot make {k} clusters from {n:,} rows. Ask for 1 to {n:,}.", "k")
    children = tree[:, :2].astype(np.int64)
    top = np.arange(2 * n - k)
    top[children[: n - k]] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(higher := top[top], top):  # each pass doubles the distance climbed
        top = higher
    # A lone row's number is only its position, so it is placed by the merge that takes it in.
    place = np.arange(2 * n - 1)
    is_row = children < n
    place[children[is_row]] = 2 * n + np.flatnonzero(is_row)
    sizes = np.bincount(top[:n])
    clusters = np.flatnonzero(sizes)
    labels = np.empty(len(top), np.intp)
    labels[clusters] = rank_by_size(sizes[clusters], place[clusters])
    return labels[top[:n]]


def cut_at_height(tree: Array, height: float) -> Array:
    """Labels after every merge at or below `height`, as SciPy's `fcluster` has it."""
    return cut_tree(tree, 1 + int(np.count_nonzero(tree[:, 2] > height)))


def has_tied_cut(tree: Array, k: int) -> bool:
    """Whether the last merge made and the first one left out are equally high, so that another cut is as good."""
    return 1 < k <= len(tree) and math.isclose(tree[-k, 2], tree[1 - k, 2], rel_tol=_TIED)
