"""Recognises a table whose rows say who had what: purchases, clicks or ratings, with any dates and returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.blocks.rows import Array
from loadstone.schema import known_values, vocabulary
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.detection.orders import named_customer, order_dates, share_with_one
from loadstone.schema.detection.ratings import MOST_SCALE_POINTS, is_time_stamp, long_columns
from loadstone.schema.options import LayoutOptions
from loadstone.tables.statistics import sample_of_groups
from loadstone.tables.table import Table

_NEARLY_ALL, _MOST = 0.95, 0.8
_MOST_STATUSES = 12
_TOP_OF_ANY_SCALE = 100


@dataclass(frozen=True, kw_only=True)
class EventColumns:
    """What the columns of a long table hold. A model stores this, and reads new rows the same way."""

    user: str
    item: str
    rating: str | None = None
    time: str | None = None
    description: str | None = None  # of the item
    signed: str | None = None  # a quantity or an amount, which is negative in a return
    status: str | None = None  # says that an order was cancelled or returned

    def is_return(self, table: Table) -> Array:
        """Which rows undo a purchase or never became one. New rows may lack the columns that tell."""
        marks = np.zeros(len(table), bool)
        if self.signed and table.find(self.signed) and table.values(self.signed).dtype.is_numeric():
            marks |= (table.values(self.signed) < 0).fill_null(False).to_numpy()
        if self.status and table.find(self.status):
            text = table.values(self.status).cast(pl.String)
            marks |= text.is_in(list(filter(_is_cancelled, text.drop_nulls().unique()))).fill_null(False).to_numpy()
        return marks

    def times(self, table: Table) -> Array:
        """Each row's time as a number. A row with none counts as the earliest."""
        if not (self.time and table.find(self.time)):
            return np.zeros(len(table))
        values = table.values(self.time)
        if values.dtype.is_temporal():
            values = values.cast(pl.Datetime("ms")).to_physical()
        return values.cast(pl.Float64, strict=False).fill_null(-np.inf).to_numpy()


def _is_cancelled(level: str) -> bool:
    return bool(known_values.CANCELLED.fullmatch(fold(level)))


def _is_named_as_measure(facts: ColumnFacts) -> bool:
    hints = (vocabulary.AMOUNT, vocabulary.PRICE, vocabulary.QUANTITY)
    return facts.kind == "number" and not facts.is_code and any(hint.search(facts.words) for hint in hints)


def _is_scale(facts: ColumnFacts) -> bool:
    return facts.kind == "number" and facts.distinct <= MOST_SCALE_POINTS and not facts.is_code


def _is_no_rating(table: Table, facts: ColumnFacts, name: str) -> bool:
    """Whether a column that was taken for the rating, only for being left over, is plainly something else."""
    if vocabulary.RATING_COLUMNS["rating"].fullmatch(facts.words) or facts.kind == "boolean":
        return False
    if facts.kind != "number" or is_time_stamp(facts) or facts.is_code or table.columns[name].unit not in ("", "%"):
        return True
    is_line_measure = _is_named_as_measure(facts) and facts.words not in ("value", "valor", "wert")
    return is_line_measure or facts.low > _TOP_OF_ANY_SCALE


