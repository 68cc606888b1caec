"""Thresholds and polychoric, polyserial and ordinary covariances, with their sampling covariance (Muthén, 1984).

Each statistic has an influence for each row, and the covariance of those is the statistics' own. They stand in this
order: thresholds, means and variances of the continuous variables, and then the pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.correlations.polychoric import BOUND, cell_chances, cross_tables, polychoric, thresholds
from loadstone.numerics.correlations.validity import require_factorable
from loadstone.numerics.sem.sample import GroupSample

_BATCH_CELLS = 4_000_000


@dataclass(frozen=True, kw_only=True)
class OrdinalMoments:
    """One group's statistics, and n times their sampling covariance."""

    thresholds: Array
    mean: Array
    covariance: Array
    statistics: Array
    gamma: Array


def _density(x: Array) -> Array:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def _threshold_influences(cuts: Array) -> Array:
    """Item x threshold x level. Thresholds beyond an item's own levels have none."""
    is_below = np.arange(cuts.shape[1] + 1) <= np.arange(cuts.shape[1])[:, None]
    return (is_below - special.ndtr(cuts)[..., None]) * np.where(np.abs(cuts) < 8, 1 / _density(cuts), 0)[..., None]


def _polychoric_influences(tables: Array, cuts: Array, rho: Array, first: Array, second: Array) -> Array:
    """Pair x level x level: the influence of an answer on a correlation, directly and through the thresholds."""
    shares = tables[first, second] / tables[0, 0].sum()
    chances, slopes = cell_chances(cuts[first], cuts[second], rho)
    chances = np.where(chances > 1e-13, chances, np.inf)
    scores = slopes / chances
    weighted, r, influence = shares * scores / chances, rho[:, None, None], scores
    for own, other, is_turned in ((first, second, False), (second, first, True)):
        h, k = cuts[own][:, :, None], cuts[other][:, None, :]
        strips = _density(h) * np.diff(special.ndtr((k - r * h) / np.sqrt(1 - r * r)), prepend=0, append=1)
        cross = (-np.diff(weighted.swapaxes(1, 2) if is_turned else weighted, axis=1) * strips).sum(axis=2)
        through = np.einsum("pt,ptl->pl", cross, _threshold_influences(cuts)[own])
        influence = influence - (through[:, None, :] if is_turned else through[:, :, None])
    return influence / np.maximum((shares * scores**2).sum(axis=(1, 2)), 1e-12)[:, None, None]


def _polyserial_scores(codes: Array, z: Array, point: Array) -> Array:
    """Each row's score for the correlation, at (correlation, mean, variance, thresholds...) of z and the item."""
    rho, z, edges = point[0], (z - point[1]) / np.sqrt(point[2]), np.r_[-30, point[3:], 30]
    cuts, root = np.array([edges[codes], edges[codes + 1]]), np.sqrt(1 - rho**2)
    bounds = (cuts - rho * z) / root
    slopes = _density(bounds) * (rho * cuts - z) / root**3
    tails = special.ndtr(np.where(bounds[0] > 0, -bounds, bounds))
    chances = np.abs(tails[1] - tails[0])
    return np.where(chances > 1e-300, (slopes[1] - slopes[0]) / np.maximum(chances, 1e-300), -rho / root**4)


def _polyserial(codes: Array, z: Array, weights: Array, cuts: Array) -> tuple[float, Array]:
    """The correlation of an ordered item with a standardised variable, and each row's influence on it."""
    scores: Callable[[Array], Array] = partial(_polyserial_scores, codes, z)

    def slope(rho: float) -> float:
        return float(weights @ scores(np.r_[rho, 0, 1, cuts]))

    ends = [end for end in (-BOUND, BOUND) if slope(end) * end > 0]
    point = np.r_[ends[0] if ends else optimize.brentq(slope, -BOUND, BOUND, xtol=1e-10), 0, 1, cuts]
    own = scores(point)
    moves = np.array([weights @ (scores(point + 1e-6 * move) - own) / 1e-6 for move in np.eye(len(point))])
    margins = moves[1] * z + moves[2] * (z * z - 1) + (moves[3:] @ _threshold_influences(cuts[None])[0])[codes]
    return float(point[0]), -(own + margins) / moves[0]


