"""Tables made from the rows of another, wherever those lie."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.blocks.partitions import Partitions
from loadstone.tables.table import Origin, Table, deferred

T = TypeVar("T")


def _masked(table: Table, mask: pl.Series) -> Table:
    kept = mask.arg_true()
    return Table(
        data=table.data[kept],
        cells=deferred(lambda: table.cells[kept]),
        columns=table.columns,
        row_numbers=table.row_numbers.gather(kept),
        origin=table.origin,
        notes=table.notes,
        problems=table.problems,
        meaning=table.meaning,
        excluded=~mask,
    )


def _filtered_partition(evaluate: Callable[[Table], tuple[pl.Series, object]], partition: Table) -> Table:
    return _masked(partition, evaluate(partition)[0])


def filter_rows(
    table: Table, evaluate: Callable[[Table], tuple[pl.Series, T]], *, is_row_wise: bool
) -> tuple[Table, T]:
    """The rows that `evaluate` marks, and its second result for the table as a whole.

    `is_row_wise` says that a row's mark depends on no other row, so that partitions can be filtered separately.
    """
    if table.distributed is None:
        mask, remarks = evaluate(table)
        return _masked(table, mask).annotated(unfiltered=table.whole), remarks
    from loadstone.tables.multifile.distributed import distributed_table

    if not is_row_wise:
        raise OptionError(
            f"On Dask, {mention('where')} can look only at each row's own values. Give a fixed number.", "where"
        )
    remarks = evaluate(table)[1]
    filtered = distributed_table(table, table.partitions.map(partial(_filtered_partition, evaluate)))
    return filtered.annotated(unfiltered=table.whole), remarks


def from_partitions(source: Table, template: Table, partitions: Partitions[Table]) -> Table:
    """One table of partitions that were computed from those of `source`. `template` has its columns and notes."""
    if source.distributed is None:
        return partitions.collect(lambda partition: partition)[0]
    from loadstone.tables.multifile.distributed import distributed_table

    no_rows = partitions.select([0]).collect(lambda partition: partition.data.clear())[0]
    return distributed_table(replace(template, data=no_rows), partitions)


def reshaped_origin(origin: Origin) -> Origin:
    """The origin of a table whose rows are no longer the input's."""
    return replace(origin, frame=None, format="polars" if origin.format == "pandas" else origin.format)


def first_row_number(origin: Origin) -> int:
    """The number of a reshaped table's first row, as it will be in the rows that are written."""
    return 1 if origin.format in ("parquet", "pandas", "polars") else 2
