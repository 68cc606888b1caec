"""A table of orders becomes one of customers, with their recency, frequency and spend."""

import datetime
import itertools
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.partitions import Partitions
from loadstone.tables.multifile.agreement import in_one_spelling
from loadstone.tables.multifile.shuffle import KEY, by_key, by_value
from loadstone.tables.raw import numbered_from
from loadstone.tables.table import Column, Note, Table

MEASURES = ("recency", "frequency", "spend")
_ORDER_NUMBER = re.compile(r"(order|invoice|receipt|transaction)[\W_]*(id|no|nr|number)\.?|order|invoice")


def _pairs(order: str, customer: str, part: Table) -> pl.DataFrame:
    who = part.values(customer)
    who = who.str.to_lowercase() if who.dtype == pl.String else who
    return pl.DataFrame({"order": part.values(order), "customer": who}).drop_nulls().unique()


def _order_number(table: Table, customer: str) -> str:
    """The column that ties the lines of one order together, if there is one."""
    for name in (name for name in table.columns if _ORDER_NUMBER.fullmatch(fold(name)) and name != customer):
        pairs = by_value(table.partitions.map(partial(_pairs, name, customer)), "order")
        n_pairs, n_orders = pairs.reduce(lambda own: (own.n_unique(), own["order"].n_unique()))
        if n_pairs == n_orders > 0:
            return name
    return ""


class _Counts(NamedTuple):
    """Those of two parts add up, as no customer is in both."""

    lines: int
    orders: int
    customers: int
    last_place: dict[int, int]
    varying: list[int]  # for each other column, the customers within whom it varies
    blanks: dict[str, tuple[int, int]]  # lines and customers, for the amount and the date


def _summed(today: datetime.date, n_others: int, orders: pl.DataFrame) -> tuple[pl.DataFrame, _Counts]:
    """A row for each customer, in the order of their first lines."""
    if KEY in orders.columns:  # they come from several files
        orders = orders.with_columns(in_one_spelling(orders["customer"]))
    details = [pl.col(str(i)) for i in range(n_others)]
    summed = orders.group_by("customer", maintain_order=True).agg(
        pl.col("place", "cell").first(),
        *(detail.sort_by("date", detail).drop_nulls().last() for detail in details),
        *((detail.drop_nulls().n_unique() > 1).name.prefix("varies") for detail in details),
        recency=(pl.lit(today) - pl.col("date").max()).dt.total_days(),
        frequency=(pl.col("number").drop_nulls().n_unique() + pl.col("number").null_count()).cast(pl.Int64),
        # Sorted, so that the sum's rounding does not depend on the order of the rows.
        spend=pl.when(pl.col("amount").count() > 0).then(pl.col("amount").sort().sum().round(8)),
    )
    blank = {part: orders["customer"].filter(orders[part].is_null()) for part in ("amount", "date")}
    return summed, _Counts(
        len(orders),
        int(summed["frequency"].sum()),
        len(summed),
        dict.fromkeys(summed["place"].tail(1), 1),
        [int(summed[f"varies{i}"].sum()) for i in range(n_others)],
        {part: (len(whose), whose.n_unique()) for part, whose in blank.items()},
    )


