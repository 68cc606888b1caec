"""The rows and their results as an SPSS file, with labels and missing codes."""

import errno
import re
import unicodedata
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from loadstone.base.words import printable
from loadstone.tables.durations import as_seconds
from loadstone.tables.writers.typed import TypedColumn

# SPSS counts all of these in bytes.
_LONGEST_NAME, _LONGEST_LABEL, _LONGEST_VALUE_LABEL, _LONGEST_TEXT = 64, 255, 120, 32_767
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
_LARGEST_EXACT_INTEGER = 2**53


def write_spss(columns: list[TypedColumn], path: Path) -> None:
    columns, stored = _with_remarks_apart(columns), []
    labels, value_labels, missing, formats, measures = {}, {}, {}, {}, {}  # by SPSS name
    for name, column in zip(spss_names([column.name for column in columns]), columns, strict=True):
        values, source = _storable(column.values), column.source
        stored.append(values.alias(name))
        if label := (source and source.label) or column.label or (column.name if name != column.name else ""):
            labels[name] = _clipped(printable(label), _LONGEST_LABEL)
        if source and source.spss_format:
            formats[name] = source.spss_format
        if column.values.dtype == pl.Duration:
            formats.setdefault(name, _duration_format(values))
            measures[name] = "scale"
            continue
        if not values.dtype.is_numeric():
            measures[name] = "nominal" if values.dtype == pl.String else "scale"
            continue
        words = dict(source.value_labels) if source else {}
        if column.values.dtype == pl.Boolean or (source and source.kind == "boolean"):
            words = words or {0.0: "No", 1.0: (source and source.tick) or "Yes"}
        if words:
            value_labels[name] = {code: _clipped(printable(word), _LONGEST_VALUE_LABEL) for code, word in words.items()}
        if source and source.missing_ranges:
            missing[name] = _missing_codes(source.missing_ranges)
        is_nominal = column.values.dtype == pl.Boolean or (source and source.is_nominal)
        if is_nominal:
            measures[name] = "nominal"
        else:
            measures[name] = "ordinal" if words else "scale"
        formats[name] = _print_format(values)
    try:
        pyreadstat.write_sav(
            pl.DataFrame(stored),
            path,
            column_labels=labels,
            variable_value_labels=value_labels,
            missing_ranges=missing,
            variable_format=formats,
            variable_measure=measures,
            row_compress=True,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:  # which is how it reports a full disk
        raise OSError(errno.EIO, str(error), path) from error


def _with_remarks_apart(columns: list[TypedColumn]) -> list[TypedColumn]:
    """The columns, each followed by a text column for any words among its numbers: a variable has one type."""
    apart = []
    for column in columns:
        apart.append(column)
        if column.remarks is not None:
            apart.append(TypedColumn(f"{column.name}_text", column.remarks))
    return apart


def spss_names(names: list[str]) -> list[str]:
    """Valid names, no two alike in any letter case. One that is valid already has first claim on itself."""
    valid = [_valid_name(name) for name in names]
    chosen, taken = {}, set()
    for position in sorted(range(len(names)), key=lambda i: valid[i] != names[i]):
        name, number = valid[position], 1
        while name.casefold() in taken:
            number += 1
            name = f"{_clipped(valid[position], _LONGEST_NAME - len(str(number)) - 1)}_{number}"
        taken.add(name.casefold())
        chosen[position] = name
    return [chosen[position] for position in range(len(names))]


def _valid_name(name: str) -> str:
    letters = (c if c.isalpha() or c in "0123456789._@#$" else " " for c in unicodedata.normalize("NFC", name))
    name = re.sub(" +", "_", "".join(letters).strip())
    if not name[:1].isalpha() or name.casefold() in _RESERVED:
        name = f"v_{name}"
    return _clipped(name, _LONGEST_NAME).rstrip("._")


def _clipped(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _storable(values: pl.Series) -> pl.Series:
    """A column in one of the types that SPSS has: 64-bit floats, some shown as dates, and text."""
    if values.dtype.is_integer() and (values.cast(pl.Float64).abs() >= _LARGEST_EXACT_INTEGER).any():
        values = values.cast(pl.String)
    if values.dtype == pl.String:
        text = values.fill_null("").str.replace_all("\x00", " ", literal=True)
        overlong = (text.str.len_bytes() > _LONGEST_TEXT).arg_true()
        if overlong.is_empty():
            return text
        return text.scatter(overlong, [_clipped(cell, _LONGEST_TEXT) for cell in text.gather(overlong)])
    if values.dtype == pl.Duration:
        return as_seconds(values)
    if values.dtype.is_temporal():
        return values
    numbers = values.cast(pl.Float64)
    return numbers.set(~numbers.is_finite().fill_null(False), None)


def _missing_codes(ranges: tuple[tuple[float, float], ...]) -> list[Any]:
    """Missing codes as pyreadstat takes them.

    SPSS takes three codes, or one range and one code, which is all that its own files can have declared.
    """
    return [low if low == high else {"lo": low, "hi": high} for low, high in ranges]


def _duration_format(seconds: pl.Series) -> str:
    longest: Any = seconds.abs().max() or 0
    width = max(2, len(f"{longest // 3600:.0f}")) + len("-:mm:ss")
    return f"TIME{width}" if (seconds % 1 == 0).all() else f"TIME{width + 4}.3"


def _print_format(numbers: pl.Series) -> str:
    decimals = next((places for places in (0, 1, 2) if (numbers == numbers.round(places)).all()), 3)
    largest: Any = numbers.abs().max() or 0
    return f"F{min(40, max(8, len(f'{largest:.0f}') + decimals + 2))}.{decimals}"
