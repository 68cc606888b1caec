"""A saved index, and the ranking of units on it."""

from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.checks import Check
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.blocks.rows import Array
from loadstone.findings.model import Section
from loadstone.numerics.composite import composite_weights, rank_ranges, ranks_of
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.index.league import League, league_section
from loadstone.studies.outcome import Outcome
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


def too_thin(table: Table, variables: list[Variable], coverage: float) -> dict[str, Array]:
    known = np.sum([~np.isnan(variable.encode(table)) for variable in variables], axis=0)
    return {"too little data to rank": known < coverage * len(variables) - 1e-9}


class IndexModel(msgspec.Struct, frozen=True):
    recipe: Recipe
    id: str | None
    coverage: float
    mean: np.ndarray
    covariance: np.ndarray
    directions: np.ndarray
    dimensions: int  # 0 for equal weights
    ends: tuple[float, float]  # the composite scores that are 0 and 100
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        p = self.recipe.width
        if self.recipe.categories or (self.mean.shape, self.directions.shape, self.covariance.shape) != (
            (p,),
            (p,),
            (p, p),
        ):
            raise ValueError("its weights do not match its indicators")
        if (
            not self.ends[0] < self.ends[1]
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

    def _on_scale(self, scores: Array) -> Array:
        return ((scores - self.ends[0]) * (100 / (self.ends[1] - self.ends[0]))).round(8) + 0.0

    def _unranked(self, part: Batch) -> pl.DataFrame:
        index = pl.DataFrame({"index": self._on_scale(self.recipe.matrix(part.records) @ self.weights)})
        return index.with_columns(pl.lit(None, pl.Int64).alias(name) for name in ("rank", "rank_best", "rank_worst"))

    def league(self, prepared: Prepared, seed: int = 0) -> League:
        numbers = self.recipe.scaled_numbers(prepared.whole.records)
        values, per_point = self.recipe.filled(numbers), 100 / (self.ends[1] - self.ends[0])
        untamed = np.column_stack(
            [step.unscaled(column) for step, column in zip(self.recipe.numbers, values.T, strict=True)]
        )
        scores = values @ self.weights
        return League(
            prepared,
            [step.variable.label for step in self.recipe.numbers],
            self._on_scale(scores),
            ranks_of(scores),
            rank_ranges(
                values,
                untamed,
                np.isnan(numbers),
                self.recipe.filled,
                self.covariance,
                self.directions,
                self.dimensions,
                seed,
            ),
            np.where(np.isnan(numbers), 0, values - self.mean) * self.weights * per_point,
            np.isnan(numbers).sum(axis=1),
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
            exclude=partial(too_thin, variables=variables, coverage=self.coverage),
        )
        prepared = rows.prepared
        # Every rank rests on every other row.
        league = self.league(prepared) if prepared.has_whole else None
        text = f"On a cluster at most {SAMPLE_ROWS:,} units are ranked, so the rows have their index and no ranks."
        report = ScoringReport(
            study="index",
            title="Index, on a saved scale",
            headline=f"{count(prepared.n_rows, 'unit')} placed on the saved index",
            lead="0 and 100 are the lowest and highest units that the index was built on, so a new figure may "
            "fall outside them. Ranks are among these rows.",
            checks=[]
            if league
            else [Check("not_ranked", "warning", text, "Sort the rows by index, or score them in memory.")],
            sections=[*([league_section(league)] if league else []), Section("shifts", "Now and then", [rows.shifts])],
            digest=league.digest() if league else [],
        )
        findings = rows.findings(
            report, self.recipe, "Logs, scales, weights and the filling of gaps are the saved model's."
        )
        results = league.results() if league else prepared.row_results(prepared.batches.map(self._unranked))
        return Outcome(findings=findings, results=results, model=self)
