"""Where pieces read a column differently, it is read once from cells of them all, as in a single file."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.tables.multifile.piece_schema import FEW_LEVELS, PieceSchema, require_same_columns, with_values
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.columns import as_text, type_columns
from loadstone.tables.parsers.formatted import KIND_WORDS
from loadstone.tables.parsers.inference import unanimous
from loadstone.tables.parsers.levels import GAPS, GAPS_AMONG_VALUES
from loadstone.tables.raw import RawTable, numbered_from
from loadstone.tables.table import Column, ReconciledColumn, Table

_SAMPLE_ROWS, _MOST_FORMS = 20_000, 500
_FEWEST_TO_MISMATCH = 20  # rows. In a smaller file, words among numbers are slips


def conflicting_columns(schemas: Sequence[PieceSchema], expected: Sequence[str]) -> list[str]:
    """The keys of the columns that pieces read differently, other than those that a model says how to read."""
    require_same_columns(schemas)
    fixed = set(map(fold, expected))
    return [key for key in schemas[0].columns if key not in fixed and _is_conflicting(key, schemas)]


def _is_conflicting(key: str, schemas: Sequence[PieceSchema]) -> bool:
    filled = with_values(schemas, key)
    columns = [schema.columns[key] for schema in filled]
    if len({(c.kind, c.value_labels, c.na_is_gap, c.unit, fold(c.tick)) for c in columns}) > 1:
        return True
    marks, orders = {c.decimal for c in columns} - {""}, {c.date_order for c in columns} - {""}
    if len(marks) > 1 or len(orders) > 1 or len({c.last_year for c in columns} - {0}) > 1:
        return True
    has_unproven_points = any(
        not s.columns[key].decimal and s.value_types[key].is_float() for s in filled if s.origin.format == "text"
    )
    if has_unproven_points and "," in marks:  # they may mark thousands
        return True
    if not columns or columns[0].kind != "text" or any(key in schema.problems for schema in filled):
        return len({key in schema.problems for schema in filled}) > 1
    if len(filled) < len(schemas) and not columns[0].na_is_gap:  # a piece of nothing but NA, which is a level here
        return True
    levels = [schema.levels.get(key) for schema in filled]
    if None in levels:
        return False
    together = set().union(*filter(None, levels))
    return len(together) <= FEW_LEVELS and together not in levels  # only together might they show a rating scale


def sample_cells(keys: Sequence[str], n_rows: int, piece: Table) -> dict[str, pl.Series]:
    """Some cells of each column: a share as large as the piece's, and one of each form that they take."""
    samples = {}
    for cells in (column for column in piece.cells if fold(column.name) in keys):
        text = as_text(cells.alias("")).drop_nulls()
        # The first two numbers of a date show its order, and the places of the marks show a number's.
        start = text.str.extract(r"^(\d\d?[./-]\d\d?)[./-]").fill_null("")
        is_first = (start + text.str.replace_all(r"\d", "9")).is_first_distinct()
        strided = text.gather_every(max(1, n_rows // _SAMPLE_ROWS))
        forms = text.filter(is_first).head(_MOST_FORMS)
        samples[fold(cells.name)] = pl.concat([strided, forms.filter(~forms.is_in(strided.implode()))])
    return samples


def reconcile(
    schemas: Sequence[PieceSchema], samples: Sequence[dict[str, pl.Series]], options: ReadOptions
) -> tuple[list[dict[str, Column]], dict[str, str]]:
    """For each piece, the columns that it must read again; and those that cannot be read, with the reason."""
    to_reread: list[dict[str, Column]] = [{} for _ in schemas]
    problems = {}
    for key in samples[0]:
        pooled, problem = _read_pooled(key, schemas, pl.concat(sample[key] for sample in samples), options)
        if problem := _kind_mismatch(key, schemas, pooled) or problem:
            problems[key], pooled = problem, Column(pooled.name, "text")
        for schema, columns in zip(schemas, to_reread, strict=True):
            column = schema.columns[key]
            if replace(pooled, name=column.name, label=column.label) != column:
                columns[column.name] = replace(ReconciledColumn(**vars(pooled)), name=column.name)
    return to_reread, problems


def _read_pooled(
    key: str, schemas: Sequence[PieceSchema], cells: pl.Series, options: ReadOptions
) -> tuple[Column, str | None]:
    """How a column is read from the cells of all pieces together, and its problem if it has one."""
    name = schemas[0].columns[key].name
    readable = [schema.columns[key] for schema in with_values(schemas, key) if key not in schema.problems]
    # A piece may have taken the order of its dates from another column.
    order = unanimous(column.date_order for column in readable)
    are_dates = all(column.kind == "date" for column in readable)
    expected = {name: Column(name, "date", date_order=order)} if order and are_dates else {}
    # A piece may have known a tick box by the boxes beside it, or by blanks that the pooled cells lack.
    tick = unanimous(column.tick for column in readable)
    if tick and set(map(fold, cells.unique().head(FEW_LEVELS))) <= {fold(tick), "0", *GAPS, *GAPS_AMONG_VALUES}:
        expected = {name: Column(name, "boolean", tick=tick)}
    raw = RawTable(
        cells=pl.DataFrame([cells.alias(name)]),
        origin=schemas[0].origin,
        row_numbers=numbered_from(1, len(cells)),
        decimal_marks={c.name: c.decimal for s in schemas for k, c in s.columns.items() if c.decimal and k != key},
    )
    options = replace(
        options,
        numeric=tuple(given for given in options.numeric if fold(given) == key),
        categorical=tuple(given for given in options.categorical if fold(given) == key),
    )
    table = type_columns(raw, options, expected)
    return table.columns[name], table.problems.get(name)


def _kind_mismatch(key: str, schemas: Sequence[PieceSchema], pooled: Column) -> str | None:
    """A message on the first file whose column is of another kind altogether, which no reading would make sense of."""
    filled = [s for s in with_values(schemas, key) if key not in s.problems and key not in s.digit_columns]
    typed = [s for s in filled if s.columns[key].kind in ("number", "date") and not s.columns[key].value_labels]
    if not typed:
        return None
    usual_kind = max(typed, key=lambda schema: schema.n_rows).columns[key].kind
    reference = next(schema for schema in typed if schema.columns[key].kind == usual_kind)
    usual = reference.columns[key]
    is_measured = pooled.kind != "text" or usual_kind == "date" or usual.decimal or reference.origin.format == "parquet"
    others = (s for s in filled if s.n_rows >= _FEWEST_TO_MISMATCH and s.file != reference.file)
    odd = next((schema for schema in others if schema.columns[key].kind != usual_kind), None)
    if odd is None or not is_measured:
        return None
    return (
        f"{odd.origin.name} does not match {reference.origin.name}: its column {usual.name!r} holds "
        f"{KIND_WORDS[odd.columns[key].kind]}, not {KIND_WORDS[usual_kind]}. "
        f"Correct that file, or if the values are categories, name the column in {mention('categorical')}."
    )
