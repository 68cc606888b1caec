"""The rows that a study uses, as floats, in an order that depends on their values alone.

The order is that of a hash, so the first rows are a random sample, and it is the same sample however
the file's rows and columns were arranged.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import count, fold, listing
from loadstone.blocks.pool import run_each
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import effective_size
from loadstone.prepare.variables import Variable
from loadstone.tables.table import Table


@dataclass(frozen=True)
class Records:
    values: dict[str, Array]  # by variable name
    weights: Array | None
    positions: Array  # of each record in the table
    left_out: pl.Series  # for every row of the table, the reason or null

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
            values, None if self.weights is None else self.weights[which], self.positions[which], self.left_out
        )

    def head(self, n: int) -> "Records":
        """A random sample."""
        return self.take(slice(n))

    def in_table_order(self, results: pl.DataFrame) -> pl.DataFrame:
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
    carried: Sequence[Variable] = (),
    weight: str | None = None,
    complete_only: bool = False,
    barred: dict[str, Array] | None = None,
    seed: int = 0,
) -> Records:
    """Only `analysed` variables decide which rows are used. `ordering` ones also bear on their order.

    `barred` marks further rows to leave out, by reason.
    """
    variables = [*sorted(analysed, key=lambda variable: fold(variable.name)), *ordering, *carried]
    columns = run_each(lambda variable: variable.encode(table), variables)
    weights = _weights(table, weight) if weight else None
    n_gaps = sum(np.isnan(column).astype(np.int32) for column in columns[: len(analysed)])
    reasons = (barred or {}) | {
        "no values in the analysed columns": np.equal(n_gaps, len(analysed)),
        "has a gap": np.greater(n_gaps, 0) & complete_only,
        "its weight is 0": np.zeros(len(table), bool) if weights is None else weights == 0,
    }
    reason_of_row = np.select(list(reasons.values()), range(1, len(reasons) + 1), 0)
    used = np.flatnonzero(reason_of_row == 0)
    keys = columns[: len(analysed) + len(ordering)] + ([] if weights is None else [weights])
    positions = used[stable_order([key[used] for key in keys] if len(used) < len(table) else keys, seed)]
    return Records(
        dict(zip((v.name for v in variables), run_each(lambda column: column[positions], columns), strict=True)),
        None if weights is None else _as_copies(weights[positions]),
        positions,
        pl.Series("left_out", [None, *reasons], pl.String).gather(reason_of_row),
    )


def _mixed(bits: Array) -> Array:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def row_hashes(columns: list[Array], seed: int) -> Array:
    hashes = np.full(len(columns[0]), seed % 2**63 + 1, np.uint64)
    for column in columns:
        bits = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        # The last bits are rounded off, since they differ between a value typed and the same value computed.
        hashes = _mixed(hashes + ((bits + np.uint64(2**11)) >> np.uint64(12)))
    return hashes


def stable_order(columns: list[Array], seed: int) -> Array:
    """A shuffle of the rows that depends only on their values and the seed."""
    hashes = row_hashes(columns, seed)
    order = np.argsort(hashes)
    is_first = np.diff(hashes[order], prepend=~hashes[order[:1]]) != 0
    if is_first.all():
        return order
    # Copies of a row are told apart by a count, or a sample would take all of them or none.
    order = np.argsort(hashes, kind="stable")
    places = np.arange(len(order))
    copy = places - np.maximum.accumulate(np.where(is_first, places, 0))
    return order[np.argsort(_mixed(hashes[order] + copy.astype(np.uint64)))]


def _weights(table: Table, name: str) -> Array:
    if table.columns[name].kind != "number":
        raise DataError(table.problems.get(name) or f"Column {name!r} is not numbers, so it cannot be the --weight.")
    weights = table.values(name).cast(pl.Float64).to_numpy()
    faulty = table.row_numbers.filter(~(weights >= 0))
    if len(faulty):
        raise DataError(
            f"The weight {name!r} is negative or blank in {count(len(faulty), 'row')} "
            f"({listing(faulty)}). Correct them, or give 0 to leave a row out."
        )
    return weights


def _as_copies(weights: Array) -> Array:
    """Whole numbers count as repeated rows. Other weights are relative, so they are scaled to average 1."""
    return weights if (weights == np.round(weights)).all() else weights / weights.mean()
