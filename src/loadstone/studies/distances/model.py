"""A saved metric: the scales on which distances are measured."""

import typing
from dataclasses import replace

import msgspec
import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import step
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.findings.model import Findings
from loadstone.numerics.pairwise import PairwiseMetric
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.preparation import results_of_whole
from loadstone.studies.common.scoring_report import NewRows
from loadstone.studies.distances.pairs import Distances
from loadstone.studies.distances.report.findings import scoring_findings
from loadstone.studies.distances.spec import MetricName
from loadstone.studies.extras import TableExtra
from loadstone.studies.outcome import Outcome, PlotHints
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class DistanceModel(msgspec.Struct, frozen=True, kw_only=True):
    """A metric, with the recipe that scales its columns. It holds no unit's values."""

    format_version: typing.ClassVar[int] = 2

    recipe: Recipe
    id: str | None
    metric: MetricName
    coverage: float
    origin: str | None
    covariance: np.ndarray | None  # of the scaled numbers, for Mahalanobis's distance
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        covariance, p = self.covariance, len(self.recipe.numbers)
        if (self.recipe.categories and self.metric != "gower") or (covariance is None) == (
            self.metric == "mahalanobis"
        ):
            raise ValueError("its metric does not match its columns")
        if covariance is not None and (covariance.shape != (p, p) or np.linalg.eigvalsh(covariance)[0] <= 0):
            raise ValueError("its covariance is impossible")
        require_baselines(self.baselines, self.recipe.variables)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.recipe.variables]

    def distances(self, prepared: Prepared, origin: str | None) -> Distances:
        recipe, records = self.recipe, prepared.whole.records
        codes = [records.values[category.variable.name] for category in recipe.categories]
        # Levels that the model does not list cannot be compared with each other.
        values = np.column_stack([recipe.scaled_numbers(records), *(np.where(own < 0, np.nan, own) for own in codes)])
        metric = PairwiseMetric(
            name=self.metric,
            is_category=np.arange(values.shape[1]) >= len(recipe.numbers),
            coverage=self.coverage,
            covariance=self.covariance,
        )
        columns = [each.variable.name for each in recipe.steps]
        return Distances(prepared=prepared, metric=metric, values=values, columns=columns, origin=origin)

    def outcome(self, distances: Distances, findings: Findings) -> Outcome:
        return Outcome(
            findings=findings,
            results=results_of_whole(distances.prepared, distances.results),
            model=self,
            extras={"pairs": TableExtra(distances.pairs)},
            plot_hints=PlotHints(remarks=("nearest", "farthest")),
        )

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Measuring on the saved scales")
        variables = self.recipe.variables
        rows = NewRows.of(
            table, options, variables=variables, id_column=self.id, baselines=self.baselines, complete_only=False
        )
        if not rows.prepared.has_whole:
            raise DataError(f"On a cluster, distances take at most {SAMPLE_ROWS:,} rows. Measure these in memory.")
        if rows.prepared.n_rows < 2:
            raise DataError(f"Distances are among the new rows, and {table.origin.name} has only one. Add others.")
        distances = self.distances(rows.prepared, self.origin)
        lacks_origin = self.origin is not None and not distances.is_origin.any()
        if lacks_origin:
            distances = replace(distances, origin=None)
        distances.require_possible()
        return self.outcome(distances, scoring_findings(rows, self.recipe, distances, lacks_origin))
