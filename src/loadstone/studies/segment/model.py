"""A saved segmentation, and the scoring of new rows with it."""

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.formatting import percent
from loadstone.base.progress import step
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.findings.model import Check, CheckList, Findings, ReportTable, Section, judged, report_table
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.data_report import data_checks, data_section, new_row_checks
from loadstone.studies.common.drift import Baseline, changed_units, drift_report, require_baselines
from loadstone.studies.common.preparation import prepare_new
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.outcome import Outcome
from loadstone.studies.segment.describe import (
    Segmentation,
    axis_titles,
    cards_section,
    differences_section,
    map_section,
)
from loadstone.studies.segment.numbering import Earlier
from loadstone.studies.segment.placing import Placed, labelled
from loadstone.studies.segment.profiles import profile
from loadstone.studies.segment.prototypes import Prototypes
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.unusual import Norms
from loadstone.studies.segment.use import unusual_section
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class SegmentModel(msgspec.Struct, frozen=True):
    recipe: Recipe
    id: str | None
    method: str
    natural_groups: bool
    reduction: Reduction | None
    prototypes: Prototypes
    names: tuple[str, ...]
    shares: tuple[float, ...]  # of the training rows
    map: Reduction
    norms: Norms
    baselines: dict[str, Baseline]
    notes: tuple[str, ...] = ()  # the user's own, for every segment or for none

    def __post_init__(self) -> None:
        k, width = len(self.names), self.recipe.width
        inputs, outputs = self.reduction.axes.shape if self.reduction else (width, width)
        if (self.prototypes.k, len(self.shares), inputs, self.map.axes.shape) != (k, k, width, (width, 2)) or k < 2:
            raise ValueError("its parts do not match its columns and segments")
        if len(self.notes) not in (0, k):
            raise ValueError("its notes do not match its segments")
        if self.prototypes.points.shape[1] != outputs:
            raise ValueError("its centres do not match its columns")
        self.norms.check_shapes(len(self.recipe.numbers), k)
        require_baselines(self.baselines, self.recipe.variables)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.recipe.variables]

    def locate(self, matrix: Array) -> tuple[Array, Array, Array]:
        return self.prototypes.locate(self.reduction.place(matrix) if self.reduction else matrix)

    def on_map(self, table: Table, as_of: str | None, is_placed: pl.Series) -> pl.DataFrame:
        """Each row's place on the report's map."""
        records = prepare_new(
            table, self.recipe.variables, None, ApplyOptions(as_of=as_of), complete_only=False
        ).records
        records = records.take(is_placed.to_numpy()[records.positions])
        places = self.map.place(self.recipe.matrix(records))
        return records.in_table_order(pl.DataFrame(places, axis_titles(self.recipe, self.map), orient="row"))

    def as_earlier(self, refit: Prepared, options: SegmentOptions) -> Earlier:
        """Where this model puts the records of a refit."""
        prepared = prepare_new(
            refit.table, self.recipe.variables, None, ApplyOptions(as_of=options.as_of), complete_only=False
        )
        if suspects := changed_units(prepared, self.baselines):
            raise DataError(f"{suspects} Convert to the earlier model's units, or leave out --like.")
        by_row = np.zeros(len(refit.table), np.int64)
        by_row[prepared.records.positions] = self.locate(self.recipe.matrix(prepared.records))[0]
        return Earlier(self.names, self.shares, by_row[refit.records.positions], self.notes)

    def _placed(self, part: Prepared, matrix: Array | None = None) -> Placed:
        located = self.locate(self.recipe.matrix(part.records) if matrix is None else matrix)
        return Placed.of(part, self.recipe, self.norms, located)

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Scoring the rows")
        prepared = prepare_new(table, self.recipe.variables, self.id, options, complete_only=self.recipe.complete_only)
        shifts, checks = drift_report(prepared, self.baselines, options.confirm_units)
        matrix = self.recipe.matrix(prepared.records)
        own = self._placed(prepared, matrix)
        parts = prepared.in_parts(own, self._placed).persist()
        profiles = profile(
            prepared.variables, prepared.records, self.recipe, labelled(prepared, parts), len(self.names)
        )
        found = Segmentation(
            prepared, self.recipe, matrix, own.labels, parts, list(self.names), self.notes, profiles, self.map
        )
        return Outcome(self._findings(found, shifts, checks), found.results(), self)

    def _size_check(self, found: Segmentation) -> Check:
        """A change counts if it is beyond chance, and at least a quarter of the segment or five points."""
        then, now = np.array(self.shares), found.profiles.shares
        built_on = max(baseline.rows for baseline in self.baselines.values())
        chance = 3 * np.sqrt(then * (1 - then) * (1 / found.prepared.n_rows + 1 / max(built_on, 1)))
        moved = np.flatnonzero(
            (np.abs(now - then) > np.maximum(chance, np.minimum(0.05, then / 4))) & (len(found.labels) >= 20)
        )
        changes = listing(f"segment {i + 1} from {percent(then[i])} to {percent(now[i])}" for i in moved)
        text = f"Sizes have shifted: {changes}." if len(moved) else "No segment's size has shifted beyond chance."
        return judged(
            "segment_shift", not len(moved), text, "If the rows have really changed, refit with --like this model."
        )

    def _findings(self, found: Segmentation, shifts: ReportTable, checks: list[Check]) -> Findings:
        prepared, sizes = found.prepared, self._size_check(found)
        checks = [*checks, sizes, *new_row_checks(prepared), *data_checks(prepared)]
        headings = [
            ("Segment", str),
            ("Name", str),
            ("Rows", "{:,}".format),
            ("Share now", percent),
            ("Share when built", percent),
        ]
        rows = zip(
            range(1, found.k + 1), self.names, found.profiles.sizes, found.profiles.shares, self.shares, strict=True
        )
        return Findings(
            study="segment",
            title="Scored rows",
            source=prepared.table.origin.name,
            headline=f"{count(prepared.n_rows, 'row')} placed in {found.k} saved segments",
            lead=[
                "Each row went to the segment whose centre is nearest." + f" {sizes.text}" * (sizes.status == "passed")
            ],
            highlights=[],
            summary=prepared.summary(
                checks, segments=found.k, natural_groups=self.natural_groups, unusual_rows=found.totals.n_unusual
            ),
            checks=checks,
            sections=[
                cards_section(found),
                Section("shifts", "Now and then", [report_table("shifts", "Segment sizes", headings, rows), shifts]),
                differences_section(found),
                map_section(found),
                unusual_section(found),
                Section("checks", "Checks", [CheckList()]),
                data_section(
                    prepared, self.recipe, ["Caps, logs, scales and the filling of gaps are the saved model's."]
                ),
            ],
            digest=found.digest(),
        )
