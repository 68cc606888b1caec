"""What a test for groups hands back."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.stability import agreement

_COUNT_QUANTILE = 0.67


@dataclass(frozen=True, kw_only=True)
class Gap:
    """The clearest gap that a test saw, or the nearest thing to one."""

    depth: float  # the density in it, as a share of the lower peak's
    positions: Array | None = None  # the rows on either side, with their centres at 0 and 1, if a line shows it
    column: int | None = None  # the column that holds it, if it was found in one alone
    trait_depth: float | None = None  # the depth that a smooth trait would give to the same answers


@dataclass(frozen=True, kw_only=True)
class NaturalGroups:
    """The groups that thin stretches cut off from each other. They are only likely unless `is_sure`."""

    labels: Array  # -1 for the few rows in no group
    test: Literal["valleys", "density", "classes"]
    margin: float  # in standard errors, by which the evidence passes the bar for any groups; negative if it falls short
    gap: Gap | None = None
    counts: tuple[int, ...] = ()  # that several tries of the test gave
    core: Array | None = None  # where density was measured: the rows whose neighbours are all in their own group

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def is_sure(self) -> bool:
        return self.margin > 0 and self.count > 1

    @classmethod
    def none(cls, n_rows: int, test: Literal["valleys", "density", "classes"]) -> "NaturalGroups":
        return cls(labels=np.zeros(n_rows, np.intp), test=test, margin=-np.inf)


def middle_answer(tries: list[NaturalGroups]) -> NaturalGroups:
    """The middle evidence of several tries, with the groups of a count near the top.

    A try that goes wrong nearly always joins two groups, and hardly ever splits one.
    """
    by_margin = sorted(tries, key=lambda groups: groups.margin)
    count = sorted(groups.count for groups in tries)[int(_COUNT_QUANTILE * len(tries))]
    most_typical = max(
        (groups for groups in by_margin if groups.count == count),
        key=lambda groups: sum(agreement(groups.labels, other.labels) for other in tries),
    )
    return replace(
        by_margin[len(tries) // 2], labels=most_typical.labels, counts=tuple(groups.count for groups in tries)
    )
