"""The rows that score highest and lowest on each component."""

from functools import partial

import polars as pl

from loadstone.blocks.dataset import Dataset
from loadstone.prepare.batch import Batch, highest_of
from loadstone.prepare.prepared import Prepared

_MOST_ROWS, _MOST_COMPONENTS = 5, 8


def _of_batch(codes: list[str], most: int, pair: tuple[Batch, pl.DataFrame]) -> list[pl.DataFrame]:
    batch, scores = pair
    return [batch.highest(sign * scores[code].to_numpy(), most) for code in codes for sign in (1, -1)]


def extreme_rows(
    prepared: Prepared, scores: Dataset[pl.DataFrame], codes: list[str]
) -> dict[str, list[list[tuple[str, float]]]]:
    """For each of the first components, the names and scores of its highest rows, and then of its lowest."""
    codes, most = codes[:_MOST_COMPONENTS], min(_MOST_ROWS, prepared.n_rows // 2)
    found = prepared.batches.zip(scores).reduce(
        partial(_of_batch, codes, most), lambda a, b: [highest_of(most, *pair) for pair in zip(a, b, strict=True)]
    )
    return {
        code: [high.select("name", "score").rows(), low.select("name", -pl.col("score")).rows()]
        for code, high, low in zip(codes, found[::2], found[1::2], strict=True)
    }
