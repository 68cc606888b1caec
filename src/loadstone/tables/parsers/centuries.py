"""Chooses the century of two-digit years."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from loadstone.base.words import name_words
from loadstone.tables.name_hints import BIRTH, FUTURE
from loadstone.tables.parsers.dates import USUAL_LAST_YEAR

_STEP = 5  # years. A wider gap ends a run of them
_NEAR, _FAR = 10, 40  # years ahead, within which a run of future dates starts and ends


def has_short_year() -> pl.Expr:
    """Whether a level that is a date has a two-digit year."""
    return ~pl.col("key").str.replace(r"[0-9]+:.*", "").str.contains("[0-9]{4}")


def last_year(name: str, years: Iterable[int], stored: int = 0) -> int:
    """The latest year that two digits stand for in a column, given its `years` as the usual rule reads them.

    Births are in the past. Otherwise a run of years stays in one century, which is the last one unless the run
    starts soon and ends within a working life. `stored` is an earlier answer for the same column.
    """
    now, words = date.today().year, " ".join(name_words(name)).casefold()
    if BIRTH.search(words):
        return now
    seen = set(years)
    if stored or max(seen) <= now:
        return stored or USUAL_LAST_YEAR
    start = end = max(seen)
    while earlier := seen.intersection(range(start - _STEP, start)):
        start = min(earlier)
    while later := {year + 100 for year in seen}.intersection(range(end + 1, end + _STEP + 1)):
        end = max(later)
    is_run = len(seen.intersection(range(start, end))) > 1 or min(seen) < 2000
    is_past = is_run and (start > now + _NEAR or end > now + _FAR) and not FUTURE.search(words)
    if not is_past:
        return min(max(end, USUAL_LAST_YEAR), start + 99)
    return now if start < now - _NEAR else min(now, start - 1)


def in_century(dates: pl.Expr, last: pl.Expr) -> pl.Expr:
    """Dates that were read by the usual rule, with two-digit years moved into the hundred that end in `last`."""
    year = dates.dt.year()
    moved = pl.when(year > last).then(dates.dt.offset_by("-100y")).when(year <= last - 100)
    return (
        pl.when((last > 0) & has_short_year())
        .then(moved.then(dates.dt.offset_by("100y")).otherwise(dates))
        .otherwise(dates)
    )
