"""A saved index, and the ranking of units on it."""

from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.blocks.rows import Array
from loadstone.numerics.composite import composite_weights, rank_ranges, ranks_of
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.scoring_report import NewRows
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.report.scoring import scoring_findings
from loadstone.studies.outcome import Outcome
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


def below_coverage(table: Table, variables: list[Variable], coverage: float) -> dict[str, Array]:
    """A mask of the rows that have too few of the indicators, under the reason for leaving them out."""
    known = np.sum([~np.isnan(variable.encode(table)) for variable in variables], axis=0)
    return {"too little data to rank": known < coverage * len(variables) - 1e-9}


class IndexModel(msgspec.Struct, frozen=True, kw_only=True):
    """The recipe, moments and directions of the indicators, from which their weights follow."""

    recipe: Recipe
    id: str | None
    coverage: float
    mean: np.ndarray
    covariance: np.ndarray
    directions: np.ndarray  # -1 where lower is better, else 1
    dimensions: int  # 0 for equal weights
    score_range: tuple[float, float] = msgspec.field(name="ends")  # the composite scores that are 0 and 100
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        p = self.recipe.width
        shapes = self.mean.shape, self.directions.shape, self.covariance.shape
        if self.recipe.categories or shapes != ((p,), (p,), (p, p)):
            raise ValueError("its weights do not match its indicators")
        if (
            not self.score_range[0] < self.score_range[1]
            or self.dimensions < 0
            or np.diag(self.covariance).min() <= 0
            or np.linalg.eigvalsh(self.covariance)[0] < -1e-8
        ):
            raise ValueError("its scale is impossible")
        require_baselines(self.baselines, self.recipe.variables)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.recipe.variables]

    @property
    def weights(self) -> Array:
        return composite_weights(self.covariance, self.directions, self.dimensions)

    def opposed_indicators(self) -> list[str]:
        """Indicators whose weight has the wrong sign; with equal weights, their correlation with the index."""
        effects = self.weights if self.dimensions else self.covariance @ self.weights
        directed = zip(self.recipe.numbers, effects * self.directions, strict=True)
        return [number.variable.name for number, effect in directed if effect < 0]

    def indicator_correlations(self) -> Array:
        """Each indicator's correlation with the index."""
        weights, covariance = self.weights, self.covariance
        return covariance @ weights / np.sqrt(np.diag(covariance) * (weights @ covariance @ weights))

    @property
    def _points_per_unit(self) -> float:
        return 100 / (self.score_range[1] - self.score_range[0])

    def _on_scale(self, scores: Array) -> Array:
        return ((scores - self.score_range[0]) * self._points_per_unit).round(8) + 0.0  # never -0

    def _unranked(self, batch: Batch) -> pl.DataFrame:
        index = pl.DataFrame({"index": self._on_scale(self.recipe.matrix(batch.records) @ self.weights)})
        return index.with_columns(pl.lit(None, pl.Int64).alias(name) for name in ("rank", "rank_best", "rank_worst"))

    def rank(self, prepared: Prepared, seed: int = 0) -> Ranking:
        """The units on this index, ranked among themselves."""
        numbers, weights = self.recipe.scaled_numbers(prepared.whole.records), self.weights
        values, gaps = self.recipe.filled(numbers), np.isnan(numbers)
        unlogged = [number.unscaled(column) for number, column in zip(self.recipe.numbers, values.T, strict=True)]
        scores = values @ weights
        ranges = rank_ranges(
            values=values,
            unlogged=np.column_stack(unlogged),
            gaps=gaps,
            fill=self.recipe.filled,
            covariance=self.covariance,
            directions=self.directions,
            dimensions=self.dimensions,
            seed=seed,
        )
        return Ranking(
            prepared=prepared,
            indicators=[number.variable.label for number in self.recipe.numbers],
            index=self._on_scale(scores),
            ranks=ranks_of(scores),
            ranges=ranges,
            contributions=np.where(gaps, 0, values - self.mean) * weights * self._points_per_unit,
            n_gaps=gaps.sum(axis=1),
        )

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Placing the rows on the saved scale")
        variables = self.recipe.variables
        rows = NewRows.of(
            table,
            options,
            variables=variables,
            id_column=self.id,
            baselines=self.baselines,
            complete_only=self.recipe.complete_only,
            exclude=partial(below_coverage, variables=variables, coverage=self.coverage),
        )
        prepared = rows.prepared
        # Every rank rests on every other row.
        ranking = self.rank(prepared) if prepared.has_whole else None
        findings = scoring_findings(rows, self.recipe, ranking)
        results = ranking.results() if ranking else prepared.row_results(prepared.batches.map(self._unranked))
        return Outcome(findings=findings, results=results, model=self)
