"""One ridge regression for each row of a matrix, or for each column.

A side's `terms` hold a line for each of its members: the offset, then the factors.
"""

from typing import NamedTuple, Self

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import BLOCK_OPERATIONS, Array, read_only, row_slices
from loadstone.numerics.jit.kernel import kernel

# Cells are gathered this many at a time, which keeps them in the nearest cache.
_GATHERED = 128
# An unknown that is this near to a combination of the earlier ones is set to zero.
_DEPENDENT = 1e-12


class CompressedCells(NamedTuple):
    """Cells grouped by row (CSR) or by column (CSC). Member i has those from `starts[i]` to `starts[i + 1]`."""

    starts: Array
    partners: Array
    values: Array

    @classmethod
    def of(cls, members: Array, partners: Array, values: Array, n_members: int) -> Self:
        starts = read_only(np.r_[0, np.bincount(members, minlength=n_members).cumsum()], np.int64)
        order = np.empty(len(members), np.int64)
        _group(read_only(members), starts[:-1].copy(), order)
        return cls(starts, read_only(partners[order]), read_only(values[order]))

    def regress(self, partner_terms: Array, offset_penalty: float, penalty: float) -> tuple[Array, float]:
        """The best terms given the other side's, and their squared error plus their penalties."""
        terms = np.empty((len(self.starts) - 1, partner_terms.shape[1]))
        penalties = np.full(terms.shape[1], penalty, np.float64)
        penalties[0] = offset_penalty
        inputs = (self.partners, self.values, read_only(partner_terms), read_only(penalties))

        def solve(span: slice) -> float:
            return _regress(self.starts[span.start : span.stop + 1], *inputs, terms[span])

        return terms, sum(parallel_map(solve, self._blocks(terms.shape[1])))

    def _blocks(self, n_terms: int) -> list[slice]:
        """Runs of members with about as many cells each, since a few members may own most of them."""
        cells = row_slices(len(self.values), BLOCK_OPERATIONS // (500 + 10 * n_terms**2))
        edges = [0, *(int(self.starts.searchsorted(run.start)) for run in cells[1:]), len(self.starts) - 1]
        return list(map(slice, edges, edges[1:]))


@kernel
def _group(members: Array, next_places: Array, order: Array) -> None:
    for cell in range(len(members)):
        order[next_places[members[cell]]] = cell
        next_places[members[cell]] += 1


@kernel
def _regress(
    starts: Array, partners: Array, values: Array, partner_terms: Array, penalties: Array, terms: Array
) -> float:
    n_terms = len(penalties)
    # The design, transposed: ones for the offset, the partners' factors, and last the target.
    design = np.ones((n_terms + 1, _GATHERED))
    products = np.empty((n_terms + 1, n_terms + 1))
    loss = 0.0
    for member in range(len(terms)):
        products[:] = 0.0
        for first in range(starts[member], starts[member + 1], _GATHERED):
            count = min(_GATHERED, starts[member + 1] - first)
            for cell in range(count):
                partner = partners[first + cell]
                design[n_terms, cell] = values[first + cell] - partner_terms[partner, 0]
                for a in range(1, n_terms):
                    design[a, cell] = partner_terms[partner, a]
            for a in range(n_terms + 1):
                for b in range(a + 1):
                    product = 0.0
                    for cell in range(count):
                        product += design[a, cell] * design[b, cell]
                    products[a, b] += product
        loss += _solve(products, penalties, terms[member])
    return loss


@kernel
def _solve(products: Array, penalties: Array, solution: Array) -> float:
    """Cholesky's method on a lower triangle whose last row is the target's. Returns the least loss."""
    n = len(penalties)
    loss = products[n, n]
    for a in range(n):
        diagonal = pivot = products[a, a] + penalties[a]
        for k in range(a):
            pivot -= products[a, k] ** 2
        # An infinite penalty fails this test too, and so leaves its term at zero.
        reciprocal = 1 / np.sqrt(pivot) if pivot > _DEPENDENT * diagonal else 0.0
        products[a, a] = reciprocal
        for b in range(a + 1, n + 1):
            entry = products[b, a]
            for k in range(a):
                entry -= products[b, k] * products[a, k]
            products[b, a] = entry * reciprocal
        loss -= products[n, a] ** 2
    for a in range(n - 1, -1, -1):
        entry = products[n, a]
        for b in range(a + 1, n):
            entry -= products[b, a] * solution[b]
        solution[a] = entry * products[a, a]
    return loss
