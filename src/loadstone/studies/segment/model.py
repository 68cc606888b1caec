"""A saved segmentation, and the scoring of new rows with it."""

import msgspec
import numpy as np

from loadstone.base.figures import percent
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.rows import Rows
from loadstone.findings.model import CheckList, Findings, Section, grid
from loadstone.numerics.kmeans.lloyd import nearest_centres
from loadstone.prepare.recipe import Recipe
from loadstone.studies.account import data_checks, data_section, new_row_checks
from loadstone.studies.outcome import Outcome
from loadstone.studies.preparation import prepare_new
from loadstone.studies.segment.describe import Segmentation, cards_section, differences_section, map_section
from loadstone.studies.segment.profiles import profile
from loadstone.studies.segment.projection import Projection
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class SegmentModel(msgspec.Struct, frozen=True):
    recipe: Recipe
    id: str | None
    centres: np.ndarray
    names: tuple[str, ...]
    shares: tuple[float, ...]  # of the training rows
    projection: Projection

    def __post_init__(self) -> None:
        k, width = len(self.names), self.recipe.width
        if not k or self.centres.shape != (k, width) or len(self.shares) != k or len(self.projection.mean) != width:
            raise ValueError("its centres do not match its columns and segments")

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.recipe.variables]

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Scoring the rows")
        prepared = prepare_new(table, self.recipe.variables, self.id, options, complete_only=self.recipe.complete_only)
        matrix, k = self.recipe.matrix(prepared.records), len(self.names)
        labels = nearest_centres(Rows(matrix), self.centres)
        profiles = profile(prepared.variables, prepared.records, self.recipe, labels, k)
        found = Segmentation(
            prepared, self.recipe, matrix, labels, self.centres, list(self.names), profiles, self.projection
        )
        return Outcome(self._findings(found), found.results(), self)

    def _findings(self, found: Segmentation) -> Findings:
        prepared, shares, k = found.prepared, found.profiles.shares, len(self.names)
        checks = [*new_row_checks(prepared), *data_checks(prepared)]
        headings = [
            ("Segment", str),
            ("Name", str),
            ("Rows", "{:,}".format),
            ("Share now", percent),
            ("Share when built", percent),
        ]
        rows = zip(range(1, k + 1), self.names, found.profiles.sizes, shares, self.shares, strict=True)
        most = int(np.abs(shares - self.shares).argmax())
        return Findings(
            study="segment",
            title="Scored rows",
            source=prepared.table.origin.name,
            headline=f"{count(len(found.labels), 'row')} placed in {k} saved segments",
            lead=[
                f"Each row went to the segment whose centre is nearest. The share that changed most is that of "
                f"“{self.names[most]}”, from {percent(self.shares[most])} to {percent(shares[most])}."
            ],
            highlights=[],
            summary=prepared.summary(checks, segments=k),
            checks=checks,
            sections=[
                cards_section(found),
                Section("shifts", "Now and then", [grid("shifts", "Segment sizes", headings, rows)]),
                differences_section(found),
                map_section(found),
                Section("checks", "Checks", [CheckList()]),
                data_section(
                    prepared,
                    self.recipe,
                    ["Caps, logs, scales and the filling of gaps are the saved model's."],
                ),
            ],
            digest=found.digest(),
        )
