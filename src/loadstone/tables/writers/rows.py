"""Hands back a result for every row, in the form that suits where the table lies."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.blocks.partitions import identity
from loadstone.tables.table import RowResults, Table
from loadstone.tables.writers.as_given import columns_of_text
from loadstone.tables.writers.frames import file_name, in_input_frame_type, input_with_results, write_frame
from loadstone.tables.writers.partitioned import as_lazy_frame, write_parts


def _only(rows: RowResults) -> pl.DataFrame:
    (frame,) = rows.collect(identity)
    return frame


def rows_file_name(table: Table, stem: str) -> str:
    return f"{stem}.parquet" if table.distributed else file_name(stem, table.origin)


def write_rows(table: Table, rows: RowResults, path: Path) -> None:
    """Writes one file or, from a cluster, a folder with a file for each partition."""
    if table.distributed:
        write_parts(rows, path)
    else:
        write_frame(_only(rows), table.origin, path.parent, path.stem)


def rows_for_python(table: Table, rows: RowResults) -> Any:
    """The rows in the same kind of frame as was given. From a cluster it is a LazyFrame."""
    return as_lazy_frame(rows) if table.distributed else in_input_frame_type(table, _only(rows))


def table_with_results(table: Table, results: RowResults) -> Any:
    """The table's own columns and then the results, as `rows_for_python` would give them."""
    if not table.distributed:
        return input_with_results(table, _only(results))
    as_cells = set[str]().union(*table.partitions.collect(columns_of_text))  # so that the parts have one schema
    return as_lazy_frame(table.combine(results, partial(input_with_results, as_cells=as_cells)))


def in_one_frame(table: Table, rows: RowResults) -> pl.DataFrame:
    """All the rows, for a format that holds them in one file. It is an error if they lie on a cluster."""
    if table.distributed:
        raise OptionError("Excel and SPSS files hold every row, so they cannot be written from Dask.", "format")
    return _only(rows)
