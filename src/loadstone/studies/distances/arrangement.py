"""The units of one period, arranged for a heat map and for a map."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from loadstone.blocks.rows import Array
from loadstone.numerics.axes import column_signs
from loadstone.numerics.pairwise import classical_scaling, complete_subset
from loadstone.studies.distances.pairs import Distances

MOST_MAPPED, MOST_IN_HEAT_MAP = 1000, 80
_SQUARED = ("kogut-singh", "cosine")  # their roots are Euclidean


def shown_period(distances: Distances) -> int:
    """The last period in which at least half as many distances are known as in the fullest."""
    if distances.panel is None:
        return 0
    first, _, values = distances.listed
    counts = np.bincount(distances.panel.periods[first[~np.isnan(values)]])
    return int(np.flatnonzero(counts >= counts.max() / 2)[-1])


def _correlations(values: Array, points: Array) -> Array:
    """Columns x axes, over the known values."""
    columns = np.ma.masked_invalid(values).anom(axis=0).filled(0)
    norms = np.sqrt(np.outer((columns**2).sum(axis=0), (points**2).sum(axis=0)))
    return columns.T @ points / np.where(norms > 1e-12, norms, np.inf)


@dataclass(frozen=True, kw_only=True)
class Arrangement:
    """Units among which every distance is known."""

    records: Array
    matrix: Array
    is_rooted: bool  # the map is of the roots of the distances
    points: Array
    shares: Array
    correlations: Array  # of each column with each axis; 0 for a category
    heat_order: Array  # places in `records`, with like units side by side

    @classmethod
    def of(cls, distances: Distances, period: int) -> "Arrangement | None":
        """None if there are not three such units."""
        group = np.sort(distances.groups[period])  # records are in a random order that rests on their values
        group = group[np.argsort(~distances.is_origin[group], kind="stable")][:MOST_MAPPED]
        matrix = distances.metric.among(distances.values[group])
        kept = complete_subset(matrix)
        records, matrix = group[kept], matrix[np.ix_(kept, kept)]
        if len(kept) < 3 or not matrix.any():
            return None
        is_rooted = distances.metric.name in _SQUARED
        points, shares = classical_scaling(np.sqrt(matrix) if is_rooted else matrix)
        correlations = _correlations(distances.values[records], points) * ~distances.metric.is_category[:, None]
        signs = column_signs(correlations if correlations.any() else points**3)
        drawn = np.arange(min(len(kept), MOST_IN_HEAT_MAP))
        condensed = squareform(matrix[np.ix_(drawn, drawn)], checks=False)
        return cls(
            records=records,
            matrix=matrix,
            is_rooted=is_rooted,
            points=points * signs,
            shares=shares,
            correlations=correlations * signs,
            heat_order=hierarchy.leaves_list(hierarchy.linkage(condensed, "average", optimal_ordering=True)),
        )
