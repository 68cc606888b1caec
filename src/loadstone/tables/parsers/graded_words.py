"""Scales that no list holds, ordered by their words of degree: hardly useful, useful, very useful.

The words are English, German, Dutch, French, Spanish, Portuguese and Italian.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from loadstone.tables.parsers.rating_words import RatingScale

_PLAIN = 4
_STRENGTHS = {
    1: "slightly|a little|a bit|mildly|etwas|ein wenig|leicht|een beetje|un peu|un poco|ligeramente|um pouco|un po'",
    2: "somewhat|partly|partially|tend to|rather|eher|teilweise|enigszins|eerder|plutôt|algo|parcialmente|em parte",
    3: "moderately|fairly|quite|mostly|mässig|mittelmässig|ziemlich|überwiegend|redelijk|assez|moyennement"
    "|moderadamente|medianamente|bastante|razoavelmente|abbastanza",
    5: "very|much|a lot|mucho|beaucoup|sehr|zeer|heel|très|muy|muito|molto",
    6: "a great deal|strongly|extremely|completely|totally|highly|fully|definitely|at all|voll und ganz|voll"
    "|völlig|vollkommen|vollständig|ganz und gar|überhaupt|gar|äusserst|extrem|stark|helemaal|volledig"
    "|tout à fait|du tout|totalement|extrêmement"
    "|totalmente|completamente|extremadamente|extremamente|plenamente|fortemente|del tutto|affatto",
}
_STRENGTH_OF = {word: strength for strength, words in _STRENGTHS.items() for word in words.split("|")}
_HARDLY = (
    "not (?:very|too|so)|hardly|nicht (?:sehr|so)|kaum|(?<!ein )wenig(?:er)?|weinig|pas très|(?<!un )peu|no muy"
    "|(?<!un )poco|(?<!um )pouco"
)
_NOT_AT_ALL = "nada|per niente|per nulla"
_NOT = "not|nicht|niet|pas|no|não|non"
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "dis", "des", "on", "mé")
_OPPOSITE_OF = {
    "difficult": "easy", "hard": "easy", "bad": "good", "poor": "good", "low": "high", "worse": "better",
    "negative": "positive", "oppose": "support", "schlecht": "gut", "schwer": "einfach", "schwierig": "einfach",
    "niedrig": "hoch", "gering": "hoch", "negativ": "positiv", "lehne ab": "stimme zu", "slecht": "goed",
    "mauvais": "bon", "difficile": "facile", "désaccord": "accord", "malo": "bueno", "mala": "buena",
    "difícil": "fácil", "bajo": "alto", "discordo": "concordo", "ruim": "bom",
}  # fmt: skip
_FREQUENCIES = (
    "never|nie|niemals|nooit|jamais|nunca|mai",
    "almost never|very rarely|fast nie|sehr selten|bijna nooit|presque jamais|casi nunca|quase nunca|quasi mai",
    "rarely|seldom|selten|zelden|rarement|rara vez|raramente|pocas veces|poucas vezes",
    "occasionally|gelegentlich|af en toe|occasionnellement|ocasionalmente",
    "sometimes|manchmal|soms|parfois|quelquefois|a veces|algunas veces|às vezes|as vezes|algumas vezes|a volte",
    "fairly often|ziemlich oft|assez souvent",
    "often|frequently|oft|häufig|vaak|souvent|a menudo|frecuentemente|muchas veces|frequentemente|muitas vezes|spesso",
    "very often|very frequently|sehr oft|sehr häufig|heel vaak|très souvent|muy a menudo|muy frecuentemente",
    "usually|almost always|meistens|fast immer|meestal|presque toujours|casi siempre|quase sempre|quasi sempre",
    "always|every time|immer|altijd|toujours|siempre|sempre",
)
_FREQUENCY_OF = {word: rank for rank, words in enumerate(_FREQUENCIES) for word in words.split("|")}
_MIDDLES = frozenset(
    {"neutral", "average", "medium", "fair", "mittel", "gemiddeld", "moyen", "medio", "médio", "regular"}
)
_HOW_OFTEN = " often"  # no stem starts with a space


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{words})(?!\w)")


_DEGREE = _any_of("|".join(sorted(_STRENGTH_OF, key=len, reverse=True)))
_NEGATIONS = ((_any_of(_HARDLY), 1), (_any_of(_NOT_AT_ALL), 6), (_any_of(_NOT), _PLAIN))
_FILLER = re.compile(r"\b(?:en|de|in|mee|ich|i)\b|\bd'| ?\(.*\)$")


class Grade(NamedTuple):
    """What a point says, and how strongly: under 0 if it denies it."""

    stem: str
    rank: int
    has_degree: bool


@lru_cache(10_000)
def grade(key: str) -> Grade:
    """The grade of a `point_key`."""
    if (bare := key.partition(" (")[0]) in _FREQUENCY_OF:
        return Grade(_HOW_OFTEN, _FREQUENCY_OF[bare], has_degree=True)
    sign, strength = 1, _PLAIN
    for negation, its_strength in _NEGATIONS:
        if negation.search(key):
            key, sign, strength = negation.sub("", key), -1, its_strength
            break
    if degree := _DEGREE.search(key):
        key, strength = _DEGREE.sub("", key), _STRENGTH_OF[degree[0]]
    stem = " ".join(_FILLER.sub("", key).split())
    if stem in _OPPOSITE_OF:
        stem, sign = _OPPOSITE_OF[stem], -sign
    return Grade(stem, sign * strength, has_degree=strength != _PLAIN)


def stem_of(points: Iterable[str]) -> str:
    """What the points are degrees of, which is nothing in "not at all, a little, very"."""
    return min(sorted({grade(key).stem for key in points if key not in _MIDDLES} - {""}), key=len, default="")


def in_graded_order(points: Iterable[str]) -> RatingScale:
    """The points from lowest to highest, or none unless they are different degrees of one thing."""
    keys = sorted(points)
    grades, stem = {key: grade(key) for key in keys if key not in _MIDDLES}, stem_of(keys)
    signs = {prefix + stem: -1 for prefix in _NEGATING_PREFIXES if stem} | {stem: 1, "": 1}
    if any(each.stem not in signs or not (each.stem or each.has_degree) for each in grades.values()):
        return ()
    ranks = dict.fromkeys(keys, 0) | {key: signs[each.stem] * each.rank for key, each in grades.items()}
    is_order = len(set(ranks.values())) == len(ranks) and not (stem == _HOW_OFTEN and "neutral" in ranks)
    return tuple(sorted(ranks, key=ranks.__getitem__)) if is_order else ()
