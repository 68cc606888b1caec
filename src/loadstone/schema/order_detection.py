"""Recognises a table whose rows are orders."""

import re

from loadstone.base.mentions import mention
from loadstone.schema.roles import Roles
from loadstone.tables.table import Table

_CUSTOMER = re.compile("cust|client|user|member|account|buyer|shopper|kunde")
_BUYER = re.compile("(customer|client|user|member|account|buyer|shopper|kunde)( name| e ?mail)?")
_AMOUNT = re.compile("amount|total|revenue|sales|spend|value|price")


def order_columns(table: Table, roles: Roles) -> dict[str, str] | None:
    """If the rows look like orders, the likely columns for --per, --date and --amount, as far as there are any."""
    dates = [column.name for column in table.columns.values() if column.kind == "date"]
    amounts = [n for n, c in roles.clues.items() if c.kind == "number" and _AMOUNT.search(c.words)]
    for name, clues in roles.clues.items():
        is_id = clues.is_named_as_id and _CUSTOMER.search(clues.words)
        is_named = _BUYER.fullmatch(clues.words) and clues.distinct >= 20 and dates and amounts
        if (is_id or is_named) and 3 < clues.distinct < clues.known / 1.2:
            return {part: own[0] for part, own in {"per": [name], "date": dates, "amount": amounts}.items() if own}
    return None


def repeating_customer(table: Table, roles: Roles) -> str | None:
    """If the rows look like orders, a sentence that says so and how to get customers from them."""
    if not (found := order_columns(table, roles)):
        return None
    name, clues = found["per"], roles.clues[found["per"]]
    given = {"per": name, "date": "DATE", "amount": "AMOUNT"} | found
    flags = " ".join(mention(option, column) for option, column in given.items())
    return (
        f"{name!r} has {clues.distinct:,} values in {clues.known:,} rows, so the rows look like orders and not "
        f"customers. For one row per customer, with recency, frequency and spend, add {flags}."
    )
