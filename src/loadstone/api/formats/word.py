"""The report as a Word document."""

from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import step
from loadstone.render.word import write_word


def write(content: ExportContent, path: Path) -> None:
    pictures = content.pictures  # drawing them is a step of its own
    step("Writing the Word report")
    write_word(content.findings, pictures, path)
