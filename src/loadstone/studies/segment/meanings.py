"""Columns whose meaning is clear from their name, and how a manager would speak of them."""

import re
from dataclasses import dataclass

from loadstone.base.words import name_words
from loadstone.prepare.variables import Variable


@dataclass(frozen=True)
class Meaning:
    key: str
    pattern: str  # matches a whole label, as lower-case words
    high: str
    low: str


_BUYING = "(purchase|order|transaction|buy|sale)"
_MEANINGS = (
    Meaning(
        "age",
        r"(customer )?age( (in )?(years|yrs?))?|days since (birth|born|dob|birthday|birthdate)",
        "older",
        "younger",
    ),
    Meaning(
        "recency",
        rf"recency( days)?|(days|weeks|months) since (the )?(last )?{_BUYING}|last {_BUYING} days( ago)?",
        "lapsed",
        "bought recently",
    ),
    Meaning(
        "frequency",
        rf"({_BUYING} )?frequency|((previous|past|total|n|num|no|number)( of)? )?{_BUYING}s|{_BUYING} count",
        "buys often",
        "rarely buys",
    ),
    Meaning(
        "basket",
        rf"aov|(avg|average|mean) ({_BUYING}|basket)( (value|size|amount))?|basket( (value|size))?",
        "big baskets",
        "small baskets",
    ),
    Meaning(
        "spend",
        r"monetary( value)?|((total|annual|monthly|yearly) )?(spend|spending|spent|revenue|expenditure)",
        "high spend",
        "low spend",
    ),
    Meaning(
        "discounts",
        r"((avg|average) )?(discount|coupon|promo)s?( (rate|share|use|usage|used|pct))?",
        "uses discounts",
        "pays full price",
    ),
    Meaning("email", r"e ?mail open(s| rate)", "opens emails", "ignores emails"),
)


def meaning_of(variable: Variable) -> Meaning | None:
    words = " ".join(name_words(variable.label)).casefold()
    matches = (meaning for meaning in _MEANINGS if re.fullmatch(meaning.pattern, words))
    return None if variable.role == "category" else next(matches, None)


_CLEAR = 0.4  # standard deviations
# The first whose every condition holds is suggested. Each is (meaning, whether it is high).
_IDEAS = (
    ((("recency", True), ("value", True)), "They were valuable and have gone quiet. Try a personal win-back offer."),
    ((("recency", True),), "They have gone quiet. Try one low-cost reminder, and spend less on those who ignore it."),
    ((("discounts", True),), "They respond to discounts. Try offers with a minimum spend, to protect the margin."),
    (
        (("frequency", True), ("value", True)),
        "They buy often and spend much. Try early access or better service in place of discounts.",
    ),
    (
        (("frequency", True), ("value", False)),
        "They buy often but little. Try bundles, or free delivery above a threshold.",
    ),
    (
        (("frequency", False), ("value", True)),
        "They spend much but seldom. Try a timely reason to return, such as a matching product.",
    ),
    (
        (("recency", False), ("frequency", False)),
        "They bought recently but have few orders. Try a welcome series aimed at the next order.",
    ),
    ((("frequency", True),), "They buy often. Try a loyalty reward or a referral scheme."),
    ((("value", True),), "They spend much. Try premium products or a named contact."),
    ((("value", False),), "They spend little. Try low-cost, automated suggestions for an add-on."),
)


def idea_to_test(effects: list[tuple[Variable, float]]) -> str | None:
    """An action that suits a segment, from how far it lies above or below the rest on each number column."""
    levels: dict[str, float] = {}
    for variable, effect in effects:
        if meaning := meaning_of(variable):
            key = "value" if meaning.key in ("spend", "basket") else meaning.key
            levels[key] = max(levels.get(key, 0.0), effect, key=abs)
    if len(levels.keys() & {"recency", "frequency", "value", "discounts"}) < 2:
        return None  # one such column is too little to be sure that the rows are customers
    clear = {(key, effect > 0) for key, effect in levels.items() if abs(effect) >= _CLEAR}
    return next((idea for conditions, idea in _IDEAS if clear.issuperset(conditions)), None)
