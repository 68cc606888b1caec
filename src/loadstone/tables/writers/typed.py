"""The rows and their results as typed columns, for formats whose cells have types."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from loadstone.tables.durations import SECONDS, as_durations
from loadstone.tables.parsers.columns import as_text
from loadstone.tables.table import Column, Table
from loadstone.tables.writers.as_given import only_text_can_hold, remarks, with_gap_codes
from loadstone.tables.writers.frames import with_results


@dataclass(frozen=True)
class TypedColumn:
    """One column to write, with how it was read if it is an input."""

    name: str
    values: pl.Series
    source: Column | None = None  # None for a result
    written: pl.Series | None = None  # text that says more than the value: a stray word, or a rating in words
    remarks: pl.Series | None = None  # those of them that neither a value nor its label can give back
    label: str = ""  # of a result

    def cells(self, start: int, length: int) -> list[Any]:
        """Some of the values, with the words in `written` in their place: a spreadsheet's column can hold both."""
        values = self.values.slice(start, length).to_list()
        if self.written is None:
            return values
        words = self.written.slice(start, length).to_list()
        return [word or value for word, value in zip(words, values, strict=True)]


def typed_columns(table: Table, results: pl.DataFrame, labels: Mapping[str, str] | None = None) -> list[TypedColumn]:
    """The table's columns and then the results, with names that do not clash."""
    names = with_results(table, results).columns
    inputs = [_typed_input(table, old, new) for old, new in zip(table.cells.columns, names, strict=False)]
    label_of = (labels or {}).get
    return inputs + [TypedColumn(c.name, _with_basic_type(c.alias("")), label=label_of(c.name, "")) for c in results]


def _typed_input(table: Table, old_name: str, name: str) -> TypedColumn:
    source, cells = table.columns[old_name], table.cells[old_name].alias("")
    if only_text_can_hold(table, old_name):
        return TypedColumn(name, as_text(cells), Column(source.name, "text", label=source.label))
    if source.unit == SECONDS:
        remarked = remarks(table, old_name)
        return TypedColumn(name, as_durations(table.values(old_name)), source, written=remarked, remarks=remarked)
    if source.kind in ("text", "empty") or (source.kind != "date" and cells.dtype.is_numeric()):
        return TypedColumn(name, _with_basic_type(cells), source)
    if cells.dtype == pl.Boolean or cells.dtype.is_temporal():
        return TypedColumn(name, _with_basic_type(cells), source)
    text, values, remarked = as_text(cells), with_gap_codes(table, old_name), remarks(table, old_name)
    is_word = ~text.str.strip_chars().cast(pl.Float64, strict=False).is_finite().fill_null(False)
    keeps_words = source.kind == "boolean" or bool(source.value_labels)
    written = text.set(~(values.is_null() | (is_word & keeps_words)), None)
    if remarked is not None:
        written = written.fill_null(remarked)
    if source.kind == "boolean" and (~is_word).any():
        values = values.cast(pl.Int64)
    return TypedColumn(name, values, source, written=written if written.count() else None, remarks=remarked)


def _with_basic_type(column: pl.Series) -> pl.Series:
    """A column as whole numbers, floats, booleans, dates, times on the local clock, or text."""
    if column.dtype.is_float() or column.dtype.is_decimal():
        # By way of text, or a 32-bit 0.1 would become 0.100000001.
        return (column.cast(pl.String) if column.dtype == pl.Float32 else column).cast(pl.Float64).fill_nan(None)
    if column.dtype == pl.Datetime:
        return column.dt.replace_time_zone(None)
    return column if column.dtype.is_integer() or column.dtype in (pl.Boolean, pl.Date) else as_text(column)
