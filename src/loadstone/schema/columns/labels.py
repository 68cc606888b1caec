"""The user's own labels for columns, from a small table."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from loadstone.base.errors import OptionError, blamed_on
from loadstone.base.mentions import mention
from loadstone.base.words import suggestion
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Table


def with_labels(table: Table, path: Path) -> Table:
    """The table with the labels in a file's second column, for the names in its first. A header names no column."""
    with blamed_on("labels"):
        cells = read_table(path, ReadOptions(header_row=0)).cells
    pairs = cells[:, :2].cast(pl.String).drop_nulls().rows() if cells.width > 1 else []
    labels = {name: label.strip() for given, label in pairs if (name := table.find(given))}
    if not labels:
        hint = suggestion(pairs[-1][0], list(table.columns)) if pairs else ""
        raise OptionError(
            f"{mention('labels')} needs columns' names in its first column and their labels in its second, and "
            f"{path.name} names no column of {table.origin.name}. {hint}",
            "labels",
        )
    labelled = {name: replace(table.columns[name], label=label, is_label_given=True) for name, label in labels.items()}
    return table.annotated(columns=table.columns | labelled)
