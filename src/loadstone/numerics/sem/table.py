"""The parameter table: one row for each parameter, and one cell of that row for each group."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.syntax import ModelSpecification

FIXED = -1
# Rows stand in this order, so that each kind of parameter is a slice.
_KINDS = {"=~": 0, "~": 0, "~~": 1, "~1": 2, "|": 3, "~*~": 4}


class Parameter(NamedTuple):
    lhs: str
    op: str
    rhs: str

    @property
    def kind(self) -> int:
        return _KINDS[self.op]

    @property
    def ends(self) -> tuple[str, str]:
        """Its row and column in its matrix. A path runs from the second to the first."""
        if self.op == "=~":
            return self.rhs, self.lhs
        return self.lhs, self.rhs if self.op in ("~", "~~") else self.lhs

    def __str__(self) -> str:
        return " ".join(self).strip()


@dataclass(frozen=True, kw_only=True, eq=False)
class ParameterTable:
    """A whole model. Cells are arrays of groups x rows, and those with one slot are one free parameter."""

    model: ModelSpecification
    rows: tuple[Parameter, ...]
    slots: Array  # FIXED, or the number of a free parameter
    fixed: Array  # NaN where the cell is free, or follows from the sample or from other cells
    labels: Array
    ordered: tuple[str, ...]
    has_means: bool

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.model.observed, *self.model.factors)

    @property
    def p(self) -> int:
        return len(self.model.observed)

    @property
    def n_groups(self) -> int:
        return len(self.slots)

    @cached_property
    def n_free(self) -> int:
        return len(np.unique(self.slots[self.slots != FIXED]))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.variables)}

    def positions(self, names: Iterable[str]) -> Array:
        return np.array([self._positions[name] for name in names], np.intp)

    @cached_property
    def i(self) -> Array:
        return self.positions(row.ends[0] for row in self.rows)

    @cached_property
    def j(self) -> Array:
        return self.positions(row.ends[1] for row in self.rows)

    @cached_property
    def _bounds(self) -> list[int]:
        return [int(bound) for bound in np.searchsorted([row.kind for row in self.rows], range(6))]

    @property
    def paths(self) -> slice:
        return slice(*self._bounds[0:2])

    @property
    def covariances(self) -> slice:
        return slice(*self._bounds[1:3])

    @property
    def intercepts(self) -> slice:
        return slice(*self._bounds[2:4])

    @property
    def thresholds(self) -> slice:
        return slice(*self._bounds[3:5])

    @property
    def scales(self) -> slice:
        return slice(*self._bounds[4:6])

    @cached_property
    def row_of(self) -> dict[tuple[str, str, str], int]:
        return {row: place for place, row in enumerate(self.rows)}

    def rows_with(self, op: str) -> Array:
        return np.array([place for place, row in enumerate(self.rows) if row.op == op], np.intp)

    @cached_property
    def variances(self) -> Array:
        """The row of each variable's variance, or residual variance."""
        return np.array([self.row_of[name, "~~", name] for name in self.variables])

    @cached_property
    def given(self) -> Array:
        """The positions of the predictors whose moments are fixed at the sample's."""
        return self.positions(() if self.ordered else self.model.predictors)

    @cached_property
    def given_rows(self) -> Array:
        return np.flatnonzero(np.isin(self.i, self.given))

    def freeing(self, cells: Iterable[tuple[int, int]]) -> "ParameterTable":
        """The table in which each of these (group, row) is a parameter of its own."""
        slots, fixed, labels = self.slots.copy(), self.fixed.copy(), self.labels.copy()
        for slot, cell in enumerate(cells, slots.max() + 1):
            slots[cell], fixed[cell], labels[cell] = slot, np.nan, ""
        return replace(self, slots=slots, fixed=fixed, labels=labels)

    def equating(self, rows: Iterable[int]) -> "ParameterTable":
        """The table in which every group shares the first group's parameter, in these rows."""
        slots = self.slots.copy()
        for row in rows:
            for slot in slots[1:, row].copy():
                if FIXED not in (slot, slots[0, row]):
                    slots[slots == slot] = slots[0, row]
        return replace(self, slots=slots)

    def widened(self, added: Sequence[Parameter]) -> tuple["ParameterTable", Array]:
        """The table with more rows, fixed at 0; and the new place of each old row, then of each added one."""
        rows = (*self.rows, *added)
        order = np.argsort([row.kind for row in rows], kind="stable")

        def padded(cells: Array, value: object) -> Array:
            return np.hstack([cells, np.full((self.n_groups, len(added)), value, cells.dtype)])[:, order]

        wider = replace(
            self,
            rows=tuple(rows[place] for place in order),
            slots=padded(self.slots, FIXED),
            fixed=padded(self.fixed, 0),
            labels=padded(self.labels, ""),
        )
        return wider, np.argsort(order)
