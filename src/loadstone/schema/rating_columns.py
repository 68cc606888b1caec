"""Recognises the columns of a table of ratings: who rated, what, and the rating."""

import re
from collections.abc import Mapping

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.schema.column_facts import ColumnFacts
from loadstone.tables.table import Table

_NAMES = {
    "user": re.compile(
        r"(user|customer|student|person|viewer|member|respondent|reader|rater|reviewer|guest|client) ?(id)?"
    ),
    "item": re.compile(r"(item|movie|film|product|book|song|title|lecturer|course|show|game|restaurant|hotel) ?(id)?"),
    "rating": re.compile(r"rating|score|stars|grade"),
}


def long_columns(table: Table, clues: dict[str, ColumnFacts], given: Mapping[str, str | None]) -> dict[str, str] | None:
    found = {part: table.require([name], part)[0] for part in _NAMES if (name := given.get(part))}
    is_asked = "item" in found or "rating" in found
    for part, pattern in _NAMES.items():
        named = [name for name in clues if pattern.fullmatch(clues[name].words) and name not in found.values()]
        found |= {part: named[0]} if part not in found and len(named) == 1 else {}
    spare = [name for name in clues if name not in found.values()]
    if len(found) == 2 and len(spare) == 1 and not re.search("time|date", clues[spare[0]].words):
        found[next(part for part in _NAMES if part not in found)] = spare[0]
    if len(found) == 3 and (is_asked or not clues[found["user"]].is_unique):
        return found
    if is_asked or len(clues) <= 3 or "rating" in found or ("user" in found and not clues[found["user"]].is_unique):
        raise OptionError(
            f"Say which columns hold who rated, what, and the rating: give {mention('user')}, {mention('item')} and {mention('rating')}.",
            "user",
        )
    return None


def person_column(clues: dict[str, ColumnFacts], id_column: str | None) -> str | None:
    """Unlike other studies this one takes names, since a list is no use without its owner."""
    unique = [name for name, about in clues.items() if about.is_unique]
    named = (name for name in unique if _NAMES["user"].fullmatch(clues[name].words))
    texts = (name for name in unique if clues[name].kind == "text" and not clues[name].is_prose)
    return next(named, id_column) or next(texts, None)
