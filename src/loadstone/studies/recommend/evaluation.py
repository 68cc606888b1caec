"""Chooses a low-rank model's settings, and measures its errors on held-out ratings beside two baselines."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import Hyperparameters, fit_low_rank
from loadstone.studies.recommend.spec import RecommendOptions

_LEAST_GAIN = 0.005  # as a share of the error of guessing the mean


@dataclass(frozen=True)
class RatingEvaluation:
    """Settings that were chosen without the test ratings, and the errors on those."""

    settings: Hyperparameters
    errors: dict[str, Array]  # of the "model", of "offsets" alone, and of the "mean"

    def rmse(self, name: str) -> float:
        return float(np.sqrt((self.errors[name] ** 2).mean()))

    def mae(self, name: str) -> float:
        return float(np.abs(self.errors[name]).mean())

    def beats(self, baseline: str) -> bool:
        """Whether the model's squared errors are lower than a baseline's by over two standard errors."""
        gains = self.errors[baseline] ** 2 - self.errors["model"] ** 2
        return self.is_below(baseline) and bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))

    def is_below(self, baseline: str) -> bool:
        """Whether the model's error is lower than a baseline's by enough to matter, be it by chance or not."""
        return self.rmse(baseline) - self.rmse("model") > _LEAST_GAIN * self.rmse("mean")

    @property
    def is_personal(self) -> bool:
        """Whether tastes add to the offsets."""
        return self.settings.rank > 0 and self.beats("offsets")


def evaluate(cells: ObservedCells, options: RecommendOptions) -> RatingEvaluation:
    order = np.random.default_rng(options.seed).permutation(len(cells))
    n_test = len(cells) // (10 if len(cells) > 5000 else 5)
    test, train = cells.take(np.sort(order[:n_test])), cells.take(np.sort(order[n_test:]))
    rank = None if options.rank == "auto" else int(options.rank)
    penalty = None if options.penalty == "auto" else options.penalty
    settings = choose_settings(train, options.seed, rank=rank, penalty=penalty).settings
    offsets_only = choose_settings(train, options.seed, rank=0).settings

    def errors(of: Hyperparameters) -> Array:
        y_pred = fit_low_rank(train, of, options.seed).predict(test.rows, test.columns)
        return np.clip(y_pred, cells.values.min(), cells.values.max()) - test.values

    return RatingEvaluation(
        settings,
        {"model": errors(settings), "offsets": errors(offsets_only), "mean": train.values.mean() - test.values},
    )
