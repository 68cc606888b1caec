"""One door to every kind of correlation matrix, with errors that name the columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations import polychoric as ordinal
from loadstone.numerics.correlations.pairwise import PairBlock, level_codes, pair_sums, spearman
from loadstone.numerics.correlations.validity import require_independent, to_correlations
from loadstone.numerics.gaps import fit_normal

CORRELATIONS = ("pearson", "spearman", "polychoric")
MISSING = ("pairwise", "listwise", "fiml")


@dataclass(frozen=True)
class Correlations:
    matrix: Array
    n_rows: float  # that contributed
    pair_counts: Array
    means: Array
    sds: Array
    covariance: Array  # Pearson's, whatever the method
    noise: Array  # how many times wider each estimate scatters by chance than Pearson's on n complete rows


def usable_rows(values: Array, missing: str) -> Array:
    gaps = np.isnan(values)
    return gaps.sum(axis=1) < (1 if missing == "listwise" else values.shape[1])


def correlate(values: Array, weights: Array | None, method: str, missing: str, names: Sequence[str]) -> Correlations:
    if missing == "fiml" and method != "pearson":
        raise OptionError(f"FIML goes with Pearson correlations only. For {method} ones, choose pairwise.", "missing")
    kept = usable_rows(values, missing)
    weights = np.ones(len(values)) if weights is None else weights
    values, weights = (values, weights) if kept.all() else (values[kept], weights[kept])
    _require_variation(values, names, missing)
    origin = np.nanmean(values[: max(1000, int(np.isnan(values).argmin(axis=0).max()) + 1)], axis=0)
    sums = pair_sums(values, weights, origin)
    means, covariance = origin + np.diag(sums.sums) / np.diag(sums.counts), sums.covariance
    noise = np.sqrt(weights.sum() / np.maximum(sums.counts, 1e-9))
    matrix = sums.correlations
    _require_pairs(matrix, sums.counts, names)
    if method == "polychoric":
        tables = ordinal.cross_tables(*_ordinal_codes(values, weights, names))
        matrix, signal = ordinal.polychoric(tables), ordinal.retained_signal(tables)
        noise /= np.outer(signal, signal)
    elif method == "spearman":
        matrix = spearman(level_codes(values)[0], weights)
    elif missing == "fiml" and np.isnan(values).any():
        means, covariance = _fiml(values, weights, 1e-9)
        matrix = to_correlations(covariance)
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 1)
    np.fill_diagonal(noise, 1)
    return Correlations(
        matrix, float(weights.sum()), sums.counts, means, np.sqrt(np.diag(covariance)), covariance, noise
    )


def reweigher(values: Array, method: str, missing: str) -> Callable[[Array], Array]:
    """A function from row weights to the correlation matrix, for resampling. It may return NaNs."""
    if method == "pearson" and (missing != "fiml" or not np.isnan(values).any()):
        block = PairBlock(values - np.nanmean(values, axis=0))
        return lambda weights: block.sums(weights).correlations
    if method == "pearson":
        return lambda weights: to_correlations(_fiml(values[weights > 0], weights[weights > 0], 1e-4)[1])
    codes, sizes = level_codes(values)
    if method == "spearman":
        return lambda weights: spearman(codes, weights)
    return lambda weights: ordinal.polychoric(ordinal.cross_tables(codes, weights, sizes.max()), 1e-3)


def require_no_dependency(values: Array, names: Sequence[str]) -> None:
    """Gaps and ranks blur an exact dependency in the correlations, so it is looked for in complete rows."""
    complete = values[:20_000][~np.isnan(values[:20_000]).any(axis=1)]
    if len(complete) > 2 * len(names) and np.ptp(complete, axis=0).all():
        # A mean that was rounded for the file still counts.
        require_independent(np.atleast_2d(np.corrcoef(complete, rowvar=False)), names, zero=2e-5)


def _fiml(values: Array, weights: Array, tolerance: float) -> tuple[Array, Array]:
    return fit_normal(values, weights, shrinkage=1e-10, max_rounds=2000, tolerance=tolerance)


def _ordinal_codes(values: Array, weights: Array, names: Sequence[str]) -> tuple[Array, Array, int]:
    codes, sizes = level_codes(values)
    if sizes.max() > ordinal.MOST_LEVELS:
        raise DataError(
            f"{names[int(sizes.argmax())]!r} has {sizes.max():,} different values, and polychoric correlations are for "
            f"ratings with at most {ordinal.MOST_LEVELS}. Leave it out, or use Pearson correlations."
        )
    return codes, weights, int(sizes.max())


def _require_variation(values: Array, names: Sequence[str], missing: str) -> None:
    if len(values) < 2:
        advice = "Choose pairwise, or leave out the columns with most gaps." if missing == "listwise" else "Add rows."
        raise DataError(f"Correlations need several rows, and there is {count(len(values), 'sample')}. {advice}")
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    for j in np.flatnonzero(~(highest > lowest))[:1]:
        state = "has no values" if np.isnan(lowest[j]) else f"is {lowest[j]:g} in every row"
        raise DataError(f"{names[j]!r} {state}, so it cannot correlate with anything. Leave it out.")


def _require_pairs(matrix: Array, counts: Array, names: Sequence[str]) -> None:
    for i, j in np.argwhere(np.isnan(matrix))[:1]:
        raise DataError(
            f"{names[i]!r} and {names[j]!r} are both present in {count(round(counts[i, j]), 'row')}, in which they do "
            "not both vary, so their correlation is unknown. Leave one of them out."
        )