def _in_first_order(parts: Partitions[pl.DataFrame], last_place: int) -> Partitions[pl.DataFrame]:
    """Customers in the order of their first lines, across the parts too."""
    if len(parts) == 1:
        return parts
    key = (pl.col("place").cast(pl.UInt64) * pl.lit(2**64 // (last_place + 1) - 1, pl.UInt64)).alias(KEY)
    return by_key(parts.map(lambda part: part.with_columns(key))).map(lambda part: part.sort("place")).persist()


def _as_table(like: Table, sources: dict[str, str], pair: tuple[pl.DataFrame, int]) -> Table:
    summed, first_row = pair
    data = pl.DataFrame([summed[source].alias(name) for name, source in sources.items()])
    cells = data.with_columns(summed["cell"].alias(data.columns[0]))
    return replace(like, data=data, cells=cells, row_numbers=numbered_from(first_row, len(data)))


@dataclass(frozen=True)
class Orders:
    """The columns that say who ordered, when, and for how much."""

    customer: Column
    date: Column
    amount: Column
    number: str = ""  # where a column numbers the orders, lines with the same number are one order
    where: str = ""  # the condition that an order had to meet

    @classmethod
    def of(cls, table: Table, customer: str, date: str, amount: str) -> "Orders":
        found = {
            option: table.require([name], option)[0]
            for option, name in (("per", customer), ("date", date), ("amount", amount))
        }
        for option, kind in (("date", "date"), ("amount", "number")):
            if table.columns[found[option]].kind != kind:
                raise DataError(
                    table.problems.get(
                        found[option],
                        f"{mention(option)} needs {kind}s, and {found[option]!r} does not hold them. Name another column.",
                    )
                )
        who, when, how_much = (table.columns[name] for name in found.values())
        return cls(who, when, how_much, _order_number(table, found["per"]))

    @property
    def columns(self) -> list[Column]:
        return [self.customer, self.date, self.amount]

    def _lines(self, today: datetime.date, others: list[str], part: Table) -> pl.DataFrame:
        """Those that count."""
        customers, dates, amounts = (part.values(column.name) for column in self.columns)
        number = part.find(self.number) if self.number else None
        columns = {"place": part.row_numbers, "cell": part.cells[part.find(self.customer.name) or ""]}
        columns |= {"customer": customers, "date": dates.cast(pl.Date), "amount": amounts}
        lines = pl.DataFrame(columns | {str(i): part.values(name) for i, name in enumerate(others)})
        lines = lines.with_columns(number=part.values(number) if number else None)
        return lines.filter(pl.col("customer").is_not_null() & ~(pl.col("date") > today).fill_null(False))

    def _notes(self, table: Table, today: datetime.date, counts: _Counts) -> list[Note]:
        text = (
            f"{count(counts.orders, 'order')} became one row for each of {count(counts.customers, 'customer')}: "
            f"recency is the days from the last order to {today}, frequency the number of orders, and spend the "
            f"sum of {self.amount.name!r}."
        )
        number = table.find(self.number) if self.number else None
        notes = [Note("per_customer", text + f" Lines with the same {number!r} are one order." * bool(number))]
        for part, measure in (("amount", "spend may be too low"), ("date", "recency may be too long")):
            lines, customers = counts.blanks[part]
            if lines:
                said = (
                    f"The {part} is missing in {count(lines, 'row')}, so {measure} for {count(customers, 'customer')}."
                )
                notes.append(Note(f"orders_without_{part}", said, True, "Fill it in, if you can."))
        if lost := table.n_rows - counts.lines:
            said = f"{count(lost, 'order')} had no customer or came after {today}."
            notes.append(Note("orders_left_out", said, True, "They were not counted."))
        return notes

    def per_customer(self, table: Table, today: datetime.date, also: list[str] | None = None) -> Table:
        """`also` names other columns to keep. By default they are those that never vary within a customer."""
        own = {table.find(column.name) for column in self.columns}
        others = [
            n
            for n in table.columns
            if n not in own and fold(n) not in MEASURES and (also is None or n in map(table.find, also))
        ]
        lines = by_value(table.partitions.map(partial(self._lines, today, others)), "customer")
        summed = lines.map(partial(_summed, today, len(others))).persist()
        counts = summed.reduce(lambda pair: pair[1])
        if not counts.lines:
            raise DataError(
                f"No order in {table.origin.name} has a customer and a date up to {today}. Check {mention('per')} and {mention('as_of')}."
            )
        kept = {name: str(i) for i, name in enumerate(others) if also is not None or not counts.varying[i]}
        name = table.find(self.customer.name) or ""
        measures = {m: Column(m, "number", self.amount.unit * (m == "spend")) for m in MEASURES}
        like = Table(
            pl.DataFrame(),
            pl.DataFrame(),
            {name: table.columns[name], **measures, **{n: table.columns[n] for n in kept}},
            numbered_from(1, 0),
            replace(
                table.origin, frame=None, format="polars" if table.origin.format == "pandas" else table.origin.format
            ),
            (*table.notes, *self._notes(table, today, counts)),
            {column: problem for column, problem in table.problems.items() if column in kept},
        )
        frames = _in_first_order(summed.map(lambda pair: pair[0]), max(counts.last_place))
        firsts = frames.scatter(itertools.accumulate(frames.collect(len)[:-1], initial=1))
        parts = frames.zip(firsts).map(partial(_as_table, like, {name: "customer", **{m: m for m in MEASURES}, **kept}))
        if table.distributed is None:
            return parts.collect(lambda part: part)[0]
        from loadstone.tables.multifile.distributed import surveyed

        return surveyed(replace(like, data=parts.select([0]).collect(lambda part: part.data.clear())[0]), parts)
