"""The solutions for neighbouring numbers of segments, side by side."""

import numpy as np

from loadstone.base.formatting import percent
from loadstone.findings.model import Section, report_table
from loadstone.studies.segment.neighbouring import ROWS, Solution
from loadstone.studies.segment.segmentation import Segmentation


def neighbouring_sections(others: list[Solution], segments: Segmentation) -> list[Section]:
    if not others:
        return []
    own = Solution(segments.names, segments.profiles.shares, np.arange(segments.k))
    solutions = sorted([*others, own], key=lambda solution: len(solution.names))

    def cell(solution: Solution, segment: int) -> str:
        members = sorted(np.flatnonzero(solution.homes == segment), key=lambda i: -solution.shares[i])
        return "; ".join(f"{solution.names[i]} ({percent(solution.shares[i])})" for i in members) or "Joins another"

    note = "Each of the other segments stands beside the delivered one that holds most of its members."
    if segments.prepared.n_rows > ROWS:
        note += f" They are described from a random sample of {ROWS:,} {segments.noun.plural}."
    table = report_table(
        "neighbouring",
        "The solutions side by side",
        [(f"{len(each.names)} segments" + (", as delivered" if each is own else ""), str) for each in solutions],
        ([cell(each, segment) for each in solutions] for segment in range(segments.k)),
        note=note,
    )
    return [Section("neighbouring", "With fewer or more segments", [table])]
