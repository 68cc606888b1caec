"""Saved neighbours. Unlike other models, this one holds the training rows themselves."""

from functools import partial
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, percent
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.findings.model import ReportTable, Section, report_table
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.numerics.quantiles import quantile_of_each
from loadstone.prepare.batch import Batch
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.outcome import Outcome
from loadstone.studies.predict.pipeline import Decision, Space
from loadstone.studies.predict.target import Target
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class PredictModel(msgspec.Struct, frozen=True):
    target: Target
    id: str | None
    space: Space
    k: int
    weighting: Literal["uniform", "distance"]
    decision: Decision
    points: np.ndarray
    outcomes: np.ndarray
    row_names: tuple[str, ...]
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        n, m = len(self.row_names), len(self.target.classes)
        width = self.space.project(np.zeros((1, self.space.recipe.width))).shape[1]
        if (self.points.shape, self.outcomes.shape) != ((n, width), (n,)) or not 1 <= self.k <= n:
            raise ValueError("its rows do not match its columns")
        are_codes = self.outcomes.dtype.kind == "i" and 0 <= self.outcomes.min() <= self.outcomes.max() < m
        if (
            (m and not are_codes)
            or len(self.decision.priors) not in (0, m)
            or (self.decision.threshold is not None and m != 2)
        ):
            raise ValueError("its outcomes do not match its classes")
        require_baselines(self.baselines, self.space.recipe.variables)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.space.recipe.variables]

    def _votes(self, with_neighbours: bool, part: Batch) -> tuple[pl.DataFrame, Array, Array | None]:
        """The results, then the mean outcomes and the classes that are called."""
        index, points = NeighbourIndex(self.points, self.space.metric), self.space.place(part.records)
        votes = NeighbourPredictor(index, self.outcomes, len(self.target.classes) or None).votes(
            points, [self.k], (self.weighting,)
        )
        means = votes.means[0, 0]
        called = self.decision.call(means, None if votes.winners is None else votes.winners[0, 0], self.target.positive)
        results = self.target.results(means, called)
        if with_neighbours:
            names = pl.Series(self.row_names).gather(index.query(points, self.k)[1].ravel())
            results = results.with_columns(neighbours=names.reshape((len(points), self.k)).arr.join("; "))
        return results, means, called

    def _table(self, votes: Dataset[tuple[pl.DataFrame, Array, Any]], n_rows: int) -> ReportTable:
        m, levels = len(self.target.classes), (0.1, 0.5, 0.9)
        mean = votes.reduce(lambda part: part[1].sum(axis=0)) / n_rows
        if not m:
            now = [
                quantile_of_each(votes.partitions, lambda part: [(part[1][:, 0], None)], level)[0] for level in levels
            ]
            rows = [
                ("Predicted now", *now, mean[0]),
                ("Training rows", *np.quantile(self.outcomes, levels), self.outcomes.mean()),
            ]
            figures = (
                (name, self.target.variable.show) for name in ("10th percentile", "Median", "90th percentile", "Mean")
            )
            return report_table("predictions", self.target.name, [("Of", str), *figures], rows)
        counts = votes.reduce(lambda part: np.bincount(part[2], minlength=m))
        then = np.bincount(self.outcomes, minlength=m) / len(self.outcomes)
        headings = [
            ("Class", str),
            ("Rows predicted", figure),
            ("Mean probability", percent),
            ("Share in training", percent),
        ]
        return report_table(
            "predictions",
            self.target.name,
            headings,
            zip(self.target.classes, counts, mean, then, strict=True),
        )

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Finding each row's neighbours")
        recipe = self.space.recipe
        rows = NewRows.of(
            table,
            options,
            variables=recipe.variables,
            id_column=self.id,
            baselines=self.baselines,
            complete_only=recipe.complete_only,
        )
        prepared = rows.prepared
        votes = prepared.batches.map(partial(self._votes, options.neighbours)).persist()
        predicted = self._table(votes, prepared.n_rows)
        ties = "Rows that tie with the last listed neighbour share its vote, though they are not listed."
        report = ScoringReport(
            study="predict",
            headline=f"{self.target.name} predicted for {count(prepared.n_rows, 'row')}",
            lead=f"Each prediction comes from the {self.k} most similar of the model's {len(self.points):,} rows. "
            "The report made with the model says how far to trust them.",
            summary={"k": self.k},
            checks=[Check("tied_neighbours", "note", ties)] if options.neighbours else [],
            sections=[Section("predictions", "The predictions", [predicted, rows.shifts])],
            digest=[f"{row[0]}: {predicted.columns[1].lower()} {row[1]}" for row in predicted.shown[:10]]
            if self.target.classes
            else [],
        )
        findings = rows.findings(report, recipe, "Caps, logs, scales and the filling of gaps are the saved model's.")
        return Outcome(findings=findings, results=prepared.row_results(votes.map(lambda part: part[0])), model=self)
