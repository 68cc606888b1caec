"""What the output formats are written from."""

from functools import cached_property
from typing import TYPE_CHECKING

from loadstone.base.mentions import as_words
from loadstone.base.progress import step, stop_if_cancelled
from loadstone.findings.model import Findings
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table
from loadstone.tables.writers.rows import in_one_frame

if TYPE_CHECKING:
    from loadstone.render.pictures import Picture
    from loadstone.tables.writers.typed import TypedColumn


class ExportContent:
    """The findings, pictures and rows of one run. Each is made on first use, and shared by all the formats."""

    def __init__(self, table: Table, outcome: Outcome) -> None:
        self._table, self._outcome = table, outcome

    @cached_property
    def findings(self) -> Findings:
        """The findings, with options named in plain words."""
        return self._outcome.findings.spelled(as_words)

    @cached_property
    def pictures(self) -> "dict[str, Picture]":
        """Every chart as a still picture, by key."""
        from loadstone.render.pictures import Picture

        step("Drawing the charts")
        pictures = {}
        for key, chart in self.findings.charts.items():
            stop_if_cancelled()
            pictures[key] = Picture(chart)
        return pictures

    @cached_property
    def columns(self) -> "list[TypedColumn]":
        """Every input row with its results. Only for a format that declares `needs_all_rows`."""
        from loadstone.tables.writers.typed import typed_columns

        return typed_columns(self._table, in_one_frame(self._table, self._outcome.results), self._outcome.labels)
