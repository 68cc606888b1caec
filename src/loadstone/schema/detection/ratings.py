"""Recognises the columns of a table of ratings: who rated, what, and the rating."""

from collections.abc import Mapping

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.tables.table import Table


def long_columns(table: Table, facts: dict[str, ColumnFacts], given: Mapping[str, str | None]) -> dict[str, str] | None:
    """The `user`, `item` and `rating` columns of a table with a row per rating, or None if it has a row per person."""
    patterns = vocabulary.RATING_COLUMNS
    chosen = {option: table.require([name], option)[0] for option in patterns if (name := given.get(option))}
    is_asked = "item" in chosen or "rating" in chosen
    for option, pattern in patterns.items():
        named = [name for name in facts if pattern.fullmatch(facts[name].words) and name not in chosen.values()]
        if option not in chosen and len(named) == 1:
            chosen[option] = named[0]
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


def person_column(facts: dict[str, ColumnFacts], id_column: str | None) -> str | None:
    """The column that names each person. Unlike an ID it may hold names, since a list is no use without its owner."""
    unique = [name for name, column in facts.items() if column.is_unique]
    named = (name for name in unique if vocabulary.RATING_COLUMNS["user"].fullmatch(facts[name].words))
    texts = (name for name in unique if facts[name].kind == "text" and not facts[name].is_prose)
    return next(named, id_column) or next(texts, None)
