"""Reads a table from a file or a data frame: cells first, then layout, then types."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from loadstone.base.errors import DataError
from loadstone.tables import frames
from loadstone.tables.columns import type_columns
from loadstone.tables.layout import find_table
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import Raw
from loadstone.tables.table import Column, Table
from loadstone.tables.text_file import read_text

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")  # not .xls, which many systems put on plain text
_OTHER_FORMATS = {
    b"$FL2": "an SPSS file",
    b"$FL3": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"%PDF": "a PDF",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
}


def read_table(
    source: object, options: ReadOptions | None = None, expected: Mapping[str, Column] | None = None
) -> Table:
    """Read a path (CSV, Excel, ODS, Parquet), or a Polars or pandas frame.

    `expected` holds how a saved model read its columns, so that new rows are read the same way.
    """
    options = options or ReadOptions()
    return type_columns(_read_cells(source, options), options, expected or {})


def _read_cells(source: object, options: ReadOptions) -> Raw:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frames.read_polars(source)
    if "pandas" in sys.modules and isinstance(source, getattr(sys.modules["pandas"], "DataFrame", ())):
        return frames.read_pandas(source)
    if not isinstance(source, str | os.PathLike):
        raise DataError(
            f"Cannot read a table from a value of type {type(source).__name__}. "
            "Give the path of a file, or a pandas or Polars data frame."
        )
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on ~$book.xlsx)
    try:
        return _read_file(path, options)
    except FileNotFoundError as error:
        raise DataError(f"There is no file {path}. Check its name and folder.") from error
    except OSError as error:
        raise DataError(
            f"{path} cannot be opened ({error.strerror or error}). Close it in other programs, "
            "and check that you may read it."
        ) from error


def _read_file(path: Path, options: ReadOptions) -> Raw:
    if path.is_dir():
        raise DataError(f"{path} is a folder. Give the path of one file in it.")
    if path.exists() and not path.is_file():
        raise DataError(f"{path} is not an ordinary file. Save the table to a file, and give its path.")
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise DataError(f"{path.name} is empty. Check that the export finished, and save it again.")
    for signature, what in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise DataError(f"{path.name} is {what}, which cannot be read. Save it as CSV or Excel.")
    if start.startswith(_WORKBOOK_STARTS) or path.suffix.lower() in _WORKBOOK_SUFFIXES:
        from loadstone.tables.workbook import read_workbook

        return find_table(read_workbook(path, options.sheet), options.header_row)
    if start.startswith(b"PAR1\x15") or path.suffix.lower() in (".parquet", ".pq"):
        return frames.read_parquet(path)
    return find_table(read_text(path, options), options.header_row)
