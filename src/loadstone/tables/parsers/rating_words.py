"""The rating scales that are recognised by their words."""

import re
from functools import cache
from itertools import product

from loadstone.base.words import fold

RatingScale = tuple[str, ...]  # the `point_key` of each point, lowest first

_OPPOSITES = (
    ("disagree", "agree", "strongly"),
    ("dissatisfied", "satisfied", "very"),
    ("unsatisfied", "satisfied", "very"),
    ("unlikely", "likely", "very"),
    ("unimportant", "important", "very"),
    ("inaccurate", "accurate", "very"),
    ("poor", "good", "very"),
    ("bad", "good", "very"),
)
_STRONG = ("strongly", "very", "extremely", "completely", "totally", "highly")
_MILD = ("", "somewhat", "slightly", "fairly", "moderately", "quite", "mostly", "tend to")
_RISING = (
    "not at all {}|slightly {}|moderately {}|very {}|extremely {}",
    "not at all {}|not so {}|somewhat {}|very {}|extremely {}",
    "not at all {}|not very {}|somewhat {}|very {}|extremely {}",
    "not at all {}|slightly {}|somewhat {}|very {}|extremely {}",
    "not at all {}|slightly {}|{}|very {}|extremely {}",
    "not at all {}|not very {}|somewhat {}|very {}",
    "not at all {}|not too {}|somewhat {}|very {}",
    "not at all {}|not very {}|fairly {}|very {}",
    "not at all {}|not {}|neutral|{}|very {}",
    "not {}|slightly {}|moderately {}|{}|very {}",
    "not {}|slightly {}|moderately {}|very {}|extremely {}",
    "not {}|somewhat {}|{}|very {}",
)
_LISTED = (
    *(
        f"{never}|{rarely}|{sometimes}|{top}"
        for never, rarely, sometimes, top in product(
            ("never", "almost never"),
            ("rarely", "seldom"),
            ("sometimes", "occasionally"),
            ("often|always", "often|very often", "often|almost always", "frequently|always", "usually|always",
             "very often|always", "most of the time|always", "frequently|very frequently", "often", "always",
             "often|very often|always"),
        )
    ),
    "never|sometimes|often|always",
    "never|sometimes|usually|always",
    "never|sometimes|about half the time|most of the time|always",
    "never|almost never|sometimes|fairly often|very often",
    "never|very rarely|rarely|occasionally|frequently|very frequently",
    "never|rarely|occasionally|sometimes|frequently|usually|always",
    "poor|fair|good|very good|excellent",
    "poor|fair|good|excellent",
    "poor|fair|average|good|excellent",
    "poor|average|good|very good|excellent",
    "poor|below average|average|above average|excellent",
    "poor|below average|average|good|excellent",
    "very poor|poor|fair|good|very good|excellent",
    *(
        f"{worst}|poor|{middle}|good|{best}"
        for worst, middle, best in product(
            ("very poor", "terrible"), ("fair", "average", "acceptable"), ("very good", "excellent")
        )
    ),
)  # fmt: skip
_MIDDLE = re.compile(
    r"neither \w+,? n?or \w+( \(neutral\))?|neither|undecided|neutral( ?/.*)?|teils\W+teils|unentschieden"
    r"|unchanged|(about )?the same|no change"
    r"|(stimme )?weder\b.*\bnoch\b.*|ni .+ ni .+|(nem|não) .+ nem .+|né .+ né .+|neutraal|neutre|neutro|indiferente"
)
_DEGREE_LAST = re.compile(rf"((?:dis)?agree) ({'|'.join(filter(None, _STRONG + _MILD))})")
_NO_ANSWER = re.compile(
    r"((i )?(don'?t|do not) know|not sure|unsure|no opinion|can'?t say|(i )?(prefer|rather) not to (say|answer)"
    r"|not applicable|does not apply|no answer|refused|skipped|dk|n/a|.* \(n/a\)|(i )?(don'?t|do not) know .*"
    r"|(ich )?weiss (es )?nicht|keine (angabe|antwort|meinung)|kann ich nicht beurteilen|weet (ik )?niet|geen mening"
    r"|(je )?ne sai[st] pas|sans opinion|no (lo )?s[eé]|no sabe|no aplica|ns/nc|não sei"
    r"|prefiro não \w+|prefiero no \w+|não se aplica|non so)( ?/.*)?"
)


def point_key(text: str) -> str:
    """The form in which two wordings of one point are equal."""
    key = fold(text).replace("’", "'").removesuffix(".")
    key = re.sub(r"^not (\w+) at all$", r"not at all \1", key)
    if degree_last := _DEGREE_LAST.fullmatch(key):
        return f"{degree_last[2]} {degree_last[1]}"
    return "neutral" if _MIDDLE.fullmatch(key) else key


def is_no_answer(key: str) -> bool:
    """Whether a `point_key` declines to answer, as "don't know" does."""
    return _NO_ANSWER.fullmatch(key) is not None


def is_rating_word(key: str) -> bool:
    return key in scales_by_point()


@cache
def scales_by_point() -> dict[str, list[RatingScale]]:
    """The scales that have each point, the usual wordings first."""
    listed = [*_LISTED, *(form.replace("{}", w) for w in ("important", "likely", "satisfied") for form in _RISING)]
    by_point: dict[str, list[RatingScale]] = {}
    for scale in dict.fromkeys([*_two_sided(), *(tuple(points.split("|")) for points in listed)]):
        for point in scale:
            by_point.setdefault(point, []).append(scale)
    return by_point


def _two_sided() -> list[RatingScale]:
    """Every scale that runs from a word to its opposite, with and without a neutral point."""
    scales = []
    for against, towards, usual in _OPPOSITES:
        strong, weak = (usual, *_STRONG), ("somewhat", "slightly")
        sides = [
            *product(strong, _MILD),
            *product(("",), weak),
            *product(strong, ("", "moderately", "mostly"), weak),
            *product(("extremely", "completely"), ("very",), ("somewhat", "")),
        ]
        for degrees, middle in product(sides, (("neutral",), ())):
            low = (f"{degree} {against}".strip() for degree in degrees)
            high = (f"{degree} {towards}".strip() for degree in reversed(degrees))
            scales.append((*low, *middle, *high))
    return scales
