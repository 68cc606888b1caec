"""Puts values in Excel cells, so that numbers are numbers and text can only ever be text."""

import math
import re
from datetime import date, timedelta
from typing import Any

from loadstone.base.words import shortened
from loadstone.findings.model import Cell
from loadstone.render.office import xml_safe
from loadstone.tables.durations import duration_text

_LONGEST_CELL = 32_767  # UTF-16 units
_LONGEST_SHEET_NAME = 31
_FIRST_SAFE_DAY = (1900, 3, 1)  # Excel has no earlier dates, bar two months that it counts wrongly
_FIGURE = re.compile(r"(?:p )?([<>=]?) ?[-+−]?([^\w\s.\"]*)([\d,]*)(?:\.(\d+))?(e[-+]\d+)?(%|×| [^\W\d]{1,3})?")
_LETTERS = re.compile(r"(.*\S) ([A-Z]{1,25})")  # of significance


class WorkbookWriter:
    """An XlsxWriter workbook that reuses its formats and names its sheets validly."""

    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._formats: dict[tuple[tuple[str, Any], ...], Any] = {}
        self._taken = {"history"}  # Excel keeps this name for itself

    def cell_format(self, **properties: Any) -> Any:
        key = tuple(sorted(properties.items()))
        if key not in self._formats:
            self._formats[key] = self._workbook.add_format(properties)
        return self._formats[key]

    def add_sheet(self, wanted: str) -> Any:
        words = " ".join(re.sub(r"[\[\]:*?/\\]", " ", xml_safe(wanted).replace("'", "’")).split()) or "Table"
        name, number = _clipped(words, _LONGEST_SHEET_NAME), 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{_clipped(words, _LONGEST_SHEET_NAME - len(str(number)) - 1)} {number}"
        self._taken.add(name.casefold())
        sheet = self._workbook.add_worksheet(name)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        return sheet


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """Write a value by its type. XlsxWriter's own `write` would make formulas and links of some text."""
    if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):  # Excel keeps 15 digits
        sheet.write_number(row, column, value, style)
    elif isinstance(value, timedelta):
        if value < timedelta():  # Excel shows a negative time as ####
            sheet.write_string(row, column, duration_text(value), style)
        else:
            sheet.write_number(row, column, value / timedelta(days=1), style)
    elif isinstance(value, date) and (value.year, value.month, value.day) >= _FIRST_SAFE_DAY:
        sheet.write_datetime(row, column, value, style)
    else:
        _write_text(sheet, row, column, _clipped(xml_safe(str(value)), _LONGEST_CELL), style)


def as_shown(value: Cell, shown: str) -> tuple[Cell, str]:
    """A table's cell, and the number format that prints it as the report does. Words stay words."""
    if isinstance(value, float) and (marked := _LETTERS.fullmatch(shown)):
        cell, number_format = as_shown(value, marked[1])
        return (shown, "General") if isinstance(cell, str) else (cell, f'{number_format}" {marked[2]}"')
    match = _FIGURE.fullmatch(shown)
    if value is None or isinstance(value, str | bool) or not match or not (match[3] or match[4]):
        return shown, "General"
    bound, before, whole, decimals, exponent, after = match.groups("")
    places = len(decimals) + 1 if bound and after == "%" else len(decimals)
    digits = "0" if whole else "#"
    if "," in whole:
        digits = "#,##0"
    if places:
        digits += "." + "0" * places
    if exponent:
        digits += "E+00"
    return value, with_unit(digits, before or after.strip(), is_after=not before)


def with_unit(digits: str, unit: str, *, is_after: bool) -> str:
    if unit in ("", "%"):
        return digits + unit
    literal = re.sub(r'["\\]', "", xml_safe(unit))
    return f'{digits}" {literal}"' if is_after else f'"{literal}"{digits}'


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such text for its own markup and does not escape it, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *([style] if style else []))
    else:
        sheet.write_string(row, column, text, style)


def _clipped(text: str, most_units: int) -> str:
    if 2 * len(text) <= most_units or len(units := text.encode("utf-16-le")) <= 2 * most_units:
        return text
    kept = units[: 2 * most_units].decode("utf-16-le", "ignore")
    return shortened(text, len(kept))
