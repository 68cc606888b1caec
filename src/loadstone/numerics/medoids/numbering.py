"""Numbering clusters by size, when the numbers themselves decide where tied rows go."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array


class Claims(NamedTuple):
    """Every pair of a row and a medoid that is nearest to it, and each row's least distance."""

    medoids: Array
    rows: Array
    nearest: Array


def claims_of(to_medoids: Array, span: slice = slice(0, None)) -> Claims:
    """From distances laid out as medoids x the rows in `span`."""
    nearest = to_medoids.min(axis=0)
    medoids, rows = np.nonzero(to_medoids == nearest)
    return Claims(medoids, rows + span.start, nearest)


def by_size(claims: Claims, weights: Array, k: int) -> tuple[Array, Array]:
    """The medoids' order and the rows' labels. Each number in turn goes to the medoid with most rows left to claim."""
    is_tied = np.bincount(claims.rows)[claims.rows] > 1
    sure = np.bincount(claims.medoids, weights[claims.rows] * ~is_tied, minlength=k)
    medoids, rows = claims.medoids[is_tied], claims.rows[is_tied]
    order, labels = np.empty(k, np.intp), np.full(len(weights), -1, np.intp)
    for number in range(k):
        order[number] = winner = np.argmax(sure + np.bincount(medoids, weights[rows], minlength=k))
        sure[winner] = -np.inf
        labels[rows[medoids == winner]] = number
        unclaimed = labels[rows] < 0
        medoids, rows = medoids[unclaimed], rows[unclaimed]
    labels[claims.rows[~is_tied]] = np.argsort(order)[claims.medoids[~is_tied]]
    return order, labels
