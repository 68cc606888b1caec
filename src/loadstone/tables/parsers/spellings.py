"""Chooses one spelling for each level of a category: the commonest of those that differ only in letter case."""

import polars as pl

from loadstone.tables.parsers.levels import WHOLE
from loadstone.tables.table import is_case_coded


def _commonest(spelling: str, rows: str) -> pl.Expr:
    """The spelling with the most rows. Ties go to the first in order, so that row order has no say."""
    return pl.col(spelling).sort_by(rows, spelling, descending=[True, False]).first()


def respelled_levels(levels: pl.DataFrame) -> pl.DataFrame:
    """Levels from `describe_levels` with the chosen spelling as `text`, or null for a gap. The code 3.0 is 3."""
    is_gap = pl.col("gap") | (pl.col("na_is_gap") & (pl.col("key") == "na"))
    whole = pl.col("text", "key").str.replace(WHOLE, "$1")
    levels = levels.with_columns(whole).with_columns(text=pl.when(~is_gap).then("text"))
    # Among many values that never repeat, as in IDs, letter case tells two of them apart.
    never_repeats = (pl.col("rows").max() == 1) & (pl.len() > 50)
    is_id = (never_repeats | is_case_coded(pl.col("text").head(2000))).over("column")
    shares_key = pl.col("key").hash().xor(pl.col("column").cast(pl.UInt64)).is_duplicated()
    is_variant = levels.select(shares_key & ~is_id).to_series()
    variants = levels.filter(is_variant).with_columns(votes=pl.col("rows").sum().over("column", "text"))
    respelled = variants.with_columns(_commonest("text", "votes").over("column", "key")).drop("votes")
    return pl.concat([levels.filter(~is_variant), respelled])


def respellings(counts: pl.DataFrame) -> dict[str, str]:
    """From the `value_counts` of a typed column, the chosen spelling of each value that has variants."""
    key = pl.col("value").str.to_lowercase()
    has_repeats = pl.col("count").sum() > pl.len()
    variants = counts.filter(key.is_duplicated() & has_repeats & ~is_case_coded(pl.col("value")))
    return dict(variants.select("value", chosen=_commonest("value", "count").over(key)).iter_rows())
