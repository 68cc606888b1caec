"""Gives the pieces of one table the same columns, types and spellings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from loadstone.base.words import count, fold
from loadstone.tables.multifile.piece_schema import PieceSchema, with_values
from loadstone.tables.parsers.columns import as_text
from loadstone.tables.parsers.formatted import DTYPES
from loadstone.tables.parsers.inference import unanimous
from loadstone.tables.parsers.spellings import respellings
from loadstone.tables.table import Column, Note, Origin, Table, deferred, value_counts

_MOST_NOTES_OF_A_KIND = 3


@dataclass(frozen=True, kw_only=True)
class CommonSchema:
    """The columns, types and messages of a whole table, merged from those of its pieces."""

    columns: dict[str, Column]
    value_types: dict[str, pl.DataType]
    cell_types: dict[str, pl.DataType]
    problems: dict[str, str]
    notes: tuple[Note, ...]
    origin: Origin

    @classmethod
    def of(cls, schemas: Sequence[PieceSchema], unreconciled: Mapping[str, str], name: str) -> Self:
        """Merges the pieces as they were last read. `unreconciled` has the problems that `reconcile` found."""
        columns, problems = {}, {}
        value_types: dict[str, pl.DataType] = {}
        cell_types: dict[str, pl.DataType] = {}
        for key, first in schemas[0].columns.items():
            filled = with_values(schemas, key) or schemas
            if problem := _first_problem(filled, key) or unreconciled.get(key):
                problems[first.name] = problem
                columns[first.name], value_types[first.name] = Column(first.name, "text"), pl.String()
            else:
                column = _merged_column([schema.columns[key] for schema in filled], first.name)
                dtypes = {schema.value_types[key] for schema in filled}
                columns[first.name] = column
                value_types[first.name] = DTYPES[column.kind] if dtypes == {pl.Null()} else _supertype(dtypes)
            cell_types[first.name] = _supertype({schema.cell_types[key] for schema in filled})
        return cls(
            columns=columns,
            value_types=value_types,
            cell_types=cell_types,
            problems=problems,
            notes=_merged_notes(schemas),
            origin=replace(schemas[0].origin, name=name, path=None),
        )

    def table(self, *, data: pl.DataFrame, cells: pl.DataFrame, row_numbers: pl.Series) -> Table:
        """The whole table, from frames that have these columns."""
        return Table(
            data=data,
            cells=cells,
            columns=self.columns,
            row_numbers=row_numbers,
            origin=self.origin,
            notes=self.notes,
            problems=self.problems,
        )

    def conformed(self, piece: Table, first_row: int) -> Table:
        """A piece with the whole table's columns, types and row numbers."""
        return Table(
            data=_cast(piece.data, self.value_types),
            cells=deferred(lambda: _cast(piece.cells, self.cell_types)),
            columns=self.columns,
            row_numbers=pl.int_range(first_row, first_row + len(piece), dtype=pl.Int64, eager=True),
            origin=self.origin,
            problems=self.problems,
        )


def in_one_spelling(values: pl.Series) -> pl.Series:
    """A column joined from several pieces, with each level in its commonest spelling."""
    if values.dtype != pl.String:
        return values
    is_id = len(values) > 10_000 and values.head(10_000).is_unique().all()
    changes = {} if is_id else respellings(value_counts(values))
    return values.alias("").replace(changes).alias(values.name) if changes else values


def _cast(frame: pl.DataFrame, dtypes: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """A piece's frame with the names, order and types of `dtypes`."""
    by_key = {fold(column.name): column for column in frame}
    pairs = ((by_key[fold(name)].alias(name), dtype) for name, dtype in dtypes.items())
    return pl.DataFrame([as_text(c) if dtype == pl.String else c.cast(dtype, strict=False) for c, dtype in pairs])


def _first_problem(schemas: Sequence[PieceSchema], key: str) -> str | None:
    return next((f"In {s.origin.name}: {s.problems[key]}" for s in schemas if key in s.problems), None)


def _merged_column(columns: Sequence[Column], name: str) -> Column:
    """One column from pieces that agree on its kind, each of which may have shown only some of the rest."""
    return replace(
        max(columns, key=lambda column: len(column.value_labels)),
        name=name,
        decimal=unanimous(column.decimal for column in columns),
        date_order=unanimous(column.date_order for column in columns),
        last_year=max(column.last_year for column in columns),
        unit=unanimous(column.unit for column in columns),
    )


def _supertype(dtypes: set[pl.DataType]) -> pl.DataType:
    """A type that can hold all of these: a wider number or date, or else text."""
    dtypes = (dtypes - {pl.Null()}) or {pl.String()}
    are_numbers = all(dtype.is_numeric() for dtype in dtypes)
    are_dates = all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes)
    if len(dtypes) > 1 and not are_numbers and not are_dates:
        return pl.String()
    frames = [pl.DataFrame(schema={"": dtype}) for dtype in sorted(dtypes, key=str)]
    try:
        return pl.concat(frames, how="vertical_relaxed").dtypes[0]
    except pl.exceptions.PolarsError:  # such as two time zones
        return pl.String()


def _merged_notes(schemas: Sequence[PieceSchema]) -> tuple[Note, ...]:
    """The notes of all pieces. A warning says which file it is about, and many of a kind are cut short."""
    has_several_files = len({schema.origin.name for schema in schemas}) > 1
    by_kind: dict[tuple[str, str | None], list[Note]] = {}
    for schema in schemas:
        for note in schema.notes:
            if note.warning and has_several_files:
                note = replace(note, text=f"In {schema.origin.name}: {note.text}")
            by_kind.setdefault((note.code, note.column), []).append(note)
    notes: list[Note] = []
    for alike in by_kind.values():
        distinct = list(dict.fromkeys(alike))
        notes += distinct[:_MOST_NOTES_OF_A_KIND]
        if more := distinct[_MOST_NOTES_OF_A_KIND:]:
            text = f"{notes[-1].text} The like is true of {count(len(more), 'more file')}."
            notes[-1] = replace(notes[-1], text=text)
    return tuple(notes)
