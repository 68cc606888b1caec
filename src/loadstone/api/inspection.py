"""Shows how a file is read."""

from typing import Any

import polars as pl

from loadstone.base.mentions import Spelling, as_keyword, spell
from loadstone.findings.model import spelled
from loadstone.render.terminal import render_inspection
from loadstone.studies.inspection import Inspection, inspect_table
from loadstone.studies.spec import InspectOptions
from loadstone.tables.database import with_query
from loadstone.tables.read import read_table


def inspect_source(source: object, options: dict[str, Any]) -> Inspection:
    parsed = InspectOptions.parse(options)
    return inspect_table(read_table(with_query(source, parsed.query), parsed), parsed)


def inspection_text(inspection: Inspection, spelling: Spelling) -> str:
    return render_inspection(
        inspection.headline, inspection.columns, notes=inspection.notes, checks=inspection.checks, spelling=spelling
    )


class InspectionResult:
    """How a table was read, as `inspect` returns it. Printing it shows everything.

    Attributes
    ----------
    columns : polars.DataFrame
        Each column's name, type, role, number of gaps and range.
    notes : list of str
        What was decided while reading.
    checks : list of Check
        What looks suspicious.

    Examples
    --------
    >>> import loadstone as ls
    >>> import polars as pl
    >>> inspection = ls.inspect(pl.DataFrame({"age": [31, 45, None, 52], "spend": [9.5, 3.2, 7.1, 4.4]}))
    >>> inspection.columns.select("Column", "Type", "Gaps").rows()
    [('age', 'number', 1), ('spend', 'number', 0)]
    """

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        table = inspection.columns
        self.columns = pl.DataFrame(spelled(table.rows, as_keyword), table.columns, orient="row")
        self.notes = [spell(note, as_keyword) for note in inspection.notes]
        self.checks = [check.spelled(as_keyword) for check in inspection.checks]

    def __repr__(self) -> str:
        return inspection_text(self._inspection, as_keyword)
