"""Saved tastes. This model holds every person's ID and their place on each dimension."""

import msgspec
import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.fit import LowRankModel
from loadstone.numerics.summaries import Summary
from loadstone.schema.columns.required import require_columns
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.outcome import Outcome, PlotHints
from loadstone.studies.recommend.ratings import codes_of
from loadstone.studies.recommend.report.scoring import scoring_findings
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

_BASES = ["person and item", "the item only: new person", "the person only: new item", "the overall mean: both new"]
_BLOCK_CELLS = 2_000_000
PLOT_HINTS = PlotHints(remarks=("based_on",))


class RecommendModel(msgspec.Struct, frozen=True, kw_only=True):
    """A low-rank model of ratings, with the names of its people and items."""

    user_column: str
    item_column: str
    users: tuple[str, ...]
    items: tuple[str, ...]
    fit: LowRankModel
    rating_range: tuple[float, float] = msgspec.field(name="ends")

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
        """The predicted ratings of these pairs of codes, where -1 is a new person or item."""
        return np.clip(self.fit.predict(users, items), *self.rating_range)

    def pair_results(self, table: Table) -> pl.DataFrame:
        """Each row's predicted rating, and what it rests on."""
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
            theirs = slice(*np.searchsorted(rated.rows, [span.start, span.stop]))
            scores[rated.rows[theirs] - span.start, rated.columns[theirs]] = -np.inf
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
        require_columns(table, [self.user_column, self.item_column])
        results = table.partitions.map(self.pair_results).persist()
        summaries = results.reduce(
            lambda frame: [Summary.of(frame["prediction"].filter(frame["based_on"] == b).to_numpy()) for b in _BASES]
        )
        findings = scoring_findings(
            table,
            dict(zip(_BASES, summaries, strict=True)),
            columns=[self.user_column, self.item_column],
            rank=self.fit.row_factors.shape[1],
        )
        return Outcome(findings=findings, results=results, model=self, plot_hints=PLOT_HINTS)
