"""Reads a table from a file or a data frame: cells first, then layout, then types."""

import os
import sys
from collections.abc import Mapping

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.upload import Upload
from loadstone.tables.database import DatabaseQuery
from loadstone.tables.multifile.file_sets import is_file_set
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.columns import type_columns
from loadstone.tables.raw import Document, RawTable
from loadstone.tables.readers import frames
from loadstone.tables.readers.databases import read_database
from loadstone.tables.readers.documents import document_at, expanded_path, read_document
from loadstone.tables.table import Column, Table


def read_table(
    source: object, options: ReadOptions | None = None, expected: Mapping[str, Column] | None = None
) -> Table:
    """Read a file ("-" is standard input), a folder or pattern of files, a Polars or pandas frame, or a query.

    `expected` holds how a saved model read its columns, so that new rows are read the same way.
    """
    options, expected = options or ReadOptions(), expected or {}
    if isinstance(source, str | os.PathLike) and is_file_set(path := expanded_path(source)):
        from loadstone.tables.multifile.joined import read_joined

        return read_joined(path, options, expected)
    return type_columns(_read_cells(source, options, expected), options, expected)


def _read_cells(source: object, options: ReadOptions, expected: Mapping[str, Column]) -> RawTable:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frames.read_polars(source)
    if "pandas" in sys.modules and isinstance(source, getattr(sys.modules["pandas"], "DataFrame", ())):
        return frames.read_pandas(source)
    if isinstance(source, DatabaseQuery):
        return read_database(source)
    if isinstance(source, Upload):
        return read_document(Document(source.name, source.path.read_bytes()), options, expected)
    if not isinstance(source, str | os.PathLike):
        raise DataError(
            f"Cannot read a table from a value of type {type(source).__name__}. "
            "Give the path of a file, or a pandas or Polars data frame."
        )
    return read_document(_from_standard_input() if str(source) == "-" else document_at(source), options, expected)


def _from_standard_input() -> Document:
    if sys.stdin is None or sys.stdin.isatty():
        raise DataError("Nothing is piped to standard input. Pipe a table in, or give the path of a file.")
    return Document("standard input", sys.stdin.buffer.read())
