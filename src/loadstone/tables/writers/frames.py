"""Hands the rows back in the form they came in, with results beside them."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from loadstone.base.errors import OutputError
from loadstone.base.words import fold
from loadstone.tables.durations import SECONDS, as_durations
from loadstone.tables.parsers.columns import as_text
from loadstone.tables.raw import free_name, unique_names
from loadstone.tables.table import Origin, Table
from loadstone.tables.writers.as_given import columns_of_text, with_gap_codes

_FORMULA = r"^(?:\s*[-+=@]|[\t\r])"
# A signed amount or duration, or a dash for a gap: nothing in it can call a function or name a cell.
_HARMLESS = r"^ *(?:-+|[-+] ?\p{Sc}? ?[.,]?[0-9][0-9.,:'’\s]*(?:[eE][-+]?[0-9]+)?\s?(?:[%\p{Sc}]|[A-Z]{3}|kr|zł)?) *$"


def with_results(table: Table, results: pl.DataFrame) -> pl.DataFrame:
    """The cells as they came, then the results."""
    return _beside(table.cells.get_columns(), results)


def values_with_results(table: Table, results: pl.DataFrame) -> pl.DataFrame:
    """The values as they were read, then the results."""
    return _beside(table.data.get_columns(), results)


def input_with_results(table: Table, results: pl.DataFrame, as_cells: Set[str] | None = None) -> Any:
    """The input and then the results: the pandas frame that was given, or else a Polars frame.

    Its columns are typed, unless only text can hold them. For a partition, `as_cells` names those columns.
    """
    if table.origin.format != "pandas":
        as_cells = columns_of_text(table) if as_cells is None else as_cells
        return _beside([_for_python(table, name, as_cells) for name in table.columns], results)
    import pandas as pd

    frame = table.origin.frame.copy()
    names = [str(name) for name in frame.columns]
    renamed = _names_beside(names, results.columns)
    if renamed != names:
        labels = zip(frame.columns, names, renamed, strict=True)
        frame.columns = [label if old == new else new for label, old, new in labels]
    added = pd.DataFrame({column.name: _to_pandas(column) for column in results}, index=range(len(frame)))
    if frame.columns.nlevels > 1:
        padding = ("",) * (frame.columns.nlevels - 1)
        added.columns = pd.MultiIndex.from_tuples([(name, *padding) for name in added.columns])
    # Joined by position, since an index may repeat.
    return pd.concat([frame.reset_index(drop=True), added], axis=1).set_axis(frame.index)


def in_input_frame_type(table: Table, frame: pl.DataFrame) -> Any:
    """A frame with a row for each of the table's: pandas, with its index, if pandas was given."""
    if table.origin.format != "pandas":
        return frame
    import pandas as pd

    return pd.DataFrame({column.name: _to_pandas(column) for column in frame}).set_axis(table.origin.frame.index)


def file_name(stem: str, origin: Origin) -> str:
    return f"{stem}.{'parquet' if origin.format == 'parquet' else 'csv'}"


def write_frame(rows: pl.DataFrame, origin: Origin, folder: Path, stem: str) -> Path:
    """Writes Parquet for Parquet input, and otherwise CSV in the input's own dialect. Returns the path."""
    path = folder / file_name(stem, origin)
    try:
        with path.open("wb") as file:
            if origin.format == "parquet":
                rows.write_parquet(file)
            else:
                _write_csv(rows, origin, file)
    except OSError as error:
        message = f"Cannot write {path} ({error.strerror or error}). Choose another folder, or free up space."
        raise OutputError(message) from error
    return path


def _write_csv(rows: pl.DataFrame, origin: Origin, file: BinaryIO) -> None:
    """Writes CSV that a spreadsheet opens safely, and with its accents."""
    # Without their names, which Polars would read as patterns if they looked like ^this$.
    columns = [_for_spreadsheet(column.alias(""), origin.decimal) for column in rows]
    header = _escape_formulas(pl.Series(rows.columns))
    texts = [header, *(column for column in columns if column.dtype == pl.String)]
    # Excel needs the byte order mark to show accents, but other programs trip over it.
    accented = any(text.str.contains(r"[^\x00-\x7f]").any() for text in texts)
    names, _ = unique_names(header)  # an apostrophe can make one name equal to another
    sheet = pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
    looks_like_sylk = names[0].startswith("ID")  # without the mark, Excel takes it for that format
    sheet.write_csv(file, separator=origin.separator, include_bom=accented or looks_like_sylk)


def _names_beside(inputs: Sequence[str], results: Sequence[str]) -> list[str]:
    """The input names, with those that a result needs moved aside."""
    needed = {fold(name) for name in results}
    taken, names = needed | {fold(name) for name in inputs}, []
    for name in inputs:
        names.append(free_name(f"{name}_input", taken) if fold(name) in needed else name)
        taken.add(fold(names[-1]))
    return names


def _beside(inputs: Sequence[pl.Series], results: pl.DataFrame) -> pl.DataFrame:
    names = _names_beside([column.name for column in inputs], results.columns)
    return pl.DataFrame([*(c.alias(name) for c, name in zip(inputs, names, strict=True)), *results])


def _for_python(table: Table, name: str, as_cells: Set[str]) -> pl.Series:
    cells = table.cells[name]
    if name in as_cells or cells.dtype != pl.String:
        return cells
    values = with_gap_codes(table, name).alias(name)
    return as_durations(values) if table.columns[name].unit == SECONDS else values


def _to_pandas(column: pl.Series) -> Any:
    import pandas as pd

    if column.null_count() and (column.dtype.is_integer() or column.dtype == pl.Boolean):
        return pd.array(column.to_list(), dtype="boolean" if column.dtype == pl.Boolean else "Int64")
    is_plain = column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Boolean
    return column.to_numpy(writable=True) if is_plain else column.to_list()


def _for_spreadsheet(column: pl.Series, decimal: str) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
        return column if decimal == "." else column.cast(pl.String).str.replace(".", ",", literal=True)
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date):
        return column
    return _escape_formulas(as_text(column))


def _escape_formulas(text: pl.Series) -> pl.Series:
    """Text with an apostrophe before anything that a spreadsheet would run as a formula."""
    suspects = text.str.contains(_FORMULA).arg_true()
    formulas = suspects.filter(~text.gather(suspects).str.contains(_HARMLESS))
    return text.clone().scatter(formulas, "'" + text.gather(formulas)) if len(formulas) else text
