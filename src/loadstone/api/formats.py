"""The files that `--format` adds. Each library is loaded only when its format is asked for."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from loadstone.base.errors import OptionError
from loadstone.base.mentions import as_words, mention
from loadstone.base.progress import step, stop_if_cancelled
from loadstone.base.words import fold, suggestion

if TYPE_CHECKING:
    from loadstone.api.request import Request
    from loadstone.studies.outcome import Outcome
    from loadstone.tables.table import Table

CHARTS = "charts"
_FILES = {"docx": "report.docx", "xlsx": "results.xlsx", "sav": "rows.sav"}
_PICTURES = ("svg", "png")


def parse_formats(given: str | Iterable[str]) -> tuple[str, ...]:
    known = [*_FILES, *_PICTURES]
    typed = given.split(",") if isinstance(given, str) else given
    names = tuple(dict.fromkeys(name for word in typed if (name := fold(str(word)).lstrip("."))))
    for name in names:
        if name not in known:
            always = "The HTML report and the rows are always written. " * (name in ("html", "csv"))
            raise OptionError(f"{mention('format')} cannot be {name!r}. {always}{suggestion(name, known)}", "format")
    return names


def requested_formats(request: "Request") -> tuple[str, ...]:
    return parse_formats(getattr(request.options, "format", ()))


def files_of(formats: Iterable[str]) -> list[str]:
    """The names that are known before the study has run, which those of charts are not."""
    return [_FILES[name] for name in formats if name in _FILES]


def format_of(name: str) -> str:
    return next(format for format, file in _FILES.items() if file == name)


def is_format_file(name: str) -> bool:
    return name in _FILES.values() or bool(re.fullmatch(rf"{CHARTS}/[\w-]+\.(?:{'|'.join(_PICTURES)})", name))


def write_formats(formats: tuple[str, ...], table: "Table", outcome: "Outcome", place: Path) -> None:
    findings = outcome.findings.spelled(as_words)
    if {"docx", *_PICTURES} & set(formats):
        from loadstone.render.pictures import Picture

        step("Drawing the charts")
        pictures = {}
        for key, chart in findings.charts.items():
            stop_if_cancelled()
            pictures[key], stem = Picture(chart), re.sub(r"[^\w-]", "_", key)
            for ending in set(formats) & set(_PICTURES):
                pictures[key].save(place / CHARTS / f"{stem}.{ending}")
    if "docx" in formats:
        from loadstone.render.word import write_word

        step("Writing the Word report")
        write_word(findings, pictures, place / _FILES["docx"])
    if {"xlsx", "sav"} & set(formats):
        from loadstone.tables.writers.rows import in_one_frame
        from loadstone.tables.writers.typed import typed_columns

        columns = typed_columns(table, in_one_frame(table, outcome.results))
    if "xlsx" in formats:
        from loadstone.render.excel import write_excel

        step("Writing the Excel workbook")
        write_excel(findings, columns, place / _FILES["xlsx"])
    if "sav" in formats:
        from loadstone.tables.writers.spss import write_spss

        step("Writing the SPSS file")
        write_spss(columns, place / _FILES["sav"])
