"""What Python users get back: a result that shows and saves itself, and a model that scores new rows."""

import functools
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from loadstone.api.engine import read_for
from loadstone.api.files import standard_files
from loadstone.api.folder import add_without_replacing, staged
from loadstone.api.formats import files_of, parse_formats, requested_formats, write_formats
from loadstone.api.request import APPLY, Request, make_request, to_toml
from loadstone.base.checks import Check
from loadstone.base.mentions import Spelling, as_flag, as_keyword
from loadstone.base.progress import step
from loadstone.findings.model import Findings
from loadstone.render.html import render_html
from loadstone.render.notebook import AltairCharts, framed_report
from loadstone.render.terminal import render_text
from loadstone.studies.outcome import FittedModel, Outcome
from loadstone.studies.shaping import apply_model
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Table
from loadstone.tables.writers.rows import table_with_results


class Model:
    """A fitted study. Get one from `result.model` or `loadstone.load`."""

    def __init__(self, study: str, fitted: FittedModel, path: Path | None = None) -> None:
        self.study = study
        self._fitted = fitted
        self._path = path and path.resolve()

    def apply(self, data: Any, **options: Any) -> "Result":
        """Score the rows of a file or data frame. The options are those of `loadstone apply`."""
        return self.answer(make_request(APPLY, data, options, model=self._path))

    def answer(self, request: Request) -> "Result":
        assert isinstance(request.options, ApplyOptions)
        table = read_for(request, {column.name: column for column in self._fitted.columns})
        return Result(request, self.study, *apply_model(self._fitted, table, request.options))

    def __repr__(self) -> str:
        return f"<loadstone {self.study} model of {len(self._fitted.columns)} columns>"


class Result:
    """One run of a study. In a notebook it shows its report."""

    def __init__(self, request: Request, study: str, table: Table, outcome: Outcome) -> None:
        self._request, self._table, self._outcome = request, table, outcome
        self._formats = requested_formats(request)
        # Resolved now, in case the working folder changes before saving.
        self._file = request.file and request.file.resolve()
        self._inputs = [path.resolve() for path in request.inputs]
        self.findings: Findings = outcome.findings.spelled(as_keyword)
        self.model = Model(study, outcome.model)

    @property
    def summary(self) -> dict[str, Any]:
        return self.findings.summary

    @property
    def checks(self) -> list[Check]:
        return self.findings.checks

    @functools.cached_property
    def rows(self) -> Any:
        """Every input row with its results: a pandas frame if one was given, otherwise a Polars frame.

        From Dask it is a Polars LazyFrame, which fetches one part at a time when it is collected.
        """
        return table_with_results(self._table, self._outcome.results)

    def _extra(self, name: str) -> Any:
        extra = self._outcome.extras.get(name)
        return extra and extra.value(self._table)

    @property
    def denoised(self) -> Any:
        """For `components` with `denoise`, the rebuilt table, in the same kind of frame as `rows`."""
        return self._extra("denoised")

    @property
    def structure(self) -> str | None:
        """For `factors`, the factors that were found, as a model for `confirm`."""
        return self._extra("structure")

    @property
    def recommendations(self) -> pl.DataFrame | None:
        """For `recommend`, each person's best items."""
        return self._extra("recommendations")

    @functools.cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The report's tables, by key."""
        return {
            key: pl.DataFrame(
                [pl.Series(name, [row[i] for row in table.rows], strict=False) for i, name in enumerate(table.columns)]
            )
            for key, table in self.findings.tables.items()
        }

    @property
    def charts(self) -> AltairCharts:
        """The report's charts, by key, as Altair objects."""
        return AltairCharts(self.findings)

    def to_html(self) -> str:
        return render_html(self._outcome.findings.spelled(as_flag))

    def save(
        self, folder: str | os.PathLike[str], *, overwrite: bool = False, format: str | Iterable[str] | None = None
    ) -> Path:
        """Write the report, rows, findings, model and spec. Earlier results need `overwrite`.

        `format` adds any of docx, xlsx, sav, svg and png, in place of those that the study was given.
        """
        formats = self._formats if format is None else parse_formats(format)
        changed: dict[str, Any] = {"format": formats}
        request = replace(self._request, options=replace(self._request.options, **changed))
        folder = Path(folder).expanduser()
        step("Writing the results")
        with staged(folder, overwrite, self._inputs, files_of(formats)) as place:
            for name, write in standard_files(self.model.study, self._table, self._outcome).items():
                write(place / name)
            (place / "study.toml").write_text(to_toml(request, folder, self._file), "utf-8")
            if self._request.source is None:
                add_without_replacing(self._table.cells.write_csv().encode(), self._table.origin.name, place, folder)
            write_formats(formats, self._table, self._outcome, place)
        return folder

    def _parts(self) -> tuple[Request, Table, Outcome]:
        """For the rest of this package."""
        return self._request, self._table, self._outcome

    def _as_text(self, spelling: Spelling) -> str:
        return render_text(self._outcome.findings.spelled(spelling))

    def __repr__(self) -> str:
        return render_text(self.findings)

    def _repr_html_(self) -> str:
        return framed_report(self.findings)
