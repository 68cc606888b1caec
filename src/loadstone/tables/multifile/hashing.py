"""Hashes that every worker agrees on. Those of Polars change with its version."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_BLOCK_VALUES = 20_000


def stable_hash(values: pl.Series) -> pl.Series:
    """An unsigned 64-bit hash of each value. Equal numbers get the same one, whatever their type."""
    if values.dtype.is_numeric() or values.dtype.is_temporal():
        numbers = values.to_physical().cast(pl.Float64).fill_nan(None).fill_null(np.inf).to_numpy()
        bits = (numbers + 0.0).view(np.uint64)  # the sum turns -0.0 into 0.0
    else:
        texts = values.cast(pl.String).fill_null("") + "."  # so that none is empty
        blocks = (_weighted_sums(texts[start : start + _BLOCK_VALUES]) for start in range(0, len(texts), _BLOCK_VALUES))
        bits = np.concatenate([np.empty(0, np.uint64), *blocks])
    return pl.Series(values.name, _mixed(bits))


def _weighted_sums(texts: pl.Series) -> NDArray[np.uint64]:
    """For each text, the sum of its bytes, each times a pseudo-random weight for its place."""
    lengths = texts.str.len_bytes().cast(pl.Int64).to_numpy()
    starts = np.cumsum(lengths) - lengths
    content = np.frombuffer(texts.str.join("").item().encode(), np.uint8)
    weights = _mixed(np.arange(lengths.max(), dtype=np.uint64))
    return np.add.reduceat(weights[np.arange(len(content)) - np.repeat(starts, lengths)] * content, starts)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
