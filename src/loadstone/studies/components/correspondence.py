"""Correspondence analysis of a table of counts, and its saved model."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.findings.model import Section
from loadstone.numerics.correspondence import correspondence
from loadstone.prepare.batch import Batch
from loadstone.prepare.selection import variables_of
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, baselines_of, require_baselines
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.components.analysis import requested_count
from loadstone.studies.components.counts import count_roles, without_counts
from loadstone.studies.components.report.correspondence import correspondence_findings
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.outcome import Outcome
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

_OF_PCA = ("rotation", "denoise", "colour", "scale", "clip", "log", "weight")


class CorrespondenceModel(msgspec.Struct, frozen=True, kw_only=True):
    """The columns' standard coordinates. A row lies at their mean, weighted by its counts."""

    format_version: ClassVar[int] = 2

    variables: tuple[Variable, ...]
    id: str | None
    standard_coordinates: np.ndarray  # columns x kept axes
    shares: tuple[float, ...]  # of the inertia
    drops_gaps: bool
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        if not self.shares or self.standard_coordinates.shape != (len(self.variables), len(self.shares)):
            raise ValueError("its axes do not match its columns")
        require_baselines(self.baselines, list(self.variables))

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.variables]

    def coordinates(self, batch: Batch) -> pl.DataFrame:
        counts, codes = batch.records.stacked(self.variables), [f"PC{i + 1}" for i in range(len(self.shares))]
        return pl.DataFrame(counts / counts.sum(axis=1, keepdims=True) @ self.standard_coordinates, codes, orient="row")

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Placing the rows on the saved map")
        rows = NewRows.of(
            table,
            options,
            variables=self.variables,
            id_column=self.id,
            baselines=self.baselines,
            complete_only=True,
            exclude=partial(without_counts, variables=list(self.variables), may_drop=self.drops_gaps),
        )
        report = ScoringReport(
            study="components",
            headline=f"{count(rows.prepared.n_rows, 'row')} placed on the saved correspondence map",
            lead=f"The rows do not move the axes, which held {percent(sum(self.shares))} of the first table's inertia.",
            summary={"components": len(self.shares)},
            sections=[Section("shifts", "Now and then", [rows.shifts])],
        )
        findings = rows.findings(report, None, "Each row's counts were divided by their total.")
        results = rows.prepared.row_results(rows.prepared.batches.map(self.coordinates))
        return Outcome(findings=findings, results=results, model=self)


def run_correspondence(table: Table, options: ComponentOptions) -> Outcome:
    step("Analysing the counts")
    for name in _OF_PCA:
        if getattr(options, name) != getattr(ComponentOptions(), name):
            raise OptionError(f"{mention(name)} does not apply to a table of counts. Leave it out.", name)
    options = replace(options, keep_codes=True)  # 99 is a count like any other
    roles, may_drop = count_roles(table, options), options.fill == "drop"
    empty = without_counts(table, variables_of(table, roles, options), may_drop)
    prepared = prepare_training(table, roles, options, complete_only=True, excluded=empty)
    counts = prepared.whole.records.stacked(prepared.variables)
    if not counts.any(axis=0).all():
        name = prepared.variables[int(counts.any(axis=0).argmin())].name
        raise DataError(f"{name!r} is 0 in every row that is used. Leave it out with {mention('exclude')}.")
    analysis = correspondence(counts)
    if not len(inertias := analysis.inertias):
        raise DataError("Every row has its counts in the same proportions, so there is nothing to map.")
    asked = requested_count(inertias, options)
    k = asked[0] if asked else min(max(int((inertias > inertias.mean()).sum()), 2), len(inertias))
    model = CorrespondenceModel(
        variables=tuple(prepared.variables),
        id=roles.id,
        standard_coordinates=analysis.columns[:, :k] / np.sqrt(inertias[:k]),
        shares=tuple(analysis.shares[:k].tolist()),
        drops_gaps=may_drop,
        baselines=baselines_of(prepared),
    )
    results = prepared.row_results(prepared.batches.map(model.coordinates))
    return Outcome(findings=correspondence_findings(prepared, analysis, k), results=results, model=model)
