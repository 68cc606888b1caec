"""The rows as an SPSS file."""

from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import step
from loadstone.tables.writers.spss import write_spss


def write(content: ExportContent, path: Path) -> None:
    step("Writing the SPSS file")
    write_spss(content.columns, path)
