"""Shows how a file is read."""

from typing import Any

import polars as pl

from loadstone.render.terminal import render_inspection
from loadstone.studies.inspection import inspect_table
from loadstone.studies.spec import InspectOptions
from loadstone.tables.read import read_table


class Inspected:
    """`.columns` is a Polars frame, `.notes` says what was decided, and `.checks` what looks suspicious."""

    def __init__(self, data: Any, options: dict[str, Any]) -> None:
        parsed = InspectOptions.parse(options)
        self._found = inspect_table(read_table(data, parsed), parsed)
        self.columns = pl.DataFrame(self._found.columns.rows, self._found.columns.columns, orient="row")
        self.notes, self.checks = self._found.notes, self._found.checks

    def __repr__(self) -> str:
        return render_inspection(self._found.headline, self._found.columns, self.notes, self.checks)
