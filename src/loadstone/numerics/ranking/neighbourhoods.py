"""Splits a large catalogue into overlapping blocks of items that go together, each small enough to solve exactly."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only, row_slices
from loadstone.numerics.jit.kernel import kernel
from loadstone.numerics.ranking.leaders import offer

_NEIGHBOURS, _BLOCK_ITEMS = 24, 384
_ITEMS_AT_ONCE = 2000
# Added below the cosine, so that two items with a single person in common are not twins.
_SHRINKAGE = 5.0


class ItemBlock(NamedTuple):
    """Each of the `targets` is regressed on the other `items`. Both are sorted, and `items` includes the targets."""

    items: Array
    targets: Array


def compressed(matrix: csr_array | csc_array) -> tuple[Array, Array, Array]:
    """A sparse matrix's starts, indices and values, in the one form that kernels take."""
    # Unsigned indices spare Numba its test for negative ones.
    return read_only(matrix.indptr, np.int64), read_only(matrix.indices, np.uint32), read_only(matrix.data, np.float32)


def item_blocks(by_item: csc_array, n_dense: int) -> list[ItemBlock]:
    """Blocks in which each item that anyone has is a target once. The first has the `n_dense` most common items."""
    counts = np.diff(by_item.indptr)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    head = np.sort(order[:n_dense])
    if len(order) <= n_dense:
        return [ItemBlock(head, head)]
    neighbours = _nearest_items(by_item)
    is_solved = np.zeros(len(counts), bool)
    own = neighbours[head]
    is_solved[head] = 2 * np.isin(own, head).sum(axis=1) >= (own >= 0).sum(axis=1)
    blocks = [ItemBlock(head, np.flatnonzero(is_solved))] if is_solved.any() else []
    block_of = np.where(is_solved | (counts == 0), -2, -1)
    _grow_blocks(read_only(order), read_only(neighbours), block_of)
    rest = np.argsort(block_of, kind="stable")[(block_of < 0).sum() :]
    for targets in np.split(rest, np.flatnonzero(np.diff(block_of[rest])) + 1):
        near = neighbours[targets]
        blocks.append(ItemBlock(np.union1d(targets, near[near >= 0]), targets))
    return blocks


def _nearest_items(by_item: csc_array) -> Array:
    """Each item's neighbours by shrunken cosine, padded with -1."""
    lengths = read_only(np.sqrt(by_item.power(2).sum(axis=0)), np.float64)
    neighbours = np.full((len(lengths), _NEIGHBOURS), -1)
    columns, rows = compressed(by_item), compressed(by_item.tocsr())
    parallel_map(
        lambda span: _find_neighbours(columns, rows, lengths, span.start, neighbours[span]),
        row_slices(len(lengths), _ITEMS_AT_ONCE),
    )
    return neighbours


@kernel
def _find_neighbours(
    columns: tuple[Array, ...], rows: tuple[Array, ...], lengths: Array, first: int, neighbours: Array
) -> None:
    (item_starts, users, item_values), (user_starts, items, user_values) = columns, rows
    products, touched = np.zeros(len(lengths)), np.empty(len(lengths), np.int64)
    for item in range(first, first + len(neighbours)):
        n_touched = 0
        for cell in range(item_starts[item], item_starts[item + 1]):
            user = np.int64(users[cell])
            for other in range(user_starts[user], user_starts[user + 1]):
                if products[items[other]] == 0:
                    touched[n_touched] = items[other]
                    n_touched += 1
                products[items[other]] += item_values[cell] * user_values[other]
        leaders, scores = neighbours[item - first], np.zeros(neighbours.shape[1])
        for other in touched[:n_touched]:
            if other != item:
                offer(leaders, scores, other, products[other] / (lengths[item] * lengths[other] + _SHRINKAGE))
            products[other] = 0


@kernel
def _grow_blocks(order: Array, neighbours: Array, block_of: Array) -> None:
    """Number the block of each item marked -1. A block grows breadth first, until it and its neighbours fill it."""
    seen_in, queue = np.full(len(block_of), -1), np.empty(_BLOCK_ITEMS + _NEIGHBOURS + 1, np.int64)
    block = size = 0
    for seed in order:
        if block_of[seed] != -1:
            continue
        place = size
        seen_in[seed], queue[size] = block, seed
        size += 1
        while place < size:
            item = queue[place]
            place += 1
            if block_of[item] != -1:
                continue
            block_of[item] = block
            for other in neighbours[item]:
                if other >= 0 and seen_in[other] != block:
                    seen_in[other], queue[size] = block, other
                    size += 1
            if size >= _BLOCK_ITEMS:
                block, size = block + 1, 0
