"""The sparse form of the item-item model: an item is regressed only on its nearest items, so no matrix is large."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only, row_slices
from loadstone.numerics.jit.kernel import inlined, kernel
from loadstone.numerics.ranking.leaders import offer

NEIGHBOURS = 40
_ITEMS_AT_ONCE = 2000
# Added below the cosine, so that two items with a single person in common are not twins.
_SHRINKAGE = 5.0
# Coordinate descent ends when no weight moves by more than this share of the largest.
_TOLERANCE, _MOST_SWEEPS = 1e-3, 100


def compressed(matrix: csr_array | csc_array) -> tuple[Array, Array, Array]:
    """A sparse matrix's starts, indices and values, in the one form that kernels take."""
    # Unsigned indices spare Numba its test for negative ones.
    return read_only(matrix.indptr, np.int64), read_only(matrix.indices, np.uint32), read_only(matrix.data, np.float32)


def nearest_items(by_item: csc_array) -> Array:
    """Each item's neighbours by shrunken cosine, padded with -1."""
    lengths = read_only(np.sqrt(by_item.power(2).sum(axis=0)), np.float64)
    neighbours = np.full((len(lengths), NEIGHBOURS), -1)
    columns, rows = compressed(by_item), compressed(by_item.tocsr())
    parallel_map(
        lambda span: _find_neighbours(columns, rows, lengths, span.start, neighbours[span]),
        row_slices(len(lengths), _ITEMS_AT_ONCE),
    )
    return neighbours


def local_weights(by_item: csc_array, targets: Array, neighbours: Array, penalty: float) -> tuple[Array, Array, Array]:
    """The target, source and weight from a ridge regression of each target on its row of `neighbours`."""
    columns, weights = compressed(by_item), np.zeros(neighbours.shape, np.float32)

    def regress(span: slice) -> None:
        own = (read_only(targets[span]), read_only(neighbours[span]))
        _regress_locally(columns, by_item.shape[0], *own, float(penalty), weights[span])

    parallel_map(regress, row_slices(len(targets), _ITEMS_AT_ONCE))
    rows, places = np.nonzero(weights)
    return targets[rows], neighbours[rows, places], weights[rows, places]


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
def _regress_locally(
    columns: tuple[Array, ...], n_users: int, targets: Array, neighbours: Array, penalty: float, weights: Array
) -> None:
    starts, users, values = columns
    gram = np.empty((NEIGHBOURS + 1, NEIGHBOURS + 1))
    # The cells read so far are chained by person. Those before `begun` belong to earlier targets.
    latest, begun, room = np.full(n_users, -1), 0, 0
    earlier, places, amounts = np.empty(room, np.int64), np.empty(room, np.uint8), np.empty(room, np.float32)
    members = np.empty(NEIGHBOURS + 1, np.int64)
    for row in range(len(targets)):
        n = n_cells = 0
        while n < NEIGHBOURS and neighbours[row, n] >= 0:
            members[n] = neighbours[row, n]
            n += 1
        members[n] = targets[row]
        for item in members[: n + 1]:
            n_cells += starts[item + 1] - starts[item]
        if n_cells > room:
            room = 2 * n_cells
            earlier, places, amounts = np.empty(room, np.int64), np.empty(room, np.uint8), np.empty(room, np.float32)
        gram[:] = 0
        read = 0
        for a in range(n + 1):
            for cell in range(starts[members[a]], starts[members[a] + 1]):
                earlier[read], places[read], amounts[read] = latest[users[cell]] - begun, a, values[cell]
                latest[users[cell]], link = begun + read, read
                while link >= 0:
                    gram[a, places[link]] += values[cell] * amounts[link]
                    link = earlier[link]
                read += 1
        begun += read
        _descend(gram, n, penalty, weights[row])


@inlined
def _descend(gram: Array, n: int, penalty: float, weights: Array) -> None:
    """Ridge weights by coordinate descent, from a lower triangle whose row `n` is the target's. It is overwritten."""
    for a in range(n):
        gram[a, a] += penalty
        for b in range(a):
            gram[b, a] = gram[a, b]
    for _ in range(_MOST_SWEEPS):
        moved = largest = 0.0
        for a in range(n):
            change = gram[n, a] / gram[a, a]
            weights[a] += change
            for b in range(n):
                gram[n, b] -= change * gram[a, b]
            moved, largest = max(moved, abs(change)), max(largest, abs(weights[a]))
        if moved <= _TOLERANCE * largest:
            break
