"""A saved index, and the ranking of units on it."""

from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.findings.model import Check, CheckList, Findings, Section
from loadstone.numerics.composite import composite_weights, rank_ranges, ranks_of
from loadstone.prepare.fit import RECIPE_ROWS
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.data_report import data_checks, data_section, new_row_checks
from loadstone.studies.common.drift import Baseline, drift_report, require_baselines
from loadstone.studies.common.preparation import prepare_new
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

    def _unranked(self, part: Prepared) -> pl.DataFrame:
        index = pl.DataFrame({"index": self._on_scale(self.recipe.matrix(part.records) @ self.weights)})
        return index.with_columns(pl.lit(None, pl.Int64).alias(name) for name in ("rank", "rank_best", "rank_worst"))

    def league(self, prepared: Prepared, seed: int = 0) -> League:
        numbers = self.recipe.scaled_numbers(prepared.records)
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
        prepared = prepare_new(
            table,
            variables,
            self.id,
            options,
            complete_only=self.recipe.complete_only,
            bar=partial(too_thin, variables=variables, coverage=self.coverage),
        )
        shifts, checks = drift_report(prepared, self.baselines, options.confirm_units)
        checks = [*checks, *new_row_checks(prepared), *data_checks(prepared)]
        # Every rank rests on every other row, so on a cluster there are ranks only if the sample is the whole.
        league = self.league(prepared) if len(prepared.records) == prepared.n_rows else None
        if league is None:
            text = f"On a cluster at most {RECIPE_ROWS:,} units are ranked, so the rows have their index and no ranks."
            checks.insert(0, Check("not_ranked", "warning", text, "Sort the rows by index, or score them in memory."))
        findings = Findings(
            study="index",
            title="Index, on a saved scale",
            source=table.origin.name,
            headline=f"{count(prepared.n_rows, 'unit')} placed on the saved index",
            lead=[
                "0 and 100 are the lowest and highest units that the index was built on, so a new figure may "
                "fall outside them. Ranks are among these rows."
            ],
            highlights=[],
            summary=prepared.summary(checks),
            checks=checks,
            sections=[
                *([league_section(league)] if league else []),
                Section("shifts", "Now and then", [shifts]),
                Section("checks", "Checks", [CheckList()]),
                data_section(
                    prepared, self.recipe, ["Logs, scales, weights and the filling of gaps are the saved model's."]
                ),
            ],
            digest=league.digest() if league else [],
        )
        return Outcome(
            findings,
            league.results() if league else prepared.on_their_rows(prepared.partitions.map(self._unranked)),
            self,
        )
