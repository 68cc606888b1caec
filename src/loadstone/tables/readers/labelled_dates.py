"""The durations, months and quarters of SPSS and Stata, which pyreadstat cuts to a day or leaves as numbers."""

import re
from datetime import date

import polars as pl

from loadstone.tables.durations import as_durations

SPSS_DURATION = re.compile(r"[DM]?TIME\d.*")
_SPSS_PERIOD = re.compile(r"(MOYR|QYR|WKYR)\d+")
_SPSS_DAY_ZERO = date(1582, 10, 14)
_STATA_PERIOD = re.compile(r"%-?t([mqh]).*")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}


def in_its_format(stored: pl.Series, display_format: str) -> pl.Series:
    """Stored numbers as the durations or dates that their format shows. A period is its first day."""
    if not stored.dtype.is_numeric():
        return stored
    if SPSS_DURATION.fullmatch(display_format):
        return as_durations(stored)
    number = pl.first()
    if _SPSS_PERIOD.fullmatch(display_format):
        day = pl.lit(_SPSS_DAY_ZERO) + pl.duration(days=(number // 86_400).cast(pl.Int64))
    elif period := _STATA_PERIOD.fullmatch(display_format):
        months = number.cast(pl.Int64) * _MONTHS_IN[period[1]]
        day = pl.date(1960 + months // 12, months % 12 + 1, 1)
    else:
        return stored
    return stored.to_frame("number").select(day.alias(stored.name)).to_series()
