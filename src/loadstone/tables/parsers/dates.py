"""The spellings of a date. Each text is read in every order of day, month and year that it allows."""

import polars as pl

ORDERS = ("dmy", "mdy", "ymd")
USUAL_LAST_YEAR = 2049  # that two digits stand for
_MONTH_NAMES = (
    "jan january januar janvier janv enero ene januari",
    "feb february februar février févr febrero februari",
    "mar march märz mär mrz mars marzo maart mrt",
    "apr april avril avr abril abr",
    "may mai mayo mei",
    "jun june juni juin junio",
    "jul july juli juillet juil julio",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre",
    "oct october oktober okt octobre octubre",
    "nov november novembre noviembre",
    "dec december dezember dez décembre déc diciembre dic",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_PART = r"[0-9]{1,4}|\p{L}{3,10}"
_BETWEEN = r"(?:st|nd|rd|th)?(?:[-/]|[.,]? | de | of |\.)"
DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?<a>{_PART}){_BETWEEN}(?<b>{_PART}){_BETWEEN}(?<c>[0-9]{{1,4}})"
    r"(?:(?:t|,? )(?<hour>[0-9]{1,2}):(?<minute>[0-5][0-9])(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r" ?(?<half>am|pm)? ?(?:z|utc|gmt|(?<zone_hours>[-+][0-9]{2}):?(?<zone_minutes>[0-9]{2})?)?)?$"
)


def with_date_readings(levels: pl.DataFrame) -> pl.DataFrame:
    """Adds the datetime that `key` (lower-case text) means under each of `ORDERS`, and `plain`.

    `plain` is the datetime where the spelling itself shows the order, as in 2026-04-03 or 3 April 2026.
    """
    key = pl.col("key")
    candidates = levels.select(_month_as_date(key)).with_row_index().filter(key.str.contains(DATE))
    # 1.2.10 is a version number.
    candidates = candidates.filter(~key.str.contains(r"^(?:[0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{1,2}$"))
    empty = pl.repeat(None, levels.height, dtype=pl.Datetime("us"), eager=True)
    if candidates.is_empty():
        return levels.hstack([empty.alias(name) for name in (*ORDERS, "plain")])
    by_name = pl.col("a").str.contains(r"\p{L}") | pl.col("b").str.contains(r"\p{L}")
    shows_order = by_name | (pl.col("a").str.len_bytes() == 4)
    readings = (
        candidates.lazy()
        .select(key.str.extract_groups(DATE))
        .unnest("key")
        .with_columns(time=_time_of_day())
        .with_columns(dmy=_datetime("a", "b", "c"), mdy=_datetime("b", "a", "c"), ymd=_datetime("c", "b", "a"))
        .select(
            *(pl.when(~shows_order).then(order).alias(order) for order in ORDERS),
            plain=pl.when(shows_order).then(pl.coalesce(ORDERS)),
        )
        .collect()
    )
    return levels.hstack([empty.clone().scatter(candidates["index"], c).alias(c.name) for c in readings])


def _month_as_date(key: pl.Expr) -> pl.Expr:
    """2026-04 is the first of April, except in a run of seasons such as 2009-10 and 2010-11."""
    is_month = key.str.contains("^(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])$")
    year, month = (key.str.slice(start, 2).cast(pl.Int64, strict=False) for start in (2, 5))
    are_seasons = ((~is_month | (month == year + 1)).all() & (is_month.sum() > 1)).over("column")
    return pl.when(is_month & ~are_seasons).then(key + "-01").otherwise(key)


def _integer(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _datetime(day: str, month: str, year: str) -> pl.Expr:
    digits = pl.col(year).str.len_bytes()
    century = pl.when(digits == 4).then(0).when(digits == 2).then(2000 - 100 * (_integer(year) > USUAL_LAST_YEAR % 100))
    month_number = pl.coalesce(_integer(month), pl.col(month).replace_strict(_MONTHS, default=None))
    iso_date = pl.concat_str(_integer(year) + century, month_number, _integer(day), separator="-")
    return iso_date.str.to_date("%Y-%m-%d", strict=False).cast(pl.Datetime("us")) + pl.col("time")


def _time_of_day() -> pl.Expr:
    """The time since midnight, in UTC if the text names a zone."""
    hour, half = _integer("hour").fill_null(0), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    zone_sign = 1 - 2 * pl.col("zone_hours").str.starts_with("-").cast(pl.Int64)
    zone = (60 * _integer("zone_hours") + zone_sign * _integer("zone_minutes").fill_null(0)).fill_null(0)
    microseconds = (pl.col("second").cast(pl.Float64).fill_null(0) * 1e6).round().cast(pl.Int64)
    minutes = 60 * hour + _integer("minute").fill_null(0) - zone
    return pl.when(hour <= 24).then(pl.duration(minutes=minutes, microseconds=microseconds, time_unit="us"))
