"""Which columns are indicators, and which units have enough of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import quoted
from loadstone.findings.model import Check
from loadstone.prepare.choosing import variables_of
from loadstone.prepare.prepared import Prepared
from loadstone.schema.roles import Roles
from loadstone.studies.common.preparation import prepare_training, roles_of
from loadstone.studies.index.model import too_thin
from loadstone.studies.index.spec import IndexOptions
from loadstone.tables.table import Table

MOST_INDICATORS = 300
_PERIOD = re.compile(r"(\w+ )?(year|yr|wave|edition)")
_CODE = re.compile(r"(.* )?(c?code|iso ?n?3?n?|m49)")
_SUMMARY = re.compile(r"(overall |world |global |final |total )?(rank|ranking|score|index)|total|overall")
_IS_SUMMARY = "it looks like a summary of the other columns"


def _refuse_a_panel(table: Table, roles: Roles) -> None:
    periods = (name for name, about in roles.clues.items() if _PERIOD.fullmatch(about.words) and about.distinct > 1)
    units = [name for name, about in roles.clues.items() if about.names_units and not about.is_unique]
    for period, unit in ((period, unit) for period in periods for unit in units):
        if table.data.select(period=table.values(period), unit=table.values(unit)).n_unique() > 0.95 * len(table):
            raise DataError(
                f"Each {unit!r} has a row for each {period!r}, so it would be ranked against itself. Choose one "
                f"with --where, as in {period} = {table.values(period).max()!r}, and place the others with “loadstone "
                "apply”. To rank every row, add --id none."
            )


def _not_an_indicator(roles: Roles, name: str) -> str | None:
    about = roles.clues[name]
    if _PERIOD.fullmatch(about.words) and about.is_whole and (about.low > 1900 or about.repeats):
        return "it dates the rows"
    if _CODE.fullmatch(about.words) and about.is_whole:
        return "it is an identifier or code"
    return _IS_SUMMARY if _SUMMARY.fullmatch(about.words) and len(roles.used) > 2 else None


def prepare_indicators(table: Table, options: IndexOptions) -> Prepared:
    if options.coverage > 1:
        raise OptionError(f"--coverage cannot be {options.coverage:g}. Give a share such as 0.5.", "coverage")
    # A direction declares an indicator, even one of ranks, which would pass for row numbers.
    directed = [name for name in map(table.find, options.lower_is_better) if name]
    declared = (*table.require(options.numeric, "numeric"), *(n for n in directed if table.columns[n].kind == "number"))
    roles = roles_of(table, replace(options, numeric=declared), "index|rank|rank_best|rank_worst")
    if not options.id:
        _refuse_a_panel(table, roles)
    others = [name for name, role in roles.used.items() if role != "number"]
    if others and options.columns:
        raise DataError(f"Indicators must be numbers, unlike {quoted(others)}. Take that out of --columns.")
    roles = roles.without(dict.fromkeys(others, "it is not a number"))
    guessed = (name for name in roles.used if not options.columns and name not in declared)
    roles = roles.without({name: why for name in guessed if (why := _not_an_indicator(roles, name))})
    if not 2 <= len(roles.used) <= MOST_INDICATORS:
        raise DataError(
            f"An index takes 2 to {MOST_INDICATORS} number columns, and there are {len(roles.used):,}. Choose "
            "them with --columns."
        )
    excluded = too_thin(table, variables_of(table, roles, options), options.coverage)
    return prepare_training(table, roles, options, complete_only=options.fill == "drop", excluded=excluded)


def left_out_checks(prepared: Prepared) -> Iterator[Check]:
    for name, why in prepared.roles.left_out.items():
        if why == _IS_SUMMARY:
            yield Check("summary_column", "warning", f"{name!r} was left out: {why}.", "To keep it, add --numeric.")
        elif why == "it only numbers the rows" and not prepared.table.values(name).is_sorted():
            text = f"{name!r} was left out: it holds ranks or row numbers."
            yield Check("rank_column", "warning", text, "If it is an indicator, add it to --lower-is-better.")
