"""A table that stays in its files, which the workers of a cluster read piece by piece."""

import itertools
import operator
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from loadstone.blocks.partitions import Partitions
from loadstone.tables.multifile.agreement import CommonSchema
from loadstone.tables.multifile.digest import TableDigest
from loadstone.tables.multifile.file_sets import is_file_set, name_of
from loadstone.tables.multifile.piece_schema import PieceSchema
from loadstone.tables.multifile.pieces import Piece, read_piece, split, whole_files
from loadstone.tables.multifile.reconcile import conflicting_columns, reconcile, sample_cells
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import no_rows_in, numbered_from
from loadstone.tables.table import Column, Table

ReadTask = tuple[Piece, Mapping[str, Column]]  # and the columns that it must read as the others do
_PartialScan = tuple[list[PieceSchema | None], TableDigest]  # None for a piece without rows


class _TableScan(NamedTuple):
    """What one pass over the pieces finds. Those without rows are left out."""

    tasks: list[ReadTask]
    schemas: list[PieceSchema]
    digest: TableDigest


def read_distributed(
    source: Path, options: ReadOptions, expected: Mapping[str, Column], engine: Partitions[Any]
) -> Table:
    """A file or set of files as a table whose partitions are read by the workers of `engine`."""
    ((files, name),) = engine.scatter([source.absolute()]).collect(_files_and_name)
    pieces = itertools.chain(*engine.scatter(files).collect(partial(split, options=options)))
    # New rows are read as their model says, which needs only their latest date.
    scan_all = partial(_scan, engine=engine, options=options, dates_only=bool(expected))
    scan = scan_all([(piece, expected) for piece in pieces])
    if not scan.schemas:
        raise no_rows_in(name)
    unreconciled: dict[str, str] = {}
    if keys := conflicting_columns(scan.schemas, list(expected)):
        tables = engine.scatter(scan.tasks).map(partial(_read, options))
        samples = tables.collect(partial(sample_cells, keys, scan.digest.n_rows))
        to_reread, unreconciled = reconcile(scan.schemas, samples, options)
        if any(to_reread):
            pairs = zip(scan.tasks, to_reread, strict=True)
            scan = scan_all([(piece, {**columns, **expected}) for (piece, _), columns in pairs])
    common = CommonSchema.of(scan.schemas, unreconciled, name)
    start = scan.schemas[0].first_row if name == files[0].name else 1
    first_rows = itertools.accumulate((schema.n_rows for schema in scan.schemas), initial=start)
    parts = engine.scatter(zip(scan.tasks, first_rows, strict=False)).map(partial(_read_conformed, options, common))
    empty = pl.DataFrame(schema=common.value_types)
    return scan.digest.as_table(common.table(data=empty, cells=empty, row_numbers=numbered_from(1, 0)), parts)


def distributed_table(like: Table, parts: Partitions[Table]) -> Table:
    """A table from other parts with the columns of `like`, such as those that a filter leaves."""
    return parts.reduce(partial(TableDigest.of, sample_share=1 / len(parts)), operator.add).as_table(like, parts)


def _files_and_name(source: Path) -> tuple[list[Piece], str]:
    return whole_files(source), name_of(source) if is_file_set(source) else source.name


def _scan(tasks: Sequence[ReadTask], *, engine: Partitions[Any], options: ReadOptions, dates_only: bool) -> _TableScan:
    """Reads every piece once, for its schema and its digest."""
    if not tasks:
        return _TableScan([], [], TableDigest())
    extent = sum(piece.extent for piece, _ in tasks)
    jobs = engine.scatter(((piece, expected), piece.extent / extent) for piece, expected in tasks)
    schemas, digest = jobs.reduce(partial(_scan_piece, options, dates_only), _merge_scans)
    with_rows = [task for task, schema in zip(tasks, schemas, strict=True) if schema]
    return _TableScan(with_rows, list(filter(None, schemas)), digest)


def _scan_piece(options: ReadOptions, dates_only: bool, job: tuple[ReadTask, float]) -> _PartialScan:
    (piece, expected), share = job
    table = read_piece(piece, options, expected)
    if table is None:
        return [None], TableDigest()
    return [PieceSchema.of(piece.path, table)], TableDigest.of(table, share, dates_only)


def _merge_scans(first: _PartialScan, second: _PartialScan) -> _PartialScan:
    return first[0] + second[0], first[1] + second[1]


def _read(options: ReadOptions, task: ReadTask) -> Table:
    piece, expected = task
    table = read_piece(piece, options, expected)
    assert table is not None
    return table


def _read_conformed(options: ReadOptions, common: CommonSchema, job: tuple[ReadTask, int]) -> Table:
    task, first_row = job
    return common.conformed(_read(options, task), first_row)
