"""The day that a column's dates are counted back from."""

import datetime

import numpy as np
import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.tables.table import Table

EPOCH = datetime.date(1970, 1, 1)
_FEWEST_LATER, _LATER_SHARE = 10, 0.05


def parse_as_of(text: str | None) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text) if text else None
    except ValueError:
        raise OptionError(f"{mention('as_of')} cannot be {text!r}. Give a date such as 2026-12-31.", "as_of") from None


def latest_date(value_counts: pl.DataFrame) -> datetime.date:
    """The latest date, not counting any so far past the rest that they must be mistyped."""
    days, ends = value_counts["value"].cast(pl.Int32).to_numpy(), value_counts["count"].cum_sum().to_numpy()
    early, late = days[np.searchsorted(ends, np.round(np.multiply([0.05, 0.95], ends[-1] - 1)), "right")]
    return EPOCH + datetime.timedelta(int(days[days <= late + (late - early) / 4 + 31].max()))


def reference_day(table: Table, name: str, stored: datetime.date) -> datetime.date:
    """A model's day, unless so many new dates come after it that everyone would look more recent than they are."""
    dates = table.value_counts(table.find(name) or name)
    if dates.is_empty():
        return stored
    later = dates.filter(pl.col("value") > stored)["count"].sum()
    is_later_export = later >= max(_FEWEST_LATER, _LATER_SHARE * int(dates["count"].sum()))
    return latest_date(dates) if is_later_export else stored
