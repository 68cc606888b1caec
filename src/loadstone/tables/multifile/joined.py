"""A folder or pattern of files as one table in memory."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from loadstone.base.memory import require_memory
from loadstone.base.mentions import mention
from loadstone.base.progress import stop_if_cancelled
from loadstone.tables.multifile.agreement import CommonSchema, in_one_spelling
from loadstone.tables.multifile.file_sets import name_of
from loadstone.tables.multifile.piece_schema import PieceSchema
from loadstone.tables.multifile.pieces import Piece, read_piece, whole_files
from loadstone.tables.multifile.reconcile import conflicting_columns, reconcile, sample_cells
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import no_rows_in, numbered_from
from loadstone.tables.readers.limits import TABLE_GROWTH
from loadstone.tables.table import Column, Table, deferred


def read_joined(source: Path, options: ReadOptions, expected: Mapping[str, Column]) -> Table:
    """The rows of all the files, in the order of their names."""

    def read(piece: Piece, reconciled: Mapping[str, Column]) -> Table | None:
        stop_if_cancelled()
        return read_piece(piece, options, {**reconciled, **expected})

    pieces = whole_files(source)
    advice = f"Add {mention('engine', 'dask')}, or give fewer files."
    require_memory(TABLE_GROWTH * sum(piece.stamp.size for piece in pieces), advice)
    with_rows = [(piece, table) for piece in pieces if (table := read(piece, {})) is not None]
    if not with_rows:
        raise no_rows_in(name_of(source))
    pieces, tables = [piece for piece, _ in with_rows], [table for _, table in with_rows]
    schemas = [PieceSchema.of(piece.path, table) for piece, table in with_rows]
    unreconciled: dict[str, str] = {}
    if keys := conflicting_columns(schemas, list(expected)):
        n_rows = sum(map(len, tables))
        to_reread, unreconciled = reconcile(schemas, [sample_cells(keys, n_rows, table) for table in tables], options)
        for position, (piece, columns) in enumerate(zip(pieces, to_reread, strict=True)):
            if columns and (table := read(piece, columns)):
                tables[position], schemas[position] = table, PieceSchema.of(piece.path, table)
    common = CommonSchema.of(schemas, unreconciled, name_of(source))
    parts = [common.conformed(table, 0) for table in tables]
    data = pl.DataFrame(map(in_one_spelling, pl.concat((part.data for part in parts), rechunk=True)))
    cells = deferred(lambda: pl.concat(part.cells for part in parts))
    return common.table(data=data, cells=cells, row_numbers=numbered_from(1, len(data)))
