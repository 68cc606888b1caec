"""Saved components: scoring rows, and rebuilding them from their scores."""

from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array
from loadstone.findings.model import Findings
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.drift import Baseline, drift_report, require_baselines
from loadstone.studies.common.preparation import labels_column, prepare_new
from loadstone.studies.common.scoring_report import scored_findings
from loadstone.studies.outcome import Outcome, beside_table
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


def _among_cells(table: Table, rebuilt: pl.DataFrame) -> pl.DataFrame:
    """The other columns stay as they came."""
    placed = {table.find(column.name): column for column in rebuilt}
    return pl.DataFrame([placed[c.name].alias(c.name) if c.name in placed else c for c in table.cells])


class ComponentModel(msgspec.Struct, frozen=True):
    recipe: Recipe
    id: str | None
    names: tuple[str, ...]
    mean: np.ndarray
    axes: np.ndarray  # prepared columns x components: the eigenvectors
    turn: np.ndarray  # from plain scores to those handed over
    denoise: bool
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        k, width = len(self.names), self.recipe.width
        if not k or (self.mean.shape, self.axes.shape, self.turn.shape) != ((width,), (width, k), (k, k)):
            raise ValueError("its axes do not match its columns and components")
        require_baselines(self.baselines, self.recipe.variables)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.recipe.variables]

    @property
    def codes(self) -> list[str]:
        return [f"PC{number + 1}" for number in range(len(self.names))]

    def plain_scores(self, matrix: Array) -> Array:
        return (matrix - self.mean) @ self.axes

    def rebuilt(self, matrix: Array) -> Array:
        return self.plain_scores(matrix) @ self.axes.T + self.mean

    def residuals(self, prepared: Prepared, matrix: Array) -> Array:
        """What the components miss of each prepared value. A gap is NaN."""
        residuals = matrix - self.rebuilt(matrix)
        for name, place in self.recipe.places().items():
            residuals[np.isnan(prepared.records.values[name]), place] = np.nan
        return residuals

    def score(self, prepared: Prepared, matrix: Array) -> pl.DataFrame:
        scores = pl.DataFrame(self.plain_scores(matrix) @ self.turn, self.codes, orient="row")
        errors = np.sqrt(np.nanmean(self.residuals(prepared, matrix) ** 2, axis=1))
        return scores.with_columns(reconstruction_error=errors)

    def _scores(self, part: Prepared) -> pl.DataFrame:
        return self.score(part, self.recipe.matrix(part.records))

    def scores(self, prepared: Prepared, matrix: Array) -> Partitions[pl.DataFrame]:
        return prepared.in_parts(self.score(prepared, matrix), self._scores).persist()

    def _denoised(self, spellings: dict[str, list[str]], prepared: Prepared) -> pl.DataFrame:
        """Each analysed column rebuilt, in its own units."""
        rebuilt, places = self.rebuilt(self.recipe.matrix(prepared.records)), self.recipe.places()
        variables, columns = {variable.name: variable for variable in prepared.variables}, []
        for number in self.recipe.numbers:
            variable = variables[number.variable.name]
            values = pl.Series(variable.name, number.unscaled(rebuilt[:, places[variable.name].start]))
            if variable.reference:
                values = (
                    (pl.Series([variable.reference]).cast(pl.Int32).item() - values.round())
                    .cast(pl.Int32)
                    .cast(pl.Date)
                )
            columns.append(values)
        for category in self.recipe.categories:
            name, factors = category.variable.name, np.array(category.factors)
            shares = rebuilt[:, places[name]] / np.where(factors > 0, factors, np.inf) + category.shares
            columns.append(labels_column(spellings[name], shares.argmax(axis=1), name))
        return pl.DataFrame(columns)

    def outcome(self, prepared: Prepared, scores: Partitions[pl.DataFrame], findings: Findings) -> Outcome:
        denoised = None
        if self.denoise:
            variables, table = [category.variable for category in self.recipe.categories], prepared.table
            (spellings,) = table.partitions.select([0]).collect(
                lambda part: {v.name: v.spellings_in(part) for v in variables}
            )
            rebuilt = prepared.on_their_rows(
                prepared.partitions.map(partial(self._denoised, spellings)), with_reasons=False
            )
            denoised = beside_table(table, rebuilt, _among_cells)
        return Outcome(findings, prepared.on_their_rows(scores), self, denoised)

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Scoring the rows")
        prepared = prepare_new(table, self.recipe.variables, self.id, options, complete_only=self.recipe.complete_only)
        shifts = drift_report(prepared, self.baselines, options.confirm_units)
        matrix = self.recipe.matrix(prepared.records)
        scores, names = self.scores(prepared, matrix), dict(zip(self.codes, self.names, strict=True))
        return self.outcome(
            prepared,
            scores,
            scored_findings("components", "component", prepared, scores, names, self.recipe, shifts),
        )
