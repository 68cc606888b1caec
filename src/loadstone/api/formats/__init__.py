"""The registry of the output formats that the `format` option adds. It loads no heavy library.

A format is a line in `FORMATS` and a module here with `write(content: ExportContent, path: Path)`. The module, and
so its library, is imported only when the format is written.
"""

import importlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, suggestion

if TYPE_CHECKING:
    from loadstone.api.formats.content import ExportContent

CHARTS = "charts"


@dataclass(frozen=True, kw_only=True)
class OutputFormat:
    """One format's entry in the registry."""

    title: str  # of its download in the app
    path: str  # in the output folder; * stands for each chart's key
    module: str
    needs_all_rows: bool = False  # in memory at once

    @property
    def is_single_file(self) -> bool:
        return "*" not in self.path

    def writes(self, name: str) -> bool:
        """Whether a path within the output folder could be one of this format's files."""
        return bool(re.fullmatch(re.escape(self.path).replace(r"\*", r"[\w-]+"), name))

    def write(self, content: "ExportContent", folder: Path) -> None:
        importlib.import_module(f"{__name__}.{self.module}").write(content, folder / self.path)


FORMATS = {
    "docx": OutputFormat(title="Word", path="report.docx", module="word"),
    "pptx": OutputFormat(title="PowerPoint", path="slides.pptx", module="slides"),
    "xlsx": OutputFormat(title="Excel", path="results.xlsx", module="excel", needs_all_rows=True),
    "sav": OutputFormat(title="SPSS", path="rows.sav", module="spss", needs_all_rows=True),
    "sql": OutputFormat(title="SQL", path="score.sql", module="sql"),
    "svg": OutputFormat(title="SVG", path=f"{CHARTS}/*.svg", module="pictures"),
    "png": OutputFormat(title="PNG", path=f"{CHARTS}/*.png", module="pictures"),
}


def parse_formats(given: str | Iterable[str]) -> tuple[str, ...]:
    """The keys of the formats that a user named, each once. An unknown one is an `OptionError`."""
    typed = given.split(",") if isinstance(given, str) else given
    names = tuple(dict.fromkeys(name for word in typed if (name := fold(str(word)).lstrip("."))))
    for name in names:
        if name not in FORMATS:
            advice = suggestion(name, list(FORMATS))
            if name in ("html", "csv"):
                advice = f"The HTML report and the rows are always written. {advice}"
            raise OptionError(f"{mention('format')} cannot be {name!r}. {advice}", "format")
    return names


def check_template(template: Path | None) -> None:
    """Refuse, before any work, a template that slides cannot be made on."""
    if template is not None:
        from loadstone.render.slides.template import Template

        Template(template)


def single_files(formats: Iterable[str]) -> dict[str, OutputFormat]:
    """The formats that write one file, by its name. The names of charts are not known until the study has run."""
    return {FORMATS[name].path: FORMATS[name] for name in formats if FORMATS[name].is_single_file}


def is_format_file(name: str) -> bool:
    return any(entry.writes(name) for entry in FORMATS.values())


def write_formats(formats: Collection[str], content: "ExportContent", folder: Path) -> None:
    for name, entry in FORMATS.items():
        if name in formats:
            entry.write(content, folder)
