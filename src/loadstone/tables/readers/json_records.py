"""JSON records: an array of objects, an object on each line, or an array under some key."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import quoted
from loadstone.tables.raw import LARGEST_EXACT, Document, RawTable, cell_text, no_rows_in
from loadstone.tables.readers import limits
from loadstone.tables.readers.frames import named_cells
from loadstone.tables.table import Note

JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*([{\[]|\]\s*$))')
MOST_LEVELS = 4
_SPACE = re.compile(r"\s*")

Record = dict[str, Any]


def read_json(data: bytes, document: Document) -> RawTable:
    """A row for each record. Nested objects give columns such as `address.city`."""
    values, notes = _values(data.decode(errors="replace"), document.name), list[Note]()
    if values in ([[]], [{}]):
        raise no_rows_in(document.name)
    found = dict(_record_lists(values[0] if len(values) == 1 else values, "", MOST_LEVELS))
    if not found and isinstance(values[0], dict) and not any(isinstance(v, dict | list) for v in values[0].values()):
        found = {"": values[:1]}  # a single line
    if not found:
        raise DataError(
            f'{document.name} is JSON, but holds no list of records such as [{{"age": 31}}, {{"age": 45}}]. '
            "Export it as records, or as CSV."
        )
    key = max(found, key=lambda key: len(found[key]))
    if key:
        others = [other for other in found if other != key]
        text = f"The records under {key!r} were read" + (f", and not those under {quoted(others)}." if others else ".")
        notes.append(Note("json_records", text, leads=bool(others)))
    records = [dict(_flattened(record, "", MOST_LEVELS)) for record in found[key]]
    names = list(dict.fromkeys(name for record in records for name in record))
    limits.check_width(len(names), document.name)
    limits.check_cell_count(len(records), len(names), document.name)
    exact = [set[str]() for _ in names]
    try:
        columns = [_column([r.get(name) for r in records], seen) for name, seen in zip(names, exact, strict=True)]
        raw = named_cells(columns, names, document.origin("json"), exact)
    except UnicodeError as error:
        raise DataError(f"{document.name} has an escape that is half of a character. Export it again.") from error
    return replace(raw, notes=(*notes, *raw.notes))


def _values(text: str, name: str) -> list[Any]:
    """The JSON values that follow one another in the text."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not valid JSON ({error}). Correct it, or export it again.") from error
    return values


def _record_lists(value: Any, path: str, levels: int) -> Iterator[tuple[str, list[Record]]]:
    """Each list of records in a value, with the keys that lead to it."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield path, value
    elif levels and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _record_lists(item, f"{path}.{key}" if path else str(key), levels - 1)


def _flattened(record: Record, prefix: str, levels: int) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if levels and isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.", levels - 1)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _column(values: list[Any], exact: set[str]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pl.Series(values, dtype=pl.Boolean)
    if kinds and kinds <= {int, float} and all(abs(v) < LARGEST_EXACT for v in values if isinstance(v, int)):
        return pl.Series(values, dtype=pl.Int64 if kinds == {int} else pl.Float64, strict=False)
    return pl.Series([cell_text(value, exact) for value in values], dtype=pl.String)
