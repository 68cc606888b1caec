"""`--where`: an SQL condition on the rows, parsed and run by Polars."""

import re
from dataclasses import replace
from functools import partial

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import flag_of, mention
from loadstone.base.words import count, fold, suggestion
from loadstone.tables.table import Note, Table, deferred

REASON = f"does not meet {flag_of('where')}"  # a value in the rows, which is the same from every interface
_TEXT = re.compile(r"'((?:[^']|'')*)'")
_COMPARED_WITH = re.compile(r'\s*[<>=!]+\s*("[^"]*"|\w+)')
_ACROSS_ROWS = re.compile(
    r"\b(over|avg|sum|min|max|count|median|quantile\w*|std\w*|var\w*|corr|covar\w*|first\w*|last\w*|lag|lead|\w*rank)\s*\(",
    re.IGNORECASE,
)
_HINT = """Write it as in SQL, with text in single quotes and awkward column names in double: "Age group" = 'young'."""


def columns_in(condition: str) -> list[str]:
    return list(dict.fromkeys(pl.sql_expr(condition).meta.root_names()))


def _literals(table: Table, name: str) -> dict[str, str]:
    """How SQL must write each of a column's levels or labels."""
    column, values = table.columns[table.find(name) or name], table.values(name)
    if values.dtype != pl.String:
        return {fold(label): repr(code) for code, label in column.value_labels}
    levels = table.value_counts(column.name)["value"] if table.distributed else values.drop_nulls().unique()
    if table.distributed and not 0 < table.distributed.known[column.name].distinct == len(levels):
        return {}
    return {fold(level): "'" + level.replace("'", "''") + "'" for level in levels} if len(levels) <= 10_000 else {}


def _respelt(condition: str, table: Table) -> tuple[str, list[str]]:
    """Text takes the spelling or the code that its column uses. Also returns the text that is no level of it."""
    literals, unknown = {fold(name): _literals(table, name) for name in columns_in(condition)}, []
    own: dict[str, str] = {}
    is_recased = False  # the column is compared in another letter case than its own

    def respell(token: re.Match[str]) -> str:
        nonlocal own, is_recased
        if token[1] is None:
            if token[0].lower() in ("lower", "upper") and condition[token.end() :].lstrip().startswith("("):
                is_recased = True
            if token[0].lower() in ("and", "or"):
                is_recased = False
            if token[0].lower() == "like":
                own = {}
                return "ILIKE"
            own = literals.get(fold(token[0].strip('"')), own)
            return token[0]
        text = token[1].replace("''", "'")
        following = _COMPARED_WITH.match(condition, token.end())
        levels = literals.get(fold(following[1].strip('"')), own) if following else own
        if levels and text and fold(text) not in levels:
            unknown.append(text)
        return token[0] if is_recased else levels.get(fold(text), token[0])

    return re.sub(rf'{_TEXT.pattern}|"[^"]*"|\w+', respell, condition), unknown


def _meets(table: Table, condition: str) -> tuple[pl.Series, list[str]]:
    """A row with a gap where the condition looks does not meet it. Also returns the text that is no level."""
    if re.search(
        r"\bselect\b", re.sub(r'"[^"]*"', "", _TEXT.sub("", condition)), re.IGNORECASE
    ):  # a subquery can read files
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
        respelt, unknown = _respelt(condition, table)
        # The SQL engine, which knows the columns' types, compares a date with '2026-01-31'.
        met = frame.sql(f"SELECT ({respelt}\n) FROM self").to_series()
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        cause = "write a date as '2026-01-31'" if "native python" in cause else cause
        raise OptionError(f"{mention('where')} cannot be run ({cause}). {_HINT}", "where") from error
    if met.dtype != pl.Boolean or len(met) != len(table):
        raise OptionError(f"{mention('where')} must be true or false of each row, as in age >= 18. {_HINT}", "where")
    return met.fill_null(False).alias(""), unknown


def _kept(table: Table, met: pl.Series) -> Table:
    kept = met.arg_true()
    return Table(
        table.data[kept],
        deferred(lambda: table.cells[kept]),
        table.columns,
        table.row_numbers.gather(kept),
        table.origin,
        table.notes,
        table.problems,
        ~met,
    )


def _part_where(condition: str, part: Table) -> Table:
    return _kept(part, _meets(part, condition)[0])


def rows_where(table: Table, condition: str) -> Table:
    if table.distributed:
        from loadstone.tables.multifile.distributed import surveyed

        if _ACROSS_ROWS.search(re.sub(r'"[^"]*"', "", _TEXT.sub("", condition))):
            raise OptionError(
                f"On Dask, {mention('where')} can look only at each row's own values. Give a fixed number.", "where"
            )
        unknown = _meets(table, condition)[1]
        used = surveyed(table, table.partitions.map(partial(_part_where, condition)))
        assert used.distributed
        used = replace(used, distributed=replace(used.distributed, rows_read=table.rows_read))
    else:
        met, unknown = _meets(table, condition)
        used = _kept(table, met)
    if not used.n_rows:
        raise OptionError(
            f"No row of {table.origin.name} meets {mention('where')} {condition!r}. Check its values and spelling.",
            "where",
        )
    text = f"{count(table.n_rows - used.n_rows, 'row')} did not meet the condition {condition}, and played no part."
    doubts = (
        Note("where_unknown", f"{mention('where')} names {text!r}, which no row has.", True, "Check its spelling.")
        for text in unknown
    )
    return replace(used, notes=(*table.notes, Note("where", text), *doubts))


def with_excluded_rows(filtered: Table, results: pl.DataFrame) -> pl.DataFrame:
    """A row for every row of the unfiltered table, blank where the filter took it out."""
    excluded = filtered.excluded
    assert excluded is not None
    if excluded.all():  # Polars cannot gather blanks from nothing
        return results.clear(len(excluded))
    return results[((~excluded).cum_sum().cast(pl.Int64) - 1).set(excluded, None)]


def with_excluded_reasons(filtered: Table, results: pl.DataFrame) -> pl.DataFrame:
    """The same, with the reason in the column `left_out`."""
    assert filtered.excluded is not None
    results = with_excluded_rows(filtered, results)
    reasons = results.get_column("left_out", default=pl.Series("left_out", [None] * len(results), pl.String))
    return results.with_columns(reasons.set(filtered.excluded, REASON))
