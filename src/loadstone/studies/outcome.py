"""What a study hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import polars as pl

from loadstone.findings.model import Findings
from loadstone.studies.extras import Extra
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, RowResults, Table


class FittedModel(Protocol):
    """A study's stored model: a msgspec struct that checks its own shapes when it is made."""

    @property
    def id(self) -> str | None:
        """The column that names each row."""

    @property
    def columns(self) -> list[Column]:
        """How its columns were read."""

    def apply(self, table: Table, options: ApplyOptions) -> "Outcome": ...


class Legend(NamedTuple):
    """A result column of names takes its order and colours from the column that numbers them, from 1."""

    title: str
    number_column: str


@dataclass(frozen=True, kw_only=True)
class PlotHints:
    """What an interactive plot of the rows should know about a study's results."""

    legends: Mapping[str, Legend] = field(default_factory=dict)  # by the column of names
    remarks: tuple[str, ...] = ()  # columns of text that are no grouping
    # Further columns to plot, from a table and a mask of the rows that have a result.
    coordinates: Callable[[Table, pl.Series], pl.DataFrame] | None = None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """A study's findings, its results for each row, its model, and anything else that it delivers."""

    findings: Findings
    results: RowResults
    model: FittedModel
    extras: Mapping[str, Extra] = field(default_factory=dict)  # by the stem of its file
    labels: Mapping[str, str] = field(default_factory=dict)  # what result columns hold, for formats with labels
    plot_hints: PlotHints = field(default_factory=PlotHints)
