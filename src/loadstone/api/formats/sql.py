"""The model as a query that scores rows where they live."""

from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import step


def write(content: ExportContent, path: Path) -> None:
    step("Writing the query")
    path.write_text(content.query, "utf-8", newline="\n")
