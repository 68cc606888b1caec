"""Are the segments real? The test for distinct groups, and the verdict that follows from it and their stability."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.evidence import NaturalGroups
from loadstone.numerics.groups.natural import FEWEST_ROWS, natural_groups
from loadstone.numerics.groups.stability import STABLE, contingency_table
from loadstone.studies.segment.points import Points, Space

TESTED_ROWS = 5_000
LEAST_AGREEMENT = 0.8  # the share of rows on which segments and groups must agree
_CLOSE_MARGIN, _CLOSE_STABILITY = 0.5, 0.02
# A cut must explain this many times what it does in shuffled columns, and more by this many of their SDs.
_BASELINE_FACTOR, _BASELINE_SDS = 1.05, 3.5
_LEAST_GAIN = 0.03  # in the log-likelihood of a row


@dataclass(frozen=True)
class GroupTest:
    """The result of the test for distinct groups."""

    groups: NaturalGroups | None  # None if there was too little to test
    columns: list[str]  # the numbers that were tested
    n_categories: int

    @property
    def count(self) -> int:
        return self.groups.count if self.groups else 1

    @property
    def natural(self) -> NaturalGroups | None:
        """The groups, if there are any."""
        return self.groups if self.count > 1 else None


def look_for_groups(points: Points, seed: int) -> GroupTest:
    """The test is of the columns themselves, even where components are clustered."""
    recipe, records = points.space.recipe, points.records.head(TESTED_ROWS)
    space = Space(recipe)
    observations = Points(space, records, points.rows).observations
    flags = np.delete(recipe.scaled_numbers(records), space.continuous, axis=1)
    names = [recipe.numbers[place].variable.name for place in space.continuous]
    return GroupTest(natural_groups(observations, flags, seed), names, observations.codes.shape[1])


class ShuffledBaseline(NamedTuple):
    """What a cut explains in the rows, and with their columns shuffled apart.

    That is the mean share of a column's variance or, for a model of the rows, what it adds to a row's log-likelihood.
    """

    explained: float
    shuffled: Array
    is_likelihood: bool = False

    @property
    def bar(self) -> float:
        mean = self.shuffled.mean()
        least = mean + _LEAST_GAIN if self.is_likelihood else _BASELINE_FACTOR * mean
        return float(max(least, mean + _BASELINE_SDS * self.shuffled.std(ddof=1)))

    @property
    def is_beaten(self) -> bool:
        return self.explained > self.bar


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether the segments are distinct groups, a reproducible cut, or an arbitrary one."""

    test: GroupTest
    stability: Array  # of each segment
    baseline: ShuffledBaseline | None  # where there are no groups
    n_rows: int
    agreement: float  # of the segments with the groups, whichever are the finer

    @classmethod
    def of(
        cls, test: GroupTest, labels: Array, stability: Array, baseline: ShuffledBaseline | None, n_rows: int
    ) -> "Verdict":
        share = 1.0
        if groups := test.natural:
            rows = np.flatnonzero(groups.labels >= 0)
            shared = contingency_table(groups.labels[rows], labels[rows], (test.count, len(stability)))
            share = float(shared.max(axis=int(test.count > len(stability))).sum() / len(rows))
        return cls(test=test, stability=stability, baseline=baseline, n_rows=n_rows, agreement=share)

    @property
    def is_stable(self) -> bool:
        return bool(self.stability.min() >= STABLE) and self.n_rows >= FEWEST_ROWS  # resamples of a handful say little

    @property
    def kind(self) -> str:
        if self.test.natural:
            return "distinct"
        return "reproducible" if self.is_stable and self.baseline and self.baseline.is_beaten else "arbitrary"

    @property
    def has_close_gap(self) -> bool:
        """Whether the evidence for groups lies near the bar, on either side."""
        return self.test.groups is not None and abs(self.test.groups.margin) < _CLOSE_MARGIN

    @property
    def other_counts(self) -> list[int]:
        """The numbers of groups that the test's other tries gave, if a third of them or more disagree."""
        counts = self.test.natural.counts if self.test.natural else ()
        others = [count for count in counts if count != self.test.count]
        return sorted(set(others)) if 3 * len(others) >= len(counts) else []

    @property
    def has_close_cut(self) -> bool:
        """Whether a little more or less stability, or lead over shuffled columns, would change the verdict."""
        if self.baseline is None or self.n_rows < FEWEST_ROWS:
            return False
        lead, steadiness = self.baseline.explained / max(self.baseline.bar, 1e-300) - 1, self.stability.min() - STABLE
        return bool(abs(min(lead, steadiness)) < _CLOSE_STABILITY)
