"""Groups of numbers that a straight cut can part.

Mixtures propose clusters, the BIC says how many the rows can support, and clusters with no valley
between them are joined. A skewed, flat or curved cloud is so joined back into one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.groups.evidence import Gap, NaturalGroups
from loadstone.numerics.groups.graph import renumbered
from loadstone.numerics.groups.tied_mixture import TiedMixture, fit_tied_mixture, merging_path, one_hot
from loadstone.numerics.groups.valleys import LIKELY, LIKELY_DEPTH, SURE, Positions, Valleys, pooled_certainty
from loadstone.numerics.kmeans.search import kmeans
from loadstone.numerics.mixture.densities import log_joint
from loadstone.numerics.mixture.em import fit_mixture
from loadstone.numerics.mixture.model import Observations

_USUAL_COMPONENTS, _MOST_COMPONENTS = 12, 60
_ROWS_PER_COMPONENT = 12
_ROWS_PER_COLUMN, _MOST_COLUMNS = 12, 30
_MOST_FOR_OWN_COVARIANCES, _FEW_ROWS = 3, 1_000  # with more rows, several like components stand for one wide one
_SURER_IN_ONE_COLUMN = 0.5


class _Clusters(NamedTuple):
    labels: Array
    means: Array
    covariances: Array  # one that all share, or one each

    @classmethod
    def of(cls, mixture: TiedMixture) -> "_Clusters":
        return cls(mixture.labels, mixture.means, np.linalg.inv(mixture.precision))


def _mixtures(values: Array, most: int, seed: int, fewest: int = 1) -> list[TiedMixture]:
    """The best for each number of components, up to the number that the BIC prefers."""
    variances, axes = principal_axes(values.T @ values / len(values))
    # Correlated columns hide groups from plain distances, and whitening hides others.
    views = [values, values @ axes / np.sqrt(variances + 0.05)] if values.shape[1] > 1 else [values]
    columns = np.ascontiguousarray(values.T)
    best: dict[int, TiedMixture] = {}
    for view in views:
        start = kmeans(Rows(view), most, seed=seed, starts=3, tolerance=1e-3).labels
        for mixture in merging_path(columns, start, fewest):
            if len(mixture.means) not in best or mixture.bic < best[len(mixture.means)].bic:
                best[len(mixture.means)] = mixture
    preferred = min(best, key=lambda k: best[k].bic)
    return [best[k] for k in range(max(fewest, 2), preferred + 1)]


def _with_own_covariances(values: Array, mixtures: list[TiedMixture]) -> _Clusters | None:
    """The mixture that the BIC prefers with a shape for each component, which finds a tight group among wide ones."""
    observations, settings = (
        Observations(values),
        {"ridge": 0.005, "prior_rows": 3.0, "max_rounds": 30, "tolerance": 5e-4},
    )
    fits = [fit_mixture(observations, mixture.labels, **settings) for mixture in mixtures]
    if not fits:
        return None
    best = min(fits, key=lambda fit: fit.bic).parameters
    return _Clusters(log_joint(observations, best).argmax(axis=1), best.means, best.covariances)


def _valleys(columns: Array, clusters: _Clusters) -> tuple[Valleys, Positions]:
    means, covariances = clusters.means, clusters.covariances
    members = [columns[:, clusters.labels == cluster] for cluster in range(len(means))]
    pulls = np.linalg.solve(covariances, means.T).T if covariances.ndim == 2 else None

    def positions(a: int, b: int) -> Array:
        if pulls is None:
            direction = np.linalg.solve(covariances[a] + covariances[b], means[b] - means[a])
        else:
            direction = pulls[b] - pulls[a]
        start, end = means[[a, b]] @ direction
        return (np.concatenate([direction @ members[a], direction @ members[b]]) - start) / max(end - start, 1e-300)

    return Valleys.between(positions, np.array([rows.shape[1] for rows in members]), len(columns)), positions


def has_valley(first: Array, second: Array) -> bool:
    """Whether the rows thin out on the line that best tells two sets of them apart."""
    values, labels = np.vstack([first, second]), np.repeat([0, 1], [len(first), len(second)])
    columns = np.ascontiguousarray((values - values.mean(axis=0)).T) / max(values.std(axis=0).max(), 1e-300)
    clusters = _Clusters.of(fit_tied_mixture(columns, one_hot(labels), rounds=1))._replace(labels=labels)
    return bool(_valleys(columns, clusters)[0].certainty(LIKELY_DEPTH)[0, 1] > LIKELY)


def _retested(columns: Array, labels: Array) -> Array:
    """Small pieces of a wide cloud can look apart by chance, so whole groups are tested again."""
    while labels.max() > 0:
        joined = _valleys(
            columns, _Clusters.of(fit_tied_mixture(columns, one_hot(labels), rounds=1))._replace(labels=labels)
        )[0].groups()
        if joined.max() == labels.max():
            break
        labels = renumbered(np.append(joined, -1)[labels])
    return labels


def _groups_of(columns: Array, clusters: _Clusters, sure: float) -> NaturalGroups | None:
    """The groups that are likely, whether or not the margin says that there are any."""
    labels = clusters.labels
    valleys, positions = _valleys(columns, clusters)
    if not (gaps := valleys.gaps()):
        return None
    group_of, (_, a, b) = valleys.groups(), gaps[0]
    has_joins = group_of.max() + 1 < len(valleys.large)
    return NaturalGroups(
        labels=_retested(columns, group_of[labels]) if has_joins else group_of[labels],
        test="valleys",
        # What is left of heaps in one column would add up, so there each gap must stand alone.
        margin=(pooled_certainty(gaps) if len(columns) > 1 else gaps[0][0]) - sure,
        gap=Gap(depth=float(valleys.floors[a, b] / max(valleys.peaks[a, b], 1)), positions=positions(a, b)),
    )


def _search(values: Array, seed: int, sure: float) -> NaturalGroups:
    columns, (n, p) = np.ascontiguousarray(values.T), values.shape
    most = min(_USUAL_COMPONENTS, n // _ROWS_PER_COMPONENT, 4 * p + 2)
    mixtures = _mixtures(values, most, seed)
    clusterings = [_Clusters.of(mixture) for mixture in mixtures]
    if p <= _MOST_FOR_OWN_COVARIANCES and n <= _FEW_ROWS and (unequal := _with_own_covariances(values, mixtures)):
        clusterings.append(unequal)
    proposals = [groups for clusters in clusterings if (groups := _groups_of(columns, clusters, sure))]
    if not proposals:
        return NaturalGroups.none(n, "valleys")
    clearest = max(proposals, key=lambda groups: groups.margin)
    finest = max(proposals, key=lambda groups: groups.count)
    # Where nearly every component is a group of its own, there may be more groups than components.
    limit = min(n // _ROWS_PER_COMPONENT, _MOST_COMPONENTS) if clearest.margin > 0 else most
    while finest.count >= 0.75 * most and (more := min(2 * most, limit)) > most:
        finer, most = _groups_of(columns, _Clusters.of(_mixtures(values, more, seed, most)[-1]), sure), more
        finest = finer if finer and finer.count > finest.count else finest
    return replace(clearest, labels=finest.labels)


def _most_split(values: Array) -> int:
    """The column whose best cut in two leaves the least variance."""
    n = len(values)
    below = np.arange(1, n)[:, None]
    return int((np.cumsum(np.sort(values, axis=0), axis=0)[:-1] ** 2 / (below * (n - below))).max(axis=0).argmax())


def leading_components(values: Array) -> Array:
    """No more columns than the rows can bear, since with too many any two clusters could be made to look apart."""
    kept = min(_MOST_COLUMNS, max(len(values) // _ROWS_PER_COLUMN, 2))
    return values @ np.linalg.svd(values, full_matrices=False)[2][:kept].T if values.shape[1] > kept else values


def convex_groups(values: Array, seed: int) -> NaturalGroups:
    """The likely groups in standardised columns with no gaps or ties."""
    groups = _search(leading_components(values), seed, SURE)
    if groups.is_sure or values.shape[1] == 1:
        return groups
    column = _most_split(values)
    alone = _search(values[:, [column]], seed, SURE + _SURER_IN_ONE_COLUMN)
    return replace(alone, gap=replace(alone.gap, column=column)) if alone.is_sure and alone.gap else groups
