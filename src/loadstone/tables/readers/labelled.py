"""SPSS, Stata and SAS files, whose columns come with labels and declared missing codes."""

import io
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import polars as pl

from loadstone.base.mentions import mention
from loadstone.base.words import count, name_words
from loadstone.tables.name_hints import NOMINAL_TOPICS
from loadstone.tables.parsers.graded_words import grade
from loadstone.tables.parsers.rating_words import is_no_answer, is_rating_word, point_key
from loadstone.tables.raw import LARGEST_EXACT, Document, RawTable, is_within
from loadstone.tables.readers.frames import named_cells
from loadstone.tables.readers.isolated import read_in_subprocess
from loadstone.tables.readers.labelled_dates import SPSS_DURATION, in_its_format
from loadstone.tables.table import Column, Note

Program = Literal["spss", "stata", "sas"]

XPORT_START = b"HEADER RECORD***"  # of a SAS transport file
_PROGRAM_NAMES = {"spss": "an SPSS", "stata": "a Stata", "sas": "a SAS"}
_NOMINAL_LEVELS = re.compile(r"(fe)?male|(wo)?man|married|divorced|widowed|north|south|east|west|other( \(.*\))?")
_DEGREES = re.compile(r"\d|\b(very|not|low|high|less|more|small|large|little|some|never|strong|weak|sehr|très|muy)")


def read_labelled(document: Document, program: Program, encoding: str | None) -> RawTable:
    trouble = f"is damaged, or is not {_PROGRAM_NAMES[program]} file"
    advice = f"Save it again, or if its text is the trouble, give {mention('encoding')}."
    return read_in_subprocess(partial(_read, program, encoding), document, trouble, advice)


def _read(program: Program, encoding: str | None, document: Document) -> RawTable:
    import pyreadstat

    read_sas = pyreadstat.read_xport if document.content.startswith(XPORT_START) else pyreadstat.read_sas7bdat
    readers: dict[Program, Any] = {
        "spss": partial(pyreadstat.read_sav, user_missing=True),
        "stata": partial(pyreadstat.read_dta, user_missing=True),
        "sas": read_sas,
    }
    frame, metadata = readers[program](io.BytesIO(document.content), output_format="polars", encoding=encoding)
    formats = {name: shown or "" for name, shown in metadata.original_variable_types.items()}
    if timed := [name for name in frame.columns if SPSS_DURATION.fullmatch(formats[name]) and program == "spss"]:
        settings: dict[str, Any] = {"usecols": timed, "disable_datetime_conversion": True, "encoding": encoding}
        frame = frame.with_columns(
            pyreadstat.read_sav(io.BytesIO(document.content), output_format="polars", **settings)[0]
        )
    cells, values, described, declared = [], [], [], 0
    for stored in frame:
        shown, value = _split_letters(stored)
        codes = [(gap["lo"], gap["hi"]) for gap in metadata.missing_ranges.get(stored.name, ())]
        column = _describe(stored.name, metadata, codes if value.dtype.is_numeric() else [])
        if value.dtype == pl.String:
            value = value.replace([low for low, _ in codes], None) if codes else value
            words = metadata.variable_value_labels.get(stored.name)
            value = value.replace({str(code): word for code, word in words.items()}) if words else value
        elif column.missing_ranges:
            value = value.set(is_within(value, column.missing_ranges), None)
        declared += value.null_count() - shown.null_count()
        if (timed_value := in_its_format(value, formats[stored.name])).dtype != value.dtype:
            shown = value = timed_value
            column = Column(stored.name, "date", label=column.label)
            column = replace(column, spss_format=formats[stored.name] if program == "spss" else "")
        cells.append(shown)
        values.append(value)
        described.append(column)
    raw = named_cells(cells, frame.columns, document.origin(program))
    text = f"{count(declared, 'cell')} held a code that the file declares as missing, and became gaps."
    return replace(
        raw,
        notes=(*raw.notes, Note("declared_missing", text)) if declared else raw.notes,
        values={name: value.alias(name) for name, value in zip(raw.cells.columns, values, strict=True)},
        metadata=dict(zip(raw.cells.columns, described, strict=True)),
    )


def _split_letters(stored: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A column as its program shows it, and its values. Stata's missing codes .a to .z come as letters."""
    if stored.dtype != pl.Object:
        return _whole_if_possible(stored), stored
    mixed = stored.to_list()
    numbers = pl.Series(stored.name, mixed, pl.Float64, strict=False)
    letters = "." + pl.Series(stored.name, mixed, pl.String, strict=False)
    return _whole_if_possible(numbers).cast(pl.String).zip_with(numbers.is_not_null(), letters), numbers


def _whole_if_possible(cells: pl.Series) -> pl.Series:
    """Integers in place of floats that are all whole, since both programs store the code 3 as 3.0."""
    is_whole = cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 9 * LARGEST_EXACT)).all()
    return cells.cast(pl.Int64) if is_whole else cells


def _describe(name: str, metadata: Any, codes: Sequence[tuple[float, float]]) -> Column:
    """A column's label, value labels and missing codes, from pyreadstat's metadata."""
    largest = sys.float_info.max  # for LOWEST and HIGHEST, since a saved model cannot hold infinity
    ranges = tuple((max(-largest, float(low)), min(largest, float(high))) for low, high in codes)
    given = metadata.variable_value_labels.get(name, {})
    words = {float(code): str(word) for code, word in given.items() if isinstance(code, int | float)}
    label = " ".join((metadata.column_names_to_labels.get(name) or "").split())
    answers = {code: word for code, word in words.items() if not any(low <= code <= high for low, high in ranges)}
    return Column(
        name,
        "number",
        label=label,
        value_labels=tuple(sorted(words.items())),
        is_nominal=_is_nominal(name, label, answers),
        missing_ranges=ranges,
    )


def _is_nominal(name: str, label: str, words: Mapping[float, str]) -> bool:
    """Whether codes clearly have no order. SPSS calls nearly anything nominal, so only the words count."""
    keys = [key for word in words.values() if not is_no_answer(key := point_key(word))]
    if len(keys) < 2 or any(map(is_rating_word, keys)):
        return False
    if sum(_NOMINAL_LEVELS.fullmatch(key) is not None for key in keys) >= 2:
        return True
    if any(_DEGREES.search(key) or grade(key).has_degree for key in keys) or {"yes", "no"} & set(keys):
        return False
    topic = " ".join([*name_words(name), label if len(label.split()) <= 4 else ""]).casefold()
    return NOMINAL_TOPICS.search(topic) is not None or any(map(_NOMINAL_LEVELS.fullmatch, keys))
