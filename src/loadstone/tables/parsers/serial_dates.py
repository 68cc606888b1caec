"""Dates that were saved as numbers: a spreadsheet's count of days, or digits such as 20261101."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from loadstone.base.words import name_words
from loadstone.tables.name_hints import DATE_SUFFIXES, DATE_WORDS, NOT_DATE_WORDS
from loadstone.tables.table import Column

_DAY_ZERO = datetime(1899, 12, 30)
_DAY_ZERO_1904 = datetime(1904, 1, 1)
_SERIALS = (3_654, 73_050)  # 1910 to 2099, which leaves out years and small counts
_DIGITS = (1900_01_01, 2099_12_31)


def _is_named_as_date(name: str) -> bool:
    words = {word.casefold() for word in name_words(name)}
    return any(word in DATE_WORDS or word.endswith(DATE_SUFFIXES) for word in words) and not words & NOT_DATE_WORDS


def _are_all_days(cells: pl.Series) -> bool:
    """Whether every value is a day such as 20261101, in so many months and days that no code would be by chance."""
    first = str(cells[0]).strip() if len(cells) else ""
    if len(first) != 8 or not first.isdecimal() or not _DIGITS[0] <= int(first) <= _DIGITS[1]:
        return False
    days = cells.drop_nulls().unique().cast(pl.String).str.strip_chars().str.to_date("%Y%m%d", strict=False)
    return (
        not days.has_nulls()
        and days.dt.month().n_unique() >= 3
        and days.dt.day().n_unique() >= 25
        and 1 in days.dt.day()
    )


def holds_date_numbers(cells: pl.Series, wanted: Column | None) -> bool:
    """Whether a column has numbers that could be dates and is named or wanted as one, or has only such numbers."""
    is_candidate = wanted.kind == "date" if wanted else _is_named_as_date(cells.name)
    if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return False
    if not is_candidate:
        return not wanted and _are_all_days(cells)
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().str.replace(",", ".", literal=True)
    numbers = cells.cast(pl.Float64, strict=False).drop_nulls().drop_nans().to_frame("number")
    return numbers.select(_as_datetime(pl.col("number")).is_not_null().mean() >= 0.9).item() is True


def with_date_numbers(levels: pl.DataFrame, positions: Sequence[int], *, counts_from_1904: bool) -> pl.DataFrame:
    """`levels` in which a number that can be a date is one, for the columns at `positions`."""
    if not positions:
        return levels
    day_zero = _DAY_ZERO_1904 if counts_from_1904 else _DAY_ZERO
    date = pl.when(pl.col("column").is_in(positions)).then(_as_datetime(pl.coalesce("point", "comma"), day_zero))
    return levels.with_columns(
        pl.when(date.is_null()).then(pl.col("point", "comma")).name.keep(), plain=pl.coalesce("plain", date)
    )


def _as_datetime(number: pl.Expr, day_zero: datetime = _DAY_ZERO) -> pl.Expr:
    days = pl.when(number.is_between(*_SERIALS)).then(number)
    digits = pl.when(number.is_between(*_DIGITS) & (number == number.floor())).then(number).cast(pl.Int64)
    return pl.coalesce(
        pl.lit(day_zero) + pl.duration(seconds=(days * 86_400).round().cast(pl.Int64), time_unit="us"),
        digits.cast(pl.String).str.to_date("%Y%m%d", strict=False).cast(pl.Datetime("us")),
    )
