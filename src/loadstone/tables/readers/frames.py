"""Sources whose columns already have names and types: Parquet, Polars and pandas."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from loadstone.base.errors import DataError, NoRowsError
from loadstone.tables.raw import Document, Raw, numbered_from, spell, unique_names
from loadstone.tables.readers import limits
from loadstone.tables.table import Origin

FRAME_NAME = "the data frame"
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


@contextmanager
def as_parquet(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise DataError(f"{name} is damaged, or is not Parquet ({reason}). Export it again.") from error


def read_parquet(document: Document) -> Raw:
    with as_parquet(document.name):
        scan = pl.scan_parquet(io.BytesIO(document.content))
        limits.check_width(len(scan.collect_schema()), document.name)
        frame = scan.collect()
    return parquet_cells(frame, document.origin("parquet"))


def parquet_cells(frame: pl.DataFrame, origin: Origin) -> Raw:
    """Without the row numbers that pandas and Dask save for an index that has no name."""
    columns = [c for c in frame if not (c.dtype.is_integer() and _UNNAMED_INDEX.fullmatch(c.name))]
    return named_cells(columns, [column.name for column in columns], origin)


def read_polars(frame: pl.DataFrame | pl.LazyFrame) -> Raw:
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    return named_cells(frame.get_columns(), frame.columns, Origin(FRAME_NAME, "polars"))


def read_pandas(frame: Any) -> Raw:
    levels = [(name, level) for level, name in enumerate(frame.index.names) if name is not None]
    labelled = [
        (name, frame.index.get_level_values(level).to_series())
        for name, level in levels
        if name not in list(frame.columns)
    ]
    labelled += frame.items()
    exact = [set[str]() for _ in labelled]
    columns = [_from_pandas(values, found) for (_, values), found in zip(labelled, exact, strict=True)]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in labelled]
    return named_cells(columns, names, Origin(FRAME_NAME, "pandas", frame=frame), exact)


def _from_pandas(values: Any, exact: set[str]) -> pl.Series:
    """Goes through NumPy and lists, because Polars' own conversion needs pyarrow."""
    kind, gaps = values.dtype.kind, values.isna().to_numpy()
    if kind in "iufb" and not hasattr(values.dtype, "categories"):
        plain = {"i": "int64", "u": "uint64", "f": "float64", "b": "bool"}[kind]
        array = values.to_numpy(plain, na_value=plain != "bool" and 0) if gaps.any() else values.to_numpy(plain)
        return pl.Series(array).scatter(gaps.nonzero()[0], None) if gaps.any() else pl.Series(array)
    if kind == "M" and hasattr(values.dt, "tz_convert"):
        naive = values if getattr(values.dtype, "tz", None) is None else values.dt.tz_convert(None)
        return pl.Series(naive.to_numpy().astype("datetime64[us]"))
    objects = values.to_numpy(dtype=object, copy=True)
    objects[gaps] = None
    if sys.modules["pandas"].api.types.infer_dtype(objects) == "string":
        return pl.Series(objects.tolist(), dtype=pl.String)
    return pl.Series([spell(value, exact) for value in objects], dtype=pl.String)


def no_rows_in(name: str) -> NoRowsError:
    return NoRowsError(f"There are no rows of data in {name}. Check the step that produced it.")


def named_cells(columns: list[pl.Series], given: list[str], origin: Origin, exact: Sequence[set[str]] = ()) -> Raw:
    limits.check_width(len(columns), origin.name)
    names, notes = unique_names(given)
    cells = pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
    if cells.is_empty():
        raise no_rows_in(origin.name)
    rows = numbered_from(1, cells.height)
    limits.check_cell_length(cells, rows, origin.name)
    return Raw(cells, origin, rows, notes, dict(zip(names, exact, strict=False)))
