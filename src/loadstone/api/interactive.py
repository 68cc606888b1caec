"""A result as an interactive interface needs it: file by file, row by row, and as code."""

import functools
from pathlib import Path

from loadstone.api.explorer import Explorer
from loadstone.api.files import standard_files
from loadstone.api.formats import files_of, format_of, write_formats
from loadstone.api.result import Result
from loadstone.base.mentions import as_flag
from loadstone.findings.model import Card, Cards
from loadstone.render.html import chart_library
from loadstone.tables.writers.rows import in_one_frame

__all__ = ["InteractiveResult", "chart_library"]


class InteractiveResult:
    def __init__(self, result: Result) -> None:
        self.request, self._table, self._outcome = result._parts()
        self.findings, self.report = self._outcome.findings.spelled(as_flag), result.to_html
        self._writers = standard_files(result.model.study, self._table, self._outcome)
        self.files = [*self._writers, *files_of(("docx", "xlsx", "sav"))]

    @property
    def cards(self) -> list[Card]:
        """The segments or factors, if they can be renamed."""
        first = next((block.cards for block in self.findings.blocks() if isinstance(block, Cards)), [])
        return first if hasattr(self.request.options, "names") else []

    @functools.cached_property
    def explorer(self) -> Explorer:
        results, hints = in_one_frame(self._table, self._outcome.results), self._outcome.plot_hints
        return Explorer(self._table, self.findings.summary["columns_used"], self._outcome.model.id, results, hints)

    def write(self, name: str, folder: Path) -> Path:
        """`name` is one of `files`."""
        if name in self._writers:
            self._writers[name](folder / name)
        else:
            write_formats((format_of(name),), self._table, self._outcome, folder)
        return folder / name
