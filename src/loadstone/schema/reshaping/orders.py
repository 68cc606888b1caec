"""Reshapes a table of orders into one of customers, with their recency, frequency and spend (RFM)."""

import datetime
import itertools
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.partitions import Partitions
from loadstone.schema import check_types, vocabulary
from loadstone.schema.columns.dates import latest_date, parse_as_of
from loadstone.schema.columns.required import require_columns
from loadstone.schema.reshaping.where import columns_in, rows_where
from loadstone.tables.derived import from_partitions
from loadstone.tables.multifile.agreement import in_one_spelling
from loadstone.tables.multifile.shuffle import KEY, by_key, by_value
from loadstone.tables.raw import numbered_from
from loadstone.tables.table import Column, Note, Table

MEASURES = ("recency", "frequency", "spend")


def _pairs(order: str, customer: str, partition: Table) -> pl.DataFrame:
    """The distinct pairs of an order's number and its customer."""
    who = partition.values(customer)
    who = who.str.to_lowercase() if who.dtype == pl.String else who
    return pl.DataFrame({"order": partition.values(order), "customer": who}).drop_nulls().unique()


def _order_number(table: Table, customer: str) -> str:
    """The column that ties the lines of one order together, if there is one."""
    for name in table.columns:
        if name == customer or not vocabulary.ORDER_NUMBER.fullmatch(fold(name)):
            continue
        pairs = by_value(table.partitions.map(partial(_pairs, name, customer)), "order")
        n_pairs, n_orders = pairs.reduce(lambda frame: (frame.n_unique(), frame["order"].n_unique()))
        if n_pairs == n_orders > 0:
            return name
    return ""


class _OrderCounts(NamedTuple):
    """Counts of orders and customers. Those of two partitions add up, as no customer is in both."""

    lines: int
    orders: int
    customers: int
    last_first_row: dict[int, int]  # its keys are the row in which each partition's last customer first appears
    varying: list[int]  # for each other column, the customers within whom it varies
    blanks: dict[str, tuple[int, int]]  # lines and customers, for the amount and the date


def _summed(today: datetime.date, n_others: int, orders: pl.DataFrame) -> tuple[pl.DataFrame, _OrderCounts]:
    """A row for each customer, in the order of their first lines."""
    if KEY in orders.columns:  # they come from several files
        orders = orders.with_columns(in_one_spelling(orders["customer"]))
    details = [pl.col(str(i)) for i in range(n_others)]
    summed = orders.group_by("customer", maintain_order=True).agg(
        pl.col("first_row", "cell").first(),
        *(detail.sort_by("date", detail).drop_nulls().last() for detail in details),
        *((detail.drop_nulls().n_unique() > 1).name.prefix("varies") for detail in details),
        recency=(pl.lit(today) - pl.col("date").max()).dt.total_days(),
        frequency=(pl.col("number").drop_nulls().n_unique() + pl.col("number").null_count()).cast(pl.Int64),
        # Sorted, so that the sum's rounding does not depend on the order of the rows.
        spend=pl.when(pl.col("amount").count() > 0).then(pl.col("amount").sort().sum().round(8)),
    )
    blank = {field: orders["customer"].filter(orders[field].is_null()) for field in ("amount", "date")}
    return summed, _OrderCounts(
        lines=len(orders),
        orders=int(summed["frequency"].sum()),
        customers=len(summed),
        last_first_row=dict.fromkeys(summed["first_row"].tail(1), 1),
        varying=[int(summed[f"varies{i}"].sum()) for i in range(n_others)],
        blanks={field: (len(whose), whose.n_unique()) for field, whose in blank.items()},
    )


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
    summed, first_row = pair
    data = pl.DataFrame([summed[source].alias(name) for name, source in sources.items()])
    cells = data.with_columns(summed["cell"].alias(data.columns[0]))
    return replace(template, data=data, cells=cells, row_numbers=numbered_from(first_row, len(data)))


