"""The files that every run of a study writes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from loadstone.blocks.partitions import Partitions
from loadstone.render.html import render_html
from loadstone.studies.model_file import write_model
from loadstone.studies.outcome import Outcome, PerRow, beside_table
from loadstone.tables.table import Table
from loadstone.tables.writers.frames import file_name, with_results, write_frame
from loadstone.tables.writers.partitioned import write_parts


def standard_files(study: str, table: Table, outcome: Outcome) -> dict[str, Callable[[Path], object]]:
    """By name, a function that writes the file to a path."""

    def write_table(make: Callable[[], PerRow], path: Path) -> None:
        rows = make()
        write_parts(rows, path) if isinstance(rows, Partitions) else write_frame(
            rows, table.origin, path.parent, path.stem
        )

    def name(stem: str) -> str:
        return f"{stem}.parquet" if table.distributed else file_name(stem, table.origin)

    files: dict[str, Callable[[Path], object]] = {
        "report.html": lambda path: path.write_text(render_html(outcome.findings), "utf-8"),
        name("rows"): partial(write_table, lambda: beside_table(table, outcome.results, with_results)),
        "model.loadstone": lambda path: write_model(path, study, outcome.model),
        "findings.json": lambda path: path.write_bytes(outcome.findings.to_json()),
    }
    for stem in ("denoised", "recommendations"):
        if getattr(outcome, stem) is not None:
            files[name(stem)] = partial(write_table, partial(getattr, outcome, stem))
    if structure := outcome.structure:
        files["structure.txt"] = lambda path: path.write_text(structure, "utf-8")
    return files
