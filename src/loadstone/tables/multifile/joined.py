"""A folder or pattern of files as one table in memory."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from loadstone.base.memory import require_memory
from loadstone.base.mentions import mention
from loadstone.base.progress import stop_if_cancelled
from loadstone.tables.multifile.agreement import Agreement, Header, in_one_spelling
from loadstone.tables.multifile.file_sets import name_of
from loadstone.tables.multifile.pieces import Piece, read_piece, whole_files
from loadstone.tables.multifile.reconcile import contested, evidence, settle
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import numbered_from
from loadstone.tables.readers.frames import no_rows_in
from loadstone.tables.readers.limits import TABLE_GROWTH
from loadstone.tables.table import Column, Table, deferred


def read_joined(source: Path, options: ReadOptions, expected: Mapping[str, Column]) -> Table:
    def read(piece: Piece, again: Mapping[str, Column]) -> Table | None:
        stop_if_cancelled()
        return read_piece(piece, options, {**again, **expected})

    pieces = whole_files(source)
    require_memory(
        TABLE_GROWTH * sum(piece.stamp[0] for piece in pieces), f"Add {mention('engine', 'dask')}, or give fewer files."
    )
    found = [(piece, table) for piece in pieces if (table := read(piece, {})) is not None]
    if not found:
        raise no_rows_in(name_of(source))
    tables, headers = [table for _, table in found], [Header.of(piece.path, table) for piece, table in found]
    unsettled: dict[str, str] = {}
    if keys := contested(headers, list(expected)):
        again, unsettled = settle(headers, [evidence(keys, sum(map(len, tables)), table) for table in tables], options)
        tables = [(own and read(piece, own)) or table for (piece, table), own in zip(found, again, strict=True)]
        headers = [Header.of(header.file, table) for header, table in zip(headers, tables, strict=True)]
    agreed = Agreement.of(headers, unsettled, name_of(source))
    parts = [agreed.conformed(table, 0) for table in tables]
    data = pl.DataFrame(map(in_one_spelling, pl.concat((part.data for part in parts), rechunk=True)))
    cells = deferred(lambda: pl.concat(part.cells for part in parts))
    return Table(data, cells, agreed.columns, numbered_from(1, len(data)), agreed.origin, agreed.notes, agreed.problems)
