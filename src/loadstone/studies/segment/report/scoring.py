"""The report on new rows that a saved model has put in segments."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.words import count, listing
from loadstone.findings.model import Findings, Section, report_table
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.segment.check_types import SEGMENT_SHIFT
from loadstone.studies.segment.report.description import cards_section, differences_section, digest
from loadstone.studies.segment.report.map import map_section
from loadstone.studies.segment.report.members import member_sections
from loadstone.studies.segment.report.usage import unusual_section
from loadstone.studies.segment.segmentation import Segmentation

_FEWEST_FOR_SHIFT = 20


def _size_check(segments: Segmentation, trained_shares: tuple[float, ...], trained_rows: int) -> Check:
    """A change counts if it is beyond chance, and at least a quarter of the segment or five points."""
    then, now, n_rows = np.array(trained_shares), segments.profiles.shares, segments.prepared.n_rows
    chance = 3 * np.sqrt(then * (1 - then) * (1 / n_rows + 1 / max(trained_rows, 1)))
    moved = np.flatnonzero(np.abs(now - then) > np.maximum(chance, np.minimum(0.05, then / 4)))
    if n_rows < _FEWEST_FOR_SHIFT:
        return SEGMENT_SHIFT.note(
            f"The segments' sizes were not tested, since that takes {_FEWEST_FOR_SHIFT} rows.", ""
        )
    if not len(moved):
        return SEGMENT_SHIFT.passed("No segment's size has shifted beyond chance.")
    changes = listing(f"segment {i + 1} from {percent(then[i])} to {percent(now[i])}" for i in moved)
    return SEGMENT_SHIFT.warning(f"Sizes have shifted: {changes}.")


def scoring_findings(
    rows: NewRows, segments: Segmentation, *, trained_shares: tuple[float, ...], trained_rows: int, natural_groups: bool
) -> Findings:
    sizes, profiles = _size_check(segments, trained_shares, trained_rows), segments.profiles
    headings = [
        ("Segment", str),
        ("Name", str),
        ("Rows", "{:,}".format),
        ("Share now", percent),
        ("Share when built", percent),
    ]
    cells = zip(range(1, segments.k + 1), segments.names, profiles.sizes, profiles.shares, trained_shares, strict=True)
    report = ScoringReport(
        study="segment",
        headline=f"{count(segments.prepared.n_rows, 'row')} placed in {segments.k} saved segments",
        lead=f"{segments.classifier.rule} {sizes.text}" if sizes.status != "warning" else segments.classifier.rule,
        summary={"segments": segments.k, "natural_groups": natural_groups, "unusual_rows": segments.totals.n_unusual},
        checks=[sizes],
        sections=[
            cards_section(segments),
            *member_sections(segments),
            Section("shifts", "Now and then", [report_table("shifts", "Segment sizes", headings, cells), rows.shifts]),
            differences_section(segments),
            map_section(segments),
            unusual_section(segments),
        ],
        digest=[*digest(segments), *([sizes.text] if sizes.status == "note" else [])],
    )
    return rows.findings(report, segments.recipe, "Caps, logs, scales and the filling of gaps are the saved model's.")
