"""Composite indices: their weights, their tree of aggregation, and their ranks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.factors.rotation import rotate

_DECLARED_VOTES = 3  # a direction that the user gave outweighs this many that were assumed


def composite_weights(
    covariance: Array, directions: Array, dimensions: int, declared: Array, like: Array | None = None
) -> Array:
    """The indicators' signed weights, whose absolute values add up to 1.

    `directions` is -1 where lower is better, and 0 dimensions means equal weights. A `declared` indicator takes only
    the size of its weight from the components. The index is turned to agree with the weights `like`, if given.
    """
    if not dimensions:
        return directions / len(directions)
    variances, axes = principal_axes(covariance)
    dimensions = min(dimensions, int((variances > 1e-10 * variances[0]).sum()))
    rotated = rotate(axes[:, :dimensions] * np.sqrt(variances[:dimensions]), "varimax")
    scores = axes[:, :dimensions] / np.sqrt(variances[:dimensions]) @ rotated.matrix
    votes = (directions * np.where(declared | (directions < 0), _DECLARED_VOTES, 1)) @ rotated.pattern
    weights = scores @ (rotated.variance * np.where(votes < 0, -1, 1))
    if like is not None and weights @ covariance @ like < 0:
        weights = -weights
    return np.where(declared, np.abs(weights) * directions, weights) / np.abs(weights).sum()


def ranks_of(scores: Array, groups: Array | None = None) -> Array:
    """Each score's rank within its group. 1 is the highest, and equal scores share the better rank."""
    negated = -scores.round(10)
    overall = np.searchsorted(np.sort(negated), negated)
    if groups is None:
        return 1 + overall
    starts = groups.astype(np.int64) * len(scores)
    ordered = np.sort(starts + overall)
    return 1 + np.searchsorted(ordered, starts + overall) - np.searchsorted(ordered, starts)


def compressed_excess(excess: Array, softness: float) -> Array:
    """What is kept of a value's distance beyond a cap: little, but more for a value that is farther out."""
    return np.sign(excess) * softness * np.log1p(np.abs(excess) / softness)


@dataclass(frozen=True, kw_only=True)
class Aggregation:
    """Normalises indicators, and takes weighted means of them up a tree.

    The nodes are the indicators, then the aggregates, each after its children. The last is the index. A mean skips
    gaps, and shares their weight among the rest.
    """

    parents: Array  # of every node but the last
    weights: Array  # of the same nodes, among their siblings
    origins: Array  # an indicator is normalised to floor + (value - origin) * slope
    slopes: Array
    floor: float = 0.0
    is_geometric: bool = False  # at the top alone

    @classmethod
    def flat(cls, signed_weights: Array, means: Array) -> Self:
        """A weighted sum of the indicators' distances from their means."""
        p, slopes = len(means), np.where(signed_weights < 0, -1.0, 1.0)
        return cls(parents=np.full(p, p), weights=np.abs(signed_weights), origins=means, slopes=slopes)

    @property
    def root(self) -> int:
        return len(self.parents)

    def without(self, indicator: int) -> Self:
        return self.reweighted(indicator, 0.0)

    def reweighted(self, node: int, factor: float) -> Self:
        return replace(self, weights=self.weights * np.where(np.arange(self.root) == node, factor, 1))

    @cached_property
    def shares(self) -> Array:
        """Each node's nominal share of the index: the product of its shares at each level."""
        weights, shares = self.weights.astype(float), np.ones(self.root + 1)
        for node in range(len(self.slopes), self.root):
            weights[node] *= weights[self.parents == node].any()
        totals = np.bincount(self.parents, weights, self.root + 1)
        for node in reversed(range(self.root)):
            shares[node] = shares[self.parents[node]] * weights[node] / (totals[self.parents[node]] or 1)
        return shares

    def normalised(self, values: Array) -> Array:
        return self.floor + (values - self.origins) * self.slopes

    def nodes(self, values: Array) -> Array:
        """The score of every node, as rows x nodes."""
        p = len(self.slopes)
        scores = np.empty((len(values), self.root + 1))
        scores[:, :p] = self.normalised(values)
        for node in range(p, self.root + 1):
            children = np.flatnonzero(self.parents == node)
            own, weights = scores[:, children], self.weights[children]
            takes_logs = self.is_geometric and node == self.root
            if takes_logs:  # a new row may fall below the scale
                own = np.log(np.maximum(own, self.floor or 1e-12))
            known = ~np.isnan(own) @ weights
            mean = np.nan_to_num(own) @ weights / np.where(known > 0, known, np.nan)
            scores[:, node] = np.exp(mean) if takes_logs else mean
        return scores

    def scores(self, values: Array) -> Array:
        """Each row's index."""
        if self.is_geometric:
            return self.nodes(values)[:, -1]
        coefficients = self.shares[: len(self.slopes)] * self.slopes
        scores = values @ coefficients + (self.floor - self.origins @ coefficients)
        if (has_gaps := np.isnan(scores)).any():
            scores[has_gaps] = self.nodes(values[has_gaps])[:, -1]
        return scores


def effective_weights(aggregation: Aggregation, values: Array) -> tuple[Array, Array]:
    """Each indicator's share of the index's variance, and its correlation with the index.

    The share is the covariance of its weighted part with the index. For an arithmetic mean without gaps these add up
    to the variance, and otherwise they are scaled to.
    """
    scores, known = aggregation.scores(values), ~np.isnan(values)
    index = np.where(known, scores[:, None], np.nan)
    index, centred = (np.nan_to_num(each - np.nanmean(each, axis=0)) for each in (index, values))
    products = (index * centred).sum(axis=0)
    parts = aggregation.shares[: values.shape[1]] * aggregation.slopes * products
    norms = np.sqrt((index**2).sum(axis=0) * (centred**2).sum(axis=0))
    return parts / parts.sum(), products / np.where(norms > 0, norms, np.nan)
