"""Recognises rows such as World or High income in a table of countries."""

import polars as pl

from loadstone.base.words import fold
from loadstone.schema import known_values, vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.tables.statistics import sample_of_groups
from loadstone.tables.table import Table

_MOST_UNITS = 1_000


def _is_of_places(facts: ColumnFacts) -> bool:
    is_possible = facts.kind == "text" and 4 <= facts.distinct <= _MOST_UNITS
    return is_possible and bool(vocabulary.PLACE.search(facts.words) or facts.holds_countries)


def aggregates_among(table: Table, facts: dict[str, ColumnFacts], unit: str) -> list[str]:
    """The values of `unit` that stand for several of the others together."""
    codes = [
        name
        for name, column in facts.items()
        if name != unit and column.is_letter_code and column.distinct > 0.7 * facts[unit].distinct
    ]
    code = next((name for name in codes if facts[name].holds_countries), None)
    if not (_is_of_places(facts[unit]) or (code and facts[unit].kind == "text")):
        return []
    names = [name for name in facts[unit].levels if not known_values.is_country(name)]
    if code and names:
        pairs = sample_of_groups(table, [code], unit, 1).unique().drop_nulls()
        countries = {name for name, own in pairs.iter_rows() if known_values.is_country(own)}
        names = [name for name in names if name not in countries]
    sure = [name for name in names if known_values.is_sure_aggregate(name)]
    # Without one of those, East Africa may well have been measured as a country was.
    regions = [name for name in names if sure and known_values.is_region(name)]
    if sure and sum("micronesia" in fold(name) for name in facts[unit].levels) > 1:  # a region, beside the country
        regions += [name for name in facts[unit].levels if fold(name) == "micronesia"]
    for found in ({*sure, *regions}, set(sure)):
        if len(found) < facts[unit].distinct / 2:
            return sorted(found)
    return []


def is_no_aggregate(unit: str, aggregates: list[str], partition: Table) -> tuple[pl.Series, None]:
    names = partition.values(unit).cast(pl.String).str.to_lowercase()
    return ~names.is_in([name.lower() for name in aggregates]).fill_null(False), None
