"""Starting partitions for a mixture, of several kinds, since each kind misses solutions that another finds."""

from functools import cached_property

import numpy as np

from loadstone.blocks.rows import Array, read_only
from loadstone.numerics.kmeans.search import KMeansRunner
from loadstone.numerics.mixture.model import MixtureSettings, Observations

_KMEANS_ROUNDS = 10
# Levels beyond the commonest few add nothing to a rough partition, and would make its matrix huge.
_MOST_INDICATORS = 200
_MOST_MERGED_COLUMNS = 20


class StartingPartitions:
    """Labels for the rows of one table, from k-means in three geometries, from merging, and at random."""

    def __init__(self, observations: Observations) -> None:
        self.observations, self.weights = observations, observations.weights
        self._runners: dict[str, KMeansRunner] = {}

    @cached_property
    def raw(self) -> Array:
        """The centred numbers with 0 in their gaps, and then indicators of the commonest levels."""
        numbers, codes = self.observations.numbers, self.observations.codes
        columns = [numbers]
        for column, n_levels in zip(codes.T, self.observations.n_levels, strict=True):
            sizes = np.bincount(column + 1, self.weights, n_levels + 1)[1:]
            levels = np.argsort(-sizes, kind="stable")[: max(_MOST_INDICATORS // codes.shape[1], 2)]
            columns.append(np.where(column[:, None] < 0, np.nan, column[:, None] == levels))
        values = np.hstack(columns)
        observed = ~np.isnan(values)
        values = np.where(observed, values - np.fmax.reduce(values, axis=0), 0.0)
        return np.where(observed, values - self.weights @ values / np.maximum(self.weights @ observed, 1e-300), 0.0)

    @cached_property
    def scaled(self) -> Array:
        """Numbers with a variance of 1. Indicators keep their scale, so that rare levels do not stand out."""
        scales = np.sqrt(self.weights @ np.square(self.raw) / self.weights.sum())
        scales[self.observations.numbers.shape[1] :] = 0.5
        return self.raw / np.where(scales > 0, scales, 1.0)

    @cached_property
    def _principal(self) -> tuple[Array, Array]:
        """The scores on the principal axes that have any variance, largest first, and those variances."""
        variances, axes = np.linalg.eigh((self.scaled.T * self.weights) @ self.scaled / self.weights.sum())
        kept = np.flatnonzero(variances >= 1e-10 * variances[-1])[::-1]
        return self.scaled @ axes[:, kept], np.maximum(variances[kept], 1e-300)

    @cached_property
    def whitened(self) -> Array:
        scores, variances = self._principal
        return scores / np.sqrt(variances)

    @cached_property
    def half_whitened(self) -> Array:
        """The scaled SVD transformation of Scrucca and Raftery (2015), as in mclust's hierarchical start."""
        scores, variances = self._principal
        return scores / variances**0.25

    def kmeans(self, geometry: str, k: int, random: np.random.Generator, rounds: int = _KMEANS_ROUNDS) -> Array:
        """Labels from one short run of k-means on the raw, scaled, half_whitened or whitened columns."""
        values = getattr(self, geometry)
        if geometry not in self._runners:
            self._runners[geometry] = KMeansRunner(read_only(np.ascontiguousarray(values)), self.weights)
        runner = self._runners[geometry]
        centres = runner.seed(k, random)
        if rounds:
            centres = runner.single_run(centres, rounds).centres
        return (values @ centres.T - 0.5 * np.square(centres).sum(axis=1)).argmax(axis=1)

    def at_random(self, k: int, random: np.random.Generator) -> Array:
        return random.permutation(len(self.weights)) % k

    def merged(self, k: int, settings: MixtureSettings, random: np.random.Generator) -> Array:
        """Labels from many small clusters, merged two at a time with the least loss of normal likelihood."""
        n_small = min(2 * k + 8, len(self.weights))
        labels = self.kmeans("half_whitened", n_small, random)
        values = self.half_whitened[:, :_MOST_MERGED_COLUMNS]
        return merge_clusters(values, self.weights, labels, k, own_shapes=not settings.is_tied)


def merge_clusters(values: Array, weights: Array, labels: Array, k: int, *, own_shapes: bool) -> Array:
    """Model-based agglomeration (Fraley, 1998) of labelled clusters into at most k.

    Each cluster has its own covariance, shrunk towards the pooled one, or else they all share the pooled one.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    count, p = labels.max() + 1, values.shape[1]
    members = (labels == np.arange(count)[:, None]) * weights
    sizes = members.sum(axis=1)
    means = members @ values / sizes[:, None]
    residuals = (values - means[labels]) * np.sqrt(weights)[:, None]
    scatters = np.array([(part := residuals[labels == cluster]).T @ part for cluster in range(count)])
    floor = (1e-6 * np.square(values).mean() + 1e-100) * np.eye(p)
    prior = (p + 2) * weights.mean()
    pooled = scatters.sum(axis=0) / sizes.sum() + floor

    def cost(size: Array, scatter: Array) -> Array:
        return size * np.linalg.slogdet((scatter + prior * pooled) / (size + prior)[:, None, None])[1]

    def between(a: Array, b: Array) -> Array:
        steps = (means[a] - means[b]) / np.sqrt(1 / sizes[a] + 1 / sizes[b])[:, None]
        return steps[:, :, None] * steps[:, None, :]

    def losses(a: Array, b: Array) -> Array:
        if not own_shapes:
            return (between(a, b) * precision).sum(axis=(1, 2))
        return cost(sizes[a] + sizes[b], scatters[a] + scatters[b] + between(a, b)) - costs[a] - costs[b]

    precision, costs = np.linalg.inv(pooled), cost(sizes, scatters)
    table, owner = np.full((count, count), np.inf), np.arange(count)
    pairs = np.triu_indices(count, 1)
    table[pairs] = losses(*pairs)
    for _ in range(count - k):
        a, b = (np.array([index]) for index in divmod(table.argmin(), count))
        scatters[a] += scatters[b] + between(a, b)
        means[a] += (means[b] - means[a]) * sizes[b] / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        costs[a] = cost(sizes[a], scatters[a])
        owner[owner == b] = a
        table[b] = table[:, b] = np.inf
        others = np.unique(owner[owner != a])
        table[np.minimum(a, others), np.maximum(a, others)] = losses(a, others)
    return np.unique(owner, return_inverse=True)[1][labels]
