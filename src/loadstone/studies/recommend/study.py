"""`recommend`, from ratings to each person's top items."""

from typing import Any

import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import Hyperparameters, LowRankModel, fit_low_rank
from loadstone.studies.extras import TableExtra
from loadstone.studies.outcome import Outcome
from loadstone.studies.recommend.model import PLOT_HINTS, RecommendModel
from loadstone.studies.recommend.ratings import Ratings, codes_of, ratings_of
from loadstone.studies.recommend.report import findings_of
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Table


def _held_out_errors(ratings: Ratings, options: RecommendOptions) -> tuple[Hyperparameters, dict[str, Array]]:
    """The settings, chosen without the test ratings, and each model's errors on those."""
    cells = ratings.cells
    order = np.random.default_rng(options.seed).permutation(len(cells))
    n_tested = len(cells) // (10 if len(cells) > 5000 else 5)
    test, train = cells.take(np.sort(order[:n_tested])), cells.take(np.sort(order[n_tested:]))
    rank, penalty = (None if isinstance(value, str) else value for value in (options.rank, options.penalty))
    settings = choose_settings(train, options.seed, rank=None if rank is None else int(rank), penalty=penalty).settings

    def errors(fit: LowRankModel) -> Array:
        return np.clip(fit.predict(test.rows, test.columns), cells.values.min(), cells.values.max()) - test.values

    plain = choose_settings(train, options.seed, rank=0).settings
    fits = {"ours": fit_low_rank(train, settings, options.seed), "offsets": fit_low_rank(train, plain, options.seed)}
    return settings, {name: errors(fit) for name, fit in fits.items()} | {"mean": train.values.mean() - test.values}


def run(table: Table, options: RecommendOptions) -> Outcome:
    step("Gathering the ratings")
    ratings = ratings_of(table, options)
    step("Choosing the rank and penalty")
    settings, errors = _held_out_errors(ratings, options)
    step("Fitting and recommending")
    values, names = ratings.cells.values, (ratings.columns.get(part, part) for part in ("user", "item"))
    model = RecommendModel(
        next(names),
        next(names),
        tuple(ratings.users),
        tuple(ratings.items),
        fit_low_rank(ratings.cells, settings, options.seed),
        (float(values.min()), float(values.max())),
    )
    advice = model.recommendations(ratings.cells, options.top)
    if ratings.row_items is not None:
        results = model.pair_results(table)
    else:
        firsts = advice.filter(rank=1)
        places = np.full(len(ratings.users) + 1, np.nan)
        places[codes_of(firsts["user"], ratings.users)] = np.arange(len(firsts))
        results = firsts.select("prediction", top_item="item")[
            pl.Series(places[ratings.row_users], nan_to_null=True).cast(pl.UInt32)
        ]
        results = results.with_columns(
            left_out=pl.when(pl.col("top_item").is_null()).then(pl.lit("has rated every item, or has no ID"))
        )
    return Outcome(
        findings=findings_of(table, ratings, model, settings, errors, advice),
        results=table.in_one_partition(results),
        model=model,
        extras={"recommendations": TableExtra(advice)},
        plot_hints=PLOT_HINTS,
    )


def model_type(stored: dict[str, Any]) -> type[RecommendModel]:
    return RecommendModel
