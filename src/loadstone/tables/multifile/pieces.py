"""A file, or a stretch of one, that is read on its own as a part of a larger table."""

import io
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

import polars as pl

from loadstone.base.errors import DataError, LoadstoneError, NoRowsError
from loadstone.base.mentions import mention
from loadstone.tables.multifile.file_sets import files_in, is_file_set, root_of
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.columns import type_columns
from loadstone.tables.raw import Document, RawTable
from loadstone.tables.readers import frames
from loadstone.tables.readers.documents import document_at, read_document
from loadstone.tables.readers.totals import could_total_more
from loadstone.tables.table import Column, Origin, Table, find_name

# A piece takes some five times its size in memory while it is read.
PIECE_CELLS, PIECE_BYTES = 3_000_000, 24 * 2**20
_PROBE_BYTES = 2**18
# What a stretch of a file cannot settle alone.
_WHOLE_FILE_NOTES = {
    "subtotal_rows",
    "section_headings",
    "stacked_tables",
    "merged_cells",
    "footnote_marks",
    "row_names",
}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_QUOTED_CELL = re.compile(rb'(?:^|[,;\t|])"', re.MULTILINE)


class FileStamp(NamedTuple):
    """A file's size and time, which show whether it has changed between two readings."""

    size: int
    modified_ns: int


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A whole file, or a range of its rows or bytes."""

    path: Path
    name: str  # in messages
    stamp: FileStamp
    hive_keys: tuple[tuple[str, str], ...]  # from folders named like year=2026
    rows: tuple[int, int] | None = None  # of Parquet
    bytes: tuple[int, int] | None = None  # of text

    @property
    def extent(self) -> int:
        """Its number of rows if it is a range of them, or else of bytes."""
        start, stop = self.rows or self.bytes or (0, self.stamp.size)
        return stop - start


def _stamp(path: Path) -> FileStamp:
    try:
        status = path.stat()
    except OSError as error:
        raise DataError(
            f"{path} cannot be opened ({error.strerror}). Check its name; on a cluster, every worker must see it there."
        ) from error
    return FileStamp(status.st_size, status.st_mtime_ns)


def whole_files(source: Path) -> list[Piece]:
    """A piece for a file, or for each file of a folder or pattern."""
    files, root = (files_in(source), root_of(source)) if is_file_set(source) else ([source], source.parent)
    pieces = []
    for file in files:
        inside = file.relative_to(root)
        folders = (folder.partition("=") for folder in inside.parts[:-1])
        keys = tuple((key, unquote(value)) for key, equals, value in folders if equals)
        pieces.append(Piece(path=file, name=inside.as_posix(), stamp=_stamp(file), hive_keys=keys))
    return pieces


def _may_end_in_total(file: BinaryIO, options: ReadOptions) -> bool:
    """Whether the first or last rows hold one that only the sums of the whole file can judge."""
    file.seek(0)
    start = file.read(_PROBE_BYTES).rpartition(b"\n")[0]
    file.seek(max(len(start), file.seek(0, io.SEEK_END) - _PROBE_BYTES))
    try:
        ends = read_document(Document("", start + b"\n" + file.read().partition(b"\n")[2]), options, {})
    except LoadstoneError:
        return False
    return not (options.keep_totals or options.plain_layout) and could_total_more(ends.cells, ends.origin.separator)


def _line_ends(piece: Piece, options: ReadOptions) -> list[int]:
    """Places to cut a text file. There are none unless its header is its first line, and its quotes are regular."""
    with piece.path.open("rb") as file:
        start = file.read(_PROBE_BYTES).rpartition(b"\n")[0]
        try:
            raw = read_document(Document(piece.name, start), options, {})
        except LoadstoneError:
            return []
        if raw.origin.format != "text" or raw.row_numbers[0] != 2 or b"\0" in start or start[:4].lower() == b"sep=":
            return []
        if any(note.leads or note.code in _WHOLE_FILE_NOTES for note in raw.notes) or _may_end_in_total(file, options):
            return []
        file.seek(0)
        ends, has_quoted_cells = [], False
        while chunk := file.read(PIECE_BYTES) + file.readline():
            has_quoted_cells = has_quoted_cells or (b'"' in chunk and bool(_QUOTED_CELL.search(chunk)))
            is_open = has_quoted_cells and chunk.count(b'"') % 2
            while is_open and (line := file.readline()):
                is_open ^= line.count(b'"') % 2
            if is_open:
                return []
            ends.append(file.tell())
    return ends


def split(piece: Piece, options: ReadOptions) -> list[Piece]:
    """A file in pieces that a small worker can hold."""
    if not piece.stamp.size:
        return []
    with piece.path.open("rb") as file:
        is_parquet = file.read(4) == b"PAR1"
    if is_parquet:
        with frames.parquet_errors(piece.name):
            scan = pl.scan_parquet(piece.path, glob=False)
            height, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        number = -(-height * width // PIECE_CELLS)
        edges = sorted({height * i // number for i in range(number + 1)}) if number else []
        return [replace(piece, rows=span) for span in itertools.pairwise(edges)]
    ends = _line_ends(piece, options) if piece.stamp.size > 1.5 * PIECE_BYTES else []
    return [replace(piece, bytes=span) for span in itertools.pairwise([0, *ends])] or [piece]


def _cells(piece: Piece, options: ReadOptions, expected: Mapping[str, Column]) -> RawTable:
    if piece.rows:
        start, stop = piece.rows
        with frames.parquet_errors(piece.name):
            frame = pl.scan_parquet(piece.path, glob=False).slice(start, stop - start).collect()
        raw = frames.parquet_cells(frame, Origin(piece.name, "parquet"))
        return replace(raw, row_numbers=raw.row_numbers + start)
    if piece.bytes is None:
        return read_document(replace(document_at(piece.path), name=piece.name), options, expected)
    start, stop = piece.bytes
    with piece.path.open("rb") as file:
        header = file.readline() if start else b""
        file.seek(start)
        name = f"{piece.name} from byte {start:,}" if start else piece.name
        raw = read_document(Document(name, header + file.read(stop - start)), options, expected)
    is_inner = stop < piece.stamp.size
    if any(note.code in _WHOLE_FILE_NOTES or (is_inner and note.code == "total_row") for note in raw.notes):
        raise DataError(
            f"{name} seems to hold subtotals, headings or a second table, which Dask cannot follow through a file "
            f"this long. Work in memory, delete those rows, or add {mention('plain_layout', True)} to keep them."
        )
    return raw


def _with_hive_keys(raw: RawTable, piece: Piece) -> RawTable:
    """The cells, with a column for each of the piece's keys that the file itself lacks."""
    added = [
        pl.repeat(None if value == _HIVE_NULL else value, raw.cells.height, dtype=pl.String, eager=True).alias(key)
        for key, value in piece.hive_keys
        if not find_name(key, raw.cells.columns)
    ]
    if not added:
        return raw
    as_text = raw.cells_as_text
    with_added = None if as_text is None else lambda: as_text().hstack(added)
    return replace(raw, cells=raw.cells.hstack(added), cells_as_text=with_added)


def read_piece(piece: Piece, options: ReadOptions, expected: Mapping[str, Column]) -> Table | None:
    """A piece as a table of its own, or None if it has no rows."""
    if _stamp(piece.path) != piece.stamp:
        raise DataError(f"{piece.name} changed while it was being analysed. Run again once it is complete.")
    try:
        return type_columns(_with_hive_keys(_cells(piece, options, expected), piece), options, expected)
    except NoRowsError:
        return None
    except LoadstoneError as error:
        if piece.name not in error.message:
            error.prefix(f"In {piece.name}: ")
        raise
