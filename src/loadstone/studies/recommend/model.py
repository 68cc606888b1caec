"""Saved tastes. This model holds every person's ID and their place on each dimension."""

import msgspec
import numpy as np
import polars as pl

from loadstone.base.formatting import figure
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.findings.model import Section, judged, report_table
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.fit import LowRankModel
from loadstone.numerics.summaries import Summary
from loadstone.prepare.recipe import require_named
from loadstone.studies.common.data_report import engine_notes
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.common.scoring_report import ScoringReport
from loadstone.studies.outcome import Outcome, PlotHints
from loadstone.studies.recommend.ratings import codes_of
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

_BASES = ["person and item", "the item only: new person", "the person only: new item", "the overall mean: both new"]
_BLOCK_CELLS = 2_000_000
PLOT_HINTS = PlotHints(remarks=("based_on",))


class RecommendModel(msgspec.Struct, frozen=True):
    user_column: str
    item_column: str
    users: tuple[str, ...]
    items: tuple[str, ...]
    fit: LowRankModel
    ends: tuple[float, float]  # of the rating scale

    def __post_init__(self) -> None:
        n, m, rank = len(self.users), len(self.items), self.fit.row_factors.shape[-1:]
        shapes = (
            self.fit.row_offsets.shape,
            self.fit.column_offsets.shape,
            self.fit.row_factors.shape,
            self.fit.column_factors.shape,
        )
        if shapes != ((n,), (m,), (n, *rank), (m, *rank)) or not (n and m and rank):
            raise ValueError("its factors do not match its people and items")

    @property
    def id(self) -> None:
        return None

    @property
    def columns(self) -> list[Column]:
        return [Column(self.user_column, "text"), Column(self.item_column, "text")]

    def predict(self, users: Array, items: Array) -> Array:
        return np.clip(self.fit.predict(users, items), *self.ends)

    def pair_results(self, table: Table) -> pl.DataFrame:
        who, what = table.values(self.user_column), table.values(self.item_column)
        users, items, is_blank = codes_of(who, self.users), codes_of(what, self.items), who.is_null() | what.is_null()
        results = [
            pl.Series("prediction", self.predict(users, items)),
            labels_column(_BASES, (users < 0) + 2 * (items < 0), "based_on"),
        ]
        reasons = pl.Series("left_out", [None, "its person or item is blank"]).gather(is_blank.cast(pl.UInt8))
        return pl.DataFrame([*(column.set(is_blank, None) for column in results), reasons])

    def recommendations(self, rated: ObservedCells, top: int) -> pl.DataFrame:
        """Each person's best items among those that they have not rated. `rated` is sorted by person."""
        fit, top = self.fit, min(top, len(self.items))

        def block(span: slice) -> tuple[Array, Array, Array]:
            scores = fit.row_factors[span] @ fit.column_factors.T + fit.column_offsets
            own = slice(*np.searchsorted(rated.rows, [span.start, span.stop]))
            scores[rated.rows[own] - span.start, rated.columns[own]] = -np.inf
            best = np.sort(np.argpartition(-scores, top - 1, axis=1)[:, :top], axis=1)
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable"), 1)
            users, places = np.nonzero(np.isfinite(np.take_along_axis(scores, best, 1)))
            return users + span.start, places + 1, best[users, places]

        parts = parallel_map(block, row_slices(len(self.users), _BLOCK_CELLS // len(self.items)))
        users, places, items = (np.concatenate(part) for part in zip(*parts, strict=True))
        columns = [
            labels_column(list(self.users), users, "user"),
            pl.Series("rank", places),
            labels_column(list(self.items), items, "item"),
        ]
        return pl.DataFrame([*columns, pl.Series("prediction", self.predict(users, items))])

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Predicting the pairs")
        require_named(table, [self.user_column, self.item_column])
        parts = table.partitions.map(self.pair_results).persist()
        sums = parts.reduce(
            lambda p: [Summary.of(p["prediction"].filter(p["based_on"] == b).to_numpy()) for b in _BASES]
        )
        rows = [
            (basis.capitalize(), own.count, own.mean if own.count else None)
            for basis, own in zip(_BASES, sums, strict=True)
        ]
        used = sum(own.count for own in sums)
        new = used - sums[0].count
        text = (
            f"The person or the item is new in {count(new, 'row')}."
            if new
            else "The model knows every person and item."
        )
        checks = [
            judged(
                "unseen_pairs", not new, text, "Those predictions rest on averages; the based_on column marks them."
            ),
            *engine_notes(table),
        ]
        by_basis = report_table(
            "predictions",
            "What each prediction rests on",
            [("Based on", str), ("Rows", figure), ("Mean prediction", figure)],
            rows,
        )
        report = ScoringReport(
            study="recommend",
            title="Predicted ratings",
            headline=f"Ratings predicted for {count(used, 'pair')}",
            lead="The report made with the model says how far to trust them.",
            summary={"rank": self.fit.row_factors.shape[1]},
            sections=[Section("predictions", "The predictions", [by_basis])],
        )
        findings = report.findings(table, used, [self.user_column, self.item_column], checks)
        return Outcome(findings=findings, results=parts, model=self, plot_hints=PLOT_HINTS)
