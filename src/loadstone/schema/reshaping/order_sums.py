"""Sums the lines of one partition into a row for each customer. No customer is in two partitions."""

import datetime
from typing import NamedTuple

import polars as pl

from loadstone.schema.reshaping.orders import Orders
from loadstone.tables.multifile.agreement import in_one_spelling
from loadstone.tables.multifile.shuffle import KEY
from loadstone.tables.table import Table


class OrderCounts(NamedTuple):
    """Counts of orders and customers, which add up over partitions."""

    lines: int
    orders: int
    customers: int
    last_first_row: dict[int, int]  # its keys are the row in which each partition's last customer first appears
    varying: list[int]  # for each other column, the customers within whom it varies
    blanks: dict[str, tuple[int, int]]  # lines and customers, for the amount and the date
    currencies: dict[str, int]


def _found(partition: Table, name: str) -> pl.Series | None:
    return partition.values(name) if name and partition.find(name) else None


def order_lines(orders: Orders, today: datetime.date, others: list[str], partition: Table) -> pl.DataFrame:
    """The lines that have a customer and are not after `today`, with `others` named by position."""
    customers, dates, amounts = (partition.values(column.name) for column in orders.columns[:3])
    quantities = partition.values(orders.quantity.name).cast(pl.Float64) if orders.quantity else 1
    columns = {
        "first_row": partition.row_numbers,
        "cell": partition.cells[partition.find(orders.customer.name) or ""],
        "customer": customers,
        "date": dates.cast(pl.Date),
        "amount": amounts * quantities,
        **{str(place): partition.values(name) for place, name in enumerate(others)},
    }
    optional = {"number": orders.number, "currency": orders.currency}
    optional |= {f"category{place}": name for place, name in enumerate(orders.shares)}
    lines = pl.DataFrame(columns).with_columns(
        quantity=quantities, **{field: _found(partition, name) for field, name in optional.items()}
    )
    return lines.filter(pl.col("customer").is_not_null() & ~(pl.col("date") > today).fill_null(False))


def _with_returns(orders: Orders, lines: pl.DataFrame) -> pl.DataFrame:
    """The lines with an order's total on its first line alone, and with `is_return`."""
    amount, is_alone = pl.col("amount"), pl.col("number").is_null()
    has_numbers = lines["number"].null_count() < len(lines)
    if orders.is_order_total and has_numbers:
        is_first, total = pl.struct("customer", "number").is_first_distinct(), amount.max().over("customer", "number")
        lines = lines.with_columns(pl.when(is_alone).then(amount).when(is_first).then(total).otherwise(0))
    if not orders.nets_returns or not ((lines["amount"] < 0).any() or (lines["quantity"] < 0).any()):
        return lines.with_columns(is_return=False)
    # A discount is a negative line within a purchase, so an order is judged by its sum on the day.
    net = pl.when(is_alone).then(amount).otherwise(amount.sum().over("customer", "number", "date"))
    return lines.with_columns(is_return=((net < 0) | ((net == 0) & (pl.col("quantity") < 0))).fill_null(False))


def _sum(amounts: pl.Expr) -> pl.Expr:
    # Sorted, so that the sum's rounding does not depend on the order of the rows.
    return amounts.sort().sum().round(8)


def _share_of_purchases(part: pl.Expr) -> pl.Expr:
    return pl.when(pl.col("bought") > 0).then((part / pl.col("bought")).clip(0, 1).round(4))


def summed(
    orders: Orders, today: datetime.date, n_others: int, lines: pl.DataFrame
) -> tuple[pl.DataFrame, OrderCounts]:
    """A row for each customer, in the order of their first lines. Shares are named `share` and a number."""
    if KEY in lines.columns:  # they come from several files
        lines = lines.with_columns(in_one_spelling(lines["customer"]))
    lines = _with_returns(orders, lines)
    details, is_purchase = [pl.col(str(place)) for place in range(n_others)], ~pl.col("is_return")
    amount, dates, numbers = pl.col("amount"), pl.col("date").filter(is_purchase), pl.col("number").filter(is_purchase)
    levels = [(f"category{place}", level) for place, own in enumerate(orders.shares.values()) for level in own]
    in_level = (pl.col(field).cast(pl.String).str.to_lowercase() == level.lower() for field, level in levels)
    lines = lines.with_columns(
        (amount * (is_purchase & is_in).cast(pl.Int8)).alias(f"share{place}") for place, is_in in enumerate(in_level)
    )
    shares = [pl.col(f"share{place}") for place in range(len(levels))]
    customers = lines.group_by("customer", maintain_order=True).agg(
        pl.col("first_row", "cell").first(),
        *(detail.sort_by("date", detail).drop_nulls().last() for detail in details),
        *((detail.drop_nulls().n_unique() > 1).name.prefix("varies") for detail in details),
        *(share.sum() for share in shares),
        recency=(pl.lit(today) - dates.max()).dt.total_days(),
        tenure=(pl.lit(today) - dates.min()).dt.total_days(),
        frequency=(numbers.drop_nulls().n_unique() + numbers.null_count()).cast(pl.Int64),
        spend=pl.when(amount.count() > 0).then(_sum(amount)),
        bought=pl.when(amount.count() > 0).then(_sum(amount.filter(is_purchase))),
    )
    customers = customers.with_columns(
        *(_share_of_purchases(share).alias(f"share{place}") for place, share in enumerate(shares)),
        average_basket=pl.when(pl.col("frequency") > 0).then((pl.col("bought") / pl.col("frequency")).round(2)),
        return_rate=_share_of_purchases(pl.col("bought") - pl.col("spend")),
    )
    blank = {field: lines["customer"].filter(lines[field].is_null()) for field in ("amount", "date")}
    return customers, OrderCounts(
        lines=len(lines),
        orders=int(customers["frequency"].sum()),
        customers=len(customers),
        last_first_row=dict.fromkeys(customers["first_row"].tail(1), 1),
        varying=[int(customers[f"varies{place}"].sum()) for place in range(n_others)],
        blanks={field: (len(whose), whose.n_unique()) for field, whose in blank.items()},
        currencies=dict.fromkeys(lines["currency"].cast(pl.String).drop_nulls().unique().str.to_uppercase(), 1),
    )
