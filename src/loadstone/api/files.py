"""The files that every run of a study writes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from loadstone.base.mentions import as_flag
from loadstone.render.html import render_html
from loadstone.studies.model_file import write_model
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table
from loadstone.tables.writers.frames import with_results
from loadstone.tables.writers.rows import rows_file_name, write_rows


def standard_files(study: str, table: Table, outcome: Outcome) -> dict[str, Callable[[Path], object]]:
    """By name, a function that writes the file to a path. Advice names flags, whichever interface saves it."""
    findings = outcome.findings.spelled(as_flag)
    return {
        "report.html": lambda path: path.write_text(render_html(findings), "utf-8"),
        rows_file_name(table, "rows"): lambda path: write_rows(
            table, table.combine(outcome.results, with_results), path
        ),
        "model.loadstone": lambda path: write_model(path, study, outcome.model),
        "findings.json": lambda path: path.write_bytes(findings.to_json()),
        **{extra.file_name(table, stem): partial(extra.write, table) for stem, extra in outcome.extras.items()},
    }
