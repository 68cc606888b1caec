"""Recognises a table whose rows are orders, or lines of orders."""

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, listing, quoted
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.detection.amounts import Amount, currency_of, given_amount, is_about_a_line, likely_amounts
from loadstone.schema.detection.panels import is_year
from loadstone.schema.options import LayoutOptions
from loadstone.schema.reshaping.orders import FURTHER_MEASURES, Orders
from loadstone.tables.statistics import distinct_values, sample_of_groups
from loadstone.tables.table import Table

_FEWEST_CUSTOMERS, _REPEATS = 20, 1.2
_NEARLY_ALL = 0.95
_MOST_MEASURES = 2  # in orders whose headings say nothing, or that come at fixed intervals
_MOST_SHARED_LEVELS, _MOST_SHARED_CATEGORIES = 12, 3


def _is_label(facts: ColumnFacts) -> bool:
    """Whether its values could stand for customers or orders."""
    if facts.kind == "text":
        return not facts.is_prose
    return facts.is_whole and (
        facts.is_code or (facts.low >= 100 and facts.high < 10 * facts.low and not is_year(facts))
    )


def _is_order_number(name: str) -> bool:
    return bool(vocabulary.ORDER_NUMBER.fullmatch(fold(name)))


def _customer_rank(facts: ColumnFacts) -> int | None:
    """How surely a heading or its values speak of customers, 0 being the surest."""
    is_named = vocabulary.CUSTOMER.search(facts.words) and not vocabulary.OF_A_CUSTOMER.search(facts.words)
    if is_named and facts.is_named_as_id:
        return 0
    if facts.distinct < _FEWEST_CUSTOMERS:
        return None
    if facts.levels and sum("@" in level for level in facts.levels) > 0.8 * len(facts.levels):
        return 1
    return 2 if is_named and _is_label(facts) else None


def named_customer(table: Table) -> str | None:
    """A column that is evidently of customers, if they have several rows each."""
    facts = describe_columns(table)
    ranked = [(rank, fold(name), name) for name in facts if (rank := _customer_rank(facts[name])) is not None]
    if not ranked:
        return None
    name = min(ranked)[-1]
    least_repeats = 1 if any(map(_is_order_number, facts)) else _REPEATS
    return name if 3 < facts[name].distinct < facts[name].known / least_repeats else None


def share_with_one(sample: pl.DataFrame, keys: list[str], values: pl.Series) -> float:
    """The share of the keys that go with a single one of these values."""
    frame = pl.DataFrame([*(sample[key].alias(str(i)) for i, key in enumerate(keys)), values.alias("values")])
    counts = frame.drop_nulls().group_by(frame.columns[:-1]).agg(pl.col("values").n_unique())["values"]
    return float((counts == 1).sum() / max(len(counts), 1))


def _unnamed_customer(table: Table, date: str) -> str | None:
    """The one code that comes back on different days, in a table with few numbers."""
    facts = describe_columns(table)
    labels = [name for name, column in facts.items() if _is_label(column) and column.distinct >= _FEWEST_CUSTOMERS]
    numbers = [name for name, column in facts.items() if column.kind == "number" and name not in labels]
    # Beside a row's own ID, a number that repeats may as well be a postcode.
    has_own_id = any(facts[name].is_unique for name in labels)
    candidates = [
        name
        for name in labels
        if facts[name].distinct < facts[name].known / _REPEATS
        and (facts[name].code_share > 0.9 or (facts[name].kind == "number" and not has_own_id))
        and not any(words.search(facts[name].words) for words in (vocabulary.ENTITY, vocabulary.CODE))
    ]
    if not 0 < len(numbers) <= _MOST_MEASURES:
        return None
    samples = {name: sample_of_groups(table, [date], name, facts[name].distinct) for name in candidates}
    returning = [name for name, own in samples.items() if share_with_one(own, [name], own[date].dt.date()) < 0.8]
    return returning[0] if len(returning) == 1 else None


def order_dates(table: Table) -> list[str]:
    """The columns that may date the orders, the likeliest first."""
    facts = describe_columns(table)

    def rank(name: str) -> tuple[bool, bool, int, str]:
        words = facts[name].words
        is_other, is_named = vocabulary.NOT_THE_ORDER_DATE.search(words), vocabulary.ORDER_DATE.search(words)
        return bool(is_other), not is_named, -facts[name].known, fold(name)

    return sorted((name for name, column in facts.items() if column.kind == "date"), key=rank)


def _order_number(table: Table, sample: pl.DataFrame, customer: str, date: str, labels: list[str]) -> str | None:
    """The column that ties the lines of an order together: each value has one customer and one day."""
    facts, days = describe_columns(table), sample[date].dt.date()
    for name in sorted(labels, key=lambda name: (not _is_order_number(name), facts[name].distinct, fold(name))):
        if _is_order_number(name):
            if share_with_one(sample, [customer, name], days) > 0.8:
                return name
        elif (
            facts[customer].distinct <= facts[name].distinct < _NEARLY_ALL * facts[name].known
            and facts[name].known > _NEARLY_ALL * facts[name].rows
            and min(share_with_one(sample, [name], values) for values in (sample[customer], days)) > _NEARLY_ALL
        ):
            return name
    return None


