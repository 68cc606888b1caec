"""Every figure of a factor analysis, before any of it is put into words."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.memo import reused
from loadstone.base.progress import step, stop_if_cancelled
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.correlations.validity import smoothed
from loadstone.numerics.factors.adequacy import Adequacy, adequacy
from loadstone.numerics.factors.extraction import ledermann_bound
from loadstone.numerics.factors.fit import fit_indices
from loadstone.numerics.factors.scores import determinacy, score_weights
from loadstone.numerics.factors.solution import FactorSolution, refitted_patterns, solve
from loadstone.studies.common.labels import override_labels
from loadstone.studies.factors.number import Number, choose_number
from loadstone.studies.factors.scales import Scale, scales_of
from loadstone.studies.factors.source import SOLVING, Resampler, Source
from loadstone.studies.factors.spec import FactorOptions

USUAL_RESAMPLES, MOST_RESAMPLED_ITEMS = 200, 100
_BATCH = 50


@dataclass(frozen=True)
class Intervals:
    low: Array
    high: Array
    resamples: int  # that could be analysed


@dataclass(frozen=True)
class Analysis:
    source: Source
    adequacy: Adequacy
    number: Number
    solution: FactorSolution
    fit: dict[str, float]
    judged_fit: dict[str, float]  # the same, except that with polychoric correlations it is Pearson's
    fits_badly: bool
    neighbours: list[FactorSolution]  # one factor fewer and more, if it fits badly
    scales: list[Scale]
    notes: list[str]
    weights: Array
    determinacy: Array
    intervals: Intervals | None

    @property
    def k(self) -> int:
        return self.number.k

    @property
    def pattern(self) -> Array:
        return self.solution.factors.pattern

    @property
    def keys(self) -> Array:
        """Items x factors: 1 if the item is in the scale, -1 if it is in it reversed."""
        keys = np.zeros(self.pattern.shape)
        for f, scale in enumerate(self.scales):
            keys[scale.items, f] = scale.signs
        return keys

    @property
    def explained(self) -> float:
        return float(self.solution.extraction.communalities.mean())


def _fits_badly(fit: dict[str, float], number: Number) -> bool:
    wants_more = (number.picks["bic"] or 0) > number.k and fit["rmsea"] > 0.05
    return bool(fit["p"] < 0.05 and (fit["rmsea"] > 0.08 or fit["tli"] < 0.9 or wants_more))


def _intervals(source: Source, solution: FactorSolution, resamples: int, options: FactorOptions) -> Intervals | None:
    """Percentile intervals. Each batch has its own seed, so the thread count changes nothing."""
    resampler, pattern = Resampler(source), solution.factors.pattern

    def drawn(span: slice) -> Array:
        random, matrices = np.random.default_rng([options.seed, span.start]), []
        for _ in range(span.stop - span.start):
            stop_if_cancelled()
            with np.errstate(all="ignore"):
                matrices.append(resampler.draw(random))
        return np.array([matrix for matrix in matrices if np.isfinite(matrix).all()])

    def batch(span: slice) -> Array:
        usable = reused(("resamples", span.start), options, lambda: drawn(span), despite=SOLVING, given=span.stop)
        if solution.method == "ml":  # only the likelihood needs a valid matrix
            usable = np.array([smoothed(matrix)[0] for matrix in usable])
        try:
            return refitted_patterns(usable, solution) if len(usable) else np.empty((0, *pattern.shape))
        except np.linalg.LinAlgError:  # a factor vanished in some resample
            return np.empty((0, *pattern.shape))

    with one_blas_thread():
        patterns = np.concatenate(parallel_map(batch, row_slices(resamples, _BATCH)))
    if len(patterns) < max(resamples / 2, 2):
        return None
    low, high = np.quantile(patterns - pattern, [0.025, 0.975], axis=0) * np.sqrt(source.resample_share) + pattern
    return Intervals(low, high, len(patterns))


def resamples_wanted(source: Source, options: FactorOptions) -> int:
    if isinstance(options.bootstrap, int):
        return options.bootstrap
    return USUAL_RESAMPLES if len(source.names) <= MOST_RESAMPLED_ITEMS else 0


def analyse(source: Source, options: FactorOptions) -> Analysis:
    settings, matrix = source.settings, source.matrix

    def solved(k: int) -> FactorSolution:
        return solve(matrix, k, settings.method, settings.rotation, options.seed)

    step("Counting the factors")
    number = reused("number", options, lambda: choose_number(source, options), despite=set(SOLVING) - {"factors"})
    step("Extracting and rotating")
    solution = solved(number.k)
    fit = fit_indices(matrix, solution.extraction, source.n, as_psych=settings.preset == "psych")
    judged = (
        number.fits.get(number.k, fit) if settings.correlation == "polychoric" or np.isnan(fit["chi_square"]) else fit
    )
    fits_badly = _fits_badly(judged, number)
    nearby = [
        k for k in (number.k - 1, number.k + 1, number.k + 2) if fits_badly and 1 <= k <= ledermann_bound(len(matrix))
    ]
    scales = scales_of(solution.factors.pattern, source.covariance, source.labels, options.names)
    weights = score_weights(matrix, solution.factors, options.scores)
    intervals = None
    if number.k and (resamples := resamples_wanted(source, options)):
        step("Resampling for intervals")
        intervals = reused("intervals", options, lambda: _intervals(source, solution, resamples, options))
    return Analysis(
        source,
        adequacy(source.testable, source.n),
        number,
        solution,
        fit,
        judged,
        fits_badly,
        [solved(k) for k in nearby[:2]],
        scales,
        override_labels(options.notes, [""] * number.k, "notes", "factor", "factors"),
        weights,
        determinacy(matrix, solution.factors, weights),
        intervals,
    )
