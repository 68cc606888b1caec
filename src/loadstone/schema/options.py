"""The options that choose columns and give them their roles."""

from dataclasses import dataclass

from loadstone.base.options import Names, Options, option
from loadstone.tables.options import ReadOptions

COLUMNS = "Columns"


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
