"""A correlation matrix as papers print it: full or one triangle, with stars, dashes and numbered columns."""

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import checked_matrix
from loadstone.schema import vocabulary
from loadstone.tables.parsers.columns import as_text
from loadstone.tables.table import Table


def _numbers(cells: pl.Series) -> Array:
    text = as_text(cells.alias("")).str.strip_chars(" *†").str.replace("[−–]", "-").str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False).to_numpy()


def looks_like_matrix(table: Table) -> bool:
    """Whether the table's last columns are a symmetric matrix, or a triangle of one, of values from -1 to 1."""
    n = table.n_rows
    if not 3 <= n <= len(table.columns) <= n + 3 or n > len(table):
        return False
    values = np.column_stack([_numbers(cells) for cells in table.cells])[:, -n:]
    is_mirrored = np.isnan(values) | np.isnan(values.T) | (values == values.T)
    return bool(is_mirrored.all() and not (np.abs(values) > 1).any() and (values % 1 > 0).any())


def read_matrix(table: Table) -> tuple[Array, list[str]]:
    """The full matrix and its variables' names, one for each row of the table."""
    n, columns = len(table), [cells for cells in table.cells if fold(cells.name) not in vocabulary.DESCRIPTIVES]
    is_labelled = bool(np.isnan(_numbers(columns[0])).all() and not columns[0].null_count()) or len(columns) == n + 1
    labels = []
    if is_labelled:
        labels = as_text(columns.pop(0).alias("")).str.strip_chars().str.replace(r"^\(?\d+[.)] +", "").to_list()
    values = np.column_stack([_numbers(cells) for cells in columns] or [np.empty((n, 0))])
    names = [cells.name for cells in columns]
    if len(columns) == n - 1 and labels:  # a triangle without its diagonal needs one column fewer
        is_lower = np.isnan(values[0, 1:]).all()
        values = np.pad(values, ((0, 0), (0, 1) if is_lower else (1, 0)), constant_values=np.nan)
    if values.shape[1] != n:
        raise DataError(
            f"With {mention('n')}, {table.origin.name} must be a correlation matrix, but it has {n:,} rows and "
            f"{len(columns):,} columns. Give one row and one column per variable; or, if these are answers, "
            f"leave out {mention('n')}."
        )
    positions = {fold(name): position for position, name in enumerate(names)}
    if labels and sorted(fold(label or "") for label in labels) == sorted(positions):
        values = values[:, [positions[fold(label)] for label in labels]]
    names = labels if labels and all(labels) and len(set(labels)) == n else names + ["last"] * (n - len(names))
    return checked_matrix(values, names), names
