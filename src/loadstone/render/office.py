"""What the Word, Excel, slide and picture writers share."""

import io
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loadstone.base.version import __version__
from loadstone.base.words import printable, shortened
from loadstone.findings.model import Findings, ReportTable

STATUS_WORDS = {"passed": "OK", "note": "Note", "warning": "Caution"}

_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """The text with a space for each control code but tab and newline. XML cannot hold most, even escaped."""
    return text if text.isprintable() else _CONTROL_CODES.sub(" ", text.replace("\r\n", "\n"))


def figure_columns(table: ReportTable) -> list[bool]:
    """Which columns hold mostly numbers, and so line up on the right."""
    columns = ([row[i] for row in table.rows if row[i] not in (None, "")] for i in range(len(table.columns)))
    return [2 * sum(isinstance(value, str | bool) for value in column) <= len(column) for column in columns]


def column_widths(widths: list[tuple[float, float]], total: float) -> list[float]:
    """Widths that fill `total`, from the least and most of each.

    Spare room goes first to the columns that would wrap, and then evenly.
    """
    spare = total - sum(least for least, _ in widths)
    wanted = sum(most - least for least, most in widths)
    if wanted > spare:
        return [least + spare * (most - least) / wanted for least, most in widths]
    return [most + (spare - wanted) / len(widths) for _, most in widths]


def save_document(document: Any, findings: Findings, path: Path) -> None:
    """Save a Word document or a deck, with its title and date."""
    about = document.core_properties
    about.title = shortened(printable(f"{findings.title}: {findings.source}"), 255)
    about.author, about.comments = "", f"Made with loadstone {__version__}"
    about.created = about.modified = datetime.now(UTC)
    # Through memory, so that a full disk leaves no half-closed archive behind.
    content = io.BytesIO()
    document.save(content)
    path.write_bytes(content.getvalue())
