"""Finds the groups, if any, that are cut off from each other by thin stretches of the data.

Mixtures propose clusters, the BIC says how many the rows can support, and clusters with no valley
between them are joined. A skewed, flat or curved cloud is so joined back into one.
"""

from dataclasses import dataclass, replace

import numpy as np

from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.groups.mixture import Mixture, fit_mixture, merging_path, one_hot
from loadstone.numerics.groups.ties import jitter_ties, loosely_tied, non_redundant_columns
from loadstone.numerics.groups.valleys import connected_components, positions_between, valleys
from loadstone.numerics.imputation import conditional_means, fit_normal
from loadstone.numerics.kmeans.search import kmeans

FEWEST_ROWS = 30
SMALLEST_SHARE, SMALLEST_GROUP = 0.025, 6
# How deep a valley must be, as a share of the lower peak, and by how many standard errors: first to say
# that there are groups at all, then to count a further one.
SURE_DEPTH, SURE = 0.6, 1.7
LIKELY_DEPTH, LIKELY = 0.85, -0.15
_MOST_COMPONENTS = 12
_ROWS_PER_COLUMN, _MOST_COLUMNS = 12, 30


@dataclass(frozen=True)
class NaturalGroups:
    count: int  # 1 if there are none
    labels: Array  # -1 for the few rows in no group
    certainty: float  # of the clearest gap, in standard errors
    depth: float  # of that gap: its density as a share of the lower peak's
    positions: Array  # the rows on either side of it, with their centres at 0 and 1
    column: int | None = None  # the column that holds the gap, if it was found in one alone


def _without_lumps(numbers: Array, random: np.random.Generator) -> Array:
    """Standardised, with ties spread out and each gap drawn at random, since equal fills are lumps too."""
    values, gaps = numbers.copy(), np.isnan(numbers)
    for column, missing in zip(values.T, gaps.T, strict=True):
        column[~missing] = jitter_ties(column[~missing], random)
    values[:, gaps.all(axis=0)] = random.standard_normal((len(values), 1))
    if gaps.any():
        mean, covariance = fit_normal(values, None, shrinkage=0.01, max_rounds=5, tolerance=0.01)
        drawn = mean + random.standard_normal(values.shape) @ np.linalg.cholesky(covariance).T
        values = drawn + conditional_means(values - drawn, np.linalg.inv(covariance)).values
    values -= values.mean(axis=0)
    return values / np.maximum(values.std(axis=0), 1e-300)


