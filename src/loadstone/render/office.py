"""What the Word, Excel and picture writers share."""

import re

from loadstone.findings.model import ReportTable

STATUS_WORDS = {"passed": "OK", "note": "Note", "warning": "Caution"}

_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """The text with a space for each control code but tab and newline. XML cannot hold most, even escaped."""
    return text if text.isprintable() else _CONTROL_CODES.sub(" ", text.replace("\r\n", "\n"))


def figure_columns(table: ReportTable) -> list[bool]:
    """Which columns hold mostly numbers, and so line up on the right."""
    columns = ([row[i] for row in table.rows if row[i] not in (None, "")] for i in range(len(table.columns)))
    return [2 * sum(isinstance(value, str | bool) for value in column) <= len(column) for column in columns]
