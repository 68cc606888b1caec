"""Lengths of time, which are held as seconds and spelt as 25:00:00."""

from datetime import timedelta

import polars as pl

SECONDS = "s"  # the unit of a column of durations
_CLOCK = r"^(?<sign>-?)(?<hours>[0-9]{1,9}):(?<minutes>[0-5][0-9])(?::(?<seconds>[0-5][0-9](?:\.[0-9]+)?))?$"


def duration_text(duration: timedelta) -> str:
    minutes, rest = divmod(abs(duration), timedelta(minutes=1))
    fraction = f".{rest.microseconds:06}".rstrip(".0")
    return f"{'-' if duration < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{rest.seconds:02}{fraction}"


def as_durations(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Float64) * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Duration("us"))


def as_seconds(durations: pl.Series) -> pl.Series:
    return durations.dt.total_microseconds() / 1e6


def with_durations(levels: pl.DataFrame, wanted: list[int]) -> pl.DataFrame:
    """`levels` in which 25:00:00 is its seconds, in the `wanted` columns and those that cannot be times of day."""
    is_clock = levels["text"].str.contains(_CLOCK)
    if not is_clock.any():
        return levels
    parts = pl.col("text").str.extract_groups(_CLOCK).struct
    hours, minutes, seconds = (parts.field(name).cast(pl.Float64) for name in ("hours", "minutes", "seconds"))
    # Without its seconds, 25:30 may as well be minutes.
    is_proof = pl.col("exact") | ((hours > 24) & seconds.is_not_null()) | pl.col("column").is_in(wanted)
    length = (3600 * hours + 60 * minutes + seconds.fill_null(0)) * pl.when(parts.field("sign") == "-").then(
        -1
    ).otherwise(1)
    clocks = (
        levels.filter(is_clock)
        .with_columns(is_proof=is_proof, length=length)
        .with_columns(point=pl.when(pl.col("is_proof").any().over("column")).then("length"))
        .with_columns(comma="point", unit=pl.when(pl.col("point").is_not_null()).then(pl.lit(SECONDS)))
    )
    return pl.concat([levels.filter(~is_clock), clocks.select(levels.columns)])
