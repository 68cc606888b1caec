"""A table that stays in its files, which the workers of a cluster read piece by piece."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from loadstone.base.words import fold
from loadstone.blocks.partitions import Partitions
from loadstone.tables.multifile.agreement import Agreement, Header
from loadstone.tables.multifile.digest import Digest
from loadstone.tables.multifile.file_sets import is_file_set, name_of
from loadstone.tables.multifile.pieces import Piece, read_piece, split, whole_files
from loadstone.tables.multifile.reconcile import contested, evidence, settle
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import numbered_from
from loadstone.tables.readers.frames import no_rows_in
from loadstone.tables.table import Column, DistributedRows, Table

# The sample shows which columns are rating items, so of a large table it has only those with few values.
_SAMPLE_CELLS, _FEW_VALUES, _SMALL_TABLE_ROWS = 4_000_000, 32, 1_000

Reading = tuple[Piece, Mapping[str, Column]]  # and the columns that it must read as the others do


class Survey(NamedTuple):
    """Of one or more parts. Columns are keyed by name and kind, as the parts may not yet agree."""

    n_rows: int
    digests: dict[tuple[str, str], Digest]
    samples: list[pl.DataFrame]

    @classmethod
    def of(cls, table: Table, sample_share: float, is_scored: bool = False) -> "Survey":
        filled = [c for c in table.columns.values() if c.kind != "empty"]
        # New rows are read as their model says, which needs only their latest date.
        digested = (c for c in filled if not is_scored or c.kind == "date")
        digests = {(fold(c.name), str(c.kind)): Digest.of(table.values(c.name)) for c in digested}
        size = min(len(table), round(sample_share * _SAMPLE_CELLS / len(table.columns)) + 1)
        drawn = table.data.sample(size, seed=0) if size < len(table) else table.data
        is_small = sample_share == 1 and len(table) <= _SMALL_TABLE_ROWS
        kept = [c for c in drawn if is_small or (c.dtype.is_numeric() and c.head(2000).n_unique() <= _FEW_VALUES)]
        named = [(c if is_small else c.cast(pl.Float32)).alias(fold(c.name)) for c in kept]
        return cls(len(table), digests, [pl.DataFrame(named)] if named else [])

    def merged(self, other: "Survey") -> "Survey":
        both = {key: self.digests[key] + digest for key, digest in other.digests.items() if key in self.digests}
        return Survey(self.n_rows + other.n_rows, self.digests | other.digests | both, self.samples + other.samples)

    def as_table(self, like: Table, parts: Partitions[Table]) -> Table:
        """`like` gives the columns, their types and the notes."""
        sample = pl.concat(self.samples, how="diagonal_relaxed") if self.samples else pl.DataFrame()
        known, data = {}, []
        for (name, column), dtype in zip(like.columns.items(), like.data.dtypes, strict=True):
            digest = self.digests.get((fold(name), column.kind)) or Digest.of(pl.Series(dtype=dtype))
            known[name] = digest.settled(dtype)
            blank = pl.repeat(None, len(sample), dtype=dtype, eager=True)
            data.append(sample.get_column(fold(name), default=blank).cast(dtype, strict=False).alias(name))
        frame, whole = pl.DataFrame(data), DistributedRows(self.n_rows, self.n_rows, known, parts)
        return replace(like, data=frame, cells=frame, row_numbers=numbered_from(1, len(frame)), distributed=whole)


def _first_look(
    options: ReadOptions, is_scored: bool, job: tuple[Reading, float]
) -> tuple[list[Header | None], Survey]:
    (piece, expected), share = job
    table = read_piece(piece, options, expected)
    return (
        ([None], Survey(0, {}, []))
        if table is None
        else ([Header.of(piece.path, table)], Survey.of(table, share, is_scored))
    )


def _read(options: ReadOptions, reading: Reading) -> Table:
    table = read_piece(reading[0], options, reading[1])
    assert table is not None
    return table


def _part(options: ReadOptions, agreed: Agreement, job: tuple[Reading, int]) -> Table:
    return agreed.conformed(_read(options, job[0]), job[1])


def _extent(piece: Piece) -> int:
    span = piece.rows or piece.bytes or (0, piece.stamp[0])
    return span[1] - span[0]


def _listed(source: Path) -> tuple[list[Piece], str]:
    return whole_files(source), name_of(source) if is_file_set(source) else source.name


def read_distributed(
    source: Path, options: ReadOptions, expected: Mapping[str, Column], engine: Partitions[Any]
) -> Table:
    ((files, name),) = engine.scatter([source.absolute()]).collect(_listed)
    pieces = list(itertools.chain(*engine.scatter(files).collect(partial(split, options=options))))
    readings: list[Reading] = [(piece, expected) for piece in pieces]

    def look() -> tuple[list[Header], Survey]:
        """Pieces without rows are dropped."""
        extent = sum(_extent(piece) for piece, _ in readings)
        jobs = engine.scatter((reading, _extent(reading[0]) / extent) for reading in readings)
        headers, survey = jobs.reduce(
            partial(_first_look, options, bool(expected)), lambda a, b: (a[0] + b[0], a[1].merged(b[1]))
        )
        readings[:] = [reading for reading, header in zip(readings, headers, strict=True) if header]
        return list(filter(None, headers)), survey

    headers, survey = look() if readings else ([], None)
    if not (headers and survey):
        raise no_rows_in(name)
    unsettled: dict[str, str] = {}
    if keys := contested(headers, list(expected)):
        shown = engine.scatter(readings).map(partial(_read, options)).collect(partial(evidence, keys, survey.n_rows))
        again, unsettled = settle(headers, shown, options)
        if any(again):
            readings = [(piece, {**own, **expected}) for (piece, _), own in zip(readings, again, strict=True)]
            headers, survey = look()
    agreed = Agreement.of(headers, unsettled, name)
    start = headers[0].first_row if name == files[0].name else 1
    firsts = itertools.accumulate((header.n_rows for header in headers), initial=start)
    parts = engine.scatter(zip(readings, firsts, strict=False)).map(partial(_part, options, agreed))
    empty = pl.DataFrame(schema={column: types[0] for column, types in agreed.types.items()})
    like = Table(empty, empty, agreed.columns, numbered_from(1, 0), agreed.origin, agreed.notes, agreed.problems)
    return survey.as_table(like, parts)


def surveyed(like: Table, parts: Partitions[Table]) -> Table:
    """A table from other parts with the columns of `like`, such as those that a filter leaves."""
    return parts.reduce(partial(Survey.of, sample_share=1 / len(parts)), Survey.merged).as_table(like, parts)
