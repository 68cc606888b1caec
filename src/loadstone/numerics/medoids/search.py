"""The search for good medoids: several starts on a square matrix, of all the rows or of samples."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import count
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only
from loadstone.numerics.medoids.long_tables import LongTable, map_distances, priority_sample
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.medoids.numbering import Claims, by_size, claims_of
from loadstone.numerics.medoids.swaps import descend, spread_medoids

# Up to this many distinct rows, every distance is held (200 MB) and every swap is tried.
EXACT_ROWS = 5_000
_SAMPLES, _SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER, _STARTS_PER_SAMPLE = 5, 2_000, 40, 4
# The default search covers about this many cells of the matrix, within these numbers of starts.
_BUDGET, _FEWEST_STARTS, _MOST_STARTS = 1e8, 10, 60


@dataclass(frozen=True)
class Medoids:
    """Clusters numbered from 0, largest first. A row equally near two medoids has the lower number."""

    indices: Array
    labels: Array
    cost: float  # the weighted sum of each row's distance to its medoid
    sample_size: int | None = None  # the rows in each sample, if the search used samples


def medoids_of(
    distances: Array, k: int, weights: Array | None = None, seed: int = 0, starts: int | None = None
) -> Medoids:
    """The best medoids found, given a symmetric matrix with zeros on its diagonal."""
    weights = np.ones(len(distances)) if weights is None else weights
    counted = np.flatnonzero(weights)
    among = distances if len(counted) == len(weights) else distances[np.ix_(counted, counted)]
    indices = counted[_best_start(among, k, weights[counted], np.random.default_rng(seed), starts)]
    return _numbered(indices, claims_of(distances[indices]), weights)


def kmedoids(
    values: Array, k: int, metric: Metric, weights: Array | None = None, seed: int = 0, starts: int | None = None
) -> Medoids:
    """The best medoids found, whatever the order of the rows. Beyond `EXACT_ROWS` distinct rows it samples."""
    weights = np.ones(len(values)) if weights is None else weights
    firsts, totals = _distinct_rows(values, weights)
    _require_enough(len(firsts), k)
    distinct, random = read_only(values[firsts], np.float64), np.random.default_rng(seed)
    size = max(_SAMPLE_ROWS, min(_SAMPLE_ROWS_PER_CLUSTER * k, EXACT_ROWS), 2 * k)
    is_exact = len(distinct) <= max(EXACT_ROWS, size)
    if is_exact:
        chosen = _best_start(distances(distinct, distinct, metric), k, totals, random, starts)
    else:
        chosen = _best_sample(LongTable(distinct, totals, metric), k, size, random, starts or _STARTS_PER_SAMPLE)
    parts = map_distances(values, distinct[chosen], metric, claims_of)
    claims = Claims(*map(np.concatenate, zip(*parts, strict=True)))
    return _numbered(firsts[chosen], claims, weights, None if is_exact else size)


def _distinct_rows(values: Array, weights: Array) -> tuple[Array, Array]:
    """The first of each set of equal rows that has weight, in an order set by their values, and the sets' weights."""
    counted = np.flatnonzero(weights)
    cells = read_only(values[counted] + 0.0, np.float64).copy()  # -0.0 becomes 0.0
    cells[np.isnan(cells)] = np.nan  # gaps can differ in their bits
    keys = cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()
    _, firsts, sets = np.unique(keys, return_index=True, return_inverse=True)
    return counted[firsts], np.bincount(sets, weights[counted])


def _best_start(square: Array, k: int, weights: Array, random: np.random.Generator, starts: int | None) -> Array:
    square, weights = read_only(square, np.float64), read_only(weights / weights.max(), np.float64)
    if starts is None:
        starts = 1 if k == 1 else int(np.clip(_BUDGET / square.size, _FEWEST_STARTS, _MOST_STARTS))
    _require_finite(float(square.max()) * len(square))
    drawn = [spread_medoids(square, weights, k, random) for _ in range(starts)]
    _require_enough(max(map(len, drawn)), k)
    trials = [medoids for medoids in drawn if len(medoids) == k]
    costs = parallel_map(lambda medoids: descend(square, weights, medoids), trials)
    return np.sort(trials[int(np.argmin(costs))])


def _best_sample(table: LongTable, k: int, size: int, random: np.random.Generator, starts: int) -> Array:
    trials = []
    for _ in range(_SAMPLES):
        rows, weights = priority_sample(table.weights, size, random)
        sample = table.values[rows]
        trials.append(rows[_best_start(distances(sample, sample, table.metric), k, weights, random, starts)])
    best = min(trials, key=table.cost)
    _require_finite(table.cost(best))
    return table.refine(best, random)


def _numbered(indices: Array, claims: Claims, weights: Array, sample_size: int | None = None) -> Medoids:
    order, labels = by_size(claims, weights, len(indices))
    return Medoids(indices[order], labels, float((weights * claims.nearest).sum()), sample_size)


def _require_finite(total: float) -> None:
    if not np.isfinite(total):
        raise DataError("The distances between rows are missing or too large to add up. Fill gaps, or rescale.")


def _require_enough(distinct: int, k: int) -> None:
    if distinct < k:
        raise DataError(
            f"Cannot form {k:,} clusters: by this distance the data has only {count(distinct, 'distinct row')}. "
            f"Ask for {distinct:,} or fewer."
        )
