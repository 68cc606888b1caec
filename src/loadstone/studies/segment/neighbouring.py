"""The segments that one fewer and one more would give, by the same method."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.groups.stability import contingency_table
from loadstone.prepare.prepared import Prepared
from loadstone.studies.segment.methods.base import Method
from loadstone.studies.segment.naming import name_segments
from loadstone.studies.segment.profiles import profile

ROWS = 2_000
_MOST_SEGMENTS, _MOST_COLUMNS = 10, 30


class Solution(NamedTuple):
    """Another number of segments, each under the delivered segment that most of its rows are in."""

    names: list[str]
    shares: Array
    homes: Array


def neighbouring_solutions(
    prepared: Prepared, method: Method, labels: Array, k: int, telling: list[str]
) -> list[Solution]:
    """`labels` are the delivered segments of the sample, and `telling` the columns with the most telling first."""
    batch, recipe = prepared.sample.head(min(ROWS, len(method.sample))), method.sample.space.recipe
    variables, solutions = [v for v in prepared.variables if v.name in telling[:_MOST_COLUMNS]], []
    most = min(count_distinct_rows(method.sample.rows, k + 1), len(batch) // 2)
    for other in (k - 1, k + 1) if k <= _MOST_SEGMENTS else ():
        if 2 <= other <= most and len(np.unique(own := method.sample_labels(other)[: len(batch)])) == other:
            profiles = profile(variables, Dataset.of(batch), recipe, Dataset.of(own), other)
            homes = contingency_table(own, labels[: len(batch)], (other, k)).argmax(axis=1)
            solutions.append(Solution(name_segments(profiles), profiles.shares, homes))
    return solutions
