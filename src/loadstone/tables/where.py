"""`--where`: an SQL condition on the rows, parsed and run by Polars."""

import re
from dataclasses import replace

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.words import count, fold, suggestion
from loadstone.tables.table import Note, Table

REASON = "does not meet --where"
_TEXT = re.compile(r"'((?:[^']|'')*)'")
_HINT = """Write it as in SQL, with text in single quotes and awkward column names in double: "Age group" = 'young'."""


def _respelt(condition: str, frame: pl.DataFrame) -> str:
    """Levels have one spelling each, so text in the condition takes that spelling."""
    texts = (column.drop_nulls().unique() for column in frame if column.dtype == pl.String)
    spellings = {fold(level): level for levels in texts if len(levels) <= 10_000 for level in levels}
    return _TEXT.sub(
        lambda text: "'" + spellings.get(fold(own := text[1].replace("''", "'")), own).replace("'", "''") + "'",
        condition,
    )


def meets(table: Table, condition: str) -> pl.Series:
    """A row with a gap where the condition looks does not meet it."""
    if re.search(
        r"\bselect\b", re.sub(r'"[^"]*"', "", _TEXT.sub("", condition)), re.IGNORECASE
    ):  # a subquery can read files
        raise OptionError(f"--where cannot be run: it takes a condition on the rows, not a query. {_HINT}", "where")
    try:
        names = list(dict.fromkeys(pl.sql_expr(condition).meta.root_names()))
        for name in names:
            found = table.find(name)
            if found is None:
                raise OptionError(
                    f"--where names {name!r}, but there is no such column. "
                    f"{suggestion(name, list(table.columns))} {_HINT}",
                    "where",
                )
            if found in table.problems:
                raise OptionError(table.problems[found], "where")
        frame = pl.DataFrame([table.values(name).alias(name) for name in names])
        # The SQL engine, which knows the columns' types, compares a date with '2026-01-31'.
        met = frame.sql(f"SELECT ({_respelt(condition, frame)}\n) FROM self").to_series()
    except pl.exceptions.PolarsError as error:
        raise OptionError(f"--where cannot be run ({str(error).splitlines()[0]}). {_HINT}", "where") from error
    if met.dtype != pl.Boolean or len(met) != len(table):
        raise OptionError(f"--where must be true or false of each row, as in age >= 18. {_HINT}", "where")
    return met.fill_null(False).alias("")


def rows_where(table: Table, condition: str) -> Table:
    met = meets(table, condition)
    if not met.any():
        raise OptionError(
            f"No row of {table.origin.name} meets --where {condition!r}. Check its values and spelling.", "where"
        )
    note = Note(
        "where", f"{count(int((~met).sum()), 'row')} did not meet the condition {condition}, and played no part."
    )
    kept = met.arg_true()
    return replace(
        table,
        data=table.data[kept],
        cells=table.cells[kept],
        row_numbers=table.row_numbers.gather(kept),
        notes=(*table.notes, note),
        excluded=~met,
    )


def put_back(results: pl.DataFrame, excluded: pl.Series) -> pl.DataFrame:
    """A row for every row of the whole table, blank where it was filtered out."""
    return results[((~excluded).cum_sum().cast(pl.Int64) - 1).set(excluded, None)]
