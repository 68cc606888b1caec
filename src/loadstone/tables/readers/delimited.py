"""Delimited text becomes a sheet of strings."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import Document, RawTable, empty_file, numbered_from
from loadstone.tables.readers import aligned, limits
from loadstone.tables.readers.grid import YEAR, is_figure
from loadstone.tables.readers.packed import PACKED_HEADING
from loadstone.tables.table import Note, Origin

SAMPLE_BYTES = 64 * 1024
SNIFFED_LINES = 60
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
SPACES, COLONS = "spaces", "::"
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*\r?\n', re.IGNORECASE)
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
_LONE_NUMBERS = re.compile(r"\d*[^,\n\d][^,\n]*\n(?:(?:-?\d+(?:,\d+)?)?\r?\n)+[-\d,\r]*")


@dataclass(frozen=True, kw_only=True)
class DelimitedText:
    """UTF-8 text whose dialect is known."""

    data: bytes
    origin: Origin
    quoting: bool
    notes: tuple[Note, ...]

    def scan(self, dtypes: Sequence[type[pl.DataType]], **settings: Any) -> pl.LazyFrame:
        """A lazy frame of the rows, with columns named by their position."""
        limits.check_width(len(dtypes), self.origin.name)
        return pl.scan_csv(
            self.data,
            has_header=False,
            separator=self.origin.separator,
            quote_char='"' if self.quoting else None,
            schema={str(position): dtype for position, dtype in enumerate(dtypes)},
            missing_columns="insert",
            raise_if_empty=False,
            **settings,
        )

    def sheet(self) -> RawTable:
        """Every row as strings, before any header is found."""
        cells = _parse(self)
        return RawTable(cells=cells, origin=self.origin, row_numbers=numbered_from(1, cells.height), notes=self.notes)


def read_text(document: Document, options: ReadOptions, notes: Sequence[Note]) -> DelimitedText:
    """A document in UTF-8, with its separator and quoting. `notes` are those on its decoding."""
    data, notes = document.content, list(notes)
    if not data or data.isspace():
        raise empty_file(document.name)
    head = data[:SAMPLE_BYTES]
    if len(_CONTROL_BYTES.findall(head)) > len(head) / 100:
        raise DataError(
            f"{document.name} does not look like a table of text. Save it as CSV, Excel or Parquet, "
            f"or if it is text, name its encoding with {mention('encoding')} (such as utf-16)."
        )
    if b"\n" not in head:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    separator = _chosen_separator(options.separator)
    if declared := _SEPARATOR_LINE.match(data):
        data, separator = data[declared.end() :], separator or declared[1].decode()
    sample = data[:SAMPLE_BYTES].decode(errors="ignore")
    separator = separator or _sniff(sample)
    if separator != ",":
        notes.append(Note("separator", f"Cells are separated by {_describe(separator)}."))
    is_spaced = separator == SPACES
    if separator in (SPACES, COLONS):
        data, separator = _with_one_character(data, separator, _first_lines(sample), document.name)
    lone_numbers = not options.separator and not declared and _LONE_NUMBERS.fullmatch(sample) is not None
    if lone_numbers and "," in sample:  # one name above 1,5 and 2,25: a single column with decimal commas
        separator = ";"
    mark = separator.encode()
    data = _without_padding(data, mark)
    if _has_row_names(data, separator, is_spaced):
        data = b"row_name" + mark + data
        notes.append(Note("row_names", "The header is one name short, as R writes it: the first column is 'row_name'."))
    # Unless some cell opens with a quote, a quote is an inch mark.
    quoting = b'"' in data and (data.startswith(b'"') or mark + b'"' in data or b'\n"' in data)
    return DelimitedText(data=data, origin=document.origin("text", separator), quoting=quoting, notes=tuple(notes))


def _chosen_separator(typed: str | None) -> str | None:
    if typed is None:
        return None
    by_name = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t", "space": " ", "pipe": "|"}
    mark = by_name.get(typed.lower(), typed)
    if mark.lower() in (SPACES, COLONS):
        return mark.lower()
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        message = f"{mention('separator')} cannot be {typed!r}. Give one character, such as ';', or 'tab' or 'spaces'."
        raise OptionError(message, "separator")
    return mark


def _describe(separator: str) -> str:
    if separator == SPACES:
        return SPACES
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else repr(separator)


def _first_lines(sample: str) -> list[str]:
    lines = sample.replace("\r", "").split("\n")
    return (lines if len(sample) < SAMPLE_BYTES / 4 else lines[:-1])[:SNIFFED_LINES]


def _with_one_character(data: bytes, separator: str, lines: list[str], name: str) -> tuple[bytes, str]:
    """The text with a character that it does not use in place of its runs of spaces or its colons."""
    unused = [
        mark for mark in (*SEPARATORS, "\x1f") if mark.encode() not in data or (mark, separator) == ("\t", SPACES)
    ]
    if not unused:
        raise DataError(f"{name} uses every separator inside its cells. Save it as CSV.")
    if separator == SPACES:
        return aligned.separated(data, lines, unused[0], name), unused[0]
    return data.replace(COLONS.encode(), unused[0].encode()), unused[0]


def _without_padding(data: bytes, mark: bytes) -> bytes:
    """The text without spaces between a separator and an opening quote. Each quoted cell is passed over whole."""
    head, escaped = data[:SAMPLE_BYTES], re.escape(mark)
    if mark == b" " or mark + b' "' not in head:
        return data
    quoted_cell = re.compile(rb'(?:^|(%b) *)("(?:[^"]++|"")*+")(?=%b|\r?$)' % (escaped, escaped), re.MULTILINE)
    whole_lines = head if len(head) == len(data) else head.rpartition(b"\n")[0]
    return data if quoted_cell.sub(rb"\1\2", whole_lines) == whole_lines else quoted_cell.sub(rb"\1\2", data)


def _has_row_names(data: bytes, separator: str, is_spaced: bool) -> bool:
    """Whether every row starts with a name of its own, for which the header has no cell."""
    lines = _first_lines(data[:SAMPLE_BYTES].decode(errors="ignore"))
    try:
        header, *rows = [row for row in csv.reader(lines, delimiter=separator) if row]
    except (csv.Error, ValueError):
        return False
    if not rows or not lines[0] or any(len(row) != len(header) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    if len({row[0] for row in rows}) < len(rows) or not all(header):
        return False
    is_quoted = lines[0].startswith('"') and lines[1].startswith('"')
    # Otherwise the first line may be a title above the names, or the rows may hold a decimal comma.
    has_figures = any(map(is_figure, rows[0][1:])) and not all(map(YEAR.fullmatch, rows[0][1:]))
    if len(header) == 1:
        return is_quoted and has_figures
    return is_quoted or (has_figures and (is_spaced or separator == "\t"))


def _sniff(sample: str) -> str:
    first_lines = _first_lines(sample)
    if PACKED_HEADING.fullmatch(sample.partition("\t")[0]):
        return "\t"
    colons = {line.count(COLONS) for line in first_lines if line}
    if len(colons) == 1 and colons != {0} and not any(mark in first_lines[0].split(COLONS)[0] for mark in SEPARATORS):
        return COLONS
    if aligned.is_spaced(first_lines):
        return SPACES
    present = [mark for mark in SEPARATORS if mark in sample]
    if len(present) < 2:  # nothing to choose, and the sniffer takes a tenth of a second to import
        return present[0] if present else ","
    import clevercsv

    lines = "".join(line + "\n" for line in sample.split("\n")[:-1][:SNIFFED_LINES])
    dialect = clevercsv.Sniffer().sniff(lines or sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else max(present, key=sample.count)


def _parse(text: DelimitedText) -> pl.DataFrame:
    data, separator, name = text.data, text.origin.separator, text.origin.name
    try:
        try:
            width = 1 + max((line.count(separator.encode()) for line in islice(io.BytesIO(data), 20)), default=0)
            return text.scan([pl.String] * width).collect()
        except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):  # a later row may be longer
            return text.scan([pl.String] * _widest_row(data, separator, text.quoting, name)).collect()
    except pl.exceptions.PolarsError as error:
        odd = (number for number, line in enumerate(io.BytesIO(data), 1) if line.count(b'"') % 2)
        raise _quote_error(name, next(odd, None)) from error


def _widest_row(data: bytes, separator: str, quoting: bool, name: str) -> int:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    rows = csv.reader(lines, delimiter=separator, quotechar='"' if quoting else None, strict=True)
    widest = last_good_line = 0
    try:
        for row in rows:
            widest, last_good_line = max(widest, len(row)), rows.line_num
    except csv.Error as error:
        raise _quote_error(name, last_good_line + 1) from error
    return widest


def _quote_error(name: str, line: int | None) -> DataError:
    where = "" if line is None else f" near line {line:,}"
    return DataError(
        f'{name} cannot be split into cells: a quote (") is out of place{where}. '
        "Correct it, or open the file in a spreadsheet and save it again."
    )
