"""The rows that a study uses, whether they are all in memory or lie on a cluster.

On a cluster, `records` are the first of the same shuffle that a table in memory gets. So whatever is taken from
a sample is the same on both, and whatever needs every row is a function of one part, run through `parts`.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from loadstone.blocks.partitions import LocalPartitions, Partitions
from loadstone.blocks.rows import Array
from loadstone.findings.model import Check
from loadstone.prepare.records import Records
from loadstone.prepare.variables import UNSEEN, Variable, level_text
from loadstone.schema.roles import Roles
from loadstone.studies.outcome import PerRow
from loadstone.tables.table import Table, value_counts

T = TypeVar("T")

MOST_NAMED = 1000


class FlaggedRows(NamedTuple):
    """Some of the rows, which are named if they are few. Those of two parts add up."""

    n_rows: int
    names: dict[str, int]

    def listed(self) -> list[str]:
        return sorted(name for name, n in self.names.items() for _ in range(n)) if self.n_rows <= MOST_NAMED else []


class RowCounts(NamedTuple):
    """Counts over all the rows. Those of two parts add up."""

    n_rows: int
    weight: float
    squared_weights: float
    fractional_weights: int
    left_out: dict[str, int]  # by reason
    gaps: dict[str, int]
    thin: FlaggedRows  # rows that are mostly gaps
    codes: dict[str, dict[float, int]]  # values that became gaps
    unseen: dict[str, dict[str, int]]  # levels that are new to a model
    later: dict[str, int]  # dates after the day that they are counted from

    @property
    def effective_rows(self) -> float:
        """Kish's sample size, for tests. Even whole weights may stand for people who were never asked."""
        return self.weight**2 / self.squared_weights


class Spread(NamedTuple):
    used: "Partitions[Prepared]"
    unused: "Partitions[Prepared]"  # those with no record
    order: list[int]  # of the two together, as in the table
    counts: RowCounts
    first_rows: Table  # that `records` point into


