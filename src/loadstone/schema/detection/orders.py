"""Recognises a table whose rows are orders."""

from loadstone.base.mentions import mention
from loadstone.schema import vocabulary
from loadstone.schema.columns.roles import Roles
from loadstone.tables.table import Table


def order_columns(table: Table, roles: Roles) -> dict[str, str] | None:
    """If the rows look like orders, the likely columns for `per`, `date` and `amount`, as far as there are any."""
    dates = [column.name for column in table.columns.values() if column.kind == "date"]
    amounts = [
        name for name, facts in roles.facts.items() if facts.kind == "number" and vocabulary.AMOUNT.search(facts.words)
    ]
    for name, facts in roles.facts.items():
        is_id = facts.is_named_as_id and vocabulary.CUSTOMER_ID.search(facts.words)
        is_named = vocabulary.CUSTOMER.fullmatch(facts.words) and facts.distinct >= 20 and dates and amounts
        if (is_id or is_named) and 3 < facts.distinct < facts.known / 1.2:
            candidates = {"per": [name], "date": dates, "amount": amounts}
            return {option: names[0] for option, names in candidates.items() if names}
    return None


def orders_warning(table: Table, roles: Roles) -> str | None:
    """If the rows look like orders, a sentence that says so and how to get customers from them."""
    if not (columns := order_columns(table, roles)):
        return None
    name, facts = columns["per"], roles.facts[columns["per"]]
    given = {"per": name, "date": "DATE", "amount": "AMOUNT"} | columns
    options = " ".join(mention(option, column) for option, column in given.items())
    return (
        f"{name!r} has {facts.distinct:,} values in {facts.known:,} rows, so the rows look like orders and not "
        f"customers. For one row per customer, with recency, frequency and spend, add {options}."
    )
