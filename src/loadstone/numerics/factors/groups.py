"""Factors across groups: pooling within them, and how alike their own solutions are."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.correlations.pairwise import PairBlock
from loadstone.numerics.correlations.validity import smoothed
from loadstone.numerics.factors.extraction import minimise
from loadstone.numerics.factors.rotation import Rotation, best_rotation
from loadstone.numerics.factors.solution import FactorSolution, aligned, congruence, procrustes, solve
from loadstone.numerics.summaries import group_sums

SHUFFLES = 200
SAME = 0.99  # a congruence above this is no difference, however many rows make it significant
_LEVEL = 0.995  # for the whole table of groups by factors; strict, since it rests on few shuffles


def within_groups(values: Array, groups: Array, weights: Array | None) -> Array:
    """Each column less its group's mean."""
    sums = np.array([group_sums(column, groups, groups.max() + 1, weights) for column in values.T])
    return values - (sums[:, 1] / np.maximum(sums[:, 0], 1e-300)).T[groups]


def centre_respondents(values: Array, random: np.random.Generator) -> Array:
    """Each row less its own mean.

    That alone makes the columns sum to zero, and their errors correlate negatively. Random noise as large
    as the mean error that was removed, the same across a row, undoes both.
    """
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    filled = np.nan_to_num(centred - np.nanmean(centred, axis=0))
    error = np.median(np.linalg.eigvalsh(filled.T @ filled / len(filled))[1:])
    return centred + np.sqrt(error / values.shape[1]) * random.standard_normal((len(values), 1))


@dataclass(frozen=True, kw_only=True)
class GroupCongruence:
    """Tucker's congruence of each later group's loadings with the first's, beside that of shuffled groups."""

    loadings: Array  # groups x items x factors, aligned; the first is the target
    congruence: Array  # other groups x factors
    shuffled_median: Array  # its median in shuffled groups
    lower_limit: Array  # the lowest that chance allows, given how many there are to look at
    differing: Array  # other groups x items

    @property
    def is_incongruent(self) -> Array:
        return self.congruence < self.lower_limit


def _compare_to_first(stack: Array) -> tuple[Array, Array, Array]:
    """A stack of groups' loadings aligned to the first, their congruences, and each item's distance."""
    target = stack[..., :1, :, :]
    rotated = stack[..., 1:, :, :] @ procrustes(stack[..., 1:, :, :], target)
    return (
        rotated,
        np.diagonal(congruence(target, rotated), axis1=-2, axis2=-1),
        np.linalg.norm(rotated - target, axis=-1),
    )


def _limits(shuffled: Array) -> Array:
    """For each cell a bound, set so that chance rarely carries any cell past its own."""
    mean, sd = shuffled.mean(axis=0), shuffled.std(axis=0) + 1e-12
    n, z = len(shuffled), (shuffled - mean) / sd
    # The real groups had no part in the mean and SD, so each shuffle is judged by the others alone.
    apart = z * np.sqrt(n / np.maximum(n - 1 - z**2, 1e-12))
    return mean + sd * np.quantile(apart.reshape(n, -1).max(axis=1), _LEVEL)


def group_congruence(
    values: Array, groups: Array, weights: Array | None, pooled: FactorSolution, seed: int
) -> GroupCongruence:
    """The congruence of the groups' separate solutions, with a permutation test.

    `values` are centred within groups. Alignment is orthogonal, so the target is rotated by varimax.
    """
    weights, varimax = np.ones(len(values)) if weights is None else weights, Rotation.of("varimax")
    k, method = pooled.factors.pattern.shape[1], "minres" if pooled.method == "paf" else pooled.method
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    guide = aligned(best_rotation(pooled.extraction.loadings, varimax).pattern, pooled.factors.pattern)

    def matrix_of(rows: Array) -> Array:
        matrix = np.nan_to_num(PairBlock(values[rows]).sums(weights[rows]).correlations)
        np.fill_diagonal(matrix, 1)
        return smoothed(matrix)[0]

    patterns = np.array(
        [aligned(solve(matrix_of(rows), k, method, varimax, seed).factors.pattern, guide) for rows in members]
    )
    rotated, observed, item_distances = _compare_to_first(patterns)

    def shuffle(span: slice) -> tuple[Array, Array]:
        random, n = np.random.default_rng([seed, span.start]), span.stop - span.start
        orders = (random.permutation(len(values)) for _ in range(n))
        matrices = np.array([matrix_of(order[rows]) for order in orders for rows in members])
        starts = np.tile(np.maximum(pooled.extraction.uniquenesses, 0.1), (len(matrices), 1))
        stack = minimise(matrices, starts, k, method, 1e-4).loadings.reshape(n, len(members), -1, k)
        stack[:, 0] = stack[:, 0] @ varimax.matrices(stack[:, 0], procrustes(stack[:, 0], guide), 1e-5)[0]
        return _compare_to_first(stack)[1:]

    with one_blas_thread():
        batches = parallel_map(shuffle, row_slices(SHUFFLES, 25))
    congruences, distances = map(np.concatenate, zip(*batches, strict=True))
    least = 1 - np.exp(_limits(np.log(np.maximum(1 - congruences, 1e-12))))
    return GroupCongruence(
        loadings=np.concatenate([patterns[:1], rotated]),
        congruence=observed,
        shuffled_median=np.median(congruences, axis=0),
        lower_limit=np.minimum(least, SAME),
        differing=item_distances > _limits(distances),
    )