def _mixtures(values: Array, seed: int) -> list[Mixture]:
    """The best for each number of components, up to the number that the BIC prefers."""
    variances, axes = principal_axes(values.T @ values / len(values))
    most = min(_MOST_COMPONENTS, len(values) // 12, 4 * values.shape[1] + 2)
    # Correlated columns hide groups from plain distances, and whitening hides others.
    views = [values] + [values @ axes / np.sqrt(variances + 0.05)] * (values.shape[1] > 1)
    columns = np.ascontiguousarray(values.T)
    best: dict[int, Mixture] = {}
    for view in views:
        for mixture in merging_path(columns, kmeans(Rows(view), most, seed=seed, starts=3, tolerance=1e-3).labels):
            if len(mixture.means) not in best or mixture.bic < best[len(mixture.means)].bic:
                best[len(mixture.means)] = mixture
    preferred = min(best, key=lambda k: best[k].bic)
    return [best[k] for k in range(2, preferred + 1)]


def _confirmed(columns: Array, labels: Array) -> Array:
    """Small pieces of a wide cloud can look apart by chance, so whole groups are tested again."""
    while labels.max() > 0:
        mixture = fit_mixture(columns, one_hot(labels), rounds=1)
        joined = connected_components(valleys(columns, mixture, labels).certainty(LIKELY_DEPTH) <= LIKELY)
        if joined.max() == labels.max():
            break
        labels = np.append(joined, -1)[labels]
    return labels


def _groups_of(columns: Array, mixture: Mixture) -> NaturalGroups | None:
    labels, found = mixture.labels, valleys(columns, mixture, mixture.labels)
    sizes = np.bincount(labels, minlength=len(mixture.means))
    large = np.flatnonzero(sizes >= max(SMALLEST_GROUP, SMALLEST_SHARE * len(labels)))
    if len(large) < 2:
        return None
    among_large = np.ix_(large, large)
    certainty = found.certainty(SURE_DEPTH)[among_large]
    # The clearest gap is the last link needed to join all the clusters.
    needed = next(
        level
        for level in np.unique(certainty[np.triu_indices(len(large), 1)])
        if not connected_components(certainty <= level).any()
    )
    a, b = large[np.argwhere(np.triu(certainty == needed, 1))[0]]
    group_of = np.full(len(sizes), -1)
    group_of[large] = connected_components(found.certainty(LIKELY_DEPTH)[among_large] <= LIKELY)
    positions = positions_between(columns[:, (labels == a) | (labels == b)], mixture, a, b)
    grouped = _confirmed(columns, group_of[labels]) if group_of.max() + 1 < len(large) else group_of[labels]
    return NaturalGroups(
        int(grouped.max()) + 1, grouped, float(needed), float(found.floors[a, b] / max(found.peaks[a, b], 1)), positions
    )


def _search(values: Array, seed: int, sure: float) -> NaturalGroups:
    columns = np.ascontiguousarray(values.T)
    found = [groups for mixture in _mixtures(values, seed) if (groups := _groups_of(columns, mixture))]
    clearest = max(
        found, key=lambda groups: groups.certainty, default=NaturalGroups(1, np.empty(0), 0.0, 1.0, np.empty(0))
    )
    most = (
        max(found, key=lambda groups: groups.count)
        if clearest.certainty > sure
        else NaturalGroups(1, np.zeros(len(values), int), 0, 1, np.empty(0))
    )
    return NaturalGroups(most.count, most.labels, clearest.certainty, clearest.depth, clearest.positions)


def _most_split(values: Array) -> int:
    """The column whose best cut in two leaves the least variance."""
    n = len(values)
    below = np.arange(1, n)[:, None]
    return int((np.cumsum(np.sort(values, axis=0), axis=0)[:-1] ** 2 / (below * (n - below))).max(axis=0).argmax())


def natural_groups(numbers: Array, seed: int = 0, flags: Array | None = None) -> NaturalGroups:
    """`numbers` may have gaps, and needs FEWEST_ROWS rows. It is the middle answer of several tries.

    `flags` are columns that are not tested, being lumps by nature, but which the numbers may echo.
    """
    kept = non_redundant_columns(numbers if flags is None else np.hstack([numbers, loosely_tied(flags, numbers)]))
    kept = kept[kept < numbers.shape[1]] if kept[0] < numbers.shape[1] else np.arange(numbers.shape[1])
    n_tries = 5 if len(numbers) < 1000 else 3
    with one_blas_thread():
        tries = parallel_map(lambda attempt: _one_try(numbers[:, kept], seed * n_tries + attempt), range(n_tries))
    middle = sorted(tries, key=lambda groups: (groups.count, groups.certainty))[n_tries // 2]
    return middle if middle.column is None else replace(middle, column=int(kept[middle.column]))


def _one_try(numbers: Array, seed: int) -> NaturalGroups:
    values = _without_lumps(numbers, np.random.default_rng(seed))
    reduced, kept = values, min(_MOST_COLUMNS, max(len(values) // _ROWS_PER_COLUMN, 2))
    if values.shape[1] > kept:  # with few rows per column, any two clusters could be made to look apart
        reduced = values @ np.linalg.svd(values, full_matrices=False)[2][:kept].T
    groups = _search(reduced, seed, SURE)
    if groups.count > 1 or values.shape[1] == 1:
        return groups
    column = _most_split(values)
    alone = _search(values[:, [column]], seed, SURE + 0.5)
    return (
        NaturalGroups(alone.count, alone.labels, alone.certainty, alone.depth, alone.positions, column)
        if alone.count > 1
        else groups
    )
