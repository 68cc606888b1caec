"""What the output formats are written from."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from loadstone.base.mentions import as_words
from loadstone.base.progress import step, stop_if_cancelled
from loadstone.findings.model import Chart, Findings
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table
from loadstone.tables.writers.rows import in_one_frame

if TYPE_CHECKING:
    from loadstone.render.pictures import Picture
    from loadstone.tables.writers.typed import TypedColumn


class ExportContent:
    """The findings, pictures and rows of one run. Each is made on first use, and shared by all the formats."""

    def __init__(self, table: Table, outcome: Outcome, make_query: Callable[[], str], template: Path | None) -> None:
        self._table, self._outcome, self._make_query, self.template = table, outcome, make_query, template
        self._drawn: dict[str, Picture] = {}

    @property
    def query(self) -> str:
        """The model in SQL. It raises for a model that has no such form."""
        return self._make_query()

    @cached_property
    def findings(self) -> Findings:
        """The findings, with options named in plain words."""
        return self._outcome.findings.spelled(as_words)

    @cached_property
    def pictures(self) -> "dict[str, Picture]":
        """Every chart as a still picture, by key."""
        step("Drawing the charts")
        return {key: self.picture(chart) for key, chart in self.findings.charts.items()}

    def picture(self, chart: Chart) -> "Picture":
        from loadstone.render.pictures import Picture

        stop_if_cancelled()
        if chart.key not in self._drawn:
            self._drawn[chart.key] = Picture(chart)
        return self._drawn[chart.key]

    @cached_property
    def columns(self) -> "list[TypedColumn]":
        """Every input row with its results. Only for a format that declares `needs_all_rows`."""
        from loadstone.tables.writers.typed import typed_columns

        return typed_columns(self._table, in_one_frame(self._table, self._outcome.results), self._outcome.labels)
