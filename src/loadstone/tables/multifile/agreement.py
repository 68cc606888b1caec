"""Makes the pieces of one table agree on its columns, or names the piece that does not."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import count, fold, quoted
from loadstone.tables.parsers.columns import as_text
from loadstone.tables.parsers.formatted import DTYPES
from loadstone.tables.table import Column, Note, Origin, Table, deferred, is_case_coded, value_counts

FEW_LEVELS = 30
_NOTES_OF_A_KIND = 3


@dataclass(frozen=True)
class Header:
    """What a piece says of itself. Columns are known by their folded names."""

    file: Path
    origin: Origin
    n_rows: int
    first_row: int
    columns: dict[str, Column]
    types: dict[str, tuple[pl.DataType, pl.DataType]]  # of the values, and of the cells
    digits: set[str]  # the text columns that hold only digits, as 007 does
    levels: dict[str, set[str]]  # of the text columns that have few
    problems: dict[str, str]
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, file: Path, table: Table) -> "Header":
        is_text = table.origin.format == "text"  # its cells are not worth making for their type
        cells = dict.fromkeys(table.columns, pl.String()) if is_text else table.cells.schema
        texts = [name for name, column in table.columns.items() if column.kind == "text"]
        few = (name for name in texts if table.values(name).head(2000).n_unique() <= FEW_LEVELS)
        return cls(
            file,
            table.origin,
            len(table),
            table.row_numbers[0],
            {fold(name): column for name, column in table.columns.items()},
            {fold(c.name): (c.dtype if c.count() else pl.Null(), cells[c.name]) for c in table.data},
            {fold(name) for name in texts if table.values(name).head(2000).str.contains("^[0-9]+$").all()},
            {fold(name): set(table.values(name).drop_nulls().unique().head(2 * FEW_LEVELS)) for name in few},
            {fold(name): problem for name, problem in table.problems.items()},
            table.notes,
        )


def require_same_columns(headers: Sequence[Header]) -> None:
    usual = Counter(frozenset(header.columns) for header in headers).most_common(1)[0][0]
    model = next(header for header in headers if header.columns.keys() == usual)
    for odd in (header for header in headers if header.columns.keys() != usual):
        lacks = [column.name for key, column in model.columns.items() if key not in odd.columns]
        adds = [column.name for key, column in odd.columns.items() if key not in usual]
        faults = [f"{verb} {quoted(names, most=4)}" for verb, names in (("lacks", lacks), ("adds", adds)) if names]
        raise DataError(
            f"{odd.origin.name} does not match {model.origin.name}: it {' and '.join(faults)}. "
            "Export it again with the same columns, or move it away."
        )


def _common(columns: Sequence[Column]) -> Column:
    """Of pieces that agree on its kind, each of which may have shown only some of the rest."""
    shown = {part: {getattr(column, part) for column in columns} - {""} for part in ("decimal", "date_order", "unit")}
    agreed: dict[str, Any] = {part: own.pop() if len(own) == 1 else "" for part, own in shown.items()}
    return replace(max(columns, key=lambda column: len(column.value_labels)), **agreed)


def _widest(dtypes: set[pl.DataType]) -> pl.DataType:
    dtypes = dtypes - {pl.Null()} or {pl.String()}
    if len(dtypes) > 1 and not (
        all(d.is_numeric() for d in dtypes) or all(d in (pl.Date, pl.Datetime) for d in dtypes)
    ):
        return pl.String()
    try:
        return pl.concat(
            [pl.DataFrame(schema={"": d}) for d in sorted(dtypes, key=str)], how="vertical_relaxed"
        ).dtypes[0]
    except pl.exceptions.PolarsError:  # such as two time zones
        return pl.String()


def _notes(headers: Sequence[Header]) -> tuple[Note, ...]:
    """A warning says which file it is about, and many of a kind are cut short."""
    several = len({header.origin.name for header in headers}) > 1
    kinds: dict[tuple[str, str | None], dict[Note, None]] = {}
    for header in headers:
        for note in header.notes:
            named = replace(note, text=f"In {header.origin.name}: {note.text}") if note.warning and several else note
            kinds.setdefault((note.code, note.column), {})[named] = None
    notes: list[Note] = []
    for own in map(list, kinds.values()):
        notes += own[:_NOTES_OF_A_KIND]
        if more := own[_NOTES_OF_A_KIND:]:
            notes[-1] = replace(
                notes[-1], text=f"{notes[-1].text} The like is true of {count(len(more), 'more file')}."
            )
    return tuple(notes)


@dataclass(frozen=True)
class Agreement:
    columns: dict[str, Column]
    types: dict[str, tuple[pl.DataType, pl.DataType]]
    problems: dict[str, str]
    notes: tuple[Note, ...]
    origin: Origin

    @classmethod
    def of(cls, headers: Sequence[Header], unsettled: Mapping[str, str], name: str) -> "Agreement":
        """`headers` are those after any second reading."""
        columns, types, problems = {}, {}, {}
        for key, first in headers[0].columns.items():
            filled = [header for header in headers if header.columns[key].kind != "empty"] or headers
            own = (f"In {header.origin.name}: {header.problems[key]}" for header in filled if key in header.problems)
            column = replace(_common([header.columns[key] for header in filled]), name=first.name)
            if problem := next(own, None) or unsettled.get(key):
                problems[first.name], column = problem, Column(first.name, "text")
            values, cells = ({header.types[key][side] for header in filled} for side in (0, 1))
            columns[first.name], types[first.name] = (
                column,
                (
                    pl.String() if problem else DTYPES[column.kind] if values == {pl.Null()} else _widest(values),
                    _widest(cells),
                ),
            )
        return cls(columns, types, problems, _notes(headers), replace(headers[0].origin, name=name, path=None))

    def _frame(self, given: pl.DataFrame, side: int) -> pl.DataFrame:
        own = {fold(column.name): column for column in given}
        pairs = ((own[fold(name)].alias(name), types[side]) for name, types in self.types.items())
        return pl.DataFrame([as_text(c) if dtype == pl.String else c.cast(dtype, strict=False) for c, dtype in pairs])

    def conformed(self, piece: Table, first_row: int) -> Table:
        """A piece with the whole table's columns, types and row numbers."""
        numbers = pl.int_range(first_row, first_row + len(piece), dtype=pl.Int64, eager=True)
        cells = deferred(lambda: self._frame(piece.cells, 1))
        return Table(self._frame(piece.data, 0), cells, self.columns, numbers, self.origin, (), self.problems)


def respellings(tally: pl.DataFrame) -> Mapping[str, str]:
    """Where pieces spell a level differently, the commonest spelling wins."""
    key = pl.col("value").str.to_lowercase()
    rivals = tally.filter(key.is_duplicated() & (pl.col("count").sum() > pl.len()) & ~is_case_coded(pl.col("value")))
    winner = pl.col("value").sort_by("count", "value", descending=[True, False]).first().over(key)
    return dict(rivals.select("value", winner=winner).iter_rows())


def in_one_spelling(values: pl.Series) -> pl.Series:
    is_id = values.dtype != pl.String or (len(values) > 10_000 and values.head(10_000).is_unique().all())
    changes = {} if is_id else respellings(value_counts(values))
    return values.alias("").replace(changes).alias(values.name) if changes else values
