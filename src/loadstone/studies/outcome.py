"""What a study hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from loadstone.blocks.partitions import Partitions
from loadstone.findings.model import Findings
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

PerRow = pl.DataFrame | Partitions[pl.DataFrame]  # a row for each of a table's, in parts if it lies on a cluster


class FittedModel(Protocol):
    """A msgspec struct that checks its own shapes when it is made."""

    @property
    def columns(self) -> list[Column]:
        """How its columns were read."""

    def apply(self, table: Table, options: ApplyOptions) -> "Outcome": ...


@dataclass(frozen=True)
class Outcome:
    findings: Findings
    results: PerRow  # the columns to add, one row per table row
    model: FittedModel
    denoised: PerRow | None = None  # a second table for the output folder, row for row
    recommendations: pl.DataFrame | None = None
    structure: str | None = None  # the factors that were found, as a model for `confirm`


def beside_table(table: Table, rows: PerRow, combine: Callable[[Table, pl.DataFrame], pl.DataFrame]) -> PerRow:
    """`combine` of each part of a table and its own rows."""
    if isinstance(rows, pl.DataFrame):
        return combine(table, rows)
    return table.partitions.zip(rows).map(lambda pair: combine(*pair))
