"""Alignment of one factor across groups (Asparouhov and Muthén, 2014), in the fixed form that sirt calls meth 3."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array

_EPSILON = 0.01


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """Each group's factor mean and SD, relative to the first's, and its items on that common scale."""

    means: Array
    sds: Array
    loadings: Array
    intercepts: Array
    loss: float


def _unpacked(point: Array) -> tuple[Array, Array]:
    """The means and log SDs of all groups, as columns."""
    means, logs = np.pad(point.reshape(2, -1), ((0, 0), (1, 0)))
    return means[:, None], logs[:, None]


def _loss(point: Array, given: Array, weights: Array, epsilon: float = _EPSILON) -> tuple[float, Array, Array]:
    """The loss, and its gradients by the point and by `given`, which is the loadings and then the intercepts."""
    means, logs = _unpacked(point)
    inverse, unit = np.exp(-logs), np.exp(logs.mean())  # inside the loss, the SDs multiply to 1
    loadings = given[0] * inverse
    aligned = np.array([unit * loadings, given[1] - means * loadings])
    gaps = aligned[:, :, None] - aligned[:, None]
    squares = gaps * gaps + epsilon
    terms = weights[..., None] * np.sqrt(np.sqrt(squares))
    slopes = (terms * gaps / squares).sum(axis=2) / 2
    by_loading = unit * slopes[0] - means * slopes[1]
    by_log = (slopes[0] * aligned[0]).sum() / len(logs) - (by_loading * loadings).sum(axis=1)
    by_point = np.concatenate([-(slopes[1] * loadings).sum(axis=1)[1:], by_log[1:]])
    return float(terms.sum() / 2), by_point, np.array([by_loading * inverse, slopes[1]])


def _pair_weights(sizes: Array) -> Array:
    return np.sqrt(np.outer(sizes, sizes)) * (1 - np.eye(len(sizes)))


def align(loadings: Array, intercepts: Array, sizes: Array) -> Alignment:
    """The loss has local minima, so it is approached both directly and by way of smoother ones."""
    given, weights = np.array([loadings, intercepts]), _pair_weights(sizes)
    shares = weights / weights.mean() / len(sizes)
    sds = np.linalg.norm(loadings, axis=1) / np.linalg.norm(loadings[0])
    means = ((intercepts - intercepts[0]) * loadings).sum(axis=1) * sds / (loadings**2).sum(axis=1)
    found = []
    for epsilons in ((_EPSILON,), (1, 0.1, _EPSILON)):
        point = np.concatenate([means[1:], np.log(sds[1:])])
        for epsilon in epsilons:
            stop_if_cancelled()
            point = optimize.minimize(
                lambda x, epsilon=epsilon: _loss(x, given, shares, epsilon)[:2],
                point,
                jac=True,
                method="L-BFGS-B",
                options={"ftol": 1e-14 if epsilon == _EPSILON else 1e-7, "gtol": 1e-7},
            ).x
        found.append((_loss(point, given, weights)[0], point))
    loss, point = min(found, key=lambda each: each[0])
    means, logs = _unpacked(point)
    aligned = loadings / np.exp(logs)
    return Alignment(
        means=means[:, 0], sds=np.exp(logs[:, 0]), loadings=aligned, intercepts=intercepts - means * aligned, loss=loss
    )


def alignment_slopes(found: Alignment, sizes: Array) -> tuple[Array, Array]:
    """How the means, and the aligned loadings and intercepts, move with those given. For the delta method.

    The shapes are groups x given and given x given, with given flattened from 2 x groups x items.
    """
    means, sds, weights = found.means[:, None], found.sds[:, None], _pair_weights(sizes)
    given = np.array([found.loadings * sds, found.intercepts + means * found.loadings])
    point = np.concatenate([found.means[1:], np.log(found.sds[1:])])
    _, by_point, by_given = _loss(point, given, weights)
    moved = [_loss(point + step, given, weights) for step in 1e-7 * np.eye(len(point))]
    hessian = np.array([each[1] - by_point for each in moved])
    mixed = np.array([(each[2] - by_given).ravel() for each in moved])
    of_point = -np.linalg.lstsq(hessian, mixed, rcond=None)[0]
    of_means, of_logs = np.pad(of_point.reshape(2, len(sizes) - 1, -1), ((0, 0), (1, 0), (0, 0)))
    own = np.eye(given.size).reshape(*given.shape, -1)
    of_loadings = own[0] / sds[..., None] - found.loadings[..., None] * of_logs[:, None]
    of_intercepts = own[1] - means[..., None] * of_loadings - found.loadings[..., None] * of_means[:, None]
    return of_means, np.array([of_loadings, of_intercepts]).reshape(given.size, -1)