def _is_order_total(facts: ColumnFacts, sample: pl.DataFrame, keys: list[str], amount: str) -> bool:
    """Whether orders of several lines show one amount, on the first line or on each."""
    lines = sample.filter(pl.DataFrame([sample[key] for key in keys]).is_duplicated()).drop_nulls(keys)
    if vocabulary.PRICE.search(facts.words) and not vocabulary.AMOUNT.search(facts.words):
        return False
    return lines.n_unique(keys) >= 3 and share_with_one(lines, keys, lines[amount]) > _NEARLY_ALL


def _shares(table: Table, sample: pl.DataFrame, customer: str, names: list[str]) -> dict[str, tuple[str, ...]]:
    """The levels of the few categories that vary within customers."""
    varying = [name for name in names if share_with_one(sample, [customer], sample[name]) < 1]
    levels = {name: distinct_values(table, name) for name in varying[:_MOST_SHARED_CATEGORIES]}
    return {name: tuple(sorted(own.cast(pl.String), key=fold)) for name, own in levels.items() if own is not None}


def _unclear(table: Table, customer: str, missing: str) -> DataError:
    facts = describe_columns(table)[customer]
    return DataError(
        f"{customer!r} has {facts.distinct:,} values in {facts.known:,} rows, so the rows look like orders and not "
        f"customers, but {missing} To analyse the rows as they are, give {mention('per', 'none')}."
    )


def _only_amount(table: Table, customer: str, amounts: list[Amount], numbers: list[str]) -> Amount:
    if len(amounts) == 1:
        return amounts[0]
    texts = ["*".join(filter(None, reversed(amount))) for amount in amounts] or numbers
    choices = listing((mention("amount", text) for text in texts), "or", 4) or mention("amount")
    raise _unclear(table, customer, f"it is not clear what was paid. Give {choices}.")


def _given_date(table: Table, options: LayoutOptions) -> str | None:
    name = options.column_named("date", table)
    if name and table.columns[name].kind != "date":
        mismatch = f"{mention('date')} needs dates, and {name!r} does not hold them. Name another column."
        raise DataError(table.problems.get(name, mismatch))
    return name


def find_orders(table: Table, options: LayoutOptions, *, is_panel: bool) -> Orders | None:
    """How the table's orders are read, or None if its rows are no orders. It raises if that is not clear."""
    facts, excluded = describe_columns(table), table.require(options.exclude, "exclude")
    is_asked = any((options.per, options.date, options.amount, options.order))
    date = _given_date(table, options) or next((name for name in order_dates(table) if name not in excluded), None)
    named = options.column_named("per", table) or named_customer(table)
    customer = named or (_unnamed_customer(table, date) if date and (is_asked or not is_panel) else None)
    if customer is None:
        if is_asked:
            raise DataError(f"It is not clear which column says who ordered. Name it with {mention('per')}.")
        return None
    is_panel = is_panel and not (
        named and any(map(_is_order_number, facts))
    )  # a product and a day may be unique by chance
    others = [name for name in facts if name not in (customer, date, *excluded, *table.problems)]
    hints = (vocabulary.AMOUNT, vocabulary.PRICE, vocabulary.QUANTITY)
    is_measure = {n: any(hint.search(facts[n].words) for hint in hints) and not facts[n].is_code for n in others}
    labels = [name for name in others if _is_label(facts[name]) and not (is_measure[name] and facts[name].is_whole)]
    declared = table.require(options.categorical, "categorical")
    numbers = [name for name in others if facts[name].kind == "number" and name not in (*labels, *declared)]
    if is_panel and not is_asked and (date is None or len(numbers) > _MOST_MEASURES):
        return None
    if date is None:
        if problem := next(iter(table.problems.values()), None):
            raise _unclear(table, customer, f"they have no clear date. {problem}")
        raise _unclear(table, customer, f"none of {quoted(facts, most=5)} is a date, so there is no recency.")
    sample = sample_of_groups(table, list(facts), customer, facts[customer].distinct)
    amounts = [given_amount(table, options.amount)] if options.amount else likely_amounts(table, numbers, sample)
    if not amounts and not is_asked and (is_panel or not named):
        return None
    amount = _only_amount(table, customer, amounts, numbers)
    number = options.column_named("order", table)
    if not options.order:
        number = _order_number(table, sample, customer, date, labels)
        if not number and amount.quantity and sample[date].dtype == pl.Datetime:
            number = date  # lines of one moment
    currency = currency_of(table, amount.column)
    categories = [
        name
        for name in others
        if (facts[name].kind in ("text", "boolean") or name in declared)
        and 2 <= facts[name].distinct <= _MOST_SHARED_LEVELS
        and name != number
        and not is_about_a_line(table, name)
        and not (
            facts[name].is_personal or (vocabulary.PERSON.search(facts[name].words) and facts[name].mean_words > 1.5)
        )
    ]
    wanted = {*declared, *map(table.find, (*options.columns, *getattr(options, "describe", ())))}
    has_returns = any(facts[name].low < 0 for name in amount if name)
    is_total = bool(number and not amount.quantity)
    return Orders(
        customer=table.columns[customer],
        date=table.columns[date],
        amount=table.columns[amount.column],
        quantity=table.columns[amount.quantity] if amount.quantity else None,
        number=number or "",
        is_order_total=is_total and _is_order_total(facts[amount.column], sample, [customer, number or ""], amount[0]),
        currency=currency or "",
        ignored=tuple(name for name in others if is_about_a_line(table, name)),
        nets_returns=True,
        further=tuple(m for m in FURTHER_MEASURES if not table.find(m) and (has_returns or m != "return_rate")),
        shares=_shares(table, sample, customer, sorted(categories, key=lambda name: (name not in wanted, fold(name)))),
    )
