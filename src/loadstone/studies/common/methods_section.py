"""The last section of a report: its methods in a paragraph that stands alone, and the works that it cites."""

from collections.abc import Iterable
from typing import NamedTuple

from loadstone.findings.model import Block, Bullets, Section, Text


class Reference(NamedTuple):
    """A published work."""

    authors: str  # as cited in a sentence: "Hu & Bentler"
    year: int
    entry: str  # in full, as in a list of references

    @property
    def cited(self) -> str:
        return f"{self.authors}, {self.year}"


def methods_section(text: str, references: Iterable[Reference]) -> Section:
    """Of `references`, only those that the text cites are listed."""
    entries = sorted({reference.entry for reference in references if reference.cited in text}, key=str.casefold)
    blocks: list[Block] = [Text(text)]
    if entries:
        blocks += [Text("References:"), Bullets(entries)]
    return Section("methods", "Methods", blocks)
