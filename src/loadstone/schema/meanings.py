"""Number columns whose meaning is clear from their name, and how a manager would speak of them."""

import re
from dataclasses import dataclass

from loadstone.base.words import name_words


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


def meaning_of(label: str) -> Meaning | None:
    words = " ".join(name_words(label)).casefold()
    return next((meaning for meaning in _MEANINGS if re.fullmatch(meaning.pattern, words)), None)
