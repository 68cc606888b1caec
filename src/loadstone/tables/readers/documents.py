"""A file's bytes, and the reader that its format needs."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from loadstone.base.errors import DataError
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import Document, RawTable, empty_file
from loadstone.tables.readers import frames
from loadstone.tables.readers.delimited import read_text
from loadstone.tables.readers.labelled import read_labelled
from loadstone.tables.readers.large_text import read_large_text
from loadstone.tables.readers.layout import find_table
from loadstone.tables.table import Column

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")  # not .xls, which many systems put on plain text
_SPSS_START = re.compile(rb"\$FL[23]")
_STATA_START = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
}


def expanded_path(source: str | os.PathLike[str]) -> Path:
    """A path with the home folder in place of a leading ~."""
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on ~$book.xlsx)


def document_at(source: str | os.PathLike[str]) -> Document:
    path = expanded_path(source)
    try:
        if path.exists() and not path.is_file():
            raise DataError(f"{path} is not an ordinary file. Save the table to a file, or pipe it in and give -.")
        return Document(path.name, path.read_bytes(), path)
    except FileNotFoundError as error:
        raise DataError(f"There is no file {path}. Check its name and folder.") from error
    except OSError as error:
        raise DataError(
            f"{path} cannot be opened ({error.strerror or error}). Close it in other programs, "
            "and check that you may read it."
        ) from error


def read_document(document: Document, options: ReadOptions, expected: Mapping[str, Column]) -> RawTable:
    """The named cells of a file, whose format is told by its first bytes or else its suffix."""
    start, suffix = document.content[:16], Path(document.name).suffix.lower()
    if not start:
        raise empty_file(document.name)
    for signature, what in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise DataError(f"{document.name} is {what}, which cannot be read. Save it as CSV or Excel.")
    if _SPSS_START.match(start) or suffix in (".sav", ".zsav"):
        return read_labelled(document, "spss", options.encoding)
    if _STATA_START.match(start) or suffix == ".dta":
        return read_labelled(document, "stata", options.encoding)
    if start.startswith(_WORKBOOK_STARTS) or suffix in _WORKBOOK_SUFFIXES:
        from loadstone.tables.readers.workbook import read_workbook

        return find_table(read_workbook(document, options.sheet), options.header_row)
    if start.startswith(b"PAR1\x15") or suffix in (".parquet", ".pq"):
        return frames.read_parquet(document)
    text = read_text(document, options)
    return read_large_text(text, options, expected) or find_table(text.sheet(), options.header_row)
