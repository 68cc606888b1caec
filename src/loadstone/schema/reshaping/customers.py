"""Reshapes a table of orders into one of customers, with their recency, frequency and spend (RFM)."""

import datetime
import itertools
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold, listing, quoted
from loadstone.blocks.partitions import Partitions
from loadstone.numerics.summaries import quantiles
from loadstone.schema import check_types, known_values
from loadstone.schema.columns.dates import DateSpan, latest_date, parse_as_of, unknown_day
from loadstone.schema.reshaping.conditions import columns_in
from loadstone.schema.reshaping.order_sums import OrderCounts, order_lines, summed
from loadstone.schema.reshaping.orders import MEASURES, SCORES, Orders
from loadstone.tables.derived import first_row_number, from_partitions, reshaped_origin
from loadstone.tables.multifile.shuffle import KEY, by_key, by_value
from loadstone.tables.raw import numbered_from
from loadstone.tables.table import Column, Note, Table, value_counts


def _pooled(counts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(counts).group_by("value").agg(pl.sum("count")).sort("value")


def _dated_customers(orders: Orders, partition: Table) -> pl.DataFrame:
    dates = partition.values(orders.date.name).cast(pl.Date)
    return pl.DataFrame({"customer": partition.values(orders.customer.name), "date": dates}).drop_nulls()


def _span(orders: Orders, table: Table) -> DateSpan:
    """That of the customers' last orders."""
    pairs = by_value(table.partitions.map(partial(_dated_customers, orders)), "customer")
    counts = _pooled(pairs.collect(lambda own: value_counts(own.group_by("customer").agg(pl.max("date"))["date"])))
    return DateSpan.of(counts) if len(counts) else DateSpan(0, 0)


def _today(orders: Orders, whole: Table, as_of: str | None) -> datetime.date:
    """The day that recency is counted back from."""
    dates = whole.value_counts(whole.find(orders.date.name) or "")
    if dates.is_empty():
        raise DataError(f"{orders.date.name!r} is blank in every order, so there is no recency. Fill it in.")
    if given := parse_as_of(as_of):
        return given
    latest = latest_date(dates)
    if orders.day is None or orders.span is None:
        return latest
    if latest > orders.day and not _span(orders, whole).is_as_whole_as(orders.span):
        raise unknown_day(whole.origin.name, orders.date.name, latest, orders.day)
    return max(latest, orders.day)


def _require_one_currency(orders: Orders, counts: OrderCounts) -> None:
    codes = sorted(counts.currencies)
    if len(codes) > 1:
        raise DataError(
            f"{orders.amount.name!r} is in {listing(codes)}, as {orders.currency!r} says, and they cannot be added. "
            f"Name a column in one currency with {mention('amount')}, or choose one currency with {mention('where')}."
        )
    if codes and orders.currency_code and codes != [orders.currency_code]:
        raise DataError(
            f"{orders.amount.name!r} is in {codes[0]}, and the model was built on {orders.currency_code}. Convert it."
        )


def _notes(orders: Orders, table: Table, today: datetime.date, counts: OrderCounts) -> list[Note]:
    text = (
        f"{count(counts.orders, 'order')} became one row for each of {count(counts.customers, 'customer')} in "
        f"{orders.customer.name!r}. Recency is the days from the last order to {today}, frequency is the number of "
        f"orders, and {orders.sentence()}"
    )
    notes = [Note("per_customer", text, leads=True)]
    for field, check, effect in (
        ("amount", check_types.ORDERS_WITHOUT_AMOUNT, "spend may be too low"),
        ("date", check_types.ORDERS_WITHOUT_DATE, "recency may be too long"),
    ):
        lines, customers = counts.blanks[field]
        if lines:
            said = f"The {field} is missing in {count(lines, 'row')}, so {effect} for {count(customers, 'customer')}."
            notes.append(Note.caution(check, said))
    if lost := table.n_rows - counts.lines:
        said = f"{count(lost, 'row')} had no customer or came after {today}."
        notes.append(Note.caution(check_types.ORDERS_LEFT_OUT, said))
    return notes


def _cancellation_notes(orders: Orders, table: Table) -> list[Note]:
    """Whether an order that is marked as cancelled was paid, or is undone by another row, only its owner knows."""
    notes = []
    for category, levels in orders.shares.items():
        name, marks = table.find(category), [level for level in levels if known_values.CANCELLED.fullmatch(fold(level))]
        counts = table.value_counts(name) if name and marks else None
        if counts is not None and (n_rows := counts.filter(pl.col("value").is_in(marks))["count"].sum()):
            said = f"{count(int(n_rows), 'row')} whose {category!r} is {quoted(marks, 'or')} count like any other."
            advice = f"If they were not paid, leave them out with {mention('where')}."
            notes.append(Note("orders_cancelled", said, advice=advice, leads=True))
    return notes


def _buyers_values(customers: pl.DataFrame) -> list[pl.DataFrame]:
    """The counts of each measure's values, rounded so that they are few."""
    buyers = customers.filter(pl.col("frequency") > 0)
    return [value_counts(buyers[measure].cast(pl.Float64).round_sig_figs(4)) for measure in MEASURES]


def _quintiles(customers: Partitions[pl.DataFrame]) -> dict[str, tuple[float, ...]]:
    cuts = {}
    for measure, parts in zip(MEASURES, zip(*customers.collect(_buyers_values), strict=True), strict=True):
        values, counts = _pooled(list(parts)).cast(pl.Float64).to_numpy().T
        cuts[measure] = tuple(np.array(quantiles(values, counts, [0.2, 0.4, 0.6, 0.8])).tolist()) if len(values) else ()
    return cuts


def _with_scores(quintiles: dict[str, tuple[float, ...]], customers: pl.DataFrame) -> pl.DataFrame:
    """From 1 to 5, where 5 is the most recent, the most frequent or the highest spend."""
    for measure, cuts in quintiles.items():
        passed = sum(((pl.col(measure) > cut).cast(pl.Int64) for cut in cuts), pl.lit(0, pl.Int64))
        score = pl.when(pl.col("frequency") > 0).then(5 - passed if measure == "recency" else 1 + passed)
        customers = customers.with_columns(score.alias(SCORES[measure]))
    return customers


def _in_first_order(partitions: Partitions[pl.DataFrame], last_first_row: int) -> Partitions[pl.DataFrame]:
    """Customers in the order of their first lines, across the partitions too."""
    if len(partitions) == 1:
        return partitions
    key = (pl.col("first_row").cast(pl.UInt64) * pl.lit(2**64 // (last_first_row + 1) - 1, pl.UInt64)).alias(KEY)
    return (
        by_key(partitions.map(lambda partition: partition.with_columns(key)))
        .map(lambda partition: partition.sort("first_row"))
        .persist()
    )


def _as_table(template: Table, sources: dict[str, str], pair: tuple[pl.DataFrame, int]) -> Table:
    customers, first_row = pair
    data = pl.DataFrame([customers[source].alias(name) for name, source in sources.items()])
    cells = data.with_columns(customers["cell"].alias(data.columns[0]))
    return replace(template, data=data, cells=cells, row_numbers=numbered_from(first_row, len(data)))


def _measure_sources(orders: Orders, table: Table) -> dict[str, str]:
    """The column of `summed` for each measure that this table allows."""
    shares = [(name, category) for category in orders.shares for name in orders.share_names(category)]
    sources = {name: name for name in orders.measures}
    for place, (name, category) in enumerate(shares):
        sources[name] = f"share{place}"
        if not table.find(category):
            del sources[name]
    return sources


def _template(orders: Orders, table: Table, kept: Collection[str], notes: list[Note]) -> Table:
    """The table of customers, without its rows."""
    name, money = table.find(orders.customer.name) or "", orders.amount.unit
    units = {"spend": money, "average_basket": money, "return_rate": "%"}
    measures = {
        measure: Column(measure, "number", unit=units.get(measure, "%" if source != measure else ""))
        for measure, source in _measure_sources(orders, table).items()
    }
    return Table(
        data=pl.DataFrame(),
        cells=pl.DataFrame(),
        columns={name: table.columns[name], **measures, **{other: table.columns[other] for other in kept}},
        row_numbers=numbered_from(1, 0),
        origin=reshaped_origin(table.origin),
        notes=(*table.notes, *notes),
        problems={column: problem for column, problem in table.problems.items() if column in kept},
    )


def per_customer(
    orders: Orders, table: Table, as_of: str | None, keep: list[str] | None = None
) -> tuple[Table, Orders]:
    """A row per customer, and `orders` with what a model must remember of them.

    It has the columns in `keep` or, for a table that is being fitted, those that never vary within a customer.
    """
    # A filter on the date of the training orders chooses a period, which then stands for the whole export.
    is_period = keep is None and orders.date.name in columns_in(orders.where, table)
    export = table if is_period else table.whole
    today = _today(orders, export, as_of)
    taken = {*map(table.find, [orders.number, *orders.ignored]), *(table.find(own.name) for own in orders.columns)}
    made = set(map(fold, orders.measures))
    others = [name for name in table.columns if name not in taken and fold(name) not in made]
    if keep is not None:
        wanted = set(map(table.find, keep))
        others = [name for name in table.columns if name in wanted and fold(name) not in made]
    lines = by_value(table.partitions.map(partial(order_lines, orders, today, others)), "customer")
    pairs = lines.map(partial(summed, orders, today, len(others))).persist()
    counts, customers = pairs.reduce(lambda pair: pair[1]), pairs.map(lambda pair: pair[0])
    if not counts.lines:
        raise DataError(
            f"No order in {table.origin.name} has a customer and a date up to {today}. "
            f"Check {mention('per')} and {mention('as_of')}."
        )
    _require_one_currency(orders, counts)
    if keep is None:
        span, code = _span(orders, export), next(iter(counts.currencies), "")
        orders = replace(orders, day=today, span=span, currency_code=code, quintiles=_quintiles(customers))
    kept = {name: str(i) for i, name in enumerate(others) if keep is not None or not counts.varying[i]}
    template = _template(
        orders, table, kept, [*_notes(orders, table, today, counts), *_cancellation_notes(orders, table)]
    )
    sources = {table.find(orders.customer.name) or "": "customer", **_measure_sources(orders, table), **kept}
    frames = _in_first_order(customers.map(partial(_with_scores, orders.quintiles)), max(counts.last_first_row))
    starts = frames.scatter(itertools.accumulate(frames.collect(len)[:-1], initial=first_row_number(table.origin)))
    return from_partitions(table, template, frames.zip(starts).map(partial(_as_table, template, sources))), orders
