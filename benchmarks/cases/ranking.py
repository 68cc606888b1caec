"""One fit and everyone's top ten. Neither side's tuning is timed: ours is done beforehand, and ALS has its defaults."""

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.case import Case
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.ranking.accuracy import ListAccuracy
from loadstone.numerics.ranking.choose import RankingSearch
from loadstone.numerics.ranking.histories import Histories, RatingScale
from loadstone.numerics.ranking.ranker import Ranker

TASTES, TOP = 24, 10


def _ratings(n_ratings=1_250_000, n_users=6000, n_items=4000):
    """Simulated stars, of which a million are left to learn from. People mostly rate what suits their tastes."""
    random = np.random.default_rng(0)
    strengths = 0.5 * 0.93 ** np.arange(TASTES)
    liking = (random.normal(size=(n_users, TASTES)) * strengths) @ random.normal(size=(TASTES, n_items))
    odds = liking + random.normal(0, 0.8, (n_users, 1)) + random.normal(0, 1.3, n_items)
    chosen = np.argpartition((odds + random.gumbel(size=odds.shape)).ravel(), -n_ratings)[-n_ratings:]
    users, items = np.divmod(chosen, n_items)
    stars = (3 + 0.4 * liking[users, items] + random.normal(0, 0.8, n_ratings)).round().clip(1, 5)
    histories = Histories.of_events(ObservedCells(users, items, stars, odds.shape), np.zeros(n_ratings))
    scale, (train, test) = RatingScale.of(stars), histories.split(random)
    liked = test.cells.take(test.cells.values >= scale.liked)
    return train, liked, scale, RankingSearch(train, scale, 0).best_trial().settings


def _ours(ratings):
    train, liked, scale, settings = ratings
    return ListAccuracy.of(Ranker.fit(train, scale, settings).top(train, TOP).items, liked).precision


def _implicit(ratings):
    from implicit.als import AlternatingLeastSquares

    train, liked, scale, settings = ratings
    matrix = csr_matrix(train.matrix(scale.strengths(train.cells.values, settings.rating_power)))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    with threadpool_limits(1, "blas"):  # as its documentation advises
        model = AlternatingLeastSquares(random_state=0, use_gpu=False)
        model.fit(matrix, show_progress=False)
        items, _ = model.recommend(np.arange(matrix.shape[0]), matrix, TOP)
    return ListAccuracy.of(items.astype(np.int64), liked).precision


CASES = [
    Case(
        "ranking: top ten for everyone, 1,000,000 ratings",
        _ratings,
        _ours,
        {"implicit": _implicit},
        2,
        lambda ours, theirs: ours >= theirs,
    )
]