@dataclass(frozen=True, kw_only=True)
class Orders:
    """The columns that say who ordered, when, and for how much."""

    customer: Column
    date: Column
    amount: Column
    number: str = ""  # where a column numbers the orders, lines with the same number are one order
    where: str = ""  # the condition that an order had to meet

    @classmethod
    def of(cls, table: Table, customer: str, date: str, amount: str) -> "Orders":
        """The columns that the options `per`, `date` and `amount` name."""
        given = {"per": customer, "date": date, "amount": amount}
        columns = {option: table.columns[table.require([name], option)[0]] for option, name in given.items()}
        for option, kind in (("date", "date"), ("amount", "number")):
            name = columns[option].name
            if columns[option].kind != kind:
                mismatch = f"{mention(option)} needs {kind}s, and {name!r} does not hold them. Name another column."
                raise DataError(table.problems.get(name, mismatch))
        number = _order_number(table, columns["per"].name)
        return cls(customer=columns["per"], date=columns["date"], amount=columns["amount"], number=number)

    @property
    def columns(self) -> list[Column]:
        return [self.customer, self.date, self.amount]

    def _lines(self, today: datetime.date, others: list[str], partition: Table) -> pl.DataFrame:
        """The lines that have a customer and are not after `today`, with `others` named by position."""
        customers, dates, amounts = (partition.values(column.name) for column in self.columns)
        number = partition.find(self.number) if self.number else None
        columns = {
            "first_row": partition.row_numbers,
            "cell": partition.cells[partition.find(self.customer.name) or ""],
        }
        columns |= {"customer": customers, "date": dates.cast(pl.Date), "amount": amounts}
        lines = pl.DataFrame(columns | {str(i): partition.values(name) for i, name in enumerate(others)})
        lines = lines.with_columns(number=partition.values(number) if number else None)
        return lines.filter(pl.col("customer").is_not_null() & ~(pl.col("date") > today).fill_null(False))

    def _notes(self, table: Table, today: datetime.date, counts: _OrderCounts) -> list[Note]:
        text = (
            f"{count(counts.orders, 'order')} became one row for each of {count(counts.customers, 'customer')}: "
            f"recency is the days from the last order to {today}, frequency the number of orders, and spend the "
            f"sum of {self.amount.name!r}."
        )
        if self.number and (number := table.find(self.number)):
            text += f" Lines with the same {number!r} are one order."
        warnings = []
        for field, check, effect in (
            ("amount", check_types.ORDERS_WITHOUT_AMOUNT, "spend may be too low"),
            ("date", check_types.ORDERS_WITHOUT_DATE, "recency may be too long"),
        ):
            lines, customers = counts.blanks[field]
            if lines:
                said = (
                    f"The {field} is missing in {count(lines, 'row')}, so {effect} for {count(customers, 'customer')}."
                )
                warnings.append(Note.caution(check, said))
        if lost := table.n_rows - counts.lines:
            check, said = check_types.ORDERS_LEFT_OUT, f"{count(lost, 'order')} had no customer or came after {today}."
            warnings.append(Note.caution(check, said))
        return [Note("per_customer", text), *warnings]

    def _today(self, table: Table, as_of: str | None) -> datetime.date:
        """The day that recency is counted back from."""
        dates = table.value_counts(table.find(self.date.name) or "")
        if dates.is_empty():
            raise DataError(f"{self.date.name!r} is blank in every order, so there is no recency. Fill it in.")
        return parse_as_of(as_of) or latest_date(dates)

    def _template(self, table: Table, kept: Collection[str], notes: list[Note]) -> Table:
        """The table of customers, without its rows."""
        name = table.find(self.customer.name) or ""
        measures = {m: Column(m, "number", unit=self.amount.unit if m == "spend" else "") for m in MEASURES}
        origin = table.origin
        return Table(
            data=pl.DataFrame(),
            cells=pl.DataFrame(),
            columns={name: table.columns[name], **measures, **{other: table.columns[other] for other in kept}},
            row_numbers=numbered_from(1, 0),
            origin=replace(origin, frame=None, format="polars" if origin.format == "pandas" else origin.format),
            notes=(*table.notes, *notes),
            problems={column: problem for column, problem in table.problems.items() if column in kept},
        )

    def per_customer(self, table: Table, as_of: str | None, keep: list[str] | None = None) -> Table:
        """A row per customer, with the columns in `keep`: by default, those that never vary within a customer."""
        today, taken = self._today(table, as_of), {table.find(column.name) for column in self.columns}
        others = [name for name in table.columns if name not in taken and fold(name) not in MEASURES]
        if keep is not None:
            wanted = set(map(table.find, keep))
            others = [name for name in others if name in wanted]
        lines = by_value(table.partitions.map(partial(self._lines, today, others)), "customer")
        summed = lines.map(partial(_summed, today, len(others))).persist()
        counts = summed.reduce(lambda pair: pair[1])
        if not counts.lines:
            raise DataError(
                f"No order in {table.origin.name} has a customer and a date up to {today}. "
                f"Check {mention('per')} and {mention('as_of')}."
            )
        kept = {name: str(i) for i, name in enumerate(others) if keep is not None or not counts.varying[i]}
        template = self._template(table, kept, self._notes(table, today, counts))
        sources = {table.find(self.customer.name) or "": "customer", **{m: m for m in MEASURES}, **kept}
        frames = _in_first_order(summed.map(lambda pair: pair[0]), max(counts.last_first_row))
        starts = frames.scatter(itertools.accumulate(frames.collect(len)[:-1], initial=1))
        return from_partitions(table, template, frames.zip(starts).map(partial(_as_table, template, sources)))

    def _with_stored_filter(self, table: Table) -> Table:
        """The same kinds of order as the model counted, so that spend and frequency mean the same.

        A condition on the date or the customer only chose the training sample, and is not carried over.
        """
        names = columns_in(self.where)
        chooses_sample = {fold(self.date.name), fold(self.customer.name)} & set(map(fold, names))
        if all(map(table.find, names)) and not chooses_sample:
            return rows_where(table, self.where)
        text = f"The model counted only orders where {self.where}, and here every order counts."
        check = check_types.WHERE_DIFFERS
        return replace(table, notes=(*table.notes, Note.caution(check, text)))

    def replay(self, table: Table, *, as_of: str | None, keep: list[str], is_filtered: bool) -> Table:
        """New orders as customers, made as a model's were. A table that holds customers already is returned as it is.

        `is_filtered` says that the user gave a filter, which takes the place of the stored one.
        """
        if all(map(table.find, MEASURES)) and not table.find(self.date.name):
            return table
        require_columns(table, [column.name for column in self.columns])
        if self.where and not is_filtered:
            table = self._with_stored_filter(table)
        return self.per_customer(table, as_of, keep)
