"""Mergeable summaries of a column, and of a table, whose rows lie in many parts."""

from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from loadstone.base.words import fold
from loadstone.blocks.partitions import Partitions
from loadstone.tables.multifile.hashing import stable_hash
from loadstone.tables.parsers.spellings import respellings
from loadstone.tables.raw import numbered_from
from loadstone.tables.table import ColumnSummary, DistributedRows, Table, value_counts

_TAIL_VALUES, _TAIL_DATES = 2_048, 2**16  # distinct values that are counted at each end of a column
_HASHES = 16_384
# The sample shows which columns are rating items, so of a large table it has only those with few values.
_SAMPLE_CELLS, _FEW_VALUES, _SMALL_TABLE_ROWS = 4_000_000, 32, 1_000


def _tails(counts: pl.DataFrame) -> pl.DataFrame:
    """The two ends of sorted value counts."""
    size = _TAIL_DATES if counts["value"].dtype == pl.Date else _TAIL_VALUES
    return counts if len(counts) <= 2 * size else pl.concat([counts.head(size), counts.tail(size)], rechunk=True)


def _summed(*counts: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(counts, how="vertical_relaxed").group_by("value").agg(pl.sum("count")).sort("value")


@dataclass(frozen=True, kw_only=True)
class ColumnDigest:
    """A summary of bounded size of some of a column's values. Adding two gives that of both parts."""

    count: int  # of the values that are not gaps
    is_whole: bool
    tails: pl.DataFrame  # the lowest and highest values, each with its count
    hashes: pl.DataFrame  # the lowest among those of its distinct values, each with its count

    @classmethod
    def of(cls, values: pl.Series) -> Self:
        counts, is_numeric = value_counts(values), values.dtype.is_numeric()
        distinct = counts["value"].cast(pl.Float64) + 0.0 if is_numeric else counts["value"]
        return cls(
            count=values.count(),
            is_whole=is_numeric and bool((distinct == distinct.floor()).all()),
            tails=_tails(counts),
            hashes=counts.with_columns(stable_hash(distinct)).bottom_k(_HASHES, by="value"),
        )

    def __add__(self, other: "ColumnDigest") -> "ColumnDigest":
        return ColumnDigest(
            count=self.count + other.count,
            is_whole=self.is_whole and other.is_whole,
            tails=_tails(_summed(self.tails, other.tails)),
            hashes=_summed(self.hashes, other.hashes).head(_HASHES).rechunk(),
        )

    def _n_distinct(self) -> int:
        """The number of distinct values: exact up to `_HASHES`, and then to about 1% (Bar-Yossef and others, 2002)."""
        if len(self.hashes) < _HASHES:
            return len(self.hashes)
        estimate = (_HASHES - 1) * 2**64 // self.hashes["value"].sort()[-1]
        never_repeats = self.hashes["count"].sum() == _HASHES and estimate > 0.96 * self.count
        return self.count if never_repeats else min(estimate, self.count - 1)

    def summary(self, dtype: pl.DataType) -> ColumnSummary:
        """The summary of the whole column, whose type is `dtype`, once every part has been added."""
        counts = self.tails.with_columns(pl.col("value").cast(dtype)) if dtype.is_numeric() else self.tails
        is_complete = counts["count"].sum() >= self.count
        if is_complete and dtype == pl.String:
            counts = _summed(counts.with_columns(pl.col("value").replace(respellings(counts))))
        distinct = len(counts) if is_complete else self._n_distinct()
        return ColumnSummary(count=self.count, distinct=distinct, is_whole=self.is_whole, value_counts=counts)


@dataclass(frozen=True, kw_only=True)
class TableDigest:
    """The row count, column digests and sampled rows of some parts of a table. Adding two gives that of both."""

    n_rows: int = 0
    # By folded name and kind, as the parts may not yet agree on a column's kind.
    columns: dict[tuple[str, str], ColumnDigest] = field(default_factory=dict)
    samples: list[pl.DataFrame] = field(default_factory=list)

    @classmethod
    def of(cls, table: Table, sample_share: float, dates_only: bool = False) -> Self:
        """The digest of one part, which gives `sample_share` of the whole table's sample."""
        columns = {
            (fold(column.name), str(column.kind)): ColumnDigest.of(table.values(column.name))
            for column in table.columns.values()
            if column.kind != "empty" and (column.kind == "date" or not dates_only)
        }
        size = min(len(table), round(sample_share * _SAMPLE_CELLS / len(table.columns)) + 1)
        drawn = table.data.sample(size, seed=0) if size < len(table) else table.data
        if sample_share == 1 and len(table) <= _SMALL_TABLE_ROWS:
            kept = drawn.get_columns()
        else:
            numeric = (values for values in drawn if values.dtype.is_numeric())
            kept = [values.cast(pl.Float32) for values in numeric if values.head(2000).n_unique() <= _FEW_VALUES]
        samples = [pl.DataFrame([values.alias(fold(values.name)) for values in kept])] if kept else []
        return cls(n_rows=len(table), columns=columns, samples=samples)

    def __add__(self, other: "TableDigest") -> "TableDigest":
        in_both = {key: self.columns[key] + digest for key, digest in other.columns.items() if key in self.columns}
        return TableDigest(
            n_rows=self.n_rows + other.n_rows,
            columns=self.columns | other.columns | in_both,
            samples=self.samples + other.samples,
        )

    def as_table(self, like: Table, parts: Partitions[Table]) -> Table:
        """The distributed table of `parts`, with the columns, types and notes of `like`."""
        sample = pl.concat(self.samples, how="diagonal_relaxed") if self.samples else pl.DataFrame()
        summaries, data = {}, []
        for (name, column), dtype in zip(like.columns.items(), like.data.dtypes, strict=True):
            digest = self.columns.get((fold(name), column.kind)) or ColumnDigest.of(pl.Series(dtype=dtype))
            summaries[name] = digest.summary(dtype)
            blank = pl.repeat(None, len(sample), dtype=dtype, eager=True)
            data.append(sample.get_column(fold(name), default=blank).cast(dtype, strict=False).alias(name))
        frame = pl.DataFrame(data)
        rows = DistributedRows(n_rows=self.n_rows, summaries=summaries, partitions=parts)
        return replace(like, data=frame, cells=frame, row_numbers=numbered_from(1, len(frame)), distributed=rows)
