"""Finds the scale of answers that are words alone, such as "Strongly agree"."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from loadstone.base.words import sentence_case
from loadstone.tables.parsers.graded_words import grade, in_graded_order, stem_of
from loadstone.tables.parsers.rating_items import FEWEST_POINTS, Labels, RatingItem
from loadstone.tables.parsers.rating_words import RatingScale, scales_by_point

_FEWEST_GRADES, _MOST_GRADES = 4, 7


def worded_scales(items: Sequence[RatingItem]) -> dict[int, Labels]:
    """The labels of each item that fits a listed scale, or else is ordered by its words of degree, by position."""
    listed = _listed_scales([item for item in items if item.points_among(scales_by_point())])
    return listed | _graded_scales([item for item in items if item.position not in listed])


def _graded_scales(items: Sequence[RatingItem]) -> dict[int, Labels]:
    """The labels of each item whose answers are degrees of one thing. Items are pooled, fullest first."""
    orders = {item.position: in_graded_order({item.keys[text] for text in item.answers}) for item in items}
    graded = (item for item in items if len(orders[item.position]) > 1)
    pools: list[tuple[RatingScale, list[RatingItem]]] = []
    for item in sorted(graded, key=lambda item: (-len(orders[item.position]), orders[item.position])):
        own = orders[item.position]
        for index, (scale, members) in enumerate(pools):
            is_shorter_scale = (own[0], own[-1]) == (scale[0], scale[-1]) and _FEWEST_GRADES <= len(own) < len(
                scale
            ) - 1
            joint = in_graded_order({*own, *scale}) if stem_of(own) == stem_of(scale) else ()
            if joint and len(joint) <= max(len(scale), _MOST_GRADES) and not is_shorter_scale:
                pools[index] = (joint, [*members, item])
                break
        else:
            pools.append((own, [item]))
    labels_at: dict[int, Labels] = {}
    for scale, members in pools:
        if len(scale) >= _FEWEST_GRADES and any(grade(point).has_degree for point in scale):
            spelt = dict(sorted((key, text) for item in members for text, key in item.keys.items()))
            labels = tuple((float(code), spelt[point]) for code, point in enumerate(scale, 1))
            labels_at |= {item.position: labels for item in members}
    return labels_at


def _listed_scales(items: Sequence[RatingItem]) -> dict[int, Labels]:
    """The labels of each item that fits a known scale, by position.

    Items are pooled, fullest first, so that one which lacks a point still gets the codes of the others.
    """
    shown = {item.position: item.points_among(scales_by_point()) for item in items}
    alike = Counter(shown.values())
    pools: list[tuple[frozenset[str], list[RatingItem]]] = []
    for item in sorted(items, key=lambda item: (-len(shown[item.position]), sorted(shown[item.position]))):
        points = shown[item.position]
        is_whole = item.rows.total() >= 30 and len(best_scale(points)) == len(points)
        for index, (pooled, members) in enumerate(pools):
            # A whole shorter scale is its own, unless a single item lacks a single point.
            stands_alone = is_whole and points != pooled and (alike[points] > 1 or len(pooled - points) > 1)
            if not stands_alone and best_scale(pooled | points):
                pools[index] = (pooled | points, [*members, item])
                break
        else:
            pools.append((points, [item]))
    labels_at: dict[int, Labels] = {}
    for pooled, members in pools:
        if len(pooled) >= FEWEST_POINTS and (scale := best_scale(pooled)):
            middles = sorted(text for item in members for text, key in item.keys.items() if key == "neutral")
            words = [middles[0].lower() if point == "neutral" and middles else point for point in scale]
            labels = tuple((float(code), sentence_case(word)) for code, word in enumerate(words, 1))
            labels_at |= {item.position: labels for item in members}
    return labels_at


@lru_cache(1000)
def best_scale(points: frozenset[str]) -> RatingScale:
    """Of the scales with these points, one that they fill, or leave the fewest holes in, or that has five."""

    def misfit(scale: RatingScale) -> tuple[bool, int, bool, int]:
        places = [scale.index(point) for point in points]
        return len(scale) > len(points), max(places) - min(places), len(scale) != 5, len(scale)

    candidates = min((scales_by_point()[point] for point in sorted(points)), key=len)
    return min(filter(points.issubset, candidates), key=misfit, default=())
