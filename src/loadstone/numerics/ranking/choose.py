"""The settings of the item-item model that put the most liked held-out items near the top of the lists."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.fit import Hyperparameters, fit_low_rank
from loadstone.numerics.ranking.accuracy import ListAccuracy, is_ahead
from loadstone.numerics.ranking.ease import ItemRegressions, ItemWeights
from loadstone.numerics.ranking.histories import Histories, RatingScale
from loadstone.numerics.ranking.lists import top_by_rating, top_by_weights
from loadstone.numerics.ranking.ranker import RankingSettings, like_counts, regressions_of

# Lists are judged to this depth, with later places discounted, which is steadier than the precision of a short list.
_DEPTH = 20
TUNING_ITEMS = 3000
# A small table without dates is split several times, until enough cells have been held out.
_MOST_FOLDS, _ENOUGH_CELLS = 4, 100_000
_PENALTY_STEP, _MOST_STEPS = 2.0, 8
# Powers of the rating, each with one of the item's share of likes, which makes up for what a low power ignores.
_RATING_POWERS = ((2.0, 0.0), (0.0, 0.5), (1.0, 0.25), (4.0, 0.0))
# These need no new fit. Each is taken only for a gain of half a standard error.
_ADJUSTMENTS = {"half_life": (30.0, 10.0, 3.0), "approval_power": (0.0, 0.5, 1.0), "popularity_power": (-0.15, 0.15)}
_LEAST_ERRORS = 0.5


class Trial(NamedTuple):
    """Some settings, their weights in each fold, and each person's gain on the held-out cells."""

    settings: RankingSettings
    weights: list[ItemWeights]
    gains: Array


class _Fold:
    """One split, with what all trials on it share."""

    def __init__(self, histories: Histories, scale: RatingScale, random: np.random.Generator) -> None:
        self.kept, held = histories.split(random)
        self.scale, self.liked = scale, held.cells.take(held.cells.values >= scale.liked)
        self.popularity = like_counts(self.kept, scale)
        self._latest: tuple[float, ItemRegressions] | None = None

    def fit(self, settings: RankingSettings) -> ItemWeights:
        if self._latest is None or self._latest[0] != settings.rating_power:
            self._latest = settings.rating_power, regressions_of(self.kept, self.scale, settings.rating_power)
        return self._latest[1].fit(settings.penalty)

    def gains(self, settings: RankingSettings, weights: ItemWeights | None) -> Array:
        weights = weights and weights.scaled(settings.item_factors(self.kept, self.scale))
        lists = top_by_weights(settings.inputs(self.kept, self.scale), weights, self.popularity, _DEPTH)
        return ListAccuracy.of(lists.items, self.liked).gains


def _common_items(histories: Histories) -> Histories:
    """Only the most common items of a large catalogue, if they make up most of the cells."""
    counts, cells = histories.item_counts(), histories.cells
    common = np.sort(np.argsort(-counts, kind="stable")[:TUNING_ITEMS])
    if len(common) == len(counts) or 2 * counts[common].sum() < len(cells):
        return histories
    is_kept = np.isin(cells.columns, common)
    kept, shape = cells.take(is_kept), (cells.shape[0], len(common))
    return Histories(
        ObservedCells(kept.rows, common.searchsorted(kept.columns), kept.values, shape), histories.times[is_kept]
    )


class RankingSearch:
    """Validation splits of some histories, and the gains that ways of ranking reach on them."""

    def __init__(self, histories: Histories, scale: RatingScale, seed: int) -> None:
        self.histories, self.scale, self.seed = _common_items(histories), scale, seed
        n_folds = 1 if histories.is_dated else min(_MOST_FOLDS, -(-_ENOUGH_CELLS // len(histories.cells)))
        random = np.random.default_rng([seed, 1])
        self.folds = [_Fold(self.histories, scale, random) for _ in range(n_folds)]

    def popular_gains(self) -> Array:
        return np.concatenate([fold.gains(RankingSettings(penalty=np.inf), None) for fold in self.folds])

    def rating_gains(self, settings: Hyperparameters) -> Array:
        """The gains of lists in order of a low-rank model's predictions."""

        def gains(fold: _Fold) -> Array:
            had = fold.kept.matrix(np.ones(len(fold.kept.cells)))
            lists = top_by_rating(had, fit_low_rank(fold.kept.cells, settings, self.seed), _DEPTH)
            return ListAccuracy.of(lists.items, fold.liked).gains

        return np.concatenate(list(map(gains, self.folds)))

    def best_trial(self) -> Trial:
        """A coordinate search: the penalty, then how ratings count, then the adjustments."""
        is_rated = self.scale.high > self.scale.low
        powers = _RATING_POWERS if is_rated else ((0.0, 0.0),)
        counts = self.histories.item_counts()
        # The best penalty grows with the count of a typical cell's item.
        first = 6 * np.sqrt(np.square(counts, dtype=float).sum() / counts.sum()) * self._unit(powers[0][0])
        best = self._tune_penalty(self._fitted(RankingSettings(penalty=float(first), rating_power=powers[0][0])))
        start = best.settings
        for power, approval in powers[1:]:
            penalty = start.penalty * self._unit(power) / self._unit(start.rating_power)
            trial = self._fitted(replace(start, rating_power=power, approval_power=approval, penalty=penalty))
            best = trial if trial.gains.sum() > best.gains.sum() else best
        applies = {"half_life": self.histories.is_dated, "approval_power": is_rated, "popularity_power": True}
        for name in filter(applies.__getitem__, _ADJUSTMENTS):
            changes: list[dict[str, Any]] = [{name: value} for value in _ADJUSTMENTS[name]]
            trials = [self._judged(replace(best.settings, **change), best.weights) for change in changes]
            trial = max(trials, key=lambda trial: trial.gains.sum())
            best = trial if is_ahead(trial.gains - best.gains, _LEAST_ERRORS) else best
        return best if best.settings == start else self._tune_penalty(best)

    def _unit(self, rating_power: float) -> float:
        """The mean square of the inputs, which is the penalty's unit."""
        return float(np.square(self.scale.strengths(self.histories.cells.values, rating_power)).mean())

    def _fitted(self, settings: RankingSettings) -> Trial:
        return self._judged(settings, parallel_map(lambda fold: fold.fit(settings), self.folds))

    def _judged(self, settings: RankingSettings, weights: list[ItemWeights]) -> Trial:
        gains = [fold.gains(settings, own) for fold, own in zip(self.folds, weights, strict=True)]
        return Trial(settings, weights, np.concatenate(gains))

    def _tune_penalty(self, first: Trial) -> Trial:
        """Raise the penalty for as long as that helps, or else lower it."""
        best = first
        for step in (_PENALTY_STEP, 1 / _PENALTY_STEP):
            for _ in range(_MOST_STEPS):
                trial = self._fitted(replace(best.settings, penalty=best.settings.penalty * step))
                if not is_ahead(trial.gains - best.gains, _LEAST_ERRORS):
                    break
                best = trial
            if best is not first:
                break
        return best
