"""What a study hands back."""

from dataclasses import dataclass
from typing import Protocol

import polars as pl

from loadstone.findings.model import Findings
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class FittedModel(Protocol):
    """A msgspec struct that checks its own shapes when it is made."""

    @property
    def columns(self) -> list[Column]:
        """How its columns were read."""

    def apply(self, table: Table, options: ApplyOptions) -> "Outcome": ...


@dataclass(frozen=True)
class Outcome:
    findings: Findings
    results: pl.DataFrame  # the columns to add, one row per table row
    model: FittedModel
    denoised: pl.DataFrame | None = None  # a second table for the output folder, row for row
    recommendations: pl.DataFrame | None = None
    structure: str | None = None  # the factors that were found, as a model for `confirm`
