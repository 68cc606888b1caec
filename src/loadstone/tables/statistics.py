"""Statistics of whole columns, wherever the rows lie."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import polars as pl

from loadstone.tables.table import Kind, Table

_SAMPLED_ROWS, _FEWEST_GROUPS = 100_000, 20

# Named aggregates of a column of some kind. They may depend only on which values occur, and not on how often.
Aggregates = Callable[[pl.Expr, Kind], Mapping[str, pl.Expr]]


def _aggregated(position: int, kind: Kind, more: Aggregates) -> pl.Expr:
    column = pl.nth(position)
    named = {"count": column.count(), "distinct": column.drop_nulls().unique().len(), **more(column, kind)}
    if kind == "number":
        number = column.cast(pl.Float64)
        named["is_whole"] = (number == number.floor()).all()
    return pl.struct(aggregate.alias(name) for name, aggregate in named.items()).alias(str(position))


def column_statistics(table: Table, more: Aggregates) -> list[dict[str, Any]]:
    """For each column its `count` and `distinct`, a number column's `is_whole`, and the aggregates in `more`.

    On a cluster, `more` sees only the values at either end of a column that has thousands of distinct ones.
    """
    kinds = [column.kind for column in table.columns.values()]
    if table.distributed is None:
        return list(table.data.select(_aggregated(position, kind, more) for position, kind in enumerate(kinds)).row(0))
    return [
        summary.value_counts.select(_aggregated(0, kind, more)).item()
        | {"count": summary.count, "distinct": summary.distinct, "is_whole": summary.is_whole}
        for kind, summary in zip(kinds, table.distributed.summaries.values(), strict=True)
    ]


def distinct_values(table: Table, name: str) -> pl.Series | None:
    """Every distinct value of a column, or None if a cluster has not kept them all."""
    if table.distributed is None:
        return table.values(name).drop_nulls().unique()
    summary = table.distributed.summaries[name]
    return summary.value_counts["value"] if summary.distinct == len(summary.value_counts) else None


def _groups_in(names: list[str], by: str, share: float, partition: Table) -> pl.DataFrame:
    frame = pl.DataFrame([partition.values(name).alias(name) for name in dict.fromkeys([by, *names])])
    if share >= 1:
        return frame
    keys = partition.values(by)
    keys = keys.str.to_lowercase() if keys.dtype == pl.String else keys
    return frame.filter(keys.hash(0) <= int(share * 2**64))


def sample_of_groups(table: Table, names: list[str], by: str, n_groups: int) -> pl.DataFrame:
    """Some columns of a table or, of a long one, of all the rows for a random share of the values of `by`."""
    share = max(_SAMPLED_ROWS / table.n_rows, _FEWEST_GROUPS / n_groups)
    return pl.concat(table.partitions.collect(partial(_groups_in, names, by, share)))
