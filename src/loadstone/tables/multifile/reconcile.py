"""Where pieces read a column differently, it is read once from cells of them all, as in a single file."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.tables.multifile.agreement import FEW_LEVELS, Header, require_same_columns
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.columns import as_text, type_columns
from loadstone.tables.raw import Raw, numbered_from
from loadstone.tables.table import Column, Settled, Table

_SAMPLE_ROWS, _MOST_FORMS = 20_000, 500
_FEWEST_TO_MISMATCH = 20  # rows. In a smaller file, words among numbers are slips
_HOLDS = {"number": "numbers", "date": "dates", "boolean": "yes or no", "text": "text"}


def _is_contested(key: str, headers: Sequence[Header]) -> bool:
    filled = [header for header in headers if header.columns[key].kind != "empty"]
    columns = [header.columns[key] for header in filled]
    if len({(c.kind, c.value_labels, c.na_is_gap, c.unit) for c in columns}) > 1:
        return True
    if any(len({getattr(c, part) for c in columns} - {""}) > 1 for part in ("decimal", "date_order")):
        return True
    has_points = any(
        not h.columns[key].decimal and h.types[key][0].is_float() for h in filled if h.origin.format == "text"
    )
    if has_points and any(column.decimal == "," for column in columns):  # they may mark thousands
        return True
    if not columns or columns[0].kind != "text" or any(key in header.problems for header in filled):
        return len({key in header.problems for header in filled}) > 1
    if len(filled) < len(headers) and not columns[0].na_is_gap:  # a piece of nothing but NA, which is a level here
        return True
    levels = [header.levels.get(key) for header in filled]
    if None in levels:
        return False
    together = set().union(*filter(None, levels))
    return len(together) <= FEW_LEVELS and together not in levels  # only together might they show a rating scale


def contested(headers: Sequence[Header], known: Sequence[str]) -> list[str]:
    """`known` are the columns that a model says how to read."""
    require_same_columns(headers)
    return [key for key in headers[0].columns if key not in map(fold, known) and _is_contested(key, headers)]


def evidence(keys: Sequence[str], n_rows: int, piece: Table) -> dict[str, pl.Series]:
    """Some cells of each column: a share as large as the piece's, and one of each form that they take."""
    found = {}
    for cells in (column for column in piece.cells if fold(column.name) in keys):
        text = as_text(cells.alias("")).drop_nulls()
        # The first two numbers of a date show its order, and the places of the marks show a number's.
        start = text.str.extract(r"^(\d\d?[./-]\d\d?)[./-]").fill_null("")
        is_first = (start + text.str.replace_all(r"\d", "9")).is_first_distinct()
        some = text.gather_every(max(1, n_rows // _SAMPLE_ROWS))
        forms = text.filter(is_first).head(_MOST_FORMS)
        found[fold(cells.name)] = pl.concat([some, forms.filter(~forms.is_in(some.implode()))])
    return found


def _verdict(key: str, headers: Sequence[Header], cells: pl.Series, options: ReadOptions) -> tuple[Column, str | None]:
    name = headers[0].columns[key].name
    sure = [h.columns[key] for h in headers if h.columns[key].kind != "empty" and key not in h.problems]
    marks = {c.name: c.decimal for h in headers for k, c in h.columns.items() if c.decimal and k != key}
    own = {part: tuple(n for n in getattr(options, part) if fold(n) == key) for part in ("numeric", "categorical")}
    # A piece may have settled its dates by another column.
    orders = {column.date_order for column in sure} - {""}
    hint = (
        {name: Column(name, "date", date_order=orders.pop())}
        if len(orders) == 1 and {c.kind for c in sure} == {"date"}
        else {}
    )
    raw = Raw(pl.DataFrame([cells.alias(name)]), headers[0].origin, numbered_from(1, len(cells)), marks=marks)
    table = type_columns(raw, replace(options, **own), hint)  # type: ignore[arg-type]
    return table.columns[name], table.problems.get(name)


def _mismatch(key: str, headers: Sequence[Header], verdict: Column) -> str | None:
    """A file of another kind altogether, which no reading would make sense of."""
    filled = [h for h in headers if h.columns[key].kind != "empty" and key not in h.problems and key not in h.digits]
    typed = [h for h in filled if h.columns[key].kind in ("number", "date") and not h.columns[key].value_labels]
    if not typed:
        return None
    model = max(typed, key=lambda header: header.n_rows)
    model = next(header for header in typed if header.columns[key].kind == model.columns[key].kind)
    usual = model.columns[key]
    is_measured = verdict.kind != "text" or usual.kind == "date" or usual.decimal or model.origin.format == "parquet"
    odd = (h for h in filled if h.columns[key].kind != usual.kind and h.n_rows >= _FEWEST_TO_MISMATCH)
    for header in (header for header in odd if is_measured and header.file != model.file):
        return (
            f"{header.origin.name} does not match {model.origin.name}: its column {usual.name!r} holds "
            f"{_HOLDS[header.columns[key].kind]}, not {_HOLDS[usual.kind]}. Correct that file, or if the values are "
            f"categories, name the column in {mention('categorical')}."
        )
    return None


def settle(
    headers: Sequence[Header], shown: Sequence[dict[str, pl.Series]], options: ReadOptions
) -> tuple[list[dict[str, Column]], dict[str, str]]:
    """For each piece, the columns that it must read again; and those that cannot be read, with the reason."""
    again: list[dict[str, Column]] = [{} for _ in headers]
    problems = {}
    for key in shown[0]:
        verdict, problem = _verdict(key, headers, pl.concat(own[key] for own in shown), options)
        if problem := _mismatch(key, headers, verdict) or problem:
            problems[key], verdict = problem, Column(verdict.name, "text")
        for header, own in zip(headers, again, strict=True):
            column = header.columns[key]
            if replace(verdict, name=column.name, label=column.label) != column:
                own[column.name] = replace(Settled(**vars(verdict)), name=column.name)
    return again, problems
