"""Which segment gets which number: by size, by a column, or as an earlier model had them."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.cluster_labels import rank_by_size
from loadstone.numerics.groups.stability import contingency_table, jaccard_matrix
from loadstone.numerics.summaries import drop_missing, quantiles


@dataclass(frozen=True)
class EarlierSegments:
    """The segments of the model that is being refitted, and where it puts each record."""

    names: tuple[str, ...]
    shares: tuple[float, ...]
    labels: Array
    notes: tuple[str, ...]


def _ranks(*keys: Array) -> Array:
    return np.argsort(np.lexsort(keys[::-1]))


def by_size(labels: Array, k: int, weights: Array | None, masses: Array | None = None) -> Array:
    """Each cluster's number. Equal sizes go by their first record, whose place depends only on its values."""
    firsts = np.array([(labels == cluster).argmax() for cluster in range(k)])
    return rank_by_size(np.bincount(labels, weights, k) if masses is None else masses, firsts)


def by_column(labels: Array, k: int, weights: Array | None, values: Array) -> Array:
    """From the lowest up: by the mean with wild values capped, so that a typing error cannot reorder tiers."""
    capped = np.clip(values, *quantiles(*drop_missing(values, weights), [0.01, 0.99]))
    parts = (drop_missing(capped[labels == c], None if weights is None else weights[labels == c]) for c in range(k))
    means = np.array([np.average(own, weights=own_weights) if len(own) else -np.inf for own, own_weights in parts])
    return _ranks(means, by_size(labels, k, weights))


def like_earlier(labels: Array, k: int, earlier: EarlierSegments) -> tuple[Array, dict[int, int]]:
    """Each cluster's number, and for those numbers that continue an earlier segment, which one."""
    from scipy.optimize import linear_sum_assignment

    shared = contingency_table(labels, earlier.labels, (k, len(earlier.names)))
    clusters, partners = linear_sum_assignment(jaccard_matrix(shared), maximize=True)
    places = len(earlier.names) + by_size(labels, k, None)
    places[clusters] = partners
    numbers = _ranks(places)
    # A cluster may take the free number of a segment that has vanished, but it does not continue it.
    is_heir = shared[clusters, partners] >= 0.25 * shared.sum(axis=1)[clusters]
    return numbers, dict(zip(numbers[clusters[is_heir]].tolist(), partners[is_heir].tolist(), strict=True))
