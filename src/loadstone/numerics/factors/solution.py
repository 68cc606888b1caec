"""A whole factor solution, and bootstrap intervals for its loadings."""

from dataclasses import dataclass, replace

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.factors.extraction import Extraction, extract, minimise
from loadstone.numerics.factors.rotation import RotatedLoadings, Rotation, best_rotation
from loadstone.numerics.matching import greedy_pairs

_BOOTSTRAP_TOLERANCE = 1e-5


@dataclass(frozen=True)
class FactorSolution:
    """An extraction and its rotation."""

    method: str
    rotation: Rotation
    extraction: Extraction
    factors: RotatedLoadings


def solve(correlations: Array, k: int, method: str, rotation: Rotation, seed: int = 0) -> FactorSolution:
    """The rotated solution with `k` factors."""
    extraction = extract(correlations, k, method, seed)
    extraction = replace(extraction, loadings=best_rotation(extraction.loadings, Rotation.of(None)).pattern)
    return FactorSolution(method, rotation, extraction, best_rotation(extraction.loadings, rotation, seed=seed))


def congruence(a: Array, b: Array) -> Array:
    """Tucker's coefficient between each column of `a` and each of `b`. Either may be a stack."""
    a, b = (m / np.maximum(np.linalg.norm(m, axis=-2, keepdims=True), 1e-300) for m in (a, b))
    return np.swapaxes(a, -1, -2) @ b


def procrustes(loadings: Array, target: Array) -> Array:
    """The orthogonal matrix that brings `loadings` closest to `target`."""
    left, _, right = np.linalg.svd(np.swapaxes(loadings, -1, -2) @ target)
    return left @ right


def aligned(pattern: Array, target: Array) -> Array:
    """`pattern` with its columns ordered and signed to match `target`."""
    similarity = congruence(target, pattern)
    order = greedy_pairs(-np.abs(similarity))
    return pattern[:, order] * np.where(similarity[np.arange(len(order)), order] < 0, -1, 1)


def refitted_patterns(matrices: Array, solution: FactorSolution) -> Array:
    """The same analysis of each of a stack of correlation matrices, aligned with the solution."""
    target = solution.factors.pattern
    starts = np.tile(np.maximum(solution.extraction.uniquenesses, 0.1), (len(matrices), 1))
    method = "minres" if solution.method == "paf" else solution.method  # the same, but it cannot run away
    patterns = minimise(matrices, starts, target.shape[1], method, _BOOTSTRAP_TOLERANCE).loadings
    if solution.rotation.method and target.shape[1] > 1:
        rotations, _, _ = solution.rotation.matrices(patterns, procrustes(patterns, target), _BOOTSTRAP_TOLERANCE)
        patterns = patterns @ rotations
    return np.array([aligned(pattern, target) for pattern in patterns])
