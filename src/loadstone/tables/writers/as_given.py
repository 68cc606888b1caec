"""Finds the cells that say more than their typed values, so that writers can hand them back as they came."""

import polars as pl

from loadstone.tables.parsers.flags import FLAGGED
from loadstone.tables.parsers.levels import GAPS, GAPS_AMONG_VALUES
from loadstone.tables.table import Table

_ZONED = r"(?i)[0-9]:[0-9.:]+ ?(?:[ap]m)? ?(?:z|utc|gmt|[-+][0-9]{2}:?(?:[0-9]{2})?) *$"
_MOST_VERSIONS = 50


def only_text_can_hold(table: Table, name: str) -> bool:
    """Whether a column of numbers or dates has times with a zone, or versions such as 1.10."""
    cells, kind = table.cells[name].alias(""), table.columns[name].kind
    if cells.dtype != pl.String:
        return isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone is not None
    if kind == "date":
        return bool(cells.str.contains(_ZONED).any())
    return table.data[name].dtype.is_float() and _are_versions(cells)


def _are_versions(cells: pl.Series) -> bool:
    """Whether a few dotted numbers have 1.10 beside 1.1 or 1.9, as no program would write amounts."""
    if cells.head(40 * _MOST_VERSIONS).n_unique() > _MOST_VERSIONS:
        return False
    levels = cells.drop_nulls().unique()
    tens = levels.filter(levels.str.contains(r"^[0-9]+\.[1-9]0$"))
    neighbours = pl.concat(
        [tens.str.strip_suffix("0"), tens.str.replace(r"\.10$", ".9").filter(tens.str.ends_with(".10"))]
    )
    return bool(levels.is_in(neighbours.implode()).any()) and not levels.str.contains(r"\.0[0-9]").any()


def remarks(table: Table, name: str) -> pl.Series | None:
    """The stray words and flagged figures of a typed column, with null in its other rows. None if it has none."""
    cells, values = table.cells[name].alias(""), table.values(name)
    if cells.dtype != pl.String or table.columns[name].kind in ("text", "empty"):
        return None
    is_number = cells.cast(pl.Float64, strict=False).is_not_null()
    doubtful = (cells.is_not_null() & ~is_number).arg_true()
    text = cells.gather(doubtful).str.strip_chars()
    is_word = ~text.str.to_lowercase().is_in(GAPS + GAPS_AMONG_VALUES) & text.cast(pl.Float64, strict=False).is_null()
    is_flagged = text.str.contains(FLAGGED) & (not table.columns[name].value_labels)
    rows = doubtful.filter(is_flagged | (is_word & values.gather(doubtful).is_null()))
    return cells.clear(len(cells)).scatter(rows, cells.gather(rows)) if len(rows) else None


def with_gap_codes(table: Table, name: str) -> pl.Series:
    """A column's values. A code for "missing" is a gap in the analysis, but goes back as the number that it was."""
    cells, values = table.cells[name].alias(""), table.values(name)
    if table.columns[name].kind != "number" or cells.dtype != pl.String or values.null_count() == cells.null_count():
        return values
    numbers = cells.str.strip_chars().cast(pl.Float64, strict=False)
    codes = numbers.set(~numbers.is_finite().fill_null(False) | values.is_not_null(), None)
    return (
        values.fill_null(codes.cast(values.dtype, strict=False) if (codes % 1 == 0).all() else codes)
        if codes.count()
        else values
    )


def columns_of_text(table: Table) -> set[str]:
    """The columns that Python gets as their cells: text, yes or no, and those that no type can hold."""
    as_typed = ("number", "date", "empty")
    return {name for name, own in table.columns.items() if own.kind not in as_typed or only_text_can_hold(table, name)}
