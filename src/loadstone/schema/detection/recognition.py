"""What kind of table this is, as far as that bears on which questions it can answer."""

from loadstone.base.errors import LoadstoneError
from loadstone.schema import vocabulary
from loadstone.schema.columns.roles import Roles
from loadstone.schema.detection.correlation_matrix import looks_like_matrix
from loadstone.schema.detection.items import rating_items
from loadstone.schema.detection.orders import named_customer
from loadstone.schema.detection.ratings import long_columns
from loadstone.schema.reshaping.orders import Orders
from loadstone.schema.table_kind import TableKind
from loadstone.tables.table import Table

_MOST_RANKED, _MOST_CLASSES = 5_000, 10


def table_kind(table: Table, roles: Roles, orders: Orders | None) -> TableKind:
    """What the table seems to hold, from which the studies that suit it are suggested."""
    if looks_like_matrix(table):
        return TableKind(is_matrix=True)
    try:
        ratings = long_columns(table, roles.facts, {})
    except LoadstoneError:
        ratings = None
    if ratings and roles.facts[ratings["rating"]].kind == "number":
        return TableKind(ratings=ratings)
    if orders:
        return TableKind(orders={"per": orders.customer.name, "date": orders.date.name, "amount": orders.amount_text})
    if not table.meaning.unit and (customer := named_customer(table)):
        return TableKind(orders={"per": customer})
    has_entities = (
        roles.id
        and not roles.facts[roles.id].is_named_as_id
        and roles.facts[roles.id].kind == "text"
        and len(table) <= _MOST_RANKED
    )
    return TableKind(
        columns=len(roles.used),
        numbers=sum(role == "number" for role in roles.used.values()),
        items=len(rating_items(table, roles)),
        unit=roles.id if has_entities else None,
        outcome=_likely_outcome(roles),
    )


def _likely_outcome(roles: Roles) -> str | None:
    for name, facts in roles.facts.items():
        if name in roles.used and facts.distinct <= _MOST_CLASSES and vocabulary.OUTCOME.search(facts.words):
            return name
    return None
