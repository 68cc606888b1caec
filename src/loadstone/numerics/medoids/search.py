"""The search for good medoids: several starts on a square matrix, of all the rows or of samples."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import count
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only
from loadstone.numerics.distinct import weighted_distinct_rows
from loadstone.numerics.medoids.long_tables import MedoidRefiner, map_distances, priority_sample
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.medoids.numbering import NearestPairs, nearest_pairs, number_by_size
from loadstone.numerics.medoids.swaps import seed_medoids, swap_to_convergence

# Up to this many distinct rows, every distance is held (200 MB) and every swap is tried.
EXACT_ROWS = 5_000
_SAMPLES, _SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER, _STARTS_PER_SAMPLE = 5, 2_000, 40, 4
# The default search covers about this many cells of the matrix, within these numbers of starts.
_BUDGET, _FEWEST_STARTS, _MOST_STARTS = 1e8, 10, 60


@dataclass(frozen=True)
class Medoids:
    """A k-medoids solution.

    Clusters numbered from 0, largest first. A row equally near two medoids has the lower number.
    """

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
    return _numbered(indices, nearest_pairs(distances[indices]), weights)


def kmedoids(
    values: Array, k: int, metric: Metric, weights: Array | None = None, seed: int = 0, starts: int | None = None
) -> Medoids:
    """The best medoids found, whatever the order of the rows. Beyond `EXACT_ROWS` distinct rows it samples."""
    weights = np.ones(len(values)) if weights is None else weights
    firsts, totals = weighted_distinct_rows(values, weights)
    _require_enough(len(firsts), k)
    distinct, random = read_only(values[firsts], np.float64), np.random.default_rng(seed)
    size = max(_SAMPLE_ROWS, min(_SAMPLE_ROWS_PER_CLUSTER * k, EXACT_ROWS), 2 * k)
    is_exact = len(distinct) <= max(EXACT_ROWS, size)
    if is_exact:
        chosen = _best_start(distances(distinct, distinct, metric), k, totals, random, starts)
    else:
        chosen = _best_sample(MedoidRefiner(distinct, totals, metric), k, size, random, starts or _STARTS_PER_SAMPLE)
    parts = map_distances(values, distinct[chosen], metric, nearest_pairs)
    pairs = NearestPairs(*map(np.concatenate, zip(*parts, strict=True)))
    return _numbered(firsts[chosen], pairs, weights, None if is_exact else size)


def _best_start(square: Array, k: int, weights: Array, random: np.random.Generator, starts: int | None) -> Array:
    square, weights = read_only(square, np.float64), read_only(weights / weights.max(), np.float64)
    if starts is None:
        starts = 1 if k == 1 else int(np.clip(_BUDGET / square.size, _FEWEST_STARTS, _MOST_STARTS))
    _require_finite(float(square.max()) * len(square))
    drawn = [seed_medoids(square, weights, k, random) for _ in range(starts)]
    _require_enough(max(map(len, drawn)), k)
    trials = [medoids for medoids in drawn if len(medoids) == k]
    costs = parallel_map(lambda medoids: swap_to_convergence(square, weights, medoids), trials)
    return np.sort(trials[int(np.argmin(costs))])


def _best_sample(refiner: MedoidRefiner, k: int, size: int, random: np.random.Generator, starts: int) -> Array:
    trials = []
    for _ in range(_SAMPLES):
        rows, weights = priority_sample(refiner.weights, size, random)
        sample = refiner.values[rows]
        trials.append(rows[_best_start(distances(sample, sample, refiner.metric), k, weights, random, starts)])
    best = min(trials, key=refiner.cost)
    _require_finite(refiner.cost(best))
    return refiner.refine(best, random)


def _numbered(indices: Array, pairs: NearestPairs, weights: Array, sample_size: int | None = None) -> Medoids:
    order, labels = number_by_size(pairs, weights, len(indices))
    return Medoids(indices[order], labels, float((weights * pairs.nearest).sum()), sample_size)


def _require_finite(total: float) -> None:
    if not np.isfinite(total):
        raise DataError("The distances between rows are missing or too large to add up. Fill gaps, or rescale.")


def _require_enough(distinct: int, k: int) -> None:
    if distinct < k:
        raise DataError(
            f"Cannot form {k:,} clusters: by this distance the data has only {count(distinct, 'distinct row')}. "
            f"Ask for {distinct:,} or fewer."
        )
