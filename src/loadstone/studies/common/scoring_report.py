"""The report on new rows that a saved model has given scores."""

import polars as pl

from loadstone.base.formatting import fixed
from loadstone.base.words import count
from loadstone.blocks.partitions import Partitions
from loadstone.findings.model import Check, CheckList, Findings, ReportTable, Section, report_table
from loadstone.numerics.summaries import Summary
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.data_report import data_checks, data_section, new_row_checks


def scored_findings(
    study: str,
    noun: str,
    prepared: Prepared,
    scores: Partitions[pl.DataFrame],
    names: dict[str, str],
    recipe: Recipe | None,
    shifts: tuple[ReportTable, list[Check]],
    notes: tuple[str, ...] = (),
) -> Findings:
    """`names` describes each score column. Every such score averaged 0 in the training rows."""
    checks = [*shifts[1], *new_row_checks(prepared), *data_checks(prepared)]
    summaries = scores.reduce(lambda part: [Summary.of(part[code].to_numpy()) for code in names])
    rows = [
        [*pair, own.count, own.mean, own.sd if own.count > 1 else None]
        for pair, own in zip(names.items(), summaries, strict=True)
    ]
    headings = [("Score", str), ("Name", str), ("Rows", "{:,}".format), ("Mean", fixed), ("SD", fixed)]
    if any(notes):
        headings, rows = [*headings, ("Action", str)], [[*row, note] for row, note in zip(rows, notes, strict=True)]
    table = report_table("scores", "Scores of the new rows", headings, rows)
    return Findings(
        study=study,
        title="Scored rows",
        source=prepared.table.origin.name,
        headline=f"{count(prepared.n_rows, 'row')} scored on {count(len(names), f'saved {noun}')}",
        lead=["Scores are on the model's own scale: 0 is the mean of the rows that it was built on."],
        highlights=[],
        summary=prepared.summary(checks, **{f"{noun}s": len(names)}),
        checks=checks,
        sections=[
            Section("scores", "The scores", [table, shifts[0]]),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, recipe, ["Means, scales and the handling of gaps are the saved model's."]),
        ],
        digest=[
            f"{code}  mean {shown[3]}  {name}" for (code, name), shown in zip(names.items(), table.shown, strict=True)
        ],
    )
