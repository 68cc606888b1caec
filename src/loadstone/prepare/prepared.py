"""The rows that a study uses. A study asks for a sample or maps over all the rows, and never knows where they lie."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from loadstone.blocks.dataset import SAMPLE_ROWS, Dataset
from loadstone.blocks.partitions import LocalPartitions, Partitions
from loadstone.prepare.batch import Batch
from loadstone.prepare.distributed import Selector, select_distributed
from loadstone.prepare.records import Records
from loadstone.prepare.row_counts import RowCounts, count_rows
from loadstone.prepare.variables import Variable
from loadstone.schema.columns.roles import Roles
from loadstone.tables.table import RowResults, Table

# Puts the pairs of a batch and its results in the order of the table's partitions, adding any with no record.
Aligner = Callable[[Partitions[tuple[Batch, pl.DataFrame]]], Partitions[tuple[Batch, pl.DataFrame]]]


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """A table with its roles, its analysed variables, and its usable rows as batches of records."""

    table: Table
    roles: Roles
    variables: list[Variable]  # in the file's order
    is_new: bool  # these rows are being scored by a saved model
    batches: Dataset[Batch]
    counts: RowCounts
    align: Aligner = lambda pairs: pairs

    @classmethod
    def of(cls, table: Table, roles: Roles, variables: list[Variable], select: Selector, is_new: bool) -> "Prepared":
        """The rows that `select` picks from each partition of the table."""
        if not table.distributed:
            return cls.of_records(table, roles, variables, select(table), is_new)
        batches, counts, align = select_distributed(table, roles.id, variables, select, is_new)
        return cls(
            table=table, roles=roles, variables=variables, is_new=is_new, batches=batches, counts=counts, align=align
        )

    @classmethod
    def of_records(
        cls, table: Table, roles: Roles, variables: list[Variable], records: Records, is_new: bool = False
    ) -> "Prepared":
        """Records that have been selected already, from a table in memory."""
        batch = Batch(records, table, roles.id)
        batches = Dataset(
            LocalPartitions(batch), partial(batch.head, SAMPLE_ROWS) if len(batch) > SAMPLE_ROWS else None
        )
        counts = count_rows(batch, variables, is_new)
        return cls(table=table, roles=roles, variables=variables, is_new=is_new, batches=batches, counts=counts)

    @property
    def n_rows(self) -> int:
        return self.counts.n_rows

    @property
    def sample(self) -> Batch:
        """A random sample in random order, which is every row of a table of up to `SAMPLE_ROWS`."""
        return self.batches.sample

    @property
    def has_whole(self) -> bool:
        """Whether `whole` can be had. A study that always needs it is refused on a cluster at the start."""
        return self.n_rows <= SAMPLE_ROWS or self.batches.partitions.local() is not None

    @property
    def whole(self) -> Batch:
        """Every record in one batch, which begins with the sample."""
        return self.sample if self.n_rows <= SAMPLE_ROWS else self.batches.whole

    def row_results(self, results: Dataset[pl.DataFrame], *, with_reasons: bool = True) -> RowResults:
        """A result for each row of the table, from one for each record. Rows that were left out are blank."""
        return self.align(self.batches.zip(results).partitions).map(partial(_on_table_rows, with_reasons))

    def whole_results(self, results: pl.DataFrame) -> RowResults:
        """A result for each row of the table, from one for each record of `whole`. Only for a table in memory."""
        return self.row_results(Dataset.of(results))


def _on_table_rows(with_reasons: bool, pair: tuple[Batch, pl.DataFrame]) -> pl.DataFrame:
    batch, results = pair
    return batch.records.in_table_order_with_reasons(results) if with_reasons else batch.records.in_table_order(results)
