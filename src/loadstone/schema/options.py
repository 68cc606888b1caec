"""The options that choose columns and give them their roles."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from loadstone.base.options import Names, Options, option
from loadstone.base.words import fold
from loadstone.tables.options import ReadOptions

if TYPE_CHECKING:
    from loadstone.tables.table import Table

COLUMNS, ROWS = "Columns", "Rows"


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(Options):
    columns: Names = option((), "Analyse exactly these columns.", group=COLUMNS, metavar="COLUMNS")
    exclude: Names = option((), "Leave these columns out.", group=COLUMNS, metavar="COLUMNS")
    id: str | None = option(
        None, "The column that names each row, or 'none'.", group=COLUMNS, label="ID", metavar="COLUMN"
    )
    keep_codes: bool = option(
        False, "Take values such as 99 or -999 as real, even if they look like codes for a gap.", group=COLUMNS
    )
    weight: str | None = option(None, "A column of survey or frequency weights.", group=COLUMNS, metavar="COLUMN")


@dataclass(frozen=True, kw_only=True)
class RoleOptions(ReadOptions, ColumnOptions):
    """Everything that bears on a column's role: the choice of columns, and their declared types."""


@dataclass(frozen=True, kw_only=True)
class LayoutOptions(RoleOptions):
    """The options that overrule the guess at what a row is."""

    per: str | None = option(
        None,
        "For a file of orders: make one row per value of this ID. 'none' keeps the orders.",
        group=ROWS,
        label="One row per",
        metavar="COLUMN",
    )
    date: str | None = option(None, "The date of each order.", group=ROWS, label="Order date", metavar="COLUMN")
    amount: str | None = option(
        None, "The amount of each order or line: a column, or two as in Quantity*Price.", group=ROWS, metavar="COLUMN"
    )
    order: str | None = option(
        None, "What the lines of one order share, or 'none'.", group=ROWS, label="Order number", metavar="COLUMN"
    )
    time: str | None = option(
        None, "In a panel, the period of each row, or 'none'.", group=ROWS, label="Period", metavar="COLUMN"
    )
    series: str | None = option(
        None, "In a long table, the column whose values become columns, or 'none'.", group=ROWS, metavar="COLUMN"
    )
    keep_aggregates: bool = option(False, "Keep rows such as World among the countries.", group=ROWS)

    def column_named(self, option: str, table: "Table") -> str | None:
        """The column that an option names, if it names one."""
        given = getattr(self, option)
        return None if not given or self.declines(option, table) else table.require([given], option)[0]

    def declines(self, option: str, table: "Table") -> bool:
        """Whether an option is 'none', and no column is called that."""
        return fold(getattr(self, option) or "") == "none" and not table.find("none")
