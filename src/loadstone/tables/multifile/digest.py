"""What is known of a column whose values lie in many parts. The digests of two parts merge."""

from dataclasses import dataclass

import polars as pl

from loadstone.tables.multifile.agreement import respellings
from loadstone.tables.table import ColumnSummary, value_counts

_ENDS, _DATE_ENDS = 2_048, 2**16  # distinct values that are counted at each end of a column
_HASHES = 16_384


def _ends(tally: pl.DataFrame) -> pl.DataFrame:
    """`tally` is sorted."""
    size = _DATE_ENDS if tally["value"].dtype == pl.Date else _ENDS
    return tally if len(tally) <= 2 * size else pl.concat([tally.head(size), tally.tail(size)], rechunk=True)


def _summed(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([a, b], how="vertical_relaxed").group_by("value").agg(pl.sum("count")).sort("value")


@dataclass(frozen=True)
class Digest:
    known: int
    is_whole: bool
    ends: pl.DataFrame
    hashes: pl.DataFrame  # the lowest among those of its distinct values, each with its count

    @classmethod
    def of(cls, values: pl.Series) -> "Digest":
        tally = value_counts(values)
        distinct = tally["value"].cast(pl.Float64) + 0.0 if values.dtype.is_numeric() else tally["value"]
        hashes = tally.with_columns(distinct.hash(0)).bottom_k(_HASHES, by="value")
        is_whole = values.dtype.is_numeric() and bool((distinct == distinct.floor()).all())
        return cls(values.count(), is_whole, _ends(tally), hashes)

    def __add__(self, other: "Digest") -> "Digest":
        hashes = _summed(self.hashes, other.hashes).head(_HASHES).rechunk()
        return Digest(
            self.known + other.known, self.is_whole and other.is_whole, _ends(_summed(self.ends, other.ends)), hashes
        )

    def _distinct(self) -> int:
        """Exact up to the number of hashes kept, and then to about 1% (Bar-Yossef and others, 2002)."""
        if len(self.hashes) < _HASHES:
            return len(self.hashes)
        estimate = (_HASHES - 1) * 2**64 // self.hashes["value"].sort()[-1]
        never_repeats = self.hashes["count"].sum() == _HASHES and estimate > 0.96 * self.known
        return self.known if never_repeats else min(estimate, self.known - 1)

    def settled(self, dtype: pl.DataType) -> ColumnSummary:
        tally = self.ends.with_columns(pl.col("value").cast(dtype)) if dtype.is_numeric() else self.ends
        if tally["count"].sum() < self.known:
            return ColumnSummary(self.known, self._distinct(), self.is_whole, tally)
        if dtype == pl.String:
            respelt = tally.with_columns(pl.col("value").replace(respellings(tally)))
            tally = _summed(respelt, respelt.clear())
        return ColumnSummary(self.known, len(tally), self.is_whole, tally)
