"""The search for a good mixture: many starts, short runs first, and the best continued on all the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import count
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Array, read_only
from loadstone.numerics.distinct import distinct_rows
from loadstone.numerics.mixture.densities import FactoredMixture
from loadstone.numerics.mixture.em import EMRun, MixtureRunner
from loadstone.numerics.mixture.model import CovarianceType, MixtureFit, MixtureSettings, Observations
from loadstone.numerics.mixture.starts import StartingPartitions

_SEARCH_ROWS = 2000
_STARTS = 24
_NUMBER_STARTS = ("scaled", "merged", "whitened", "raw", "half_whitened", "random")
_CATEGORY_STARTS = ("scaled", "random", "seeded", "random")
# Each stage runs so many more rounds, and then keeps this share of the runs.
_STAGES = ((8, 1 / 3), (20, 1 / 3), (100, 0.0))


@dataclass(frozen=True)
class MixtureChoice:
    """The mixture with the lowest BIC among those that are not degenerate, and all that were fitted."""

    best: MixtureFit
    table: tuple[MixtureFit, ...]


def distinct_observations(observations: Observations) -> Observations:
    """Each distinct row that has a value and a weight, once, in an order that the table's does not change."""
    has_value = ~np.isnan(observations.numbers).all(axis=1) | (observations.codes >= 0).any(axis=1)
    counted = np.flatnonzero(has_value & (observations.weights > 0))
    if not len(counted):
        raise DataError("No row has both a value and a weight, so there is nothing to fit a mixture to.")
    cells = np.hstack([observations.numbers[counted] + 0.0, observations.codes[counted]])
    cells[np.isnan(cells)] = np.nan
    distinct = distinct_rows(read_only(np.ascontiguousarray(cells)))
    return observations.take(counted[distinct.firsts], np.bincount(distinct.point_of, observations.weights[counted]))


class MixtureSearch:
    """Searches for mixtures of up to `most_components` on one table, which share their preparation."""

    def __init__(self, observations: Observations, most_components: int, seed: int, effort: float) -> None:
        self.seed, self.effort = seed, effort
        distinct = distinct_observations(observations)
        self.whole = self.sample = MixtureRunner(distinct, most_components)
        size = max(_SEARCH_ROWS, 5 * most_components * (self.whole.p + 2))
        if len(distinct) > size:
            self.sample = MixtureRunner(_systematic_sample(distinct, size, seed), most_components, self.whole.origin)
        self.partitions = StartingPartitions(self.sample.observations)

    def best(self, k: int, settings: MixtureSettings) -> MixtureFit:
        if (available := len(self.whole.observations)) < k:
            raise DataError(
                f"Cannot form {k:,} components: the data has only {count(available, 'distinct row')}. "
                f"Ask for {available:,} or fewer."
            )
        random = np.random.default_rng([self.seed, k])
        n_starts = max(round(_STARTS * self.effort), 1) if k > 1 else 1
        runs = [self._start(number, k, settings, random) for number in range(n_starts)]
        for rounds, kept in _STAGES:
            runs = [self.sample.advance(run, settings, rounds, 1e-5) for run in runs]
            runs.sort(key=lambda run: (is_degenerate(run.mixture, self.whole.n_rows, settings), -run.history[-1]))
            runs = runs[: max(round(len(runs) * kept), 1)]
        run = self.whole.advance(EMRun(runs[0].mixture), settings, settings.max_rounds, settings.tolerance)
        fit = self.whole.finish(run, settings).by_size()
        return replace(fit, degenerate=is_degenerate(run.mixture, self.whole.n_rows, settings))

    def _start(self, number: int, k: int, settings: MixtureSettings, random: np.random.Generator) -> EMRun:
        stop_if_cancelled()
        kinds = _NUMBER_STARTS if self.whole.p else _CATEGORY_STARTS
        kind = kinds[number % len(kinds)]
        if kind == "random" or k == 1:
            labels = self.partitions.at_random(k, random)
        elif kind == "merged":
            labels = self.partitions.merged(k, settings, random)
        elif kind == "seeded":
            labels = self.partitions.kmeans("scaled", k, random, rounds=0)
        else:
            labels = self.partitions.kmeans(kind, k, random)
        # EM never moves a probability off 0, so a start has none.
        smoothed = replace(settings, level_prior=settings.level_prior + 0.1 * self.sample.n_rows / k)
        return self.sample.start(labels, smoothed, k)


def search_mixture(
    observations: Observations, k: int, *, seed: int = 0, effort: float = 1.0, **settings: Any
) -> MixtureFit:
    """The best mixture of k components found, numbered by size.

    `effort` scales the number of starts, and the settings are the fields of `MixtureSettings`.
    """
    with one_blas_thread():
        return MixtureSearch(observations, k, seed, effort).best(k, MixtureSettings(**settings))


def choose_mixture(
    observations: Observations,
    ks: Iterable[int],
    covariances: Iterable[CovarianceType] = ("full",),
    *,
    seed: int = 0,
    effort: float = 1.0,
    **settings: Any,
) -> MixtureChoice:
    """The best by BIC of each number of components with each type of covariance.

    A number above that of the distinct rows is left out of the table.
    """
    ks = sorted(set(ks))
    forms = [MixtureSettings(covariance=covariance, **settings) for covariance in covariances]
    with one_blas_thread():
        search = MixtureSearch(observations, ks[-1], seed, effort)
        possible = [k for k in ks if k <= len(search.whole.observations)] or ks[:1]
        table = tuple(search.best(k, form) for form in forms for k in possible)
    return MixtureChoice(min(table, key=lambda fit: (fit.degenerate, fit.bic)), table)


def is_degenerate(mixture: FactoredMixture, n_rows: float, settings: MixtureSettings) -> bool:
    """Whether a component has emptied, or has lost all variance in a direction in which others have some.

    The likelihood of such a component is limited only by the ridge, so it says nothing about the data.
    """
    if mixture.singular or mixture.shares.min() < min(0.5 / n_rows, 1e-3):
        return True
    if not mixture.p or settings.is_tied or mixture.k == 1:
        return False
    if mixture.is_diagonal:
        variances = mixture.covariances - settings.ridge
        pooled = mixture.shares @ variances
        return bool(((variances < 1e-9 * pooled) & (pooled > 1e-9 * settings.ridge)).any())
    covariances = mixture.covariances - settings.ridge * np.eye(mixture.p)
    pooled = np.tensordot(mixture.shares, covariances, 1)
    scales = np.sqrt(pooled.diagonal() + settings.ridge)
    stacked = np.concatenate([covariances, pooled[None]]) / np.outer(scales, scales)
    ranks = (np.linalg.eigvalsh(stacked) > 1e-9).sum(axis=1)
    return bool(ranks.min() < ranks[-1])


def _systematic_sample(observations: Observations, size: int, seed: int) -> Observations:
    """Rows drawn in proportion to their weights, which then add up to the same total."""
    edges: Array = np.cumsum(observations.weights)
    draws = (np.arange(size) + np.random.default_rng(seed).random(size)) * (edges[-1] / size)
    rows, times = np.unique(np.searchsorted(edges[:-1], draws), return_counts=True)
    return observations.take(rows, times * (edges[-1] / size))
