"""A result as an interactive interface needs it: file by file, and row by row."""

import functools
from pathlib import Path

import numpy as np
import polars as pl

from loadstone.api.commands import COMMANDS
from loadstone.api.completed_run import CompletedRun
from loadstone.api.explorer import Explorer
from loadstone.api.formats import single_files
from loadstone.base.mentions import Spelling
from loadstone.findings.model import Card, Cards
from loadstone.render.html import chart_library, render_html
from loadstone.tables.writers.rows import in_one_frame

__all__ = ["Card", "InteractiveResult", "chart_library"]


class InteractiveResult:
    """A completed run whose findings and report name options as `spelling` does. Its files are as always saved."""

    def __init__(self, run: CompletedRun, spelling: Spelling) -> None:
        self._run, self.request = run, run.request
        self.findings = run.outcome.findings.spelled(spelling)
        self._writers, self._formats = run.standard_files(), single_files(run.possible_formats())
        self.files = [*self._writers, *self._formats]

    @property
    def cards(self) -> list[Card]:
        """The segments or factors, if they can be renamed."""
        if not COMMANDS[self.request.command].has_option("names"):
            return []
        return next((block.cards for block in self.findings.blocks() if isinstance(block, Cards)), [])

    @functools.cached_property
    def explorer(self) -> Explorer:
        table, outcome = self._run.table, self._run.outcome
        return Explorer(
            table,
            plotted=self.findings.summary["columns_used"],
            id_column=outcome.model.id,
            results=in_one_frame(table, outcome.results),
            hints=outcome.plot_hints,
        )

    def members(self) -> dict[str, np.ndarray]:
        """By segment, keys for its rows that hold in other runs: their first cells if unique, or their places."""
        table = self._run.table
        first = table.cells.to_series().cast(pl.String)
        keys = first.hash() if first.is_unique().all() else pl.int_range(len(first), dtype=pl.UInt64, eager=True)
        segments = in_one_frame(table, self._run.outcome.results)["segment"]
        return {str(own): keys.filter(segments == own).to_numpy() for own in segments.drop_nulls().unique()}

    def to_html(self) -> str:
        return render_html(self.findings)

    def write(self, name: str, folder: Path) -> Path:
        """Write one of `files` into a folder, and return its path."""
        if name in self._writers:
            self._writers[name](folder / name)
        else:
            self._formats[name].write(self._run.export_content(), folder)
        return folder / name
