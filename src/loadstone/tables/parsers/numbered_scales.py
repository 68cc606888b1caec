"""Finds the scale of answers that carry their own numbers, such as "1 Extremely well" or "(3)"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from loadstone.tables.parsers.graded_words import grade, in_graded_order
from loadstone.tables.parsers.rating_items import FEWEST_POINTS, Labels, RatingItem
from loadstone.tables.parsers.rating_words import is_no_answer, is_rating_word, point_key, scales_by_point
from loadstone.tables.parsers.worded_scales import best_scale

_HIGHEST_POINT = 11
_FORMS = (
    re.compile(r"(?P<word>[(\[]?(?P<code>[-+]?\d\d?)[)\]]?)"),
    re.compile(r"[(\[]?(?P<code>[-+]?\d\d?)(?:\s*[-–=:.)\]]\s*|\s+)\(?(?P<word>[^\W\d].*?)\)?"),
    re.compile(r"(?P<word>[^\W\d].*?)\s*[-–=(\[]?\s*(?P<code>\d\d?)[)\]]?"),
)
_UNIT_OF_TIME = re.compile(r"(year|month|week|day|hour|min|jahr|monat|woche|tag|año|mes|an)\w{0,4}\b")


class NumberedPoint(NamedTuple):
    """A point's number, and its words. One without words has its own spelling, such as (3)."""

    code: float
    word: str

    @property
    def has_words(self) -> bool:
        return self.word[0].isalpha()


def numbered_point(text: str) -> NumberedPoint | None:
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return NumberedPoint(float(match["code"]), match["word"]) if match else None


def numbered_scales(items: Sequence[RatingItem]) -> dict[int, Labels]:
    """The labels of each item whose numbers are points of a scale, by position.

    Items that agree on their words are pooled, so that one which lacks an end still gets the whole scale.
    """
    shown = {item.position: points for item in items if (points := _points(item))}
    pools: list[tuple[dict[float, NumberedPoint], list[int]]] = []
    pools_with: dict[tuple[float, str], set[int]] = {}  # by point, so that a wide table is not compared pair by pair
    for position, points in sorted(shown.items(), key=lambda pair: (-len(_keys(pair[1])), sorted(pair[1].values()))):
        related = [pools_with.setdefault((code, point_key(word)), set()) for code, word in points.values()]
        index = next((i for i in sorted(set().union(*related)) if _agree(points, pools[i][0])), len(pools))
        if index == len(pools):
            pools.append(({}, []))
        pooled, members = pools[index]
        pooled |= points | pooled
        members.append(position)
        for indices in related:
            indices.add(index)
    labels_at: dict[int, Labels] = {}
    for pooled, members in pools:
        if _is_scale(pooled):
            labels_at |= dict.fromkeys(members, _labels(pooled))
    return labels_at


def _points(item: RatingItem) -> dict[float, NumberedPoint]:
    """An item's points by their numbers, or none unless each answer has a number and each number one meaning."""
    points: dict[float, NumberedPoint] = {}
    numbered = [numbered_point(text) for text in sorted(item.answers)]
    for point in numbered:
        if point is None:
            return {}
        if is_no_answer(point_key(point.word)):
            continue
        earlier = points.setdefault(point.code, point)
        if earlier.has_words and point.has_words and point_key(earlier.word) != point_key(point.word):
            return {}
        if point.has_words and not earlier.has_words:
            points[point.code] = point
    # Beside plain numbers, (3) is an accountant's -3.
    are_bracketed = {point.word.startswith("(") for point in numbered if point and not point.has_words}
    is_marked = any(point.has_words or point.word[-1] in ")]" for point in points.values())
    return points if is_marked and len(are_bracketed) < 2 else {}


def _keys(points: dict[float, NumberedPoint]) -> dict[float, str]:
    return {code: point_key(point.word) for code, point in points.items() if point.has_words}


def _agree(points: dict[float, NumberedPoint], pooled: dict[float, NumberedPoint]) -> bool:
    """Whether an item's points belong to a pool: none means anything else there, and they have enough in common."""
    shared = points.keys() & pooled.keys()
    if any(point_key(points[code].word) != point_key(pooled[code].word) for code in shared):
        return False
    words = _keys(points | pooled).values()
    if len(set(words)) < len(words):
        return False
    return len(shared) >= min(2, len(points)) and max(points) <= max(*pooled, _HIGHEST_POINT)


def _is_scale(points: dict[float, NumberedPoint]) -> bool:
    """Whether numbers stand for degrees, and not for categories such as "1 Male" or amounts such as "3 months"."""
    keys, low, high = _keys(points), min(points), max(points)
    if any(map(is_rating_word, keys.values())):
        return True
    if len(points) < FEWEST_POINTS or high > _HIGHEST_POINT or any(map(_UNIT_OF_TIME.match, keys.values())):
        return False
    if len(points) - len(keys) >= 2:  # only the ends, and perhaps the middle, have words
        return len(keys.keys() - {low, high}) <= 1
    with_degree = sum(grade(key).has_degree or key == "neutral" for key in keys.values())
    return bool(with_degree and in_graded_order(keys.values())) or with_degree >= max(2, len(keys) / 2)


def _labels(points: dict[float, NumberedPoint]) -> Labels:
    """The points under their own numbers, unless those are out of step with the order of a known scale."""
    keys = _keys(points)
    in_order = [keys[code] for code in sorted(keys)]
    if len(keys) == len(points) and all(key in scales_by_point() for key in in_order):
        scale = best_scale(frozenset(in_order))
        expected = [point for point in scale if point in in_order]
        if scale and in_order not in (expected, expected[::-1]):
            return tuple(sorted((scale.index(keys[code]) + 1.0, point.word) for code, point in points.items()))
    return tuple(sorted((code, word) for code, word in points.values() if not word.lstrip("-+").isdecimal()))
