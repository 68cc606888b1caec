"""Recognises a panel, and the number columns of a table of countries or firms that are not indicators."""

import itertools

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.schema import vocabulary
from loadstone.schema.columns.roles import Roles
from loadstone.tables.table import Table

IS_SUMMARY = "it looks like a summary of the other columns"


def refuse_panel(table: Table, roles: Roles) -> None:
    """Raise if each country or firm has a row for each period."""
    columns = roles.facts.items()
    periods = [name for name, facts in columns if vocabulary.PERIOD.fullmatch(facts.words) and facts.distinct > 1]
    units = [name for name, facts in columns if facts.is_unit_label and not facts.is_unique]
    for period, unit in itertools.product(periods, units):
        if table.data.select(period=table.values(period), unit=table.values(unit)).n_unique() > 0.95 * len(table):
            raise DataError(
                f"Each {unit!r} has a row for each {period!r}, so it would be ranked against itself. Choose one "
                f"with {mention('where')}, as in {period} = {table.values(period).max()!r}, and place the others "
                f"with “loadstone apply”. To rank every row, add {mention('id', 'none')}."
            )


def why_not_an_indicator(roles: Roles, name: str) -> str | None:
    """The reason to leave a number column out of an index, if there is one."""
    facts = roles.facts[name]
    if vocabulary.PERIOD.fullmatch(facts.words) and facts.is_whole and (facts.low > 1900 or facts.repeats):
        return "it dates the rows"
    if vocabulary.COUNTRY_CODE.fullmatch(facts.words) and facts.is_whole:
        return "it is an identifier or code"
    return IS_SUMMARY if vocabulary.COMPOSITE.fullmatch(facts.words) and len(roles.used) > 2 else None
