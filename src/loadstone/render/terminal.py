"""Findings in a few lines of plain text."""

from loadstone.base.words import printable
from loadstone.findings.model import Findings


def render_text(findings: Findings) -> str:
    cautions = [f"Caution: {check.text} {check.advice}".rstrip() for check in findings.warnings]
    return "\n".join(printable(line) for line in [findings.headline, *findings.digest, *cautions])
