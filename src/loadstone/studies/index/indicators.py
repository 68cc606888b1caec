"""Which columns are indicators, and which units have enough of them."""

from dataclasses import replace

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import quoted
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.selection import variables_of
from loadstone.schema.columns.roles import roles_of
from loadstone.schema.detection.indicators import why_not_an_indicator
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.index.model import below_coverage
from loadstone.studies.index.spec import IndexOptions
from loadstone.tables.table import Table

MOST_INDICATORS = 300


def prepare_indicators(table: Table, options: IndexOptions) -> Prepared:
    """The indicators, for the units that have enough of them to be ranked."""
    if options.coverage > 1:
        raise OptionError(
            f"{mention('coverage')} cannot be {options.coverage:g}. Give a share such as 0.5.", "coverage"
        )
    # A direction declares an indicator, even one of ranks, which would pass for row numbers.
    directed = [name for name in map(table.find, options.lower_is_better) if name]
    declared = (*table.require(options.numeric, "numeric"), *(n for n in directed if table.columns[n].kind == "number"))
    roles = roles_of(table, replace(options, numeric=declared), "index|rank|rank_best|rank_worst")
    others = [name for name, role in roles.used.items() if role != "number"]
    if others and options.columns:
        raise DataError(f"Indicators must be numbers, unlike {quoted(others)}. Take that out of {mention('columns')}.")
    roles = roles.without(dict.fromkeys(others, "it is not a number"))
    guessed = (name for name in roles.used if not options.columns and name not in declared)
    roles = roles.without({name: why for name in guessed if (why := why_not_an_indicator(roles, name))})
    if not 2 <= len(roles.used) <= MOST_INDICATORS:
        raise DataError(
            f"An index takes 2 to {MOST_INDICATORS} number columns, and there are {len(roles.used):,}. "
            f"Choose them with {mention('columns')}."
        )
    excluded = below_coverage(table, variables_of(table, roles, options), options.coverage)
    return prepare_training(table, roles, options, complete_only=options.fill == "drop", excluded=excluded)
