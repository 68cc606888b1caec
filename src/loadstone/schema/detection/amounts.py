"""Recognises what was paid in a table of orders: a total, or a quantity and a price, in one currency."""

import itertools
from typing import NamedTuple

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.schema import known_values, vocabulary
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.tables.table import Table

_MOST_MULTIPLIED = 12
_FEWEST_PRICES = 15


class Amount(NamedTuple):
    column: str
    quantity: str | None = None


def given_amount(table: Table, text: str) -> Amount:
    """The amount that the option names."""
    names = table.require([text] if table.find(text) else [name.strip() for name in text.split("*", 1)], "amount")
    for name in names:
        if table.columns[name].kind != "number":
            mismatch = f"{mention('amount')} needs numbers, and {name!r} does not hold them. Name another column."
            raise DataError(table.problems.get(name, mismatch))
    facts = describe_columns(table)
    names.sort(key=lambda name: (facts[name].is_whole, bool(vocabulary.QUANTITY.search(facts[name].words))))
    return Amount(*names)


def _is_currency(facts: ColumnFacts) -> bool:
    # ALL and TOP are currencies too, so one value alone needs the name.
    return known_values.are_currencies(facts.levels) and (facts.distinct > 1 or "curr" in facts.words)


def currency_of(table: Table, amount: str) -> str | None:
    """The column that gives an amount's currency: the one named most like it, or else the nearest."""
    facts, places = describe_columns(table), {name: place for place, name in enumerate(table.columns)}
    own = set(facts[amount].words.split())

    def likeness(name: str) -> tuple[int, int, float]:
        words = set(facts[name].words.split())
        return len(own & words), -len(words - own), -abs(places[name] - places[amount] - 0.25)

    nearest = max((name for name in facts if _is_currency(facts[name])), key=likeness, default=None)
    is_converted = vocabulary.CONVERTED.search(facts[amount].words) or any(
        known_values.are_currencies([word]) for word in own - {"all", "top"}
    )
    return None if nearest and is_converted and not likeness(nearest)[0] else nearest


def _is_in_one_currency(table: Table, name: str) -> bool:
    currency = currency_of(table, name)
    return currency is None or describe_columns(table)[currency].distinct == 1


def is_about_a_line(table: Table, name: str) -> bool:
    """Whether a column is a currency, a price, a quantity or an amount in several currencies."""
    facts = describe_columns(table)[name]
    if facts.kind != "number":
        return _is_currency(facts)
    is_mixed = vocabulary.AMOUNT.search(facts.words) and not _is_in_one_currency(table, name)
    return bool(is_mixed or vocabulary.PRICE.search(facts.words) or vocabulary.QUANTITY.search(facts.words))


def _line_totals(sample: pl.DataFrame, numbers: list[str]) -> list[str]:
    """The columns that are the product of two others."""
    values = {name: sample[name].head(2_000).cast(pl.Float64).to_numpy() for name in numbers[:_MOST_MULTIPLIED]}
    return [
        total
        for a, b in itertools.combinations(values, 2)
        for total in values
        if total not in (a, b)
        and min((values[a] != 1).mean(), (values[b] != 1).mean()) > 0.1
        and np.isclose(values[a] * values[b], values[total], rtol=1e-3, atol=0.011)[values[total] != 0].mean() > 0.9
    ]


def _is_like_money(table: Table, name: str, facts: ColumnFacts, sample: pl.DataFrame) -> bool:
    if unit := table.columns[name].unit:
        return unit != "%"
    values = sample[name].drop_nulls().cast(pl.Float64).to_numpy()
    if facts.distinct < _FEWEST_PRICES or facts.is_whole or (values > 0).mean() < 0.8:
        return False
    is_in_cents = np.isclose(values * 100, np.round(values * 100), atol=1e-4).mean() > 0.99
    return bool(is_in_cents and values.std() > 0.3 * values.mean())


def _is_like_quantity(facts: ColumnFacts, values: pl.Series) -> bool:
    return facts.is_whole and facts.distinct > 2 and float(np.median(values.drop_nulls())) <= 24


def _best_named(facts: dict[str, ColumnFacts], names: list[str], sample: pl.DataFrame) -> list[str]:
    """Of several columns that are named as amounts, the plainest, or the largest if they all rise together."""
    names = [name for name in names if vocabulary.PLAIN_AMOUNT.fullmatch(facts[name].words)] or names
    values = sample.select(sample[name].cast(pl.Float64) for name in names).drop_nulls().to_numpy()
    if len(names) > 1 and len(values) > 2 and np.ptp(values, axis=0).all() and np.corrcoef(values.T).min() > 0.95:
        return [max(zip(values.sum(axis=0), map(fold, names), names, strict=True))[-1]]
    return names


def likely_amounts(table: Table, numbers: list[str], sample: pl.DataFrame) -> list[Amount]:
    """The one amount among these number columns or, where that is not clear, each that it could be."""
    facts = describe_columns(table)
    numbers = [name for name in numbers if facts[name].distinct > 1 or vocabulary.AMOUNT.search(facts[name].words)]
    quantities = [name for name in numbers if vocabulary.QUANTITY.search(facts[name].words)]
    paid = [n for n in numbers if n not in quantities and not vocabulary.NOT_THE_AMOUNT.search(facts[n].words)]
    paid = [name for name in paid if _is_in_one_currency(table, name)] or paid
    named = [name for name in paid if vocabulary.AMOUNT.search(facts[name].words)]
    totals = [name for name in named if not vocabulary.OF_ONE.search(facts[name].words)]
    products = [name for name in _line_totals(sample, numbers) if name in paid]
    if chosen := [name for name in products if name in totals] or totals or products:
        return [Amount(name) for name in _best_named(facts, list(dict.fromkeys(chosen)), sample)]
    prices = [name for name in paid if name in named or vocabulary.PRICE.search(facts[name].words)]
    money = prices or [name for name in paid if _is_like_money(table, name, facts[name], sample)]
    if prices and quantities:
        return [Amount(price, quantity) for price in prices for quantity in quantities]
    counts = quantities or [n for n in paid if not prices and n not in money and _is_like_quantity(facts[n], sample[n])]
    # Money beside a count may be a line's total or the price of one.
    return [Amount(name, quantity) for name in money for quantity in (None, *counts)]
