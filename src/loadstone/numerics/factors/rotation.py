"""Rotation by gradient projection (Jennrich, 2001 and 2002), with many starts at once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import column_signs

ORTHOGONAL = ("varimax", "quartimax", "equamax")
ROTATIONS = (*ORTHOGONAL, "oblimin", "geomin", "promax")
PROMAX_VARIANTS = ("r", "spss", "psych")
GEOMIN_EPSILON, PROMAX_POWER = 0.01, 4
_MOST_STEPS = 3000


@dataclass(frozen=True)
class RotatedLoadings:
    """A rotated pattern, its factor correlations and the matrix that gives it."""

    pattern: Array
    phi: Array  # the factors' correlations
    matrix: Array  # pattern = loadings @ matrix
    converged: bool = True

    @property
    def structure(self) -> Array:
        return self.pattern @ self.phi

    @property
    def variance(self) -> Array:
        """What each factor explains. It adds up to the sum of the communalities under any rotation."""
        return (self.pattern * self.structure).sum(axis=0)


@dataclass(frozen=True)
class Rotation:
    """A rotation method and its variant."""

    method: str | None
    kaiser: bool
    promax: str = "r"

    @classmethod
    def of(cls, method: str | None, kaiser: bool | None = None, promax: str = "r") -> "Rotation":
        """A checked rotation. By default, Kaiser's normalisation goes with the methods that were defined with it."""
        if method not in (None, *ROTATIONS) or promax not in PROMAX_VARIANTS:
            if method == "promax":
                raise OptionError(f"promax cannot be {promax!r}. Choose {quoted(PROMAX_VARIANTS, 'or')}.", "promax")
            raise OptionError(f"rotation cannot be {method!r}. Choose {quoted(ROTATIONS, 'or')}.", "rotation")
        return cls(method, method not in ("oblimin", "geomin") if kaiser is None else bool(kaiser), promax)

    @property
    def is_oblique(self) -> bool:
        return self.method not in (None, *ORTHOGONAL)

    def matrices(self, loadings: Array, starts: Array, tolerance: float) -> tuple[Array, Array, Array]:
        """From each start: the matrix that gives the pattern, its criterion, and whether it converged.

        `loadings` is a stack with one entry per start, and a start is an orthogonal matrix.
        """
        lengths = np.linalg.norm(loadings, axis=-1, keepdims=True)
        scaled = loadings / np.maximum(lengths, 1e-12) if self.kaiser else loadings
        first = "varimax" if self.method == "promax" else str(self.method)
        matrices, criteria, converged = _descend(scaled, starts, first, tolerance)
        if self.method == "promax":
            plain, normalised = loadings @ matrices, scaled @ matrices
            source = normalised if self.promax == "psych" else plain
            target = plain if self.promax == "r" else normalised
            matrices = matrices @ _promax(source, target)
        return matrices, criteria, converged


class _Iterate(NamedTuple):
    """The state of gradient projection, with one entry for each start."""

    axes: Array
    matrices: Array  # that give the patterns
    values: Array  # of the criterion
    gradients: Array  # along the set of allowed axes


def _transposed(matrices: Array) -> Array:
    return np.swapaxes(matrices, -1, -2)


def _criterion(pattern: Array, method: str) -> tuple[Array, Array]:
    """The rotation criterion, and its gradient with respect to the pattern."""
    squares, (p, k) = pattern * pattern, pattern.shape[-2:]
    if method == "geomin":
        means = np.exp(np.log(squares + GEOMIN_EPSILON) @ np.full((k, 1), 1 / k))
        return means.sum(axis=(1, 2)), 2 / k * means * pattern / (squares + GEOMIN_EPSILON)
    if method == "oblimin":
        others = squares @ (1 - np.eye(k))
    else:
        gamma = {"quartimax": 0, "varimax": 1, "equamax": k / 2}[method]
        others = np.full((1, p), gamma / p) @ squares - squares
    return _dots(squares, others) / 4, pattern * others


def _dots(a: Array, b: Array) -> Array:
    return np.einsum("sij,sij->s", a, b)


def _evaluate(loadings: Array, axes: Array, method: str) -> _Iterate:
    """The nearest allowed axes, their matrix, the criterion and its gradient along the allowed set."""
    if method in ORTHOGONAL:
        left, _, right = np.linalg.svd(axes)
        axes = left @ right
        value, slope = _criterion(loadings @ axes, method)
        inner = _transposed(axes) @ _transposed(loadings) @ slope
        return _Iterate(axes, axes, value, axes @ (inner - _transposed(inner)) / 2)
    axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    matrix = _transposed(np.linalg.inv(axes))
    pattern = loadings @ matrix
    value, slope = _criterion(pattern, method)
    gradient = -matrix @ (_transposed(slope) @ pattern)
    return _Iterate(axes, matrix, value, gradient - axes * (axes * gradient).sum(axis=1, keepdims=True))


