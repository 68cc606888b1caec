"""Fits a model to all the ratings, and lists each person's top items."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.numerics.completion.fit import fit_low_rank
from loadstone.studies.recommend.evaluation import RatingEvaluation, evaluate
from loadstone.studies.recommend.model import RecommendModel
from loadstone.studies.recommend.ratings import Ratings, codes_of, ratings_of
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import RowResults, Table


@dataclass(frozen=True, kw_only=True)
class RecommenderFit:
    """The ratings, the model fitted to them, its evaluation, and its lists."""

    table: Table
    ratings: Ratings
    evaluation: RatingEvaluation
    model: RecommendModel
    recommendations: pl.DataFrame
    is_id_chosen: bool  # the user asked for people to be shown by their ID

    def results(self) -> RowResults:
        """For a long table each pair's predicted rating, and for a wide one each person's top item."""
        frame = self.model.pair_results(self.table) if self.ratings.is_long else self._top_items()
        return self.table.in_one_partition(frame)

    def _top_items(self) -> pl.DataFrame:
        firsts, users = self.recommendations.filter(rank=1), self.ratings.users
        places = np.full(len(users) + 1, np.nan)  # the last is for rows with no person, whose code is -1
        places[codes_of(firsts["user"], users)] = np.arange(len(firsts))
        rows = pl.Series(places[self.ratings.row_users], nan_to_null=True).cast(pl.UInt32)
        reason = pl.when(pl.col("top_item").is_null()).then(pl.lit("has rated every item, or has no ID"))
        return firsts.select("prediction", top_item="item")[rows].with_columns(left_out=reason)


def fit_recommender(table: Table, options: RecommendOptions) -> RecommenderFit:
    step("Gathering the ratings")
    ratings = ratings_of(table, options)
    step("Choosing the rank and penalty")
    evaluation = evaluate(ratings.cells, options)
    step("Fitting and recommending")
    model = RecommendModel(
        user_column=ratings.columns.get("user", "user"),
        item_column=ratings.columns.get("item", "item"),
        users=tuple(ratings.users),
        items=tuple(ratings.items),
        fit=fit_low_rank(ratings.cells, evaluation.settings, options.seed),
        rating_range=(float(ratings.cells.values.min()), float(ratings.cells.values.max())),
    )
    return RecommenderFit(
        table=table,
        ratings=ratings,
        evaluation=evaluation,
        model=model,
        recommendations=model.recommendations(ratings.cells, options.top),
        is_id_chosen=bool(options.id),
    )
