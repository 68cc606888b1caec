"""A result as an interactive interface needs it: file by file, row by row, and as code."""

import functools
from pathlib import Path

import polars as pl

from loadstone.api.explorer import Explorer
from loadstone.api.files import standard_files
from loadstone.api.formats import files_of, format_of, write_formats
from loadstone.api.result import Result
from loadstone.findings.model import Card, Cards
from loadstone.render.html import chart_library
from loadstone.studies.shaping import PerCustomer

__all__ = ["Shown", "chart_library"]


class InteractiveResult:
    def __init__(self, result: Result) -> None:
        self.findings, self.report = result.findings, result.to_html
        self.request, self._table, self._outcome = result._parts()
        self._writers = standard_files(result.model.study, self._table, self._outcome)
        self.files = [*self._writers, *files_of(("docx", "xlsx", "sav"))]

    @property
    def cards(self) -> list[Card]:
        """The segments or factors, if they can be renamed."""
        first = next((block.cards for block in self.findings.blocks() if isinstance(block, Cards)), [])
        return first if hasattr(self.request.options, "names") else []

    @functools.cached_property
    def explorer(self) -> Explorer:
        model, results = self._outcome.model, self._outcome.results
        assert isinstance(results, pl.DataFrame)
        model = model.model if isinstance(model, PerCustomer) else model
        on_map = None
        if hasattr(model, "on_map"):
            on_map = model.on_map(
                self._table, getattr(self.request.options, "as_of", None), results["left_out"].is_null()
            )
        return Explorer(self._table, self.findings.summary["columns_used"], getattr(model, "id", None), results, on_map)

    def write(self, name: str, folder: Path) -> Path:
        """`name` is one of `files`."""
        if name in self._writers:
            self._writers[name](folder / name)
        else:
            write_formats((format_of(name),), self._table, self._outcome, folder)
        return folder / name
