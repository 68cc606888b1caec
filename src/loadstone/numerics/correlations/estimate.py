"""Correlation matrices of every kind, with errors that name the columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import count
from loadstone.blocks.partitions import LocalPartitions, Partitions
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations import polychoric as ordinal
from loadstone.numerics.correlations.pairwise import PairBlock, level_codes, levels_of, pair_sums, spearman
from loadstone.numerics.correlations.validity import require_independent, to_correlations
from loadstone.numerics.imputation import fit_normal_partitioned

CORRELATIONS = ("pearson", "spearman", "polychoric")
MISSING = ("pairwise", "listwise", "fiml")
DEPENDENCY_ROWS = 20_000


@dataclass(frozen=True, kw_only=True)
class Correlations:
    """A correlation matrix, with the counts and moments of the rows behind it."""

    matrix: Array
    n_rows: float  # that contributed
    pair_counts: Array
    means: Array
    sds: Array
    covariance: Array  # Pearson's, whatever the method
    noise: Array  # how many times wider each estimate scatters by chance than Pearson's on n complete rows


def usable_rows(values: Array, missing: str) -> Array:
    """A mask of the rows that count: the complete ones if `missing` is "listwise", or else those with any value."""
    gaps = np.isnan(values)
    return gaps.sum(axis=1) < (1 if missing == "listwise" else values.shape[1])


def correlate(values: Array, weights: Array | None, method: str, missing: str, names: Sequence[str]) -> Correlations:
    """The correlations of rows in memory."""
    return correlate_partitioned(LocalPartitions((values, weights)), method, missing, names)


def _usable(missing: str, part: tuple[Array, Array | None]) -> tuple[Array, Array]:
    values, weights = part
    kept, weights = usable_rows(values, missing), np.ones(len(values)) if weights is None else weights
    return (values, weights) if kept.all() else (values[kept], weights[kept])


def _part_summary(part: tuple[Array, Array]) -> tuple[int, float, Array, Array, Array]:
    """The rows, their weight, and each column's lowest, highest and a value near its mean."""
    values, weights = part
    lowest, highest = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    present = (~np.isnan(values[:1000])).sum(axis=0)
    middle = np.where(present, np.nansum(values[:1000], axis=0) / np.maximum(present, 1), lowest)
    return len(values), float(weights.sum()), lowest, highest, middle


def correlate_partitioned(
    given: Partitions[tuple[Array, Array | None]], method: str, missing: str, names: Sequence[str]
) -> Correlations:
    """The correlations of partitioned rows. Each part has values and weights."""
    if missing == "fiml" and method != "pearson":
        raise OptionError(f"FIML goes with Pearson correlations only. For {method} ones, choose pairwise.", "missing")
    if method == "spearman" and len(given) > 1:
        raise OptionError(
            "Spearman correlations need all the rows in memory. Use polychoric or Pearson.", "correlation"
        )
    parts = given.map(partial(_usable, missing))
    sizes, masses, lowest, highest, middles = zip(*parts.collect(_part_summary), strict=True)
    _require_variation(sum(sizes), np.fmin.reduce(lowest), np.fmax.reduce(highest), names, missing)
    parts, origin, weight = parts.select(np.flatnonzero(sizes)), np.nanmean(middles, axis=0), sum(masses)
    sums = parts.reduce(lambda part: pair_sums(*part, origin))
    means, covariance = origin + np.diag(sums.sums) / np.diag(sums.counts), sums.covariance
    noise = np.sqrt(weight / np.maximum(sums.counts, 1e-9))
    matrix = sums.correlations
    _require_pairs(matrix, sums.counts, names)
    if method == "polychoric":
        tables = _cross_tables(parts, names)
        matrix, signal = ordinal.polychoric(tables), ordinal.retained_signal(tables)
        noise /= np.outer(signal, signal)
    elif method == "spearman":
        (matrix,) = parts.collect(lambda part: spearman(level_codes(part[0], levels_of(part[0])), part[1]))
    elif missing == "fiml" and parts.reduce(lambda part: np.isnan(part[0]).sum()):
        means, covariance = _fiml(parts, 1e-9)
        matrix = to_correlations(covariance)
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 1)
    np.fill_diagonal(noise, 1)
    return Correlations(
        matrix=matrix,
        n_rows=weight,
        pair_counts=sums.counts,
        means=means,
        sds=np.sqrt(np.diag(covariance)),
        covariance=covariance,
        noise=noise,
    )


