"""The reports on new rows that a saved model has scored."""

from collections.abc import Iterator, Mapping

from loadstone.base.checks import Check
from loadstone.base.formatting import figure
from loadstone.base.words import count
from loadstone.findings.model import Findings, Section, report_table
from loadstone.numerics.summaries import Summary
from loadstone.studies.common.check_types import MISSING_CODES
from loadstone.studies.common.data_checks import engine_notes
from loadstone.studies.common.scoring_report import ScoringReport
from loadstone.studies.recommend.check_types import UNSEEN_PAIRS
from loadstone.studies.recommend.new_people import NewLists
from loadstone.tables.table import Table

_TRUST = "The report made with the model says how far to trust them."


def _lists_lead(lists: NewLists) -> str:
    text = f"recommendations.csv has lists for {count(lists.recommendations['user'].n_unique(), 'person', 'people')}."
    if lists.n_new_people:
        text += (
            f" The model had not met {lists.n_new_people:,} of those in this file, whose lists rest on their rows here."
        )
    if lists.n_returns:
        text += f" Returns and cancellations are not purchases, and were skipped: {count(lists.n_returns, 'row')}."
    return text


def _lists_section(lists: NewLists) -> Section:
    rows = lists.recommendations.group_by("based_on").len().sort("based_on").rows()
    headings = [("Based on", str), ("Recommendations", figure)]
    table = report_table("bases", "What each recommendation rests on", headings, ((b.capitalize(), n) for b, n in rows))
    return Section("lists", "The lists", [table])


def _checks(table: Table, lists: NewLists | None) -> Iterator[Check]:
    if lists and lists.n_off_scale:
        yield MISSING_CODES.warning(f"Ratings outside the model's range were skipped: {lists.n_off_scale:,}.", "")
    yield from engine_notes(table)


def list_findings(table: Table, lists: NewLists, *, columns: list[str], n_rows: int) -> Findings:
    """The report on lists alone, for purchases or for a row per person."""
    if lists.n_new_items:
        text = f"The item is new in {count(lists.n_new_items, 'row')}."
        unseen = UNSEEN_PAIRS.warning(text, "The lists take no account of those rows. To use them, fit again.")
    else:
        unseen = UNSEEN_PAIRS.passed("The model knows every item.")
    report = ScoringReport(
        study="recommend",
        title="Recommendations",
        headline=f"Lists made for {count(lists.recommendations['user'].n_unique(), 'person', 'people')}",
        lead=f"{_lists_lead(lists)} {_TRUST}",
        summary={"people": lists.n_people, "new_people": lists.n_new_people},
        sections=[_lists_section(lists)],
    )
    return report.findings(table, n_rows, columns, [unseen, *_checks(table, lists)])


def pair_findings(
    table: Table, by_basis: Mapping[str, Summary], lists: NewLists | None, *, columns: list[str], rank: int
) -> Findings:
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
        lead=f"{_lists_lead(lists)} {_TRUST}" if lists else _TRUST,
        summary={"rank": rank} | ({"people": lists.n_people, "new_people": lists.n_new_people} if lists else {}),
        sections=[Section("predictions", "The predictions", [bases]), *([_lists_section(lists)] if lists else [])],
    )
    return report.findings(table, n_known + n_unseen, columns, [unseen, *_checks(table, lists)])
