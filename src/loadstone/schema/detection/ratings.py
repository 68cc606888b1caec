"""Recognises the columns of a table of ratings: who rated, what, and the rating."""

from collections.abc import Mapping

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.tables.table import Table

MOST_SCALE_POINTS = 21  # as from 0 to 10 in halves


def long_columns(table: Table, facts: dict[str, ColumnFacts], given: Mapping[str, str | None]) -> dict[str, str] | None:
    """The `user`, `item` and `rating` columns of a table with a row per rating, or None if it has a row per person."""
    patterns = vocabulary.RATING_COLUMNS
    chosen = {option: table.require([name], option)[0] for option in patterns if (name := given.get(option))}
    is_asked = "item" in chosen or "rating" in chosen
    for option, pattern in patterns.items():
        named = [name for name in facts if pattern.fullmatch(facts[name].words) and name not in chosen.values()]
        if option not in chosen and len(named) == 1:
            chosen[option] = named[0]
    if not chosen or all(name in given.values() for name in chosen.values()):
        by_values = _by_values(table, facts)
        if by_values and chosen.items() <= by_values.items():
            return by_values
    spare = [name for name in facts if name not in chosen.values()]
    if len(chosen) == 2 and len(spare) == 1 and not vocabulary.TIMESTAMP.search(facts[spare[0]].words):
        chosen[next(option for option in patterns if option not in chosen)] = spare[0]
    users_repeat = "user" in chosen and not facts[chosen["user"]].is_unique
    if len(chosen) == 3 and (is_asked or users_repeat):
        return chosen
    if is_asked or len(facts) <= 3 or "rating" in chosen or users_repeat:
        raise OptionError(
            "Say which columns hold who rated, what, and the rating: "
            f"give {mention('user')}, {mention('item')} and {mention('rating')}.",
            "user",
        )
    return None


def _by_values(table: Table, facts: dict[str, ColumnFacts]) -> dict[str, str] | None:
    """Who, what and the rating, where the values show them: two codes that repeat but seldom as a pair, and a scale.

    That is the layout of published ratings, which have a time stamp too or no header, and put the person first.
    """
    names = [name for name, column in facts.items() if not is_time_stamp(column)]
    has_no_header = all(name == f"column_{place}" for place, name in enumerate(facts, 1))
    if len(names) != 3 or not (len(facts) == 4 or (len(facts) == 3 and has_no_header)):
        return None
    scales = [name for name in names if facts[name].kind == "number" and facts[name].distinct <= MOST_SCALE_POINTS]
    rating = scales[-1] if scales else names[-1]
    user, item = (name for name in names if name != rating)
    if facts[rating].kind != "number" or not (_is_repeated_code(facts[user]) and _is_repeated_code(facts[item])):
        return None
    pairs = pl.DataFrame({"user": table.values(user), "item": table.values(item)})
    return {"user": user, "item": item, "rating": rating} if pairs.n_unique() >= 0.9 * len(pairs) else None


def is_time_stamp(column: ColumnFacts) -> bool:
    """A date, or the seconds or milliseconds since 1970 of a time from 1990 to 2049."""
    is_count = column.is_whole and any(6.3e8 * unit < column.low <= column.high < 2.5e9 * unit for unit in (1, 1000))
    return column.kind == "date" or is_count


def _is_repeated_code(column: ColumnFacts) -> bool:
    return (column.kind == "text" or column.is_whole) and column.distinct < column.known == column.rows


def person_column(facts: dict[str, ColumnFacts], id_column: str | None) -> str | None:
    """The column that names each person. Unlike an ID it may hold names, since a list is no use without its owner."""
    unique = [name for name, column in facts.items() if column.is_unique]
    named = (name for name in unique if vocabulary.RATING_COLUMNS["user"].fullmatch(facts[name].words))
    texts = (name for name in unique if facts[name].kind == "text" and not facts[name].is_prose)
    return next(named, id_column) or next(texts, None)
