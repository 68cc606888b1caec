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


@dataclass(frozen=True)
class Records:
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
            values,
            None if self.weights is None else self.weights[which],
            self.positions[which],
            self.left_out,
            self.hashes[which],
        )

    def head(self, n: int) -> "Records":
        """A random sample."""
        return self.take(slice(n))

    def in_table_order(self, results: pl.DataFrame) -> pl.DataFrame:
        if not len(self):  # Polars cannot gather blanks from nothing
            return results.clear(len(self.left_out))
        record_of_row = np.full(len(self.left_out), np.nan)
        record_of_row[self.positions] = np.arange(len(self))
        return results[pl.Series(record_of_row, nan_to_null=True).cast(pl.UInt32)]

    def on_their_rows(self, results: pl.DataFrame) -> pl.DataFrame:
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
    is_part: bool = False,
) -> Records:
    """Only `analysed` variables decide which rows are used. `ordering` ones also bear on their order.

    `excluded` marks further rows to leave out, by reason. A part of a table is neither shuffled nor has its weights
    scaled, since both depend on the other parts.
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
    order = slice(None) if is_part else shuffled(hashes)
    positions = used[order]
    if weights is not None:
        weights = weights[positions]
        weights = weights if is_part else weights / weight_unit(len(weights), weights.sum(), bool((weights % 1).any()))
    return Records(
        dict(zip((v.name for v in variables), parallel_map(lambda column: column[positions], columns), strict=True)),
        weights,
        positions,
        pl.Series("left_out", [None, *reasons], pl.String).gather(reason_of_row),
        hashes[order],
    )


def weights_of(table: Table, name: str) -> Array:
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
    """Whole numbers count as repeated rows. Other weights are relative, so they are scaled to average 1."""
    return total / n_rows if has_fractions else 1.0
