"""Rating items that were exported as words become ordered codes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted, sentence_case
from loadstone.tables.check_types import UNKNOWN_SCALE
from loadstone.tables.parsers.rating_words import RatingScale, is_no_answer, is_rating_word, point_key, scales_by_point
from loadstone.tables.table import Column, Note

Labels = tuple[tuple[float, str], ...]

MOST_SPELLINGS = 60
FEWEST_POINTS = 3  # that the items of a scale must show between them, for it to be guessed
MOST_STRAYS = 0.02  # low, because a common unknown word is more likely a point of some other scale
_NUMBERED = (
    re.compile(r"[(\[]?(?P<code>\d\d?)(?:\s*[-–=:.)\]]\s*|\s+)\(?(?P<word>[^\W\d].*?)\)?"),
    re.compile(r"(?P<word>[^\W\d].*?)\s*[-–=(\[]?\s*(?P<code>\d\d?)[)\]]?"),
)


@dataclass
class _RatingItem:
    """The answers in one column: each `text` with its number of rows."""

    position: int
    rows: Counter[str]
    gap_words: set[str]  # such as "None", which a scale may claim as a point

    def __post_init__(self) -> None:
        self.keys = {text: point_key(text) for text in self.rows}
        self.answers = [t for t, key in self.keys.items() if t not in self.gap_words and not is_no_answer(key)]

    def points_among(self, known: RatingScale | Mapping[str, object]) -> frozenset[str]:
        """The points that it shows, or none if too many answers are not `known`."""
        points = frozenset(key for key in self.keys.values() if key in known)
        strays = sum(self.rows[text] for text in self.answers if self.keys[text] not in known)
        allowed = max(1, MOST_STRAYS * self.rows.total()) if len(points) > FEWEST_POINTS else 0
        return points if strays <= allowed else frozenset()


def code_ratings(
    levels: pl.DataFrame, names: Sequence[str], wanted: Mapping[str, Column], declared: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, Labels], list[Note]]:
    """`levels` with a number for each rating word, the labels of the columns that have such words, and notes."""
    scales = _declared_scales(declared)
    labels_at: dict[int, Labels] = {}
    to_guess = []
    items = _items(levels, [i for i, name in enumerate(names) if name in wanted and wanted[name].value_labels])
    for item in items:
        known = wanted.get(names[item.position])
        if known and known.kind != "number":
            continue
        fitting = (labels for labels in scales if item.points_among(_codes(labels)))
        if labels := (known and known.value_labels) or next(fitting, ()) or _numbered_labels(item):
            labels_at[item.position] = labels
        elif item.points_among(scales_by_point()):
            to_guess.append(item)
    labels_at |= _guess_scales(to_guess)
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


def _unknown_scale(item: _RatingItem, name: str) -> Note | None:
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


def _items(levels: pl.DataFrame, labelled: Sequence[int]) -> list[_RatingItem]:
    """The columns with few spellings, some of them words, and those whose labels a model knows."""
    few = levels.group_by("column").len().filter(pl.col("len") <= MOST_SPELLINGS)["column"].to_list()
    rows = levels.filter(pl.col("column").is_in([*few, *labelled]) & ~pl.col("gap"))
    rows = rows.filter(pl.col("text").str.contains(r"\p{L}").any().over("column"))
    grouped = rows.group_by("column", "text").agg(pl.col("rows").sum(), pl.col("no_value").any())
    by_column = grouped.sort("column", "text").group_by("column", maintain_order=True).agg("text", "rows", "no_value")
    items = []
    for position, texts, counts, are_gaps in by_column.iter_rows():
        items.append(
            _RatingItem(position, Counter(dict(zip(texts, counts, strict=True))), set(compress(texts, are_gaps)))
        )
    return items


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


def _numbered(text: str) -> tuple[float, str] | None:
    """The code and the words of an answer such as '5 - Strongly agree'."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _NUMBERED)), None)
    return (float(match["code"]), match["word"]) if match else None


def _numbered_labels(item: _RatingItem) -> Labels:
    """The labels of answers such as '5 - Strongly agree', among which the middle points may be bare numbers."""
    pairs = [_numbered(text) for text in item.rows.keys() & item.answers if not text.isdecimal()]
    points = sorted(pair for pair in pairs if pair and not is_no_answer(point_key(pair[1])))
    distinct = {(code, point_key(word)): (code, word) for code, word in reversed(points)}
    is_scale = all(pairs) and any(is_rating_word(key) for _, key in distinct)
    return tuple(sorted(distinct.values())) if is_scale and len(dict(points)) == len(distinct) else ()


class _CodedWord(NamedTuple):
    """The code of one spelling in one column, or that it declines to answer."""

    column: int
    text: str
    code: float | None
    declined: bool


def _coded_words(item: _RatingItem, labels: Labels) -> list[_CodedWord]:
    codes, readings = _codes(labels), []
    for text, key in item.keys.items():
        numbered = None if key in codes else _numbered(text)
        number, word = numbered or (None, text)
        code = codes.get(point_key(word), number)
        if text.isdecimal():
            continue
        if key not in codes and is_no_answer(point_key(word)):
            readings.append(_CodedWord(item.position, text, None, declined=True))
        elif code is not None:
            readings.append(_CodedWord(item.position, text, code, declined=False))
    return readings


def _guess_scales(items: Sequence[_RatingItem]) -> dict[int, Labels]:
    """The labels of each item that fits a known scale, by position.

    Items are pooled, fullest first, so that one which lacks a point still gets the codes of the others.
    """
    shown = {item.position: item.points_among(scales_by_point()) for item in items}
    alike = Counter(shown.values())
    pools: list[tuple[frozenset[str], list[_RatingItem]]] = []
    for item in sorted(items, key=lambda item: (-len(shown[item.position]), sorted(shown[item.position]))):
        points = shown[item.position]
        is_whole = item.rows.total() >= 30 and len(_best_scale(points)) == len(points)
        for index, (pooled, members) in enumerate(pools):
            # A whole shorter scale is its own, unless a single item lacks a single point.
            stands_alone = is_whole and points != pooled and (alike[points] > 1 or len(pooled - points) > 1)
            if not stands_alone and _best_scale(pooled | points):
                pools[index] = (pooled | points, [*members, item])
                break
        else:
            pools.append((points, [item]))
    labels_at: dict[int, Labels] = {}
    for pooled, members in pools:
        if len(pooled) >= FEWEST_POINTS and (scale := _best_scale(pooled)):
            middles = sorted(text for item in members for text, key in item.keys.items() if key == "neutral")
            words = [middles[0].lower() if point == "neutral" and middles else point for point in scale]
            labels = tuple((float(code), sentence_case(word)) for code, word in enumerate(words, 1))
            labels_at |= {item.position: labels for item in members}
    return labels_at


@lru_cache(1000)
def _best_scale(points: frozenset[str]) -> RatingScale:
    """Of the scales with these points, one that they fill, or leave the fewest holes in, or that has five."""

    def misfit(scale: RatingScale) -> tuple[bool, int, bool, int]:
        places = [scale.index(point) for point in points]
        return len(scale) > len(points), max(places) - min(places), len(scale) != 5, len(scale)

    candidates = min((scales_by_point()[point] for point in sorted(points)), key=len)
    return min(filter(points.issubset, candidates), key=misfit, default=())
