"""Unrotated loadings, by Newton's method on the uniquenesses.

Given the uniquenesses, the best loadings come from one eigendecomposition, which also gives the exact
gradient and Hessian (Jennrich and Robinson, 1969). Everything works on a stack of matrices, so that many
starts or bootstrap samples cost one pass of Python.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import count
from loadstone.blocks.rows import Array

METHODS = ("minres", "ml", "paf")
FLOOR = 0.005  # the least uniqueness, as in R's factanal and psych
_DIVERGED = -1.0  # principal axes have no floor, but a communality of 2 means that they have run away
_MOST_STEPS = 200
_NEGLIGIBLE_CURVATURE = 3e-3
_PLAIN_ITERATIONS = 25


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """Unrotated loadings and uniquenesses, with how the search for them ended."""

    loadings: Array
    uniquenesses: Array
    objective: float
    converged: bool
    starts: int = 1

    @property
    def communalities(self) -> Array:
        return (self.loadings**2).sum(axis=1)

    @property
    def heywood(self) -> Array:
        return self.uniquenesses <= FLOOR * (1 + 1e-6)


class _ProfileObjective(NamedTuple):
    """The best loadings for some uniquenesses. Eigenvalues rise, so the factors' come last."""

    objective: Array
    gradient: Array
    eigenvalues: Array
    axes: Array
    excess: Array  # what the factors leave of each eigenvalue; 0 for those that they take


class Minima(NamedTuple):
    """The results of `minimise`, with one entry for each matrix of the stack."""

    loadings: Array
    uniquenesses: Array
    objectives: Array
    converged: Array


def degrees_of_freedom(n_items: int, n_factors: int) -> int:
    return ((n_items - n_factors) ** 2 - n_items - n_factors) // 2


def ledermann_bound(n_items: int) -> int:
    """Ledermann's bound: the most factors that this many items can identify."""
    return max((k for k in range(n_items) if degrees_of_freedom(n_items, k) >= 0), default=0)


def require_identified(n_items: int, n_factors: int) -> None:
    most = ledermann_bound(n_items)
    if n_factors > most:
        advice = f"The most is {most}: ask for that or fewer, or add items." if most else "One factor needs 3 items."
        raise DataError(f"{count(n_factors, 'factor')} cannot be identified from {count(n_items, 'item')}. {advice}")


def smc(correlations: Array) -> Array:
    """Each item's squared multiple correlation with the rest."""
    return 1 - 1 / np.diag(np.linalg.inv(correlations))


def _profile(correlations: Array, point: Array, k: int, is_ml: bool) -> _ProfileObjective:
    """The profile objective at `point`, which holds the uniquenesses, or for maximum likelihood their logs."""
    p = point.shape[1]
    if is_ml:
        scale = np.exp(-point / 2)
        eigenvalues, axes = np.linalg.eigh(correlations * scale[:, :, None] * scale[:, None, :])
    else:
        eigenvalues, axes = np.linalg.eigh(correlations - point[:, :, None] * np.eye(p))
    excess = eigenvalues - is_ml
    excess[:, p - k :] = np.minimum(excess[:, p - k :], 0)
    terms = excess - np.log1p(np.maximum(excess, 1e-15 - 1)) if is_ml else excess**2 / 2
    return _ProfileObjective(
        objective=terms.sum(axis=1),
        gradient=-((axes * axes) @ excess[:, :, None])[:, :, 0],
        eigenvalues=eigenvalues,
        axes=axes,
        excess=excess,
    )


def _hessian(at: _ProfileObjective, k: int, is_ml: bool) -> Array:
    eigenvalues, axes, p = at.eigenvalues, at.axes, at.axes.shape[1]
    transposed = np.ascontiguousarray(axes.transpose(0, 2, 1))
    is_factor = (np.arange(p) >= p - k) & (eigenvalues > is_ml)

    def weighted(weights: Array) -> Array:
        return (axes * np.where(is_factor, 0, weights)[:, None, :]) @ transposed

    rest = weighted(np.ones_like(eigenvalues))
    hessian = rest * (weighted(eigenvalues) if is_ml else rest)
    # The rest has a term for each factor, at the cost of a matrix product. They are so alike that the
    # leading singular vectors of their coefficients stand for them all.
    factor_eigenvalues = eigenvalues[:, p - k :, None]
    coupling = (
        at.excess[:, None]
        * (eigenvalues[:, None] + factor_eigenvalues if is_ml else 2)
        / np.minimum(eigenvalues[:, None] - factor_eigenvalues, -1e-9)
    )
    by_factor, sizes, by_axis = np.linalg.svd(coupling * is_factor[:, p - k :, None], full_matrices=False)
    for term in np.flatnonzero(sizes.max(axis=0) > _NEGLIGIBLE_CURVATURE):
        factors = (axes[:, :, p - k :] * by_factor[:, None, :, term]) @ transposed[:, p - k :]
        hessian += weighted(by_axis[:, term] * sizes[:, term, None]) * factors
    return hessian