def ordinal_moments(sample: GroupSample, levels: Array, names: Sequence[str]) -> OrdinalMoments:
    """`levels` counts each variable's levels, which are coded from 0. It is 0 for a continuous variable."""
    values, weights, p = sample.values, sample.weights, len(levels)
    ordered, continuous, most = np.flatnonzero(levels), np.flatnonzero(levels == 0), int(levels.max())
    codes = np.ascontiguousarray(values[:, ordered].T, np.intp)
    tables = cross_tables(codes.astype(np.int8), weights / weights.max(), most)
    lacking = np.ptp(values, axis=0) == 0
    lacking[ordered] |= (np.einsum("iiaa->ia", tables) > 0).sum(axis=1) < np.maximum(levels[ordered], 2)
    if lacking.any():
        raise DataError(
            f"{sample.prefix}{names[lacking.argmax()]!r} does not vary enough to be modelled. Leave it out."
        )
    try:
        require_factorable(np.corrcoef(values.T), min(sample.n, len(values)), names)
    except DataError as error:
        raise DataError(f"{sample.prefix}{error}") from None
    cuts, is_cut = thresholds(tables), np.arange(most - 1) < levels[ordered, None] - 1
    mean = np.where(levels, 0, weights @ values)
    centred = (values - mean)[:, continuous].T
    covariance = np.empty((p, p))
    covariance[np.ix_(ordered, ordered)] = polychoric(tables)
    covariance[np.ix_(continuous, continuous)] = among = (centred * weights) @ centred.T
    first, second = np.triu_indices(len(ordered), 1)
    by_cell = _polychoric_influences(tables, cuts, covariance[ordered[first], ordered[second]], first, second)
    place = np.zeros((p, p), np.intp)
    place[np.triu_indices(p, 1)] = is_cut.sum() + 2 * len(continuous) + np.arange(p * (p - 1) // 2)
    place += place.T
    mixed = {}
    for c, column in enumerate(continuous):
        sd = np.sqrt(among[c, c])
        z = centred[c] / sd
        for o, item in enumerate(ordered):
            rho, influence = _polyserial(codes[o], z, weights, cuts[o, is_cut[o]])
            covariance[item, column] = covariance[column, item] = rho * sd
            mixed[place[item, column]] = sd * (influence + rho * (z * z - 1) / 2)
        mixed |= {place[continuous[d], column]: centred[c] * centred[d] - among[c, d] for d in range(c)}
    statistics = np.concatenate([cuts[is_cut], mean[continuous], np.diag(among), covariance[np.triu_indices(p, 1)]])
    gamma, by_level, owners = np.zeros((len(statistics),) * 2), _threshold_influences(cuts)[is_cut], is_cut.nonzero()[0]
    for span in row_slices(len(values), max(_BATCH_CELLS // len(statistics), 1)):
        stop_if_cancelled()
        block, own = codes[:, span], centred[:, span]
        rows = np.empty((len(statistics), block.shape[1]))
        margins = [np.take_along_axis(by_level, block[owners], axis=1), own, own**2 - np.diag(among)[:, None]]
        rows[: len(owners) + 2 * len(own)] = np.vstack(margins)
        cells = (np.arange(len(first))[:, None] * most + block[first]) * most + block[second]
        rows[place[ordered[first], ordered[second]]] = by_cell.ravel()[cells]
        for row, influence in mixed.items():
            rows[row] = influence[span]
        rows *= np.sqrt(sample.n) * weights[span]
        gamma += rows @ rows.T
    return OrdinalMoments(thresholds=cuts[is_cut], mean=mean, covariance=covariance, statistics=statistics, gamma=gamma)
