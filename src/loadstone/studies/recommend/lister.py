"""The part of a saved model that makes lists. It holds every person's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.completion.fit import Hyperparameters, LowRankModel
from loadstone.numerics.ranking.histories import Histories
from loadstone.numerics.ranking.lists import (
    N_REASONS,
    TopLists,
    reasons_by_factors,
    reasons_by_weights,
    top_by_rating,
)
from loadstone.numerics.ranking.ranker import Ranker
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.recommend.ratings import codes_of

_BASES = ["popularity", "their items", "predicted rating"]


@dataclass(frozen=True, kw_only=True)
class _Lists:
    top: TopLists
    reasons: Array
    bases: Array


class Lister(msgspec.Struct, frozen=True, kw_only=True):
    """How lists are made, and the histories of the people that the model knows."""

    ranker: Ranker
    is_by_rating: bool  # predicted ratings order the lists, not the ranker
    rating_settings: Hyperparameters | None
    histories: Histories  # whose times only keep the order
    descriptions: dict[str, str]
    top: int

    def check(self, shape: tuple[int, int], has_ratings: bool) -> None:
        """Raise unless it fits a model with so many people and items."""
        weights, settings = self.ranker.weights, self.ranker.settings
        fits = self.histories.cells.shape == shape and self.ranker.popularity.shape == shape[1:]
        fits = fits and (weights is None) == (settings is None) and (not weights or len(weights.starts) == shape[1] + 1)
        has_all = has_ratings == (self.rating_settings is not None) and (has_ratings or not self.is_by_rating)
        if not (fits and has_all and self.top > 0):
            raise ValueError("its lists do not match its people and items")

    def recommendations(
        self,
        histories: Histories,
        users: Sequence[str],
        items: Sequence[str],
        tastes: LowRankModel | None,
        rating_range: tuple[float, float],
    ) -> pl.DataFrame:
        """A list for each of these people, who are the rows of `histories` and of `tastes`."""
        lists = self._lists(histories, tastes)
        people, places = listed = np.nonzero(lists.top.items >= 0)
        chosen = lists.top.items[listed]
        predictions = np.clip(tastes.predict(people, chosen), *rating_range) if tastes else np.full(len(people), np.nan)
        shown = pl.Series([*(self.descriptions.get(item, item) for item in items), None], dtype=pl.String)
        reasons = pl.DataFrame({str(i): shown.gather(lists.reasons[listed][:, i]) for i in range(N_REASONS)})
        columns = [
            labels_column(list(users), people, "user"),
            pl.Series("rank", places + 1),
            labels_column(list(items), chosen, "item"),
            pl.Series("prediction", predictions, nan_to_null=True),
            *([shown.gather(chosen).alias("description")] if self.descriptions else []),
            pl.Series("score", lists.top.scores[listed]),
            labels_column(_BASES, lists.bases[listed], "based_on"),
            reasons.select(
                because=pl.concat_str(pl.all(), separator="; ", ignore_nulls=True).replace("", None)
            ).to_series(),
        ]
        return pl.DataFrame(columns)

    def _lists(self, histories: Histories, tastes: LowRankModel | None) -> _Lists:
        had = self.ranker.inputs(histories)
        if tastes and self.is_by_rating:
            top, cells = top_by_rating(had, tastes, self.top), histories.cells
            offsets = replace(
                tastes, row_factors=tastes.row_factors[:, :0], column_factors=tastes.column_factors[:, :0]
            )
            # An item that they disliked also moves their tastes, but is no reason that anyone would give.
            surprises = np.maximum(cells.values - offsets.predict(cells.rows, cells.columns), 0)
            reasons = reasons_by_factors(histories.matrix(surprises), tastes.column_factors, top.items)
            return _Lists(top=top, reasons=reasons, bases=np.full(top.items.shape, 2))
        top = self.ranker.top(histories, self.top)
        is_personal = top.scores > 0
        if weights := self.ranker.weights:
            reasons = reasons_by_weights(had, weights, np.where(is_personal, top.items, -1))
        else:
            reasons = np.full((*top.items.shape, N_REASONS), -1)
        return _Lists(top=top, reasons=reasons, bases=is_personal.astype(np.int64))


def first_items(recommendations: pl.DataFrame) -> pl.DataFrame:
    """Each person's top item, with its predicted rating if there are ratings."""
    firsts = recommendations.filter(rank=1).select("user", "prediction", top_item="item")
    return firsts.drop("prediction") if 0 < firsts["prediction"].null_count() == len(firsts) else firsts


def top_item_rows(firsts: pl.DataFrame, who: pl.Series) -> pl.DataFrame:
    """For each row, the top item of its person."""
    places = codes_of(who, firsts["user"].to_list())
    rows = pl.Series(np.where(places < 0, np.nan, places), nan_to_null=True).cast(pl.UInt32)
    reason = "has rated every item, or has no ID" if "prediction" in firsts else "its person is blank, or has no list"
    return firsts.drop("user")[rows].with_columns(left_out=pl.when(pl.col("top_item").is_null()).then(pl.lit(reason)))
