"""What kind of table this is, as far as that bears on which questions it can answer."""

import re

from loadstone.base.errors import LoadstoneError
from loadstone.schema.correlation_matrix import looks_like_matrix
from loadstone.schema.items import rating_items
from loadstone.schema.order_detection import order_columns
from loadstone.schema.rating_columns import long_columns
from loadstone.schema.roles import Roles
from loadstone.schema.table_kind import TableKind
from loadstone.tables.table import Table

_OUTCOME = re.compile(
    r"(^| )(target|outcome|label|class|species|churn(ed)?|respon(se|ded)|default(ed)?|convert(ed)?|conversion|"
    r"purchased?|bought|survived|fraud|approved|cancell?ed|attrition)$|^y$"
)
_MOST_RANKED, _MOST_CLASSES = 5_000, 10


def table_kind(table: Table, roles: Roles) -> TableKind:
    if looks_like_matrix(table):
        return TableKind(is_matrix=True)
    try:
        ratings = long_columns(table, roles.clues, {})
    except LoadstoneError:
        ratings = None
    if ratings and roles.clues[ratings["rating"]].kind == "number":
        return TableKind(ratings=ratings)
    if orders := order_columns(table, roles):
        return TableKind(orders=orders)
    names_units = roles.id and roles.clues[roles.id].names_places and len(table) <= _MOST_RANKED
    return TableKind(
        columns=len(roles.used),
        numbers=sum(role == "number" for role in roles.used.values()),
        items=len(rating_items(table, roles)),
        unit=roles.id if names_units else None,
        outcome=next(
            (
                n
                for n, c in roles.clues.items()
                if n in roles.used and c.distinct <= _MOST_CLASSES and _OUTCOME.search(c.words)
            ),
            None,
        ),
    )
