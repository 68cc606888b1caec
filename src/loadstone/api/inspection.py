"""Shows how a file is read."""

from typing import Any

import polars as pl

from loadstone.base.mentions import Spelling, as_keyword, spell
from loadstone.findings.model import spelled
from loadstone.render.terminal import render_inspection
from loadstone.studies.inspection import inspect_table
from loadstone.studies.spec import InspectOptions
from loadstone.tables.read import read_table


class Inspected:
    """`.columns` is a Polars frame, `.notes` says what was decided, and `.checks` what looks suspicious."""

    def __init__(self, data: Any, options: dict[str, Any]) -> None:
        parsed = InspectOptions.parse(options)
        self._found = inspect_table(read_table(data, parsed), parsed)
        grid = self._found.columns
        self.columns = pl.DataFrame(spelled(grid.rows, as_keyword), grid.columns, orient="row")
        self.notes = [spell(note, as_keyword) for note in self._found.notes]
        self.checks = [check.spelled(as_keyword) for check in self._found.checks]

    def _as_text(self, spelling: Spelling) -> str:
        found = self._found
        return render_inspection(found.headline, found.columns, found.notes, found.checks, spelling)

    def __repr__(self) -> str:
        return self._as_text(as_keyword)
