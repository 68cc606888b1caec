"""Linear algebra on the information of several groups.

A group's own parameters meet those of another only through the shared ones. So each group's block is solved alone,
and the shared parameters by the Schur complement, in time that grows with the number of groups and no faster.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.implied import diagonal, times, transposed
from loadstone.numerics.sem.table import FIXED

_RIDGE = 1e-11


def _unit_diagonal(stack: Array) -> tuple[Array, Array]:
    sizes = np.sqrt(np.abs(diagonal(stack)))[..., None]
    sizes = np.where(sizes > 0, sizes, 1)
    return stack / sizes / transposed(sizes), sizes


def solve(stack: Array, right: Array) -> Array:
    """Solve symmetric systems whatever the units of their parameters, even if nearly singular."""
    scaled, sizes = _unit_diagonal(stack)
    return np.linalg.solve(scaled + _RIDGE * np.eye(stack.shape[-1]), right / sizes) / sizes


@dataclass(frozen=True)
class CellMatrix:
    """A symmetric matrix over all cells. For groups g and h it is link[g] core link[h]', plus own[g] if g = h."""

    own: Array
    link: Array
    core: Array

    @cached_property
    def within(self) -> Array:
        """The block of each group with itself."""
        return self.own + self.link @ self.core @ transposed(self.link)

    def among(self, groups: Array, rows: Array) -> Array:
        """The dense matrix of some cells."""
        link = self.link[groups, rows]
        return self.own[groups[:, None], rows[:, None], rows] * (groups[:, None] == groups) + link @ self.core @ link.T

    def sandwich(self, meat: Array) -> "CellMatrix":
        """This matrix on both sides of one that has only a block for each group."""
        linked = meat @ self.link
        inner = self.core @ (transposed(self.link) @ linked).sum(axis=0) @ self.core
        core = np.block([[inner, self.core], [self.core, np.zeros_like(inner)]])
        return CellMatrix(self.own @ meat @ self.own, np.concatenate([self.link, self.own @ linked], axis=-1), core)

    def trace(self, blocks: Array) -> float:
        """The trace of its product with a matrix that has only a block for each group."""
        return float((self.within * blocks).sum())

    def __sub__(self, other: "CellMatrix") -> "CellMatrix":
        link = np.concatenate([self.link, other.link], axis=-1)
        return CellMatrix(self.own - other.own, link, linalg.block_diag(self.core, -other.core))


class FreeParameters:
    """The map from free parameters to cells: `own` for those of one group, and `shared` for the rest."""

    def __init__(self, slots: Array) -> None:
        used = [np.unique(group[group != FIXED]) for group in slots]
        numbers, uses = np.unique(np.concatenate(used), return_counts=True)
        shared = numbers[uses > 1]
        own = [np.setdiff1d(group, shared, assume_unique=True) for group in used]
        padded = np.full((len(slots), max(map(len, own))), FIXED - 1)
        for g, group in enumerate(own):
            padded[g, : len(group)] = group
        self.own = (slots[:, :, None] == padded[:, None, :]).astype(float)
        self.shared = (slots[:, :, None] == shared).astype(float)
        self._is_padding = padded < FIXED

    def step(self, information: Array, gradient: Array) -> Array:
        """The Newton step, by cell."""
        own, shared = transposed(self.own), transposed(self.shared)
        rows = own @ information
        cross = rows @ self.shared
        solved = solve(rows @ self.own, np.concatenate([own @ gradient[..., None], cross], axis=-1))
        if not self.shared.size:
            return -times(self.own, solved[..., 0])
        absorbed = transposed(cross) @ solved
        schur = (shared @ information @ self.shared - absorbed[..., 1:]).sum(axis=-3, keepdims=True)
        common = solve(schur, (shared @ gradient[..., None] - absorbed[..., :1]).sum(axis=-3, keepdims=True))
        return -(self.own @ (solved[..., :1] - solved[..., 1:] @ common) + self.shared @ common)[..., 0]

    def _eliminated(self, information: Array) -> tuple[Array, Array, Array]:
        own = self.own @ solve(transposed(self.own) @ information @ self.own, transposed(self.own))
        link = self.shared - own @ (information @ self.shared)
        return own, link, (transposed(link) @ information @ link).sum(axis=0)

    def inverse(self, information: Array) -> CellMatrix:
        own, link, schur = self._eliminated(information)
        return CellMatrix(own, link, solve(schur, np.eye(len(schur))))

    def null_direction(self, information: Array, zero: float) -> Array | None:
        """A move of the cells that changes nothing, if there is one."""
        blocks, sizes = _unit_diagonal(transposed(self.own) @ information @ self.own)
        if blocks.size:
            values, axes = np.linalg.eigh(blocks + self._is_padding[:, None, :] * np.eye(blocks.shape[-1]))
            if values.min() < zero:
                return times(self.own, axes[..., 0] / sizes[..., 0]) * (values[:, :1] < zero)
        if not self.shared.size:
            return None
        _, link, schur = self._eliminated(information)
        _, sizes = _unit_diagonal((transposed(self.shared) @ information @ self.shared).sum(axis=0))
        values, axes = np.linalg.eigh(schur / sizes / sizes.T)
        return link @ (axes[:, 0] / sizes[:, 0]) if values[0] < zero else None
