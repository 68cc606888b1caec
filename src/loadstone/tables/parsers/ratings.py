"""Rating items that were exported as words become ordered codes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted
from loadstone.tables.check_types import UNKNOWN_SCALE
from loadstone.tables.parsers.numbered_scales import numbered_point, numbered_scales
from loadstone.tables.parsers.rating_items import FEWEST_POINTS, Labels, RatingItem, possible_items
from loadstone.tables.parsers.rating_words import is_no_answer, is_rating_word, point_key
from loadstone.tables.parsers.worded_scales import worded_scales
from loadstone.tables.table import Column, Note


def code_ratings(
    levels: pl.DataFrame, names: Sequence[str], wanted: Mapping[str, Column], declared: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, Labels], list[Note]]:
    """`levels` with a number for each rating word, the labels of the columns that have such words, and notes."""
    scales = _declared_scales(declared)
    labels_at: dict[int, Labels] = {}
    to_guess = []
    items = possible_items(levels, [i for i, name in enumerate(names) if name in wanted and wanted[name].value_labels])
    for item in items:
        known = wanted.get(names[item.position])
        if known and known.kind != "number":
            continue
        fitting = (labels for labels in scales if item.points_among(_codes(labels)))
        if labels := (known and known.value_labels) or next(fitting, ()):
            labels_at[item.position] = labels
        else:
            to_guess.append(item)
    labels_at |= numbered_scales(to_guess)
    labels_at |= worded_scales([item for item in to_guess if item.position not in labels_at])
    coded = [
        row for item in items if item.position in labels_at for row in _coded_words(item, labels_at[item.position])
    ]
    if coded:
        schema = pl.Schema({"column": pl.Int64, "text": pl.String, "code": pl.Float64, "declined": pl.Boolean})
        levels = (
            levels.join(pl.DataFrame(coded, schema, orient="row"), on=["column", "text"], how="left")
            .with_columns(
                point=pl.coalesce("code", "point"),
                comma=pl.coalesce("code", "comma"),
                no_value=pl.coalesce("declined", "no_value"),
            )
            .drop("code", "declined")
        )
    by_name = {names[position]: labels_at[position] for position in sorted({row.column for row in coded})}
    left = (item for item in items if item.position not in labels_at and names[item.position] not in wanted)
    warnings = [note for item in left if (note := _unknown_scale(item, names[item.position]))]
    return levels, by_name, [*_coding_notes(by_name), *warnings]


def _unknown_scale(item: RatingItem, name: str) -> Note | None:
    """A warning for a column that is mostly rating words, but fits no scale."""
    keys = {item.keys[text] for text in item.answers}
    if sum(map(is_rating_word, keys)) < max(FEWEST_POINTS, len(keys) / 2):
        return None
    text = f"{name!r} looks like a rating, but {quoted(item.answers)} fit no known scale. It was read as categories."
    return Note.caution(UNKNOWN_SCALE, text, column=name)


def _coding_notes(labels_by_name: Mapping[str, Labels]) -> list[Note]:
    notes = []
    for labels in dict.fromkeys(labels_by_name.values()):
        names = [name for name, others in labels_by_name.items() if others == labels]
        points = ", ".join(f"{code:g} = {word}" for code, word in labels[:11])
        text = f"Words in {count(len(names), 'column')} ({quoted(names, most=3)}) became codes: {points}."
        advice = f"Give another order with {mention('rating_scale')}, or keep the words with {mention('categorical')}."
        notes.append(Note("rating_words", text, advice=advice, column=names[0] if len(names) == 1 else None))
    return notes


def _declared_scales(pieces: Sequence[str]) -> list[Labels]:
    """The scales in the option `rating_scale`. It comes split at commas, and a semicolon starts the next scale."""
    scales: list[list[str]] = [[]] if pieces else []
    for piece in pieces:
        last, *firsts = (word.strip() for word in piece.split(";"))
        scales[-1].append(last)
        scales += [[first] for first in firsts if first]
    if any(len(words) < 2 or len(set(map(point_key, words))) < len(words) for words in scales):
        message = (
            f"{mention('rating_scale')} needs two or more different words, lowest first, such as 'Low,Medium,High'."
        )
        raise OptionError(message, "rating_scale")
    return [tuple((float(code), word) for code, word in enumerate(words, 1)) for words in scales]


def _codes(labels: Labels) -> dict[str, float]:
    return {point_key(word): code for code, word in labels}


class _CodedWord(NamedTuple):
    """The code of one spelling in one column, or that it declines to answer."""

    column: int
    text: str
    code: float | None
    declined: bool


def _coded_words(item: RatingItem, labels: Labels) -> list[_CodedWord]:
    codes, readings = _codes(labels), []
    for text, key in item.keys.items():
        numbered = None if key in codes else numbered_point(text)
        number, word = numbered or (None, text)
        code = codes.get(point_key(word), number)
        if text.lstrip("-+").isdecimal():
            continue
        if key not in codes and is_no_answer(point_key(word)):
            readings.append(_CodedWord(item.position, text, None, declined=True))
        elif code is not None:
            readings.append(_CodedWord(item.position, text, code, declined=False))
    return readings
