"""Delimited text becomes a sheet of strings."""

import codecs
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
from loadstone.tables.check_types import UNREADABLE_CHARACTERS
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import Document, RawTable, empty_file, numbered_from
from loadstone.tables.readers import limits
from loadstone.tables.table import Note, Origin

SAMPLE_BYTES = 64 * 1024
SNIFFED_LINES = 60
DECODED_BYTES = 256 * 1024  # at a time, so that no copy of a long file is held as text
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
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


def read_text(document: Document, options: ReadOptions) -> DelimitedText:
    """A text file, unpacked and in UTF-8, with its separator and quoting."""
    data, notes = _as_utf8(_unpacked(document), options.encoding, document.name)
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
    lone_numbers = not options.separator and not declared and _LONE_NUMBERS.fullmatch(sample) is not None
    if lone_numbers and "," in sample:  # one name above 1,5 and 2,25: a single column with decimal commas
        separator = ";"
    mark = separator.encode()
    if f'{separator} "' in sample and f'{separator}"' not in sample:
        data = data.replace(mark + b' "', mark + b'"')
    # Unless some cell opens with a quote, a quote is an inch mark.
    quoting = b'"' in data and (data.startswith(b'"') or mark + b'"' in data or b'\n"' in data)
    return DelimitedText(data=data, origin=document.origin("text", separator), quoting=quoting, notes=tuple(notes))


def _unpacked(document: Document) -> bytes:
    data = document.content
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip
    import zlib

    pieces, size = [], 0
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            while piece := packed.read(1 << 24):
                size += len(piece)
                limits.check_unpacked_size(size, document.name)
                pieces.append(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{document.name} is a damaged gzip file ({error}). Get a fresh copy.") from error
    return b"".join(pieces)


def _as_utf8(data: bytes, label: str | None, name: str) -> tuple[bytes, list[Note]]:
    if label is None and data.isascii():
        return data, []
    import chardetng_py
    import webencodings

    if label is None:
        accented = islice((line for line in io.BytesIO(data) if not line.isascii()), 1000)
        # The extra line end shows the detector that a last accent is not half of a longer character.
        label = chardetng_py.detect(b"".join(accented) + b"\n", allow_utf8=True)

    def decoded() -> Any:
        pieces = (data[start : start + DECODED_BYTES] for start in range(0, len(data), DECODED_BYTES))
        return webencodings.iter_decode(pieces, _look_up_encoding(label))

    texts, encoding = decoded()
    lost = 0
    if encoding.name == "utf-8" and not any("\ufffd" in text for text in texts):
        data = data.removeprefix(codecs.BOM_UTF8)
    else:
        recoded = io.BytesIO()
        for text in decoded()[0]:
            lost += text.count("\ufffd")
            recoded.write(text.encode())
        data = recoded.getvalue()
    notes = []
    if encoding.name != "utf-8":
        notes.append(Note("encoding", f"The text was read as {encoding.name}.", advice=UNREADABLE_CHARACTERS.advice))
    if lost:
        line = data.count(b"\n", 0, data.index("\ufffd".encode())) + 1
        problem = f"{name} has characters that are not valid {encoding.name} ({lost:,}, from line {line:,})."
        notes.append(Note.caution(UNREADABLE_CHARACTERS, problem))
    return data, notes


def _look_up_encoding(label: str) -> object:
    """The encoding that a web label such as windows-1252 names, or one of Python's such as cp850."""
    import webencodings

    if known := webencodings.lookup(label):
        return known
    try:
        b"a ".decode(label, "replace")  # refuses codecs that are not for text
        return webencodings.Encoding(label, codecs.lookup(label))
    except (LookupError, ValueError) as error:
        message = f"{mention('encoding')} cannot be {label!r}. Give a name such as utf-8, utf-16 or windows-1252."
        raise OptionError(message, "encoding") from error


def _chosen_separator(typed: str | None) -> str | None:
    if typed is None:
        return None
    by_name = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t", "space": " ", "pipe": "|"}
    mark = by_name.get(typed.lower(), typed)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        message = f"{mention('separator')} cannot be {typed!r}. Give one character, such as ';', or 'tab'."
        raise OptionError(message, "separator")
    return mark


def _describe(separator: str) -> str:
    return f"{SEPARATORS[separator]}s" if separator in SEPARATORS else repr(separator)


def _sniff(sample: str) -> str:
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
