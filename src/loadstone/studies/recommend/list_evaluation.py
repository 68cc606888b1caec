"""Chooses how lists are ordered, and measures them on held-out rows beside the list of the most popular items."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import Hyperparameters, fit_low_rank
from loadstone.numerics.ranking.accuracy import ListAccuracy, is_ahead
from loadstone.numerics.ranking.choose import RankingSearch
from loadstone.numerics.ranking.histories import Histories, RatingScale
from loadstone.numerics.ranking.lists import top_by_rating
from loadstone.numerics.ranking.ranker import Ranker, RankingSettings
from loadstone.studies.recommend.spec import RecommendOptions

Method = Literal["item-item", "rating", "popular"]
# Past this, predicted ratings are tried only if the item-item model fails, since tuning them again is slow.
_MOST_RATINGS_TRIED = 200_000


@dataclass(frozen=True, kw_only=True)
class ListEvaluation:
    """A method that was chosen without the test rows, and its lists' accuracy on those."""

    method: Method
    settings: RankingSettings | None  # of the item-item model, if that is the method
    tried: tuple[Method, ...]
    scale: RatingScale
    accuracy: ListAccuracy
    popular: ListAccuracy
    length: int  # of the longest list
    is_by_date: bool
    lists_everything: bool  # every list has room for all the items that its owner lacks

    @property
    def beats_popular(self) -> bool:
        return is_ahead(self.accuracy.precisions - self.popular.precisions, 2)


def _rating_settings(train: Histories, options: RecommendOptions) -> Hyperparameters:
    rank = None if options.rank == "auto" else int(options.rank)
    penalty = None if options.penalty == "auto" else options.penalty
    return choose_settings(train.cells, options.seed, rank=rank, penalty=penalty).settings


def _choose(
    train: Histories, scale: RatingScale, options: RecommendOptions
) -> tuple[Method, RankingSettings | Hyperparameters | None, tuple[Method, ...]]:
    """The method, its settings, and those tried. It must lead the popular list by a standard error."""
    if options.lists == "rating":
        return "rating", _rating_settings(train, options), ("rating",)
    search = RankingSearch(train, scale, options.seed)
    trial, popular = search.best_trial(), search.popular_gains()
    is_personal = is_ahead(trial.gains - popular, 1)
    tried: tuple[Method, ...] = ("item-item", "popular")
    if scale.high > scale.low and (len(train.cells) <= _MOST_RATINGS_TRIED or not is_personal):
        settings, tried = _rating_settings(train, options), (*tried, "rating")
        gains = search.rating_gains(settings)
        if gains.sum() > trial.gains.sum() and is_ahead(gains - popular, 1):
            return "rating", settings, tried
    return ("item-item", trial.settings, tried) if is_personal else ("popular", None, tried)


def evaluate_lists(histories: Histories, options: RecommendOptions) -> ListEvaluation:
    scale = RatingScale.of(histories.cells.values)
    train, test = histories.split(np.random.default_rng(options.seed))
    method, settings, tried = _choose(train, scale, options)
    by_popularity = Ranker.fit(train, scale, None)
    popular = by_popularity.top(train, options.top)
    if isinstance(settings, Hyperparameters):
        lists = top_by_rating(
            by_popularity.inputs(train), fit_low_rank(train.cells, settings, options.seed), options.top
        )
    else:
        lists = Ranker.fit(train, scale, settings).top(train, options.top) if settings else popular
    liked = test.cells.take(test.cells.values >= scale.liked)
    n_lacked = train.cells.shape[1] - np.diff(train.starts)[liked.rows]
    return ListEvaluation(
        method=method,
        settings=settings if isinstance(settings, RankingSettings) else None,
        tried=tried,
        scale=scale,
        accuracy=ListAccuracy.of(lists.items, liked),
        popular=ListAccuracy.of(popular.items, liked),
        length=int((lists.items >= 0).sum(axis=1).max()),
        is_by_date=histories.is_dated,
        lists_everything=bool(len(liked) and (n_lacked <= options.top).all()),
    )
