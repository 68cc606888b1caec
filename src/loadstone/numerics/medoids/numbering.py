"""Numbering clusters by size, when the numbers themselves decide where tied rows go."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.cluster_labels import rank_by_size


class NearestPairs(NamedTuple):
    """Every pair of a row and a medoid that is nearest to it, and each row's least distance."""

    medoids: Array
    rows: Array
    nearest: Array


def nearest_pairs(to_medoids: Array, span: slice = slice(0, None)) -> NearestPairs:
    """The nearest pairs, from distances laid out as medoids x the rows in `span`."""
    nearest = to_medoids.min(axis=0)
    medoids, rows = np.nonzero(to_medoids == nearest)
    return NearestPairs(medoids, rows + span.start, nearest)


def number_by_size(pairs: NearestPairs, weights: Array, k: int) -> tuple[Array, Array]:
    """The medoids' order and the rows' labels. Each number in turn goes to the medoid with most unlabelled rows."""
    is_tied = np.bincount(pairs.rows)[pairs.rows] > 1
    untied_masses = np.bincount(pairs.medoids, weights[pairs.rows] * ~is_tied, minlength=k)
    medoids, rows = pairs.medoids[is_tied], pairs.rows[is_tied]
    order, labels = np.empty(k, np.intp), np.full(len(weights), -1, np.intp)
    number = 0
    while len(rows):
        order[number] = winner = np.argmax(untied_masses + np.bincount(medoids, weights[rows], minlength=k))
        untied_masses[winner] = -np.inf
        labels[rows[medoids == winner]] = number
        unlabelled = labels[rows] < 0
        medoids, rows = medoids[unlabelled], rows[unlabelled]
        number += 1
    # With no tied row left, the other clusters' sizes are final.
    order[number:] = np.argsort(rank_by_size(untied_masses, decimals=None))[: k - number]
    labels[pairs.rows[~is_tied]] = np.argsort(order)[pairs.medoids[~is_tied]]
    return order, labels