def _descend(loadings: Array, starts: Array, method: str, tolerance: float) -> tuple[Array, Array, Array]:
    """Barzilai-Borwein steps, which may rise above the last value but not above a running average."""
    axes, matrices, values, gradients = (part.copy() for part in _evaluate(loadings, starts, method))
    size = np.maximum((loadings**2).sum(axis=(1, 2)), 1e-300)
    ceilings, steps = values.copy(), 1 / size
    limits = (tolerance * size) ** 2
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        squared = _dots(gradients, gradients)
        active = np.flatnonzero(squared > limits)
        if not len(active):
            break
        step = np.minimum(steps[active], 0.5 / np.sqrt(squared[active]))
        trial = _evaluate(loadings[active], axes[active] - step[:, None, None] * gradients[active], method)
        moved, change = trial.axes - axes[active], trial.gradients - gradients[active]
        is_better = trial.values <= ceilings[active] - 1e-4 * step * squared[active] + 1e-14 * size[active]
        curved = np.abs(_dots(moved, change)) / np.maximum(_dots(change, change), 1e-300)
        steps[active] = np.where(is_better & (curved > 0), curved, step / 4)
        kept = active[is_better]
        axes[kept], matrices[kept], values[kept], gradients[kept] = (part[is_better] for part in trial)
        ceilings[kept] = 0.8 * ceilings[kept] + 0.2 * values[kept]
    return matrices, values, _dots(gradients, gradients) <= 1e4 * limits


def _promax(source: Array, target: Array) -> Array:
    """The least-squares fit to the target's signed fourth powers, scaled to unit factor variances."""
    fitted = np.linalg.pinv(source) @ (np.sign(target) * np.abs(target) ** PROMAX_POWER)
    return fitted * np.linalg.norm(np.linalg.inv(fitted), axis=2)[:, None, :]


def ordered_factors(loadings: Array, matrix: Array, converged: bool = True) -> RotatedLoadings:
    """Factors by variance explained, each signed so that its loadings sum to a positive number."""

    def rotated(matrix: Array) -> RotatedLoadings:
        axes = np.linalg.inv(matrix)
        return RotatedLoadings(loadings @ matrix, axes @ axes.T, matrix, converged)

    unordered = rotated(matrix)
    # Factors that explain the same go by the position of their largest loadings.
    order = np.lexsort([np.abs(unordered.pattern).round(6).argmax(axis=0), -unordered.variance.round(7)])
    return rotated((matrix * column_signs(unordered.pattern))[:, order])


def best_rotation(loadings: Array, rotation: Rotation, n_starts: int | None = None, seed: int = 0) -> RotatedLoadings:
    """The best of many random starts. Factors that are all zero are left as they are."""
    live = np.flatnonzero(np.abs(loadings).max(axis=0, initial=0) > 1e-8)
    (p, _), k, matrix = loadings.shape, len(live), np.eye(loadings.shape[1])
    if not len(matrix):
        return RotatedLoadings(loadings, matrix, matrix)
    if rotation.method is None or k < 2:
        return ordered_factors(loadings, matrix)
    # Geomin has many more local minima than the rest.
    n_starts = n_starts or int(np.clip(100_000 // (p * k), 5, 100 if rotation.method == "geomin" else 20))
    starts = np.linalg.qr(np.random.default_rng(seed).standard_normal((n_starts, k, k)))[0]
    # Only geomin depends on the loadings' unit; the others get a standard one so that the tolerance holds.
    unit = 1.0 if rotation.method == "geomin" else np.linalg.norm(loadings, axis=1).max()
    stack = np.broadcast_to(loadings[:, live] / unit, (n_starts, p, k))
    matrices, criteria, converged = rotation.matrices(stack, starts, 1e-10)
    best = int(np.argmin(criteria))
    matrix[np.ix_(live, live)] = matrices[best]
    rotated = ordered_factors(loadings, matrix, bool(converged[best]))
    return rotated if rotation.is_oblique else replace(rotated, phi=np.eye(len(matrix)))


def rotate(loadings: Array, method: str | None, kaiser: bool | None = None, promax: str = "r") -> RotatedLoadings:
    """The loadings rotated by the named method."""
    return best_rotation(np.asarray(loadings, np.float64), Rotation.of(method, kaiser, promax))
