"""One low-rank fit. Its settings are chosen beforehand on the training cells, and that search is not timed."""

import time
from functools import partial

import numpy as np

from benchmarks.case import Case, Timed
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import fit_low_rank

TASTES = 8


def _ratings(n_ratings, n_users, n_items):
    """One to five stars, with a few items far more often rated than the rest. A tenth is kept for the test."""
    random = np.random.default_rng(0)
    chances = np.outer(random.lognormal(0, 0.7, n_users), random.lognormal(0, 1, n_items)).ravel()
    users, items = np.divmod(random.choice(len(chances), n_ratings, False, chances / chances.sum()), n_items)
    tastes = random.normal(size=(n_users, TASTES))[users] * random.normal(size=(n_items, TASTES))[items]
    levels = random.normal(0, 0.4, n_users)[users] + random.normal(0, 0.4, n_items)[items]
    stars = 3.4 + levels + tastes @ (0.4 * 0.8 ** np.arange(TASTES)) + random.normal(0, 0.7, n_ratings)
    cells = ObservedCells(users, items, stars.round().clip(1, 5), (n_users, n_items))
    is_test = random.random(n_ratings) < 0.1
    train = cells.take(~is_test)
    return train, cells.take(is_test), choose_settings(train).settings


def _rmse(predicted, test):
    return float(np.sqrt(np.mean((np.clip(predicted, 1, 5) - test.values) ** 2)))


def _ours(ratings):
    train, test, settings = ratings
    return _rmse(fit_low_rank(train, settings).predict(test.rows, test.columns), test)


def _surprise(ratings):
    """Only its fit is timed, not its loading or its predictions."""
    import pandas as pd
    from surprise import SVD, Dataset, Reader

    train, test, _ = ratings
    frame = pd.DataFrame({"user": train.rows, "item": train.columns, "rating": train.values})
    trainset = Dataset.load_from_df(frame, Reader()).build_full_trainset()
    start = time.perf_counter()
    model = SVD(random_state=0).fit(trainset)
    seconds = time.perf_counter() - start
    pairs = zip(test.rows.tolist(), test.columns.tolist(), strict=True)
    return Timed(seconds, _rmse([model.predict(*pair).est for pair in pairs], test))


def _case(n_ratings, n_users, n_items):
    return Case(
        f"completion: one fit, {n_ratings:,} ratings",
        partial(_ratings, n_ratings, n_users, n_items),
        _ours,
        {"Surprise": _surprise},
        2,
        lambda ours, theirs: ours <= theirs,
    )


CASES = [_case(70_000, 3000, 1100), _case(1_000_000, 6000, 4000)]
