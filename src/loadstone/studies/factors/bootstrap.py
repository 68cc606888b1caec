"""Bootstrap intervals for the loadings."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.memo import memoized
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.correlations.estimate import weighted_correlator
from loadstone.numerics.correlations.validity import smoothed, to_correlations
from loadstone.numerics.factors.retention import wishart_factors
from loadstone.numerics.factors.solution import FactorSolution, refitted_patterns
from loadstone.studies.factors.source import FactorInput
from loadstone.studies.factors.spec import CorrelationOptions, LoadingOptions

BOOTSTRAP_ROWS = 10_000
USUAL_RESAMPLES, MOST_RESAMPLED_ITEMS = 200, 100
_BATCH = 50


@dataclass(frozen=True, kw_only=True)
class LoadingIntervals:
    """The ends of each loading's 95% interval, as items x factors."""

    low: Array
    high: Array
    resamples: int  # that could be analysed

    def with_signs(self, signs: Array) -> "LoadingIntervals":
        """The intervals once each factor is multiplied by its sign."""
        ends = self.low * signs, self.high * signs
        return LoadingIntervals(low=np.minimum(*ends), high=np.maximum(*ends), resamples=self.resamples)


def resample_share(source: FactorInput) -> float:
    """The share of the rows in each resample. Deviations are scaled by its root."""
    return min(1.0, BOOTSTRAP_ROWS / source.n) if source.responses else 1.0


class CorrelationResampler:
    """Draws correlation matrices as other samples might have given them."""

    def __init__(self, source: FactorInput) -> None:
        self._source, self._responses = source, source.responses
        if self._responses:
            self._values = self._responses.analysed[:SAMPLE_ROWS]
            self._weights = self._responses.prepared.sample.records.head(SAMPLE_ROWS).weights
            self._of_all = weighted_correlator(self._values, source.correlation, source.missing)
            self._offset: Array | float = 0.0
            if self._responses.prepared.n_rows > SAMPLE_ROWS:  # the resamples must scatter about all the rows' figures
                of_sample = self._of_all(np.ones(SAMPLE_ROWS) if self._weights is None else self._weights)
                self._offset = np.nan_to_num(self._responses.correlations.matrix - of_sample)

    def draw(self, random: np.random.Generator) -> Array:
        source = self._source
        if self._responses is None:  # without rows, normal theory stands in
            root = np.linalg.cholesky(source.matrix) @ wishart_factors(source.n, len(source.names), 1, random)[0]
            return to_correlations(root @ root.T)
        values, size = self._values, round(source.n * resample_share(source))
        if self._weights is None:
            rows = random.integers(len(values), size=size)
        else:
            rows = random.choice(len(values), size, p=self._weights / self._weights.sum())
        if len(values) > 2 * size:
            return weighted_correlator(values[rows], source.correlation, source.missing)(np.ones(size)) + self._offset
        return self._of_all(np.bincount(rows, minlength=len(values)).astype(np.float64)) + self._offset


def resamples_wanted(source: FactorInput, options: LoadingOptions) -> int:
    if isinstance(options.bootstrap, int):
        return options.bootstrap
    return USUAL_RESAMPLES if len(source.names) <= MOST_RESAMPLED_ITEMS else 0


def loading_intervals(
    source: FactorInput, solution: FactorSolution, resamples: int, options: LoadingOptions
) -> LoadingIntervals | None:
    """Percentile intervals, or None if too few resamples could be analysed.

    Each batch has its own seed, so the thread count changes nothing.
    """
    resampler, pattern = CorrelationResampler(source), solution.factors.pattern

    def draw(span: slice, given: CorrelationOptions) -> Array:
        random, matrices = np.random.default_rng([given.seed, span.start]), []
        for _ in range(span.stop - span.start):
            stop_if_cancelled()
            with np.errstate(all="ignore"):
                matrices.append(resampler.draw(random))
        return np.array([matrix for matrix in matrices if np.isfinite(matrix).all()])

    def refit(span: slice) -> Array:
        usable = memoized(
            ("resamples", span.start), partial(draw, span), options.narrowed(CorrelationOptions), given=span.stop
        )
        if solution.method == "ml":  # only the likelihood needs a valid matrix
            usable = np.array([smoothed(matrix)[0] for matrix in usable])
        try:
            return refitted_patterns(usable, solution) if len(usable) else np.empty((0, *pattern.shape))
        except np.linalg.LinAlgError:  # a factor vanished in some resample
            return np.empty((0, *pattern.shape))

    with one_blas_thread():
        patterns = np.concatenate(parallel_map(refit, row_slices(resamples, _BATCH)))
    if len(patterns) < max(resamples / 2, 2):
        return None
    low, high = np.quantile(patterns - pattern, [0.025, 0.975], axis=0) * np.sqrt(resample_share(source)) + pattern
    return LoadingIntervals(low=low, high=high, resamples=len(patterns))
