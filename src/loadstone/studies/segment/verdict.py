"""Are the segments real? The test for distinct groups, and the verdict that follows from it and their stability."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.natural import FEWEST_ROWS, NaturalGroups, natural_groups
from loadstone.numerics.groups.stability import STABLE, contingency_table
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records

TESTED_ROWS = 5_000


@dataclass(frozen=True)
class GroupTest:
    """The result of the test for distinct groups."""

    groups: NaturalGroups | None  # None if there was too little to test
    columns: list[str]

    @property
    def count(self) -> int:
        return self.groups.count if self.groups else 1


def look_for_groups(recipe: Recipe, records: Records, seed: int) -> GroupTest:
    """Categories and flags are lumps by nature, so only the other numbers are tested."""
    tested = [place for place, step in enumerate(recipe.numbers) if not step.is_flag]
    names = [recipe.numbers[place].variable.name for place in tested]
    if not tested or len(records) < FEWEST_ROWS:
        return GroupTest(None, names)
    numbers = recipe.scaled_numbers(records, slice(TESTED_ROWS))
    return GroupTest(natural_groups(numbers[:, tested], seed, np.delete(numbers, tested, axis=1)), names)


@dataclass(frozen=True)
class Verdict:
    """Whether the segments are distinct groups, a reproducible cut, or an arbitrary one."""

    test: GroupTest
    stability: Array  # of each segment
    n_rows: int
    agreement: float  # of the segments with the groups, whichever are the finer

    @classmethod
    def of(cls, test: GroupTest, labels: Array, stability: Array, n_rows: int) -> "Verdict":
        if test.groups is None or test.count < 2:
            return cls(test, stability, n_rows, 1.0)
        rows = np.flatnonzero(test.groups.labels >= 0)
        shared = contingency_table(test.groups.labels[rows], labels[rows], (test.count, len(stability)))
        return cls(test, stability, n_rows, float(shared.max(axis=int(test.count > len(stability))).sum() / len(rows)))

    @property
    def kind(self) -> str:
        is_stable = self.stability.min() >= STABLE and self.n_rows >= FEWEST_ROWS  # resamples of a handful say little
        return "distinct" if self.test.count > 1 else "reproducible" if is_stable else "arbitrary"
