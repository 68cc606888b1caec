"""A table of orders becomes one of customers, with their recency, frequency and spend."""

import datetime
import re
from dataclasses import dataclass, replace

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import count, fold
from loadstone.tables.raw import numbered_from
from loadstone.tables.table import Column, Note, Table

MEASURES = ("recency", "frequency", "spend")
_ORDER_NUMBER = re.compile(r"(order|invoice|receipt|transaction)[\W_]*(id|no|nr|number)\.?|order|invoice")


def _order_number(table: Table, customer: str) -> str:
    """The column that ties the lines of one order together, if there is one."""
    for name in (name for name in table.columns if _ORDER_NUMBER.fullmatch(fold(name)) and name != customer):
        pairs = pl.DataFrame({"order": table.values(name), "customer": table.values(customer)}).drop_nulls().unique()
        if pairs.height and pairs["order"].is_unique().all():
            return name
    return ""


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
                        f"--{option} needs {kind}s, and {found[option]!r} does not hold them. Name another column.",
                    )
                )
        who, when, how_much = (table.columns[name] for name in found.values())
        return cls(who, when, how_much, _order_number(table, found["per"]))

    @property
    def columns(self) -> list[Column]:
        return [self.customer, self.date, self.amount]

    def per_customer(self, table: Table, today: datetime.date, also: list[str] | None = None) -> Table:
        """`also` names other columns to keep. By default they are those that never vary within a customer."""
        own = {table.find(column.name) for column in self.columns}
        others = [
            n
            for n in table.columns
            if n not in own and fold(n) not in MEASURES and (also is None or n in map(table.find, also))
        ]
        customers, dates, amounts = (table.values(column.name) for column in self.columns)
        number = table.find(self.number) if self.number else None
        orders = pl.DataFrame(
            {
                "number": table.values(number) if number else None,
                "customer": customers,
                "date": dates.cast(pl.Date),
                "amount": amounts,
                **{str(i): table.values(n) for i, n in enumerate(others)},
            }
        )
        orders = orders.with_row_index("place").filter(
            pl.col("customer").is_not_null() & ~(pl.col("date") > today).fill_null(False)
        )
        if not orders.height:
            raise DataError(
                f"No order in {table.origin.name} has a customer and a date up to {today}. Check --per and --as-of."
            )
        details = [pl.col(str(i)) for i in range(len(others))]
        summed = orders.group_by("customer", maintain_order=True).agg(
            pl.col("place").first(),
            *(detail.sort_by("date", detail).drop_nulls().last() for detail in details),
            *((detail.drop_nulls().n_unique() > 1).name.prefix("varies") for detail in details),
            recency=(pl.lit(today) - pl.col("date").max()).dt.total_days(),
            frequency=(pl.col("number").drop_nulls().n_unique() + pl.col("number").null_count()).cast(pl.Int64),
            # Sorted, so that the sum's rounding does not depend on the order of the rows.
            spend=pl.when(pl.col("amount").count() > 0).then(pl.col("amount").sort().sum().round(8)),
        )
        kept = {name: str(i) for i, name in enumerate(others) if also is not None or not summed[f"varies{i}"].any()}
        name = table.find(self.customer.name) or ""
        data = pl.DataFrame(
            [
                summed[column].alias(title)
                for title, column in {name: "customer", **{m: m for m in MEASURES}, **kept}.items()
            ]
        )
        columns = {
            name: table.columns[name],
            **{m: Column(m, "number", self.amount.unit * (m == "spend")) for m in MEASURES},
        }
        text = (
            f"{count(int(summed['frequency'].sum()), 'order')} became one row for each of "
            f"{count(summed.height, 'customer')}: "
            "recency is the days from the last "
            f"order to {today}, frequency the number of orders, and spend the sum of {self.amount.name!r}."
        )
        notes = [Note("per_customer", text + f" Lines with the same {number!r} are one order." * bool(number))]
        for part, measure in (("amount", "spend may be too low"), ("date", "recency may be too long")):
            if (blank := orders.filter(pl.col(part).is_null())).height:
                whose = count(blank["customer"].n_unique(), "customer")
                said = f"The {part} is missing in {count(blank.height, 'row')}, so {measure} for {whose}."
                notes.append(Note(f"orders_without_{part}", said, True, "Fill it in, if you can."))
        if lost := len(table) - orders.height:
            notes.append(
                Note(
                    "orders_left_out",
                    f"{count(lost, 'order')} had no customer or came after {today}.",
                    True,
                    "They were not counted.",
                )
            )
        cells = data.with_columns(table.cells[name].gather(summed["place"]))
        problems = {column: problem for column, problem in table.problems.items() if column in kept}
        origin = replace(
            table.origin, frame=None, format="polars" if table.origin.format == "pandas" else table.origin.format
        )
        return Table(
            data,
            cells,
            columns | {n: table.columns[n] for n in kept},
            numbered_from(1, data.height),
            origin,
            (*table.notes, *notes),
            problems,
        )
