"""Rating items that were exported as words become ordered codes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted, sentence_case
from loadstone.tables.parsers.rating_words import Scale, is_no_answer, is_rating_word, point_key, scales_by_point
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
class _Item:
    """The answers in one column: each `text` with its number of rows."""

    position: int
    rows: Counter[str]
    gap_words: set[str]  # such as "None", which a scale may claim as a point

    def __post_init__(self) -> None:
        self.keys = {text: point_key(text) for text in self.rows}
        self.answers = [t for t, key in self.keys.items() if t not in self.gap_words and not is_no_answer(key)]

    def points_among(self, known: Scale | Mapping[str, object]) -> frozenset[str]:
        """The points that it shows, or none if too many answers are not `known`."""
        points = frozenset(key for key in self.keys.values() if key in known)
        strays = sum(self.rows[text] for text in self.answers if self.keys[text] not in known)
        allowed = max(1, MOST_STRAYS * self.rows.total()) if len(points) > FEWEST_POINTS else 0
        return points if strays <= allowed else frozenset()


def code_ratings(
    levels: pl.DataFrame, names: Sequence[str], wanted: Mapping[str, Column], declared: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, Labels], list[Note]]:
    """`levels` with a number for each rating word, the labels of the columns that have such words, and notes."""
    scales, found, unsettled = _declared_scales(declared), dict[int, Labels](), []
    items = _items(levels, [i for i, name in enumerate(names) if name in wanted and wanted[name].value_labels])
    for item in items:
        known = wanted.get(names[item.position])
        if known and known.kind != "number":
            continue
        fitting = (labels for labels in scales if item.points_among(_codes(labels)))
        if labels := (known and known.value_labels) or next(fitting, ()) or _own_numbers(item):
            found[item.position] = labels
        elif item.points_among(scales_by_point()):
            unsettled.append(item)
    found |= _guess_scales(unsettled)
    coded = [row for item in items if item.position in found for row in _readings(item, found[item.position])]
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
    by_name = {names[position]: found[position] for position in sorted({row[0] for row in coded})}
    left = (item for item in items if item.position not in found and names[item.position] not in wanted)
    doubts = [note for item in left if (note := _unknown_scale(item, names[item.position]))]
    return levels, by_name, [*_coding_notes(by_name), *doubts]


def _unknown_scale(item: _Item, name: str) -> Note | None:
    """A warning for a column that is mostly rating words, but fits no scale."""
    keys = {item.keys[text] for text in item.answers}
    if sum(map(is_rating_word, keys)) < max(FEWEST_POINTS, len(keys) / 2):
        return None
    text = f"{name!r} looks like a rating, but {quoted(item.answers)} fit no known scale. It was read as categories."
    advice = f"List its words from lowest to highest in {mention('rating_scale')}, and any non-answers in {mention('missing_values')}."
    return Note("unknown_scale", text, True, advice, name)


def _coding_notes(labels_by_name: Mapping[str, Labels]) -> list[Note]:
    notes = []
    for labels in dict.fromkeys(labels_by_name.values()):
        names = [name for name, own in labels_by_name.items() if own == labels]
        points = ", ".join(f"{code:g} = {word}" for code, word in labels[:11])
        text = f"Words in {count(len(names), 'column')} ({quoted(names, most=3)}) became codes: {points}."
        advice = f"Give another order with {mention('rating_scale')}, or keep the words with {mention('categorical')}."
        notes.append(Note("rating_words", text, advice=advice, column=names[0] if len(names) == 1 else None))
    return notes


def _items(levels: pl.DataFrame, labelled: Sequence[int]) -> list[_Item]:
    """The columns with few spellings, some of them words, and those whose labels a model knows."""
    few = levels.group_by("column").len().filter(pl.col("len") <= MOST_SPELLINGS)["column"].to_list()
    rows = levels.filter(pl.col("column").is_in([*few, *labelled]) & ~pl.col("gap"))
    rows = rows.filter(pl.col("text").str.contains(r"\p{L}").any().over("column"))
    grouped = rows.group_by("column", "text").agg(pl.col("rows").sum(), pl.col("no_value").any())
    by_column = grouped.sort("column", "text").group_by("column", maintain_order=True).agg("text", "rows", "no_value")
    return [
        _Item(at, Counter(dict(zip(texts, counts, strict=True))), {t for t, g in zip(texts, gaps, strict=True) if g})
        for at, texts, counts, gaps in by_column.iter_rows()
    ]


def _declared_scales(pieces: Sequence[str]) -> list[Labels]:
    """The option comes split at commas, so a semicolon inside a piece starts the next scale."""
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
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _NUMBERED)), None)
    return (float(match["code"]), match["word"]) if match else None


def _own_numbers(item: _Item) -> Labels:
    """The labels of answers such as '5 - Strongly agree', among which the middle points may be bare numbers."""
    pairs = [_numbered(text) for text in item.rows.keys() & item.answers if not text.isdecimal()]
    points = sorted(pair for pair in pairs if pair and not is_no_answer(point_key(pair[1])))
    distinct = {(code, point_key(word)): (code, word) for code, word in reversed(points)}
    is_scale = all(pairs) and any(is_rating_word(key) for _, key in distinct)
    return tuple(sorted(distinct.values())) if is_scale and len(dict(points)) == len(distinct) else ()


def _readings(item: _Item, labels: Labels) -> list[tuple[int, str, float | None, bool]]:
    """The code of each word, or that it declines to answer."""
    codes, readings = _codes(labels), list[tuple[int, str, float | None, bool]]()
    for text, key in item.keys.items():
        number, word = (key not in codes and _numbered(text)) or (None, text)
        code = codes.get(point_key(word), number)
        if text.isdecimal():
            continue
        if key not in codes and is_no_answer(point_key(word)):
            readings.append((item.position, text, None, True))
        elif code is not None:
            readings.append((item.position, text, code, False))
    return readings


def _guess_scales(items: Sequence[_Item]) -> dict[int, Labels]:
    """Items are pooled, fullest first, so that one which lacks a point still gets the codes of the others."""
    shown = {item.position: item.points_among(scales_by_point()) for item in items}
    alike = Counter(shown.values())
    pools: list[tuple[frozenset[str], list[_Item]]] = []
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
    found: dict[int, Labels] = {}
    for pooled, members in pools:
        if len(pooled) >= FEWEST_POINTS and (scale := _best_scale(pooled)):
            middles = sorted(text for item in members for text, key in item.keys.items() if key == "neutral")
            words = [middles[0].lower() if point == "neutral" and middles else point for point in scale]
            labels = tuple((float(code), sentence_case(word)) for code, word in enumerate(words, 1))
            found |= {item.position: labels for item in members}
    return found


@lru_cache(1000)
def _best_scale(points: frozenset[str]) -> Scale:
    """Of the scales with these points, one that they fill, or leave the fewest holes in, or that has five."""

    def misfit(scale: Scale) -> tuple[bool, int, bool, int]:
        places = [scale.index(point) for point in points]
        return len(scale) > len(points), max(places) - min(places), len(scale) != 5, len(scale)

    candidates = min((scales_by_point()[point] for point in sorted(points)), key=len)
    return min(filter(points.issubset, candidates), key=misfit, default=())
