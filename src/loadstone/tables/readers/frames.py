"""Sources whose columns already have names and types: Parquet, Polars and pandas."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import polars as pl

from loadstone.base.errors import DataError
from loadstone.tables.name_hints import UNNAMED_INDEX
from loadstone.tables.raw import Document, RawTable, cell_text, no_rows_in, numbered_from, unique_names
from loadstone.tables.readers import limits
from loadstone.tables.readers.pandas_columns import from_pandas
from loadstone.tables.table import Origin

FRAME_NAME = "the data frame"


@contextmanager
def parquet_errors(name: str) -> Iterator[None]:
    """Turns any failure of Polars to read a Parquet file into a `DataError`."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise DataError(f"{name} is damaged, or is not Parquet ({reason}). Export it again.") from error


def read_parquet(document: Document) -> RawTable:
    with parquet_errors(document.name):
        scan = pl.scan_parquet(io.BytesIO(document.content))
        limits.check_width(len(scan.collect_schema()), document.name)
        frame = scan.collect()
    return parquet_cells(frame, document.origin("parquet"))


def parquet_cells(frame: pl.DataFrame, origin: Origin) -> RawTable:
    """A Parquet file's cells, without the row numbers that pandas and Dask save for an index that has no name."""
    columns = [c for c in frame if not (c.dtype.is_integer() and UNNAMED_INDEX.fullmatch(c.name))]
    return named_cells(columns, [column.name for column in columns], origin)


def read_polars(frame: pl.DataFrame | pl.LazyFrame) -> RawTable:
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    return named_cells(frame.get_columns(), frame.columns, Origin(FRAME_NAME, "polars"))


def read_pandas(frame: Any) -> RawTable:
    """The cells of a pandas frame. Named levels of its index are columns too."""
    labelled = [
        (name, frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in list(frame.columns)
    ]
    labelled += frame.items()
    names, columns, exact = [], [], []
    for name, values in labelled:
        spellings = set[str]()
        names.append(" ".join(map(str, name)) if isinstance(name, tuple) else str(name))
        columns.append(from_pandas(values, partial(_objects_as_text, exact=spellings)))
        exact.append(spellings)
    return named_cells(columns, names, Origin(FRAME_NAME, "pandas", frame=frame), exact)


def _objects_as_text(objects: Any, exact: set[str]) -> pl.Series:
    if sys.modules["pandas"].api.types.infer_dtype(objects) == "string":
        return pl.Series(objects.tolist(), dtype=pl.String)
    return pl.Series([cell_text(value, exact) for value in objects], dtype=pl.String)


def named_cells(columns: list[pl.Series], given: list[str], origin: Origin, exact: Sequence[set[str]] = ()) -> RawTable:
    """Columns under unique names, once they are known to have rows and to be within the limits."""
    limits.check_width(len(columns), origin.name)
    names, notes = unique_names(given)
    cells = pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
    if cells.is_empty():
        raise no_rows_in(origin.name)
    rows = numbered_from(1, cells.height)
    limits.check_cell_length(cells, rows, origin.name)
    spellings = dict(zip(names, exact, strict=False))
    return RawTable(cells=cells, origin=origin, row_numbers=rows, notes=notes, exact_spellings=spellings)
