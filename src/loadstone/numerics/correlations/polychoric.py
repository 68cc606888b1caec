"""Two-step polychoric correlations (Olsson, 1979), with no continuity correction.

Thresholds come from each item's own answers. Then every pair's correlation is found at once, by Newton's
method inside a shrinking bracket.
"""

import numpy as np
from scipy import special

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array, row_slices

MOST_LEVELS = 20
BOUND = 0.999
_FAR = 9.0  # stands for an infinite threshold
_BATCH_CELLS = 500_000


def cross_tables(codes: Array, weights: Array, n_levels: int) -> Array:
    """Item x item x level x level counts, from item x row codes. Blocks of rows add up."""
    n_items, n_rows = codes.shape
    is_whole = n_rows and weights.max() < 1000 and (weights == np.round(weights)).all()
    dtype = np.float32 if is_whole else np.float64  # single precision counts exactly this far
    counts = np.zeros((n_items * n_levels,) * 2)
    for span in row_slices(n_rows, 4096):
        stop_if_cancelled()
        is_level = codes[:, None, span] == np.arange(n_levels, dtype=codes.dtype)[:, None]
        dummies = is_level.reshape(len(counts), -1).astype(dtype)
        counts += (dummies if (weights[span] == 1).all() else dummies * weights[span].astype(dtype)) @ dummies.T
    return counts.reshape(n_items, n_levels, n_items, n_levels).transpose(0, 2, 1, 3)


def _shares(tables: Array) -> Array:
    counts = np.einsum("iiaa->ia", tables)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)


def thresholds(tables: Array) -> Array:
    """The normal thresholds, as item x (levels - 1). Those beyond an item's own levels are far out."""
    cumulative = np.cumsum(_shares(tables), axis=1)[:, :-1]
    return np.clip(special.ndtri(np.where(cumulative > 1 - 1e-12, 1, cumulative)), -_FAR, _FAR)


def _level_means(tables: Array) -> Array:
    """The mean of the underlying normal variable within each level."""
    density = np.pad(np.exp(-(thresholds(tables) ** 2) / 2) / np.sqrt(2 * np.pi), ((0, 0), (1, 1)))
    shares = _shares(tables)
    return np.divide(-np.diff(density), shares, out=np.zeros_like(shares), where=shares > 0)


def retained_signal(tables: Array) -> Array:
    """Each item's correlation with its underlying variable. Estimates are noisier by its inverse."""
    return np.sqrt((_shares(tables) * _level_means(tables) ** 2).sum(axis=1))


def _cells(corners: Array) -> Array:
    """Differences over both thresholds of a quantity that is 0 at infinite ones."""
    edged = np.zeros((len(corners), corners.shape[1] + 2, corners.shape[2] + 2))
    edged[:, 1:-1, 1:-1] = corners
    return np.diff(np.diff(edged, axis=1), axis=2)


def _bivariate_normal(h: Array, k: Array, rho: Array) -> tuple[Array, Array, Array]:
    """At each corner: the chance below it beyond that of independence (from Owen's T), the density and distance."""
    rest = 1 - rho**2
    root, below_h, below_k = np.sqrt(rest), special.ndtr(h), special.ndtr(k)
    owen = special.owens_t(h, (k - rho * h) / (h * root)) + special.owens_t(k, (h - rho * k) / (k * root))
    joint = (below_h + below_k) / 2 - owen - 0.5 * (h * k < 0)
    distance = h * h - 2 * rho * h * k + k * k
    return joint - below_h * below_k, np.exp(-distance / (2 * rest)) / (2 * np.pi * root), distance


def cell_chances(first: Array, second: Array, rho: Array) -> tuple[Array, Array]:
    """Pair x level x level: each cell's chance, and its derivative by the correlation. Thresholds are pair x cut."""
    h, k = np.where(first == 0, 1e-12, first)[:, :, None], np.where(second == 0, 1e-12, second)[:, None, :]
    dependence, density, _ = _bivariate_normal(h, k, rho[:, None, None])
    rows, columns = (np.diff(special.ndtr(cuts), axis=axis, prepend=0, append=1) for axis, cuts in ((1, h), (2, k)))
    return rows * columns + _cells(dependence), _cells(density)


def _slope_and_curvature(counts: Array, independent: Array, h: Array, k: Array, rho: Array) -> tuple[Array, Array]:
    """The first two derivatives of each pair's log likelihood."""
    rho = rho[:, None, None]
    rest, (dependence, density, distance) = 1 - rho**2, _bivariate_normal(h, k, rho)
    chances = independent + _cells(dependence)
    # Answers in a cell too unlikely to compute mean that the correlation has been pushed too far.
    is_lost = chances < 1e-13
    overshot = (is_lost & (counts > 0)).any(axis=(1, 2))
    chances[is_lost] = np.inf
    first = _cells(density) / chances
    second = _cells(density * ((rho + h * k) / rest - rho * distance / rest**2)) / chances
    slope, curvature = (counts * first).sum(axis=(1, 2)), (counts * (second - first**2)).sum(axis=(1, 2))
    return np.where(overshot, -rho[:, 0, 0], slope), np.where(overshot, 0, curvature)


def _solve_pairs(counts: Array, independent: Array, h: Array, k: Array, rho: Array, tolerance: float) -> Array:
    low, high = np.full(len(rho), -BOUND), np.full(len(rho), BOUND)
    active = np.arange(len(rho))
    for _ in range(60):
        stop_if_cancelled()
        now = rho[active]
        slope, curvature = _slope_and_curvature(counts[active], independent[active], h[active], k[active], now)
        rises = (slope > 0) | ((slope == 0) & (now > 0))
        low[active], high[active] = np.where(rises, now, low[active]), np.where(rises, high[active], now)
        newton = now - slope / np.where(curvature < 0, curvature, np.nan)
        is_inside = (newton >= low[active]) & (newton <= high[active])
        rho[active] = np.where(is_inside, newton, (low[active] + high[active]) / 2)
        # A Newton step leaves an error of about its square.
        active = active[np.abs(rho[active] - now) > np.where(is_inside, np.sqrt(tolerance) * (1 - now**2), tolerance)]
        if not len(active):
            break
    return rho


def polychoric(tables: Array, tolerance: float = 1e-9) -> Array:
    """The polychoric correlation matrix, NaN where a pair's rows do not vary in both items."""
    n_items, _, n_levels, _ = tables.shape
    cuts, shares, means, signal = thresholds(tables), _shares(tables), _level_means(tables), retained_signal(tables)
    cuts[cuts == 0] = 1e-12  # Owen's formula divides by the threshold
    varies = (tables.sum(axis=3) > 0).sum(axis=2) > 1
    matrix = np.where(np.eye(n_items), 1, np.nan)
    rows, columns = np.nonzero(np.triu(varies & varies.T, 1))
    for span in row_slices(len(rows), _BATCH_CELLS // n_levels**2):
        i, j = rows[span], columns[span]
        counts = tables[i, j]
        covariance = np.einsum("pab,pa,pb->p", counts, means[i], means[j]) / counts.sum(axis=(1, 2))
        start = np.clip(covariance / (signal[i] * signal[j]) ** 2, -0.85, 0.85)
        independent = shares[i][:, :, None] * shares[j][:, None, :]
        matrix[i, j] = matrix[j, i] = _solve_pairs(
            counts, independent, cuts[i][:, :, None], cuts[j][:, None, :], start, tolerance
        )
    return matrix
