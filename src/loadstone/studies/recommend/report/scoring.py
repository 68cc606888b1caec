"""The report on pairs of person and item that a saved model has scored."""

from collections.abc import Mapping

from loadstone.base.formatting import figure
from loadstone.base.words import count
from loadstone.findings.model import Findings, Section, report_table
from loadstone.numerics.summaries import Summary
from loadstone.studies.common.data_checks import engine_notes
from loadstone.studies.common.scoring_report import ScoringReport
from loadstone.studies.recommend.check_types import UNSEEN_PAIRS
from loadstone.tables.table import Table


def scoring_findings(table: Table, by_basis: Mapping[str, Summary], *, columns: list[str], rank: int) -> Findings:
    """The report on scored pairs. `by_basis` sums up their predictions, those of known pairs first."""
    n_known, *n_others = (summary.count for summary in by_basis.values())
    if n_unseen := sum(n_others):
        unseen = UNSEEN_PAIRS.warning(f"The person or the item is new in {count(n_unseen, 'row')}.")
    else:
        unseen = UNSEEN_PAIRS.passed("The model knows every person and item.")
    rows = [
        (basis.capitalize(), summary.count, summary.mean if summary.count else None)
        for basis, summary in by_basis.items()
    ]
    headings = [("Based on", str), ("Rows", figure), ("Mean prediction", figure)]
    bases = report_table("predictions", "What each prediction rests on", headings, rows)
    report = ScoringReport(
        study="recommend",
        title="Predicted ratings",
        headline=f"Ratings predicted for {count(n_known + n_unseen, 'pair')}",
        lead="The report made with the model says how far to trust them.",
        summary={"rank": rank},
        sections=[Section("predictions", "The predictions", [bases])],
    )
    return report.findings(table, n_known + n_unseen, columns, [unseen, *engine_notes(table)])