def _labels(facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns whose values could stand for people, items or orders, the most varied first."""

    def is_label(column: ColumnFacts) -> bool:
        if column.kind == "text":
            return True
        is_varied = column.is_code or column.distinct > MOST_SCALE_POINTS
        is_number = _is_named_as_measure(column) or is_time_stamp(column) or column.low < 0
        return column.is_whole and is_varied and not is_number

    names = [name for name, column in facts.items() if column.distinct >= 3 and not column.is_unique]
    return sorted((name for name in names if is_label(facts[name])), key=lambda n: (-facts[n].distinct, fold(n)))


def _fixes(table: Table, key: str, other: str, least: float = _NEARLY_ALL) -> bool:
    """Whether nearly every value of `key` that comes more than once goes with a single value of `other`."""
    sample = sample_of_groups(table, [key, other], key, describe_columns(table)[key].distinct).drop_nulls()
    sample = sample.filter(sample[key].is_duplicated())
    values = sample[other].dt.date() if sample[other].dtype == pl.Datetime else sample[other]
    return share_with_one(sample, [key], values) > least


def _code_of(table: Table, facts: dict[str, ColumnFacts], names: list[str]) -> str | None:
    """The first of these columns or, if another says the same as a code, that one."""
    twins = [name for name in names[1:] if _are_twins(table, facts, names[0], name)]
    return min(names[:1] + twins, key=lambda name: facts[name].mean_words > 1.2, default=None)


def _are_twins(table: Table, facts: dict[str, ColumnFacts], a: str, b: str) -> bool:
    fewer, more = sorted((facts[a].distinct, facts[b].distinct))
    return fewer > _MOST * more and _fixes(table, a, b, _MOST) and _fixes(table, b, a, _MOST)


def _named(facts: dict[str, ColumnFacts], role: str, names: list[str]) -> list[str]:
    return [name for name in names if vocabulary.RATING_COLUMNS[role].fullmatch(facts[name].words)]


def _who_and_what(
    table: Table, facts: dict[str, ColumnFacts], time: str | None, user: str | None, item: str | None
) -> tuple[str | None, str | None]:
    """The person and the item, where they are not given. The lines of an order share the one and not the other."""
    labels = [name for name in _labels(facts) if name not in (user, item, time)]
    dated = [name for name in labels if time and _fixes(table, name, time)]
    orders = [name for name in labels if vocabulary.ORDER_NUMBER.fullmatch(fold(name))] or dated[:1]
    labels = [name for name in labels if name not in orders]
    repeating = [name for name in facts if name != item and not facts[name].is_unique]
    user = user or next(iter(_named(facts, "user", repeating)), None)
    if not user and (customer := named_customer(table)) in repeating:
        user = customer
    item_hints = _named(facts, "item", repeating) or [n for n in labels if vocabulary.PRODUCT.search(facts[n].words)]
    # Beside no name at all, a date or an order must show that the rows are events.
    if not (user or item or item_hints or (time and sum(0 < c.high <= _TOP_OF_ANY_SCALE for c in facts.values()) < 3)):
        return None, None
    has_moments = time and table.values(time).dtype == pl.Datetime and facts[time].distinct < _MOST * facts[time].known
    order = orders[0] if orders else time if has_moments else None
    of_the_order = [name for name in labels if order and _fixes(table, order, name)]
    user = user or _code_of(table, facts, [name for name in of_the_order if name not in item_hints])
    others = [name for name in labels if name != user and name not in of_the_order]
    if user and not item:
        varying = [name for name in others if not _fixes(table, user, name) and facts[name].contact_share < 0.5]
        hinted = [name for name in item_hints if name != user]
        # A count may have as many values as the catalogue, but is seldom written as a code.
        coded = [name for name in varying if facts[name].kind == "text" or facts[name].is_code or facts[name].low > 99]
        hinted.sort(key=lambda name: -facts[name].distinct)
        return user, _code_of(table, facts, hinted or coded or (varying if len(facts) <= 3 else []))
    if user:
        return user, item
    item = item or _code_of(table, facts, item_hints) or _priced(table, facts, others)
    rest = [name for name in others if item and name != item and not _fixes(table, item, name, _MOST)]
    return (_code_of(table, facts, rest) if time else None), item


def _priced(table: Table, facts: dict[str, ColumnFacts], labels: list[str]) -> str | None:
    """The label that fixes a price, as a product does."""
    prices = [name for name, own in facts.items() if own.kind == "number" and not own.is_whole and own.distinct > 2]
    return _code_of(table, facts, [n for n in labels if any(_fixes(table, n, price, _MOST) for price in prices)])


def _time_column(table: Table, facts: dict[str, ColumnFacts], options: LayoutOptions) -> str | None:
    if options.time:
        name = options.column_named("time", table)
        if name and table.columns[name].kind not in ("date", "number"):
            mismatch = f"{mention('time')} needs dates or numbers, and {name!r} holds neither. Name another column."
            raise OptionError(table.problems.get(name, mismatch), "time")
        return name
    stamps = [name for name, column in facts.items() if is_time_stamp(column) and not column.is_named_as_id]
    stamps.sort(key=lambda name: not vocabulary.TIMESTAMP.search(facts[name].words))
    return next((name for name in (*order_dates(table), *stamps) if name in facts), None)


def _signed_column(table: Table, facts: dict[str, ColumnFacts]) -> str | None:
    """A quantity, or else an amount, or else a whole number that is negative in a few rows."""
    numbers = [name for name, own in facts.items() if own.kind == "number" and not own.is_code]
    numbers = [name for name in numbers if not vocabulary.NOT_THE_AMOUNT.search(facts[name].words)]
    named = [n for hint in (vocabulary.QUANTITY, vocabulary.AMOUNT) for n in numbers if hint.search(facts[n].words)]
    whole = [name for name in numbers if facts[name].is_whole and (table.values(name) < 0).sum() < 0.3 * len(table)]
    return next((name for name in (*named, *whole) if facts[name].low < 0), next(iter(named), None))


def _description(table: Table, facts: dict[str, ColumnFacts], item: str) -> str | None:
    """A column of words that goes with the item, one to one."""
    if describe_columns(table)[item].mean_words > 1.2:
        return None
    texts = [n for n, own in facts.items() if own.kind == "text" and own.code_share < 0.9 and own.contact_share < 0.2]
    return next((name for name in texts if _are_twins(table, describe_columns(table), item, name)), None)


def _require_no_rating(table: Table, facts: dict[str, ColumnFacts], user: str, item: str) -> None:
    """Raise if a column may hold ratings, which would be lost if each row were taken for a purchase."""
    others = {name: own for name, own in facts.items() if name not in (user, item)}
    if any(
        _is_named_as_measure(own) or (own.kind == "number" and not own.is_whole and not _is_scale(own))
        for own in others.values()
    ):
        return
    scales = [
        name for name, own in others.items() if _is_scale(own) and own.distinct > 2 and 0 <= own.low < own.high <= 10
    ]
    pairs = pl.DataFrame({"user": table.values(user), "item": table.values(item)})
    if scales and pairs.n_unique() >= 0.9 * len(pairs):
        raise OptionError(
            f"It is not clear whether {scales[0]!r} holds ratings. Name the ratings with {mention('rating')}, "
            f"or give {mention('rating', 'none')} if each row is a purchase or a click.",
            "rating",
        )


def _roles(
    table: Table, facts: dict[str, ColumnFacts], given: Mapping[str, str | None], time: str | None, is_unrated: bool
) -> dict[str, str] | None:
    """The `user`, the `item` and any `rating`, or None if the table has a row per person."""
    unclear = None
    if not is_unrated:
        try:
            rated = long_columns(table, facts, given)
        except OptionError as error:
            rated, unclear = None, error
        if rated and (given["rating"] or not _is_no_rating(table, facts[rated["rating"]], rated["rating"])):
            return rated
        if rated and (len(facts) == 3 or _is_named_as_measure(facts[rated["rating"]])):
            user, item = _who_and_what(table, facts, time, *(table.find(given[r] or "") for r in ("user", "item")))
            return {"user": user, "item": item} if user and item else {"user": rated["user"], "item": rated["item"]}
    chosen = {role: table.require([name], role)[0] for role, name in given.items() if name}
    ratings = [] if is_unrated else [chosen["rating"]] if "rating" in chosen else _named(facts, "rating", list(facts))
    rest = {name: own for name, own in facts.items() if name not in ratings}
    user, item = _who_and_what(table, rest, time, chosen.get("user"), chosen.get("item"))
    if user and item and len(ratings) < 2 and ("item" in chosen or not describe_columns(table)[user].is_unique):
        if not ratings and not is_unrated:
            _require_no_rating(
                table, {name: own for name, own in facts.items() if name != time or not is_time_stamp(own)}, user, item
            )
        return {"user": user, "item": item} | ({"rating": ratings[0]} if ratings else {})
    # Published logs have no header, and put the person first.
    bare = [name for name in facts if name != time]
    if bare == ["column_1", "column_2"] and not chosen and set(bare) <= set(_labels(facts)):
        return {"user": bare[0], "item": bare[1]}
    if unclear or is_unrated or (user and time and not describe_columns(table)[user].is_unique):
        raise OptionError(
            "Say which columns hold who rated or bought, what, and any rating: "
            f"give {mention('user')}, {mention('item')} and {mention('rating')}.",
            "user",
        )
    return None


def event_columns(
    table: Table,
    facts: dict[str, ColumnFacts],
    given: Mapping[str, str | None],
    options: LayoutOptions,
    *,
    needs_rating: bool = False,
) -> EventColumns | None:
    """The columns of a table with a row per rating or purchase, or None if it has a row per person."""
    time, is_unrated = _time_column(table, facts, options), options.declines("rating", table)
    given = {**given, "rating": None} if is_unrated else given
    # A time that was declined or excluded from the split still helps to tell the other columns apart.
    dating = time if time in facts else next((name for name in facts if is_time_stamp(facts[name])), None)
    is_plain = needs_rating and not is_unrated
    roles = long_columns(table, facts, given) if is_plain else _roles(table, facts, given, dating, is_unrated)
    if roles is None:
        return None
    if len(set(roles.values())) < len(roles):
        raise OptionError(
            f"{mention('user')}, {mention('item')} and {mention('rating')} must be different columns.", "item"
        )
    rest = {name: own for name, own in facts.items() if name not in roles.values()}
    statuses = (n for n, own in rest.items() if own.distinct <= _MOST_STATUSES and any(map(_is_cancelled, own.levels)))
    return EventColumns(
        user=roles["user"],
        item=roles["item"],
        rating=roles.get("rating"),
        time=None if time in roles.values() else time,
        description=_description(table, rest, roles["item"]),
        signed=None if "rating" in roles else _signed_column(table, rest),
        status=None if "rating" in roles else next(statuses, None),
    )
