"""The variables that a table's columns become, once their roles are known."""

from loadstone.prepare.variables import Variable, variable_of
from loadstone.schema.columns.dates import parse_as_of
from loadstone.schema.columns.facts import describe_columns
from loadstone.schema.columns.missing_codes import missing_codes
from loadstone.schema.columns.roles import Roles
from loadstone.schema.options import ColumnOptions
from loadstone.tables.table import Table


def variables_of(table: Table, roles: Roles, options: ColumnOptions) -> list[Variable]:
    """A variable for each column in use, with its missing codes."""
    overall = describe_columns(table.whole)
    numbers = {name: overall[name] for name, role in roles.used.items() if role == "number"}
    codes = {} if options.keep_codes else missing_codes(table.whole, numbers)
    as_of = parse_as_of(getattr(options, "as_of", None))
    return [variable_of(table, n, role, roles.facts[n], as_of, codes.get(n, ())) for n, role in roles.used.items()]