def _newton_step(hessian: Array, gradient: Array, is_free: Array) -> Array:
    identity = np.eye(gradient.shape[1])
    hessian = np.where(is_free[:, :, None] & is_free[:, None, :], hessian + 1e-10 * identity, identity)
    try:
        np.linalg.cholesky(hessian)
        return -np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
    except np.linalg.LinAlgError:  # away from a minimum: go downhill along every direction of curvature
        curvatures, axes = np.linalg.eigh(hessian)
        along = (gradient[:, None, :] @ axes)[:, 0] / np.maximum(np.abs(curvatures), 1e-8)
        return -(axes @ along[:, :, None])[:, :, 0]


def minimise(correlations: Array, starts: Array, k: int, method: str, tolerance: float) -> Minima:
    """The minimum that Newton's method reaches for each of a stack of matrices and starts."""
    is_ml = method == "ml"
    if is_ml:
        low, high = np.log(FLOOR), 0.0
    else:
        low, high = _DIVERGED if method == "paf" else FLOOR, 1.0
    point = np.clip(np.log(starts) if is_ml else starts, low, high)
    at = _profile(correlations, point, k, is_ml)
    steps, needs_step = np.zeros_like(point), np.ones(len(point), bool)
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        is_free = (point > low) | (at.gradient < 0)
        slope = np.abs(at.gradient * is_free).max(axis=1)
        active = np.flatnonzero((slope > tolerance) & (needs_step | (np.abs(steps).max(axis=1) > 1e-12)))
        if not len(active):
            break
        if len(new := active[needs_step[active]]):
            hessian = _hessian(_ProfileObjective(*(part[new] for part in at)), k, is_ml)
            step = _newton_step(hessian, (at.gradient * is_free)[new], is_free[new])
            longest = np.abs(step).max(axis=1, keepdims=True)
            steps[new] = step / np.maximum(1, longest / (1.5 if is_ml else 0.5))
        moved = np.clip(point[active] + steps[active], low, high)
        trial = _profile(correlations[active], moved, k, is_ml)
        is_better = trial.objective <= at.objective[active] + 1e-13 * (1 + at.objective[active])
        needs_step[active] = is_better
        steps[active] /= 3
        point[active[is_better]] = moved[is_better]
        for part, tried in zip(at, trial, strict=True):
            part[active[is_better]] = tried[is_better]
    uniquenesses, top = np.exp(point) if is_ml else point, slice(-1, -k - 1, -1)
    loadings = at.axes[:, :, top] * np.sqrt(np.maximum(at.eigenvalues[:, None, top] - is_ml, 0))
    if is_ml:
        loadings *= np.sqrt(uniquenesses)[:, :, None]
    converged = (slope < max(1e-5, tolerance)) & (uniquenesses.min(axis=1) > _DIVERGED)
    return Minima(loadings, uniquenesses, at.objective, converged)


def _best_of(correlations: Array, starts: Array, k: int, method: str) -> Extraction:
    stack = np.broadcast_to(correlations, (len(starts), *correlations.shape))
    loadings, uniquenesses, objectives, converged = minimise(stack, starts, k, method, 1e-7 if method == "ml" else 1e-9)
    best = int(np.argmax(objectives <= objectives.min() + 1e-9))
    return Extraction(
        loadings=loadings[best],
        uniquenesses=uniquenesses[best],
        objective=float(objectives[best]),
        converged=bool(converged[best]),
        starts=len(starts),
    )


def extract(correlations: Array, k: int, method: str, seed: int = 0, thorough: bool = True) -> Extraction:
    """The unrotated solution with `k` factors.

    `correlations` must be positive definite. Unless `thorough` is off, poor solutions get more starts.
    """
    p = len(correlations)
    require_identified(p, k)
    if not k:
        return Extraction(loadings=np.zeros((p, 0)), uniquenesses=np.ones(p), objective=np.nan, converged=True)
    unexplained = 1 - smc(correlations)
    if method == "paf":
        return _principal_axes(correlations, unexplained, k, seed)
    first = np.maximum((1 - 0.5 * k / p) * unexplained, FLOOR)[None]
    extraction = _best_of(correlations, first, k, method)
    # Local minima come with Heywood cases, and with factors too weak to hold their place.
    is_doubtful = extraction.heywood.any() or not extraction.converged or (extraction.loadings[:, -1] ** 2).sum() < 1
    if not thorough or not is_doubtful:
        return extraction
    n_starts = int(np.clip(2e7 / p**3, 3, 60 if extraction.heywood.any() else 12))
    others = np.maximum(np.random.default_rng(seed).uniform(0.05, 1, (n_starts, p)) * unexplained, FLOOR)
    return _best_of(correlations, np.vstack([extraction.uniquenesses, others]), k, method)


def _principal_axes(correlations: Array, uniquenesses: Array, k: int, seed: int) -> Extraction:
    """Principal axis factoring. Its iteration is slow descent on least squares, so Newton finishes it."""
    for _ in range(_PLAIN_ITERATIONS):
        uniquenesses = uniquenesses - _profile(correlations[None], uniquenesses[None], k, False).gradient[0]
    extraction = _best_of(correlations, uniquenesses[None], k, "paf")
    if extraction.converged:
        return extraction
    # A communality grew without end. The same objective with a floor is the nearest usable answer.
    return replace(extract(correlations, k, "minres", seed), converged=False)
