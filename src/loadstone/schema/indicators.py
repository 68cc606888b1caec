"""Recognises a panel, and the number columns of a table of countries or firms that are not indicators."""

import re

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.schema.roles import Roles
from loadstone.tables.table import Table

_PERIOD = re.compile(r"(\w+ )?(year|yr|wave|edition)")
_CODE = re.compile(r"(.* )?(c?code|iso ?n?3?n?|m49)")
_SUMMARY = re.compile(r"(overall |world |global |final |total )?(rank|ranking|score|index)|total|overall")
IS_SUMMARY = "it looks like a summary of the other columns"


def refuse_panel(table: Table, roles: Roles) -> None:
    periods = (name for name, about in roles.clues.items() if _PERIOD.fullmatch(about.words) and about.distinct > 1)
    units = [name for name, about in roles.clues.items() if about.names_units and not about.is_unique]
    for period, unit in ((period, unit) for period in periods for unit in units):
        if table.data.select(period=table.values(period), unit=table.values(unit)).n_unique() > 0.95 * len(table):
            raise DataError(
                f"Each {unit!r} has a row for each {period!r}, so it would be ranked against itself. Choose one "
                f"with {mention('where')}, as in {period} = {table.values(period).max()!r}, and place the others with “loadstone "
                f"apply”. To rank every row, add {mention('id', 'none')}."
            )


def why_not_an_indicator(roles: Roles, name: str) -> str | None:
    about = roles.clues[name]
    if _PERIOD.fullmatch(about.words) and about.is_whole and (about.low > 1900 or about.repeats):
        return "it dates the rows"
    if _CODE.fullmatch(about.words) and about.is_whole:
        return "it is an identifier or code"
    return IS_SUMMARY if _SUMMARY.fullmatch(about.words) and len(roles.used) > 2 else None
