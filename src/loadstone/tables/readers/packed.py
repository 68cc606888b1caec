"""Eurostat's first column, which packs several dimensions under a heading such as `unit,geo\\time`."""

import re
from dataclasses import replace

import polars as pl

from loadstone.base.words import quoted
from loadstone.tables.raw import RawTable, unique_names
from loadstone.tables.table import Note

PACKED_HEADING = re.compile(r"(\w+(?:,\w+)*)\\(\w+)")


def unpack_dimensions(table: RawTable) -> RawTable:
    """The table with a column for each dimension. The word after the backslash describes the other columns."""
    packed, *others = table.cells
    heading = PACKED_HEADING.fullmatch(packed.name)
    if not heading or table.origin.separator != "\t":
        return table
    dimensions = heading[1].split(",")
    if (packed.str.count_matches(",", literal=True) != len(dimensions) - 1).any():
        return table
    names = unique_names([*(column.name for column in others), *dimensions])[0][len(others) :]
    parts = packed.str.split_exact(",", len(names) - 1).struct.rename_fields(names).struct.unnest()
    note = Note("packed_column", f"The column '{packed.name}' was read as {quoted(names)}.")
    return replace(table, cells=pl.DataFrame([*parts, *others]), notes=(*table.notes, note))