def weighted_correlator(values: Array, method: str, missing: str) -> Callable[[Array], Array]:
    """A function from row weights to the correlation matrix, for resampling. It may return NaNs."""
    if method == "pearson" and (missing != "fiml" or not np.isnan(values).any()):
        block = PairBlock(values - np.nanmean(values, axis=0))
        return lambda weights: block.sums(weights).correlations
    if method == "pearson":
        return lambda weights: to_correlations(
            _fiml(LocalPartitions((values[weights > 0], weights[weights > 0])), 1e-4)[1]
        )
    levels = levels_of(values)
    codes, n_levels = level_codes(values, levels), max(map(len, levels))
    if method == "spearman":
        return lambda weights: spearman(codes, weights)
    return lambda weights: ordinal.polychoric(ordinal.cross_tables(codes, weights, n_levels), 1e-3)


def require_no_dependency(values: Array, names: Sequence[str]) -> None:
    """Raise DataError if a column is a linear combination of others.

    Gaps and ranks blur an exact dependency in the correlations, so it is looked for in complete rows.
    """
    complete = values[:DEPENDENCY_ROWS][~np.isnan(values[:DEPENDENCY_ROWS]).any(axis=1)]
    if len(complete) > 2 * len(names) and np.ptp(complete, axis=0).all():
        # A mean that was rounded for the file still counts.
        require_independent(np.atleast_2d(np.corrcoef(complete, rowvar=False)), names, zero=2e-5)


def _fiml(parts: Partitions[tuple[Array, Array]], tolerance: float) -> tuple[Array, Array]:
    return fit_normal_partitioned(parts, 1e-10, 2000, tolerance)


def _cross_tables(parts: Partitions[tuple[Array, Array]], names: Sequence[str]) -> Array:
    levels = parts.reduce(
        lambda part: [column_levels[: ordinal.MOST_LEVELS + 1] for column_levels in levels_of(part[0])],
        lambda a, b: list(map(np.union1d, a, b)),
    )
    sizes = [len(column_levels) for column_levels in levels]
    if max(sizes) > ordinal.MOST_LEVELS:
        raise DataError(
            f"{names[int(np.argmax(sizes))]!r} has too many different values: polychoric correlations are for "
            f"ratings with at most {ordinal.MOST_LEVELS}. Leave it out, or use Pearson correlations."
        )
    return parts.reduce(lambda part: ordinal.cross_tables(level_codes(part[0], levels), part[1], max(sizes)))


def _require_variation(n_rows: int, lowest: Array, highest: Array, names: Sequence[str], missing: str) -> None:
    if n_rows < 2:
        advice = "Choose pairwise, or leave out the columns with most gaps." if missing == "listwise" else "Add rows."
        raise DataError(f"Correlations need several rows, and there is {count(n_rows, 'sample')}. {advice}")
    constant = np.flatnonzero(~(highest > lowest))
    if len(constant):
        j = constant[0]
        state = "has no values" if np.isnan(lowest[j]) else f"is {lowest[j]:g} in every row"
        raise DataError(f"{names[j]!r} {state}, so it cannot correlate with anything. Leave it out.")


def _require_pairs(matrix: Array, counts: Array, names: Sequence[str]) -> None:
    unknown = np.argwhere(np.isnan(matrix))
    if len(unknown):
        i, j = unknown[0]
        raise DataError(
            f"{names[i]!r} and {names[j]!r} are both present in {count(round(counts[i, j]), 'row')}, in which they do "
            "not both vary, so their correlation is unknown. Leave one of them out."
        )