@dataclass(frozen=True)
class Prepared:
    table: Table
    roles: Roles
    variables: list[Variable]  # the analysed ones, in the file's order
    records: Records
    is_new: bool = False  # these rows are being scored by a saved model
    spread: Spread | None = None

    @property
    def partitions(self) -> "Partitions[Prepared]":
        return self.spread.used if self.spread else LocalPartitions(self)

    @functools.cached_property
    def counts(self) -> RowCounts:
        return self.spread.counts if self.spread else _census_of(self)

    @property
    def n_rows(self) -> int:
        return self.spread.counts.n_rows if self.spread else len(self.records)

    def in_parts(self, own: T, compute: "Callable[[Prepared], T]") -> Partitions[T]:
        """`own` is what `compute` gives for `records`, so a table in memory has no more to do."""
        return self.spread.used.map(compute) if self.spread else LocalPartitions(own)

    def values_at(self, name: str, positions: Array) -> pl.Series:
        return (self.spread.first_rows if self.spread else self.table).values(name).gather(positions)

    def row_numbers(self, positions: Array) -> pl.Series:
        return (self.spread.first_rows if self.spread else self.table).row_numbers.gather(positions)

    def row_names(self, which: slice | Array) -> list[str]:
        """What to call some records in a report: their ID, or failing that their row number."""
        return self.names_at(self.records.positions[which])

    def names_at(self, positions: Array) -> list[str]:
        numbers = self.row_numbers(positions)
        ids = level_text(self.values_at(self.roles.id, positions)) if self.roles.id else [None] * len(numbers)
        return [name or f"row {number}" for name, number in zip(ids, numbers, strict=True)]

    @functools.cached_property
    def _texts(self) -> dict[tuple[str, int], list[str]]:
        return {}

    def first_as_text(self, variable: Variable, n: int) -> list[str]:
        """They are kept, since every change of K in the app shows them again."""
        if (variable.name, n) not in self._texts:
            distinct, which = np.unique(self.records.values[variable.name][:n], return_inverse=True)
            self._texts[variable.name, n] = np.array(list(map(variable.show, distinct.tolist())), object)[
                which
            ].tolist()
        return self._texts[variable.name, n]

    def marked(self, flags: Array) -> FlaggedRows:
        rows = np.flatnonzero(flags)
        return FlaggedRows(len(rows), _counts(pl.Series(self.row_names(rows[: MOST_NAMED + 1]), dtype=pl.String)))

    def highest(self, scores: Array, most: int, **more: pl.Series | Array) -> pl.DataFrame:
        """The `name` and `score` of the records that score highest, NaN aside. `highest_of` merges two of these."""
        rounded = scores.round(9)
        rows = np.flatnonzero(~np.isnan(rounded))
        if len(rows) > most:
            rows = rows[rounded[rows] >= np.partition(rounded[rows], -most)[-most]]
        rows = rows[np.lexsort([self.records.positions[rows], self.records.hashes[rows], -rounded[rows]])[:most]]
        columns = {
            "score": scores[rows],
            "hash": self.records.hashes[rows],
            "name": pl.Series(self.row_names(rows), dtype=pl.String),
        }
        return pl.DataFrame(columns | {name: values[rows] for name, values in more.items()})

    def on_their_rows(self, results: Partitions[pl.DataFrame], with_reasons: bool = True) -> PerRow:
        """A result for each record of each part becomes one for each row of the table."""

        def placed(pair: tuple[Prepared, pl.DataFrame]) -> pl.DataFrame:
            records = pair[0].records
            return records.on_their_rows(pair[1]) if with_reasons else records.in_table_order(pair[1])

        if self.spread is None:
            return self.partitions.zip(results).collect(placed)[0]
        unused = self.spread.unused
        blanks = results.select([0]).collect(pl.DataFrame.clear) * len(unused) if len(unused) else []
        return (
            self.partitions.concat(unused)
            .zip(results.concat(results.scatter(blanks)))
            .select(self.spread.order)
            .map(placed)
        )

    def summary(self, checks: list[Check], **own: Any) -> dict[str, Any]:
        return summary_of(checks, self.table.rows_read, self.n_rows, [v.name for v in self.variables], own)


def highest_of(most: int, a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([a, b]).sort(-pl.col("score").round(9), "hash", maintain_order=True).head(most)


def summary_of(checks: list[Check], read: int, used: int, columns: list[str], own: dict[str, Any]) -> dict[str, Any]:
    """A study's own figures, and those that every study has."""
    warnings = list(dict.fromkeys(check.code for check in checks if check.status == "warning"))
    return {**own, "rows_read": read, "rows_used": used, "columns_used": columns, "warnings": warnings}


def _counts(values: pl.Series) -> dict[Any, int]:
    return dict(value_counts(values).iter_rows())


def _census_of(prepared: Prepared) -> RowCounts:
    records, n_gaps = prepared.records, np.zeros(len(prepared.records), np.int32)
    gaps, codes, unseen, later = {}, {}, {}, {}
    for variable in prepared.variables:
        name, values = variable.name, records.values[variable.name]
        is_gap = np.isnan(values)
        n_gaps += is_gap
        gaps[name] = int(np.count_nonzero(is_gap))
        if variable.gap_codes or variable.scale:
            given = prepared.table.values(name).cast(pl.Float64)
            codes[name] = _counts(given.filter(variable.is_no_answer(given.to_numpy())))
        if prepared.is_new and variable.role == "category":
            unseen[name] = _counts(level_text(prepared.values_at(name, records.positions[values == UNSEEN])))
        if variable.role == "date":
            later[name] = int((values < 0).sum())
    weights = records.weights
    squares, fractions = (len(records), 0) if weights is None else ((weights**2).sum(), (weights % 1 > 0).sum())
    thin = prepared.marked(n_gaps > len(gaps) / 2)
    reasons = _counts(records.left_out)
    return RowCounts(
        len(records), records.total_weight, float(squares), int(fractions), reasons, gaps, thin, codes, unseen, later
    )
