"""The rows that a study uses, as floats, in an order that depends on their values alone.

The order is that of a hash, so the first rows are a random sample, and it is the same sample however
the file's rows and columns were arranged.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold, listing
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import effective_size
from loadstone.prepare.shuffle import row_hashes, shuffled
from loadstone.prepare.variables import Variable
from loadstone.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class Records:
    """The encoded values of the rows in use, with their weights and their positions in the table."""

    values: dict[str, Array]  # by variable name
    weights: Array | None
    positions: Array  # of each record in the table
    left_out: pl.Series  # for every row of the table, the reason or null
    hashes: Array  # of each record's values

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def total_weight(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def effective_rows(self) -> float:
        return len(self) if self.weights is None else effective_size(self.weights)

    def stacked(self, variables: Sequence[Variable]) -> Array:
        return np.column_stack([self.values[variable.name] for variable in variables])

    def take(self, which: slice | Array) -> "Records":
        values = {name: column[which] for name, column in self.values.items()}
        return Records(
            values=values,
            weights=None if self.weights is None else self.weights[which],
            positions=self.positions[which],
            left_out=self.left_out,
            hashes=self.hashes[which],
        )

    def head(self, n: int) -> "Records":
        """The first records, which are a random sample."""
        return self.take(slice(n))

    def in_table_order(self, results: pl.DataFrame) -> pl.DataFrame:
        """A result for each row of the table, from one for each record. Rows that were left out are blank."""
        if not len(self):  # Polars cannot gather blanks from nothing
            return results.clear(len(self.left_out))
        record_of_row = np.full(len(self.left_out), np.nan)
        record_of_row[self.positions] = np.arange(len(self))
        return results[pl.Series(record_of_row, nan_to_null=True).cast(pl.UInt32)]

    def in_table_order_with_reasons(self, results: pl.DataFrame) -> pl.DataFrame:
        """One result per record becomes one per table row, blank and with a reason where left out.

        `results` may bring a `left_out` column, for records that were used but have no result.
        """
        placed = self.in_table_order(results)
        if "left_out" not in placed.columns:
            return placed.with_columns(self.left_out)
        return placed.with_columns(self.left_out.fill_null(placed["left_out"]))


def select_records(
    table: Table,
    analysed: Sequence[Variable],
    *,
    ordering: Sequence[Variable] = (),
    supplementary: Sequence[Variable] = (),
    weight: str | None = None,
    complete_only: bool = False,
    excluded: dict[str, Array] | None = None,
    seed: int = 0,
    is_partition: bool = False,
) -> Records:
    """The usable rows of a table, encoded and shuffled.

    Only `analysed` variables decide which rows are used, and `ordering` ones also bear on their order. `excluded`
    marks further rows to leave out, by reason. A partition is neither shuffled nor has its weights scaled, since
    both depend on the other partitions.
    """
    variables = [*sorted(analysed, key=lambda variable: fold(variable.name)), *ordering, *supplementary]
    columns = parallel_map(lambda variable: variable.encode(table), variables)
    weights = weights_of(table, weight) if weight else None
    n_gaps = sum(np.isnan(column).astype(np.int32) for column in columns[: len(analysed)])
    reasons = (excluded or {}) | {
        "no values in the analysed columns": np.equal(n_gaps, len(analysed)),
        "has a gap": np.greater(n_gaps, 0) & complete_only,
        "its weight is 0": np.zeros(len(table), bool) if weights is None else weights == 0,
    }
    reason_of_row = np.select(list(reasons.values()), range(1, len(reasons) + 1), 0)
    used = np.flatnonzero(reason_of_row == 0)
    keys = columns[: len(analysed) + len(ordering)] + ([] if weights is None else [weights])
    hashes = row_hashes([key[used] for key in keys] if len(used) < len(table) else keys, seed)
    order = slice(None) if is_partition else shuffled(hashes)
    positions = used[order]
    if weights is not None:
        weights = weights[positions]
        if not is_partition:
            weights = weights / weight_unit(len(weights), weights.sum(), bool((weights % 1).any()))
    selected = parallel_map(lambda column: column[positions], columns)
    return Records(
        values={variable.name: column for variable, column in zip(variables, selected, strict=True)},
        weights=weights,
        positions=positions,
        left_out=pl.Series("left_out", [None, *reasons], pl.String).gather(reason_of_row),
        hashes=hashes[order],
    )


def weights_of(table: Table, name: str) -> Array:
    """A column's values as weights, which must be numbers of 0 or more."""
    if table.columns[name].kind != "number":
        raise DataError(
            table.problems.get(name) or f"Column {name!r} is not numbers, so it cannot be the {mention('weight')}."
        )
    weights = table.values(name).cast(pl.Float64).to_numpy()
    faulty = table.row_numbers.filter(~(weights >= 0))
    if len(faulty):
        raise DataError(
            f"The weight {name!r} is negative or blank in {count(len(faulty), 'row')} "
            f"({listing(faulty)}). Correct them, or give 0 to leave a row out."
        )
    return weights


def weight_unit(n_rows: int, total: float, has_fractions: bool) -> float:
    """What to divide weights by: whole numbers count as repeated rows, and others are scaled to average 1."""
    return total / n_rows if has_fractions else 1.0
