"""The filter `where`: an SQL condition on the rows, parsed and run by Polars."""

import re
from dataclasses import replace
from functools import partial

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import flag_of, mention
from loadstone.base.words import count, fold, suggestion
from loadstone.schema import check_types
from loadstone.tables.derived import filter_rows
from loadstone.tables.statistics import distinct_values
from loadstone.tables.table import Note, Table

_REASON = f"does not meet {flag_of('where')}"  # a value in the rows, which is the same from every interface
_MOST_LEVELS = 10_000
_TEXT = re.compile(r"'((?:[^']|'')*)'")
_COMPARED_WITH = re.compile(r'\s*[<>=!]+\s*("[^"]*"|\w+)')
_ACROSS_ROWS = re.compile(
    r"\b(over|avg|sum|min|max|count|median|quantile\w*|std\w*|var\w*|corr|covar\w*|first\w*|last\w*|lag|lead|\w*rank)\s*\(",
    re.IGNORECASE,
)
_HINT = """Write it as in SQL, with text in single quotes and awkward column names in double: "Age group" = 'young'."""


def columns_in(condition: str) -> list[str]:
    """The names of the columns that a condition reads."""
    return list(dict.fromkeys(pl.sql_expr(condition).meta.root_names()))


def _literals(table: Table, name: str) -> dict[str, str]:
    """How SQL must write each of a column's levels or labels."""
    column, values = table.columns[table.find(name) or name], table.values(name)
    if values.dtype != pl.String:
        return {fold(label): repr(code) for code, label in column.value_labels}
    levels = distinct_values(table, column.name)
    if levels is None or len(levels) > _MOST_LEVELS:
        return {}
    return {fold(level): "'" + level.replace("'", "''") + "'" for level in levels}


def _without_quoted(condition: str) -> str:
    return re.sub(r'"[^"]*"', "", _TEXT.sub("", condition))


def _with_known_literals(condition: str, table: Table) -> tuple[str, list[str]]:
    """The condition with text in the spelling or code that its column uses, and the text that is no level of it."""
    literals, unknown = {fold(name): _literals(table, name) for name in columns_in(condition)}, []
    current: dict[str, str] = {}  # the literals of the column that was named last
    is_recased = False  # the column is compared in another letter case than its own

    def normalise(token: re.Match[str]) -> str:
        nonlocal current, is_recased
        if token[1] is None:
            if token[0].lower() in ("lower", "upper") and condition[token.end() :].lstrip().startswith("("):
                is_recased = True
            if token[0].lower() in ("and", "or"):
                is_recased = False
            if token[0].lower() == "like":
                current = {}
                return "ILIKE"
            current = literals.get(fold(token[0].strip('"')), current)
            return token[0]
        text = token[1].replace("''", "'")
        following = _COMPARED_WITH.match(condition, token.end())
        levels = literals.get(fold(following[1].strip('"')), current) if following else current
        if levels and text and fold(text) not in levels:
            unknown.append(text)
        return token[0] if is_recased else levels.get(fold(text), token[0])

    return re.sub(rf'{_TEXT.pattern}|"[^"]*"|\w+', normalise, condition), unknown


def _evaluate(condition: str, table: Table) -> tuple[pl.Series, list[str]]:
    """Which rows meet a condition, and the text in it that is no level. A gap where it looks does not meet it."""
    if re.search(r"\bselect\b", _without_quoted(condition), re.IGNORECASE):  # a subquery can read files
        raise OptionError(
            f"{mention('where')} cannot be run: it takes a condition on the rows, not a query. {_HINT}", "where"
        )
    try:
        names = columns_in(condition)
        for name in names:
            found = table.find(name)
            if found is None:
                raise OptionError(
                    f"{mention('where')} names {name!r}, but there is no such column. "
                    f"{suggestion(name, list(table.columns))} {_HINT}",
                    "where",
                )
            if found in table.problems:
                raise OptionError(table.problems[found], "where")
        frame = pl.DataFrame([table.values(name).alias(name) for name in names])
        normalised, unknown = _with_known_literals(condition, table)
        # The SQL engine, which knows the columns' types, compares a date with '2026-01-31'.
        met = frame.sql(f"SELECT ({normalised}\n) FROM self").to_series()
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        cause = "write a date as '2026-01-31'" if "native python" in cause else cause
        raise OptionError(f"{mention('where')} cannot be run ({cause}). {_HINT}", "where") from error
    if met.dtype != pl.Boolean or len(met) != len(table):
        raise OptionError(f"{mention('where')} must be true or false of each row, as in age >= 18. {_HINT}", "where")
    return met.fill_null(False).alias(""), unknown


def rows_where(table: Table, condition: str) -> Table:
    """The rows that meet a condition, with notes on the rest."""
    is_row_wise = not _ACROSS_ROWS.search(_without_quoted(condition))
    used, unknown = filter_rows(table, partial(_evaluate, condition), is_row_wise=is_row_wise)
    if not used.n_rows:
        raise OptionError(
            f"No row of {table.origin.name} meets {mention('where')} {condition!r}. Check its values and spelling.",
            "where",
        )
    text = f"{count(table.n_rows - used.n_rows, 'row')} did not meet the condition {condition}, and played no part."
    notes, check = [Note("where", text)], check_types.WHERE_UNKNOWN
    for level in unknown:
        notes.append(Note.caution(check, f"{mention('where')} names {level!r}, which no row has."))
    return replace(used, notes=(*table.notes, *notes))


def with_excluded_rows(filtered: Table, results: pl.DataFrame) -> pl.DataFrame:
    """A row for every row of the unfiltered table, blank where the filter took it out."""
    excluded = filtered.excluded
    assert excluded is not None
    if excluded.all():  # Polars cannot gather blanks from nothing
        return results.clear(len(excluded))
    return results[((~excluded).cum_sum().cast(pl.Int64) - 1).set(excluded, None)]


def with_excluded_reasons(filtered: Table, results: pl.DataFrame) -> pl.DataFrame:
    """A row for every row of the unfiltered table, with `left_out` saying which the filter took out."""
    assert filtered.excluded is not None
    results = with_excluded_rows(filtered, results)
    reasons = results.get_column("left_out", default=pl.Series("left_out", [None] * len(results), pl.String))
    return results.with_columns(reasons.set(filtered.excluded, _REASON))
