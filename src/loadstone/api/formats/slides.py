"""The findings as a PowerPoint deck."""

from pathlib import Path

from loadstone.api.formats.content import ExportContent
from loadstone.base.progress import step
from loadstone.render.slides.deck import write_slides
from loadstone.render.slides.template import Template


def write(content: ExportContent, path: Path) -> None:
    step("Writing the slides")
    write_slides(content.findings, content.picture, Template(content.template), path)
