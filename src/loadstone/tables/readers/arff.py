"""Weka's ARFF files, dense or sparse.

SciPy's reader refuses string attributes and sparse rows, and liac-arff has no wheel, so neither is used.
"""

import re
from dataclasses import dataclass, replace

import polars as pl

from loadstone.base.errors import DataError
from loadstone.tables.raw import Document, RawTable
from loadstone.tables.readers import limits
from loadstone.tables.readers.frames import named_cells
from loadstone.tables.table import Column

ARFF_START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True, kw_only=True)
class _Attribute:
    name: str
    is_numeric: bool
    levels: list[str | None]

    @property
    def zero(self) -> str | None:
        """What a sparse row leaves out."""
        return "0" if self.is_numeric else next(iter(self.levels), None)


def read_arff(data: bytes, document: Document) -> RawTable:
    lines = enumerate(map(str.strip, data.decode(errors="replace").split("\n")), 1)
    attributes, rows, numbers = [], [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if declared := _ATTRIBUTE.match(line):
            attributes.append(_attribute(declared[1], declared[2], document.name))
    limits.check_width(len(attributes), document.name)
    zeros = [attribute.zero for attribute in attributes]
    for number, line in lines:
        if line and not line.startswith("%"):
            if (row := _row(_WEIGHT.sub("", line), zeros)) is None:
                raise DataError(
                    f"Line {number:,} of {document.name} does not have a value for each of its {len(zeros):,} "
                    "attributes. Write ? for a gap, and quote values that hold a space."
                )
            rows.append(row)
            numbers.append(number)
            limits.check_cell_count(len(rows), len(zeros), document.name)
    columns = [_column([row[i] for row in rows], attribute) for i, attribute in enumerate(attributes)]
    raw = named_cells(columns, [attribute.name for attribute in attributes], document.origin("arff"))
    nominal = (name for name, attribute in zip(raw.cells.columns, attributes, strict=True) if attribute.levels)
    metadata = {name: Column(name, "number", is_nominal=True) for name in nominal}
    return replace(raw, row_numbers=pl.Series("row", numbers, pl.UInt32), metadata=metadata)


def _attribute(name: str, kind: str, file: str) -> _Attribute:
    if kind.lower().startswith("relational"):
        raise DataError(f"{file} nests a table in its attribute {name}. Flatten it in Weka, and save it again.")
    return _Attribute(
        name=_unquoted(name) or "",
        is_numeric=kind.lower().startswith(("numeric", "real", "integer")),
        levels=_values(kind) if kind.startswith("{") else [],
    )


def _unquoted(value: str) -> str | None:
    if len(value) > 1 and value[0] == value[-1] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return None if value == "?" else value


def _values(line: str) -> list[str | None]:
    return [_unquoted(value) for value in _VALUE.findall(line) if not value.startswith("%")]


def _row(line: str, zeros: list[str | None]) -> list[str | None] | None:
    """A line's values, or None if they do not fit the attributes."""
    values = _values(line)
    if not line.startswith("{"):
        return values if len(values) == len(zeros) else None
    row = zeros.copy()
    try:
        for position, value in zip(values[::2], values[1::2], strict=True):
            row[int(position or "")] = value
    except (ValueError, IndexError):
        return None
    return row


def _column(values: list[str | None], attribute: _Attribute) -> pl.Series:
    texts = pl.Series(values, dtype=pl.String)
    for dtype in (pl.Int64, pl.Float64) if attribute.is_numeric else ():
        if (numbers := texts.cast(dtype, strict=False)).null_count() == texts.null_count():
            return numbers
    return texts
