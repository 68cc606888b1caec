"""The day that dates are counted back from."""

import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.blocks.rows import Array

EPOCH = datetime.date(1970, 1, 1)
_FEWEST_ROWS, _NEARLY_AS_MUCH = 20, 0.75


class DateSpan(NamedTuple):
    """How many rows have a date, and the days from its first decile to its last."""

    rows: int
    days: float

    @classmethod
    def of(cls, value_counts: pl.DataFrame) -> "DateSpan":
        early, late = _quantile_days(value_counts, [0.1, 0.9])
        return cls(int(value_counts["count"].sum()), float(late - early))

    def is_as_whole_as(self, training: "DateSpan") -> bool:
        """A part of an export, such as its lapsed customers, has fewer rows or a shorter span than a whole one."""
        is_large = self.rows >= max(_FEWEST_ROWS, _NEARLY_AS_MUCH * training.rows)
        return is_large and self.days >= _NEARLY_AS_MUCH * training.days


def parse_as_of(text: str | None) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text) if text else None
    except ValueError:
        raise OptionError(f"{mention('as_of')} cannot be {text!r}. Give a date such as 2026-12-31.", "as_of") from None


def _days(value_counts: pl.DataFrame) -> Array:
    return value_counts["value"].cast(pl.Int32).to_numpy()


def _quantile_days(value_counts: pl.DataFrame, shares: list[float]) -> Array:
    ends = value_counts["count"].cum_sum().to_numpy()
    return _days(value_counts)[np.searchsorted(ends, np.round(np.multiply(shares, ends[-1] - 1)), "right")]


def latest_date(value_counts: pl.DataFrame) -> datetime.date:
    """The latest date, not counting any so far past the rest that they must be mistyped."""
    days, (early, late) = _days(value_counts), _quantile_days(value_counts, [0.05, 0.95])
    return EPOCH + datetime.timedelta(int(days[days <= late + (late - early) / 4 + 31].max()))


def unknown_day(file: str, column: str, latest: datetime.date, training_day: datetime.date) -> DataError:
    """The error for new rows that are later than the training file, and may be only a part of their export."""
    return DataError(
        f"{column!r} in {file} runs to {latest}, which is after the model's own day, {training_day}. These rows do not "
        "look like a whole export, so their last date may be long before the day that they were drawn, and everyone "
        f"would seem more recent than they are. Give that day with {mention('as_of')}, as YYYY-MM-DD."
    )
