"""The findings and rows as an Excel workbook."""

from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import step
from loadstone.render.excel import write_excel


def write(content: ExportContent, path: Path) -> None:
    step("Writing the Excel workbook")
    write_excel(content.findings, content.columns, path)
