"""Fits the models to all the rows, and lists each person's top items."""

from dataclasses import dataclass

import polars as pl

from loadstone.base.progress import step
from loadstone.numerics.completion.fit import fit_low_rank
from loadstone.numerics.ranking.histories import Histories
from loadstone.numerics.ranking.ranker import Ranker
from loadstone.studies.recommend.evaluation import RatingEvaluation, evaluate
from loadstone.studies.recommend.list_evaluation import ListEvaluation, evaluate_lists
from loadstone.studies.recommend.lister import Lister, first_items, top_item_rows
from loadstone.studies.recommend.model import RecommendModel
from loadstone.studies.recommend.ratings import Ratings, ratings_of
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Column, RowResults, Table


@dataclass(frozen=True, kw_only=True)
class RecommenderFit:
    """The ratings or purchases, the model fitted to them, its evaluation, and its lists."""

    table: Table
    ratings: Ratings
    evaluation: RatingEvaluation | None  # purchases have none
    lists: ListEvaluation
    model: RecommendModel
    recommendations: pl.DataFrame
    is_id_chosen: bool  # the user asked for people to be shown by their ID

    def results(self) -> RowResults:
        """For a long table of ratings each pair's prediction, and otherwise the top item of each row's person."""
        if self.ratings.is_long and self.evaluation:
            return self.table.in_one_partition(self.model.pair_results(self.table))
        who = pl.Series([*self.ratings.users, None]).gather(self.ratings.row_users)
        return self.table.in_one_partition(top_item_rows(first_items(self.recommendations), who))


def _readings(table: Table, ratings: Ratings) -> tuple[Column, ...]:
    layout = ratings.layout
    names = (layout.rating, layout.time, layout.signed, layout.status) if layout else ()
    return tuple(table.columns[name] for name in names if name)


def fit_recommender(table: Table, options: RecommendOptions) -> RecommenderFit:
    step("Gathering the ratings")
    ratings = ratings_of(table, options)
    histories, evaluation = ratings.histories, None
    if ratings.is_rated:
        step("Choosing the rank and penalty")
        evaluation = evaluate(ratings.cells, options)
    step("Choosing how to order the lists")
    lists = evaluate_lists(histories, options)
    step("Fitting and recommending")
    lister = Lister(
        ranker=Ranker.fit(histories, lists.scale, lists.settings),
        is_by_rating=lists.method == "rating",
        rating_settings=evaluation.settings if evaluation else None,
        histories=Histories(histories.cells, -histories.ages().astype(float)),
        descriptions=ratings.descriptions,
        top=options.top,
    )
    model = RecommendModel(
        user_column=ratings.columns.get("user", "user"),
        item_column=ratings.columns.get("item", "item"),
        users=tuple(ratings.users),
        items=tuple(ratings.items),
        fit=fit_low_rank(ratings.cells, evaluation.settings, options.seed) if evaluation else None,
        rating_range=(float(ratings.cells.values.min()), float(ratings.cells.values.max())),
        lister=lister,
        layout=ratings.layout,
        readings=_readings(table, ratings),
    )
    return RecommenderFit(
        table=table,
        ratings=ratings,
        evaluation=evaluation,
        lists=lists,
        model=model,
        recommendations=lister.recommendations(histories, model.users, model.items, model.fit, model.rating_range),
        is_id_chosen=bool(options.id),
    )
