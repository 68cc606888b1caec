"""Rotation by gradient projection (Jennrich, 2001 and 2002), with many starts at once."""

from dataclasses import dataclass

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
class Rotated:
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
    """A method and its variant."""

    method: str | None
    kaiser: bool
    promax: str = "r"

    @classmethod
    def of(cls, method: str | None, kaiser: bool | None = None, promax: str = "r") -> "Rotation":
        """By default, Kaiser's normalisation is used with the rotations that were defined with it."""
        if method not in (None, *ROTATIONS) or promax not in PROMAX_VARIANTS:
            name, value, known = (
                ("promax", promax, PROMAX_VARIANTS) if method == "promax" else ("rotation", method, ROTATIONS)
            )
            raise OptionError(f"{name} cannot be {value!r}. Choose {quoted(known, 'or')}.", name)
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
            source, target = {"r": (plain, plain), "spss": (plain, normalised), "psych": (normalised, normalised)}[
                self.promax
            ]
            matrices = matrices @ _promax(source, target)
        return matrices, criteria, converged


def _turned(matrices: Array) -> Array:
    return np.swapaxes(matrices, -1, -2)


def _criterion(pattern: Array, method: str) -> tuple[Array, Array]:
    """Its value, and its gradient with respect to the pattern."""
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


def _evaluate(loadings: Array, axes: Array, method: str) -> tuple[Array, Array, Array, Array]:
    """The nearest allowed axes, their matrix, the criterion and its gradient along the allowed set."""
    if method in ORTHOGONAL:
        left, _, right = np.linalg.svd(axes)
        axes = left @ right
        value, slope = _criterion(loadings @ axes, method)
        inner = _turned(axes) @ _turned(loadings) @ slope
        return axes, axes, value, axes @ (inner - _turned(inner)) / 2
    axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    matrix = _turned(np.linalg.inv(axes))
    pattern = loadings @ matrix
    value, slope = _criterion(pattern, method)
    gradient = -matrix @ (_turned(slope) @ pattern)
    return axes, matrix, value, gradient - axes * (axes * gradient).sum(axis=1, keepdims=True)


def _descend(loadings: Array, starts: Array, method: str, tolerance: float) -> tuple[Array, Array, Array]:
    """Barzilai-Borwein steps, which may rise above the last value but not above a running average."""
    axes, matrices, values, gradients = (part.copy() for part in _evaluate(loadings, starts, method))
    size = np.maximum((loadings**2).sum(axis=(1, 2)), 1e-300)
    ceilings, steps = values.copy(), 1 / size
    limits = (tolerance * size) ** 2
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        squared = _dots(gradients, gradients)
        busy = np.flatnonzero(squared > limits)
        if not len(busy):
            break
        step = np.minimum(steps[busy], 0.5 / np.sqrt(squared[busy]))
        trial = _evaluate(loadings[busy], axes[busy] - step[:, None, None] * gradients[busy], method)
        moved, change = trial[0] - axes[busy], trial[3] - gradients[busy]
        is_better = trial[2] <= ceilings[busy] - 1e-4 * step * squared[busy] + 1e-14 * size[busy]
        curved = np.abs(_dots(moved, change)) / np.maximum(_dots(change, change), 1e-300)
        steps[busy] = np.where(is_better & (curved > 0), curved, step / 4)
        kept = busy[is_better]
        axes[kept], matrices[kept], values[kept], gradients[kept] = (part[is_better] for part in trial)
        ceilings[kept] = 0.8 * ceilings[kept] + 0.2 * values[kept]
    return matrices, values, _dots(gradients, gradients) <= 1e4 * limits


def _promax(source: Array, target: Array) -> Array:
    """The least-squares fit to the target's signed fourth powers, scaled to unit factor variances."""
    fitted = np.linalg.pinv(source) @ (np.sign(target) * np.abs(target) ** PROMAX_POWER)
    return fitted * np.linalg.norm(np.linalg.inv(fitted), axis=2)[:, None, :]


def in_order(loadings: Array, matrix: Array, converged: bool = True) -> Rotated:
    """Factors by variance explained, each signed so that its loadings sum to a positive number."""

    def rotated(matrix: Array) -> Rotated:
        axes = np.linalg.inv(matrix)
        return Rotated(loadings @ matrix, axes @ axes.T, matrix, converged)

    found = rotated(matrix)
    # Factors that explain the same go by the position of their largest loadings.
    order = np.lexsort([np.abs(found.pattern).round(6).argmax(axis=0), -found.variance.round(7)])
    return rotated((matrix * column_signs(found.pattern))[:, order])


def best_rotation(loadings: Array, rotation: Rotation, n_starts: int | None = None, seed: int = 0) -> Rotated:
    """The best of many random starts. Factors that are all zero are left as they are."""
    live = np.flatnonzero(np.abs(loadings).max(axis=0, initial=0) > 1e-8)
    (p, _), k, matrix = loadings.shape, len(live), np.eye(loadings.shape[1])
    if not len(matrix):
        return Rotated(loadings, matrix, matrix)
    if rotation.method is None or k < 2:
        return in_order(loadings, matrix)
    # Geomin has many more local minima than the rest.
    n_starts = n_starts or int(np.clip(100_000 // (p * k), 5, 100 if rotation.method == "geomin" else 20))
    starts = np.linalg.qr(np.random.default_rng(seed).standard_normal((n_starts, k, k)))[0]
    # Only geomin depends on the loadings' unit; the others get a standard one so that the tolerance holds.
    unit = 1.0 if rotation.method == "geomin" else np.linalg.norm(loadings, axis=1).max()
    stack = np.broadcast_to(loadings[:, live] / unit, (n_starts, p, k))
    matrices, criteria, converged = rotation.matrices(stack, starts, 1e-10)
    best = int(np.argmin(criteria))
    matrix[np.ix_(live, live)] = matrices[best]
    rotated = in_order(loadings, matrix, bool(converged[best]))
    return (
        rotated
        if rotation.is_oblique
        else Rotated(rotated.pattern, np.eye(len(matrix)), rotated.matrix, rotated.converged)
    )


def rotate(loadings: Array, method: str | None, kaiser: bool | None = None, promax: str = "r") -> Rotated:
    return best_rotation(np.asarray(loadings, np.float64), Rotation.of(method, kaiser, promax))
