"""A batch of records, with what a report needs in order to name them."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable, level_text
from loadstone.tables.table import Table, value_counts

MOST_NAMED = 1000


class FlaggedRows(NamedTuple):
    """A count of rows, with their names if they are few. Those of two batches add up."""

    n_rows: int
    names: dict[str, int]

    def listed(self) -> list[str]:
        """The names in order, or none if there are too many."""
        return sorted(name for name, n in self.names.items() for _ in range(n)) if self.n_rows <= MOST_NAMED else []


@dataclass(frozen=True)
class Batch:
    """Some or all of a study's records. `table` has at least the ID, and the categories of rows being scored."""

    records: Records
    table: Table  # that the records' positions point into
    id: str | None

    def __len__(self) -> int:
        return len(self.records)

    def head(self, n: int) -> "Batch":
        return Batch(self.records.head(n), self.table, self.id)

    def values_at(self, name: str, positions: Array) -> pl.Series:
        return self.table.values(name).gather(positions)

    @property
    def row_numbers(self) -> pl.Series:
        """Each record's row, as a spreadsheet would number it."""
        return self.table.row_numbers.gather(self.records.positions)

    def row_names(self, which: slice | Array) -> list[str]:
        """What to call some records in a report: their ID, or failing that their row number."""
        return self.names_at(self.records.positions[which])

    def names_at(self, positions: Array) -> list[str]:
        """The ID, or failing that the row number, of rows of the table, which need not be among the records."""
        numbers = self.table.row_numbers.gather(positions)
        ids = level_text(self.values_at(self.id, positions)).to_list() if self.id else [None] * len(numbers)
        if self.id and self.table.meaning.periods:
            periods = [level_text(self.values_at(name, positions)) for name in self.table.meaning.periods]
            ids = [parts[0] and " ".join(filter(None, parts)) for parts in zip(ids, *periods, strict=True)]
        return [name or f"row {number}" for name, number in zip(ids, numbers, strict=True)]

    @functools.cached_property
    def _texts(self) -> dict[tuple[str, int], list[str]]:
        return {}

    def first_as_text(self, variable: Variable, n: int) -> list[str]:
        """The first values as a reader sees them. They are kept, since each change of K in the app shows them again."""
        if (variable.name, n) not in self._texts:
            distinct, which = np.unique(self.records.values[variable.name][:n], return_inverse=True)
            shown = np.array([variable.show(value) for value in distinct.tolist()], object)
            self._texts[variable.name, n] = shown[which].tolist()
        return self._texts[variable.name, n]

    def flagged(self, flags: Array) -> FlaggedRows:
        """The count and names of the records that `flags` marks."""
        rows = np.flatnonzero(flags)
        names = pl.Series(self.row_names(rows[: MOST_NAMED + 1]), dtype=pl.String)
        return FlaggedRows(len(rows), dict(value_counts(names).iter_rows()))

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


def highest_of(most: int, a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    """The highest of two results of `Batch.highest`."""
    return pl.concat([a, b]).sort(-pl.col("score").round(9), "hash", maintain_order=True).head(most)
