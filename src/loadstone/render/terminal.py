"""Findings in a few lines of plain text."""

from loadstone.base.checks import Check
from loadstone.base.mentions import Spelling, mention, spell
from loadstone.base.words import printable
from loadstone.findings.model import Findings, ReportTable

_WIDEST = 48


def _caution(check: Check) -> str:
    return f"Caution: {check.text} {check.advice}".rstrip()


def render_text(findings: Findings) -> str:
    return "\n".join(
        printable(line) for line in [findings.headline, *findings.digest, *map(_caution, findings.warnings)]
    )


def render_inspection(
    headline: str, table: ReportTable, *, notes: list[str], checks: list[Check], spelling: Spelling
) -> str:
    """What `inspect` prints. Lines are not wrapped, so that they can be searched and piped."""
    rows = [[printable(spell(cell, spelling)) for cell in row] for row in (table.columns, *table.shown)]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    options = ", ".join(map(mention, ("numeric", "categorical", "id", "missing_values")))
    overrides = f"To override a guess: {options}, or the reading options in {mention('help')}."
    remarks = [*notes, *map(_caution, checks), overrides]
    return "\n".join(
        [printable(spell(headline, spelling)), "", *lines, "", *(printable(spell(line, spelling)) for line in remarks)]
    )
