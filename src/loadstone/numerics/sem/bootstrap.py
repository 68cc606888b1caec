"""Refits to resampled rows, each started from the full solution. Groups keep their sizes, and clusters stay whole."""

from contextlib import suppress

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.sem.estimation import ModelFit, estimate
from loadstone.numerics.sem.implied import Implied
from loadstone.numerics.sem.normal import NormalDiscrepancy
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.sample import Discrepancy, GroupSample
from loadstone.numerics.sem.start import with_given

_TOLERANCE = 1e-6  # in chi-square, which leaves an estimate within a few thousandths of its standard error
_MOST_JOINT_STEPS = 40
_BATCH_CELLS = 100_000


def _counts(sample: GroupSample, draws: int, random: np.random.Generator) -> Array:
    """Draws x rows: how often each row is drawn."""
    size = len(sample.values) if sample.clusters is None else int(sample.clusters.max()) + 1
    drawn = random.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
    counts = np.bincount(drawn.ravel(), minlength=draws * size).reshape(draws, size)
    return counts if sample.clusters is None else counts[:, sample.clusters]


def _refit(fit: ModelFit, sample: Discrepancy) -> Array:
    return estimate(fit.table, sample, is_robust=False, start=fit, tolerance=_TOLERANCE / sample.n.sum()).values


def _from_rows(fit: ModelFit, counts: list[Array]) -> Array:
    """One refit for which the moments are not enough."""
    samples, names = [], fit.table.model.observed
    for sample, times in zip(fit.sample.samples, counts, strict=True):
        rows = np.repeat(np.arange(len(times)), times)
        samples.append(GroupSample.of(sample.values[rows], sample.weights[rows]))
    with suppress(DataError):
        if not isinstance(fit.sample, OrdinalDiscrepancy):
            return _refit(fit, NormalDiscrepancy(samples, names))
        ordinal = OrdinalDiscrepancy(samples, names, fit.table.ordered)
        if ordinal.levels == fit.sample.levels:
            return _refit(fit, ordinal)
    return np.full(fit.values.shape, np.nan)


def _moments(sample: GroupSample, centre: Array, counts: Array) -> tuple[Array, Array]:
    weights, rows = counts * sample.weights, sample.values - centre
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ rows
    return centre + means, np.array([(rows.T * each) @ rows for each in weights]) - means[:, :, None] * means[:, None]


def _from_moments(fit: ModelFit, counts: list[Array]) -> Array:
    """Many refits, which take their scoring steps together. One that falters is done again alone, with more care."""
    table, samples, shape = fit.table, fit.sample.samples, slice(fit.table.covariances.stop)
    each = list(map(_moments, samples, fit.sample.means, counts))
    means, covariances = (np.stack(parts, axis=1) for parts in zip(*each, strict=True))

    def resampled(draws: Array | int) -> NormalDiscrepancy:
        return NormalDiscrepancy(samples, table.model.observed, (means[draws], covariances[draws]))

    active, is_done = np.arange(len(means)), np.zeros(len(means), bool)
    values = with_given(table, resampled(active), np.tile(fit.values, (len(means), 1, 1)))
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        for _ in range(_MOST_JOINT_STEPS):
            stop_if_cancelled()
            sample, at = resampled(active), Implied(table, values[active])
            gradient, information = sample.derivatives(at)
            step, is_possible = fit.free.step(information, gradient), sample.is_possible(at)
            is_done[active] = is_possible & (np.abs((gradient * step).sum(axis=(1, 2))) < _TOLERANCE)
            reach = (np.abs(step) / (fit.units + np.abs(at.values)))[..., shape].max(axis=(1, 2), keepdims=True)
            values[active] += step / np.maximum(reach, 1)
            active = active[is_possible & ~is_done[active]]
            if not len(active):
                break
    for draw in np.flatnonzero(~is_done):
        values[draw] = np.nan
        with suppress(DataError):
            values[draw] = _refit(fit, resampled(int(draw)))
    return values


def needs_rows(fit: ModelFit) -> bool:
    """Whether each resample takes a slow pass over the rows."""
    return fit.sample.has_gaps or bool(fit.table.ordered)


@one_blas_thread()
def resampled_values(fit: ModelFit, draws: int, seed: int) -> Array:
    """Resamples x groups x rows. Those that could not be fitted are left out."""

    def batch(span: slice) -> Array:
        random = np.random.default_rng([seed, span.start])
        counts = [_counts(sample, span.stop - span.start, random) for sample in fit.sample.samples]
        if needs_rows(fit):
            return np.array([_from_rows(fit, list(draw)) for draw in zip(*counts, strict=True)])
        return _from_moments(fit, counts)

    n_rows = sum(len(sample.values) for sample in fit.sample.samples)
    size = max(_BATCH_CELLS // max(fit.information.size, n_rows // 20), 1)
    values = np.concatenate(parallel_map(batch, row_slices(draws, size)))
    return values[np.isfinite(values).all(axis=(1, 2))]
