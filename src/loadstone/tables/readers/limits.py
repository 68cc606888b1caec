"""Sizes past which a file is refused, before it can exhaust the machine."""

import polars as pl

from loadstone.base.errors import DataError

TABLE_GROWTH = 3  # a table in memory is at least this many times the size of its file
MOST_COLUMNS = 20_000
MOST_UNPACKED_BYTES = 2 * 1024**3
MOST_CELL_BYTES = 1_000_000
MOST_SHEET_CELLS = 100_000_000  # from the first to the last used cell, blank ones included


def check_width(width: int, name: str) -> None:
    if width > MOST_COLUMNS:
        raise DataError(
            f"{name} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Check that each case is a row, or keep only the columns that you need."
        )


def check_cell_length(cells: pl.DataFrame, rows: pl.Series, name: str) -> None:
    too_long = pl.any_horizontal(False, pl.col(pl.String).str.len_bytes() > MOST_CELL_BYTES)
    if len(positions := cells.select(too_long).to_series().arg_true()):
        raise DataError(
            f"Row {rows[positions[0]]:,} of {name} has a cell longer than the limit of "
            f"{MOST_CELL_BYTES / 1e6:g} MB. Shorten it, or look there for a quote that is never closed."
        )


def check_sheet_area(height: int, width: int, name: str) -> None:
    if height * width > MOST_SHEET_CELLS:
        raise DataError(
            f"A sheet of {name} spans {height:,} rows and {width:,} columns, and the limit is {MOST_SHEET_CELLS:,} "
            "cells. Delete any stray cell far from the table (Ctrl+End finds it), or save the table as CSV."
        )


def check_cell_count(height: int, width: int, name: str) -> None:
    """For formats that leave out empty cells, so that a small file can stand for a vast table."""
    if height * width > MOST_SHEET_CELLS:
        raise DataError(
            f"{name} makes a table of {width:,} columns and more than the limit of {MOST_SHEET_CELLS:,} cells. "
            "Keep only the columns that you need, or save it as Parquet."
        )


def seconds_to_read(size: int) -> float:
    """The time limit for reading a workbook or SPSS file of this many bytes: far longer than a sound one takes."""
    return 60 + size / 50_000


def check_unpacked_size(size: int, name: str) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise DataError(
            f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1024**3:g} GB. "
            "Save the table as a plain CSV or Parquet file."
        )
