"""Brings together the rows of a table's parts that share a value."""

from collections.abc import Sequence

import polars as pl

from loadstone.blocks.partitions import Partitions
from loadstone.tables.multifile.hashing import stable_hash

KEY = "key"  # a column of unsigned 64-bit numbers


def _between(frame: pl.DataFrame, low: int, high: int) -> pl.DataFrame:
    return frame.filter(pl.col(KEY).is_between(pl.lit(low, pl.UInt64), pl.lit(high, pl.UInt64)))


def _stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, rechunk=True)


def by_key(parts: Partitions[pl.DataFrame]) -> Partitions[pl.DataFrame]:
    """The rows, shuffled into parts in the order of their `KEY`. Rows keep their order within a part."""
    return parts.shuffle(_between, _stacked)


def by_value(parts: Partitions[pl.DataFrame], column: str) -> Partitions[pl.DataFrame]:
    """The rows, shuffled so that equal values of a column share a part, whatever letter case each file has."""

    def keyed(frame: pl.DataFrame) -> pl.DataFrame:
        values = frame[column]
        folded = values.str.to_lowercase() if values.dtype == pl.String else values
        return frame.with_columns(stable_hash(folded).alias(KEY))

    return by_key(parts.map(keyed)) if len(parts) > 1 else parts
