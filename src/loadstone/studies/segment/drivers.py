"""The part that each column plays in forming the segments."""

import numpy as np

from loadstone.numerics.summaries import group_means
from loadstone.prepare.variables import Variable
from loadstone.studies.segment.segmentation import Segmentation

DRIVES, NOISE = 0.25, 0.05  # shares of a column's variance that lie between the segments
_NEGLIGIBLE = 0.001  # a column's variance, as a share of the largest
_DRIVER_ROWS = 50_000


def variance_between(segments: Segmentation) -> list[tuple[Variable, float]]:
    """Each analysed column with the share of its variance that lies between segments, the highest first."""
    matrix, labels, weights = (
        segments.matrix[:_DRIVER_ROWS],
        segments.labels[:_DRIVER_ROWS],
        segments.prepared.sample.records.head(_DRIVER_ROWS).weights,
    )
    centred = matrix - np.average(matrix, axis=0, weights=weights)
    masses = np.bincount(labels, weights, segments.k)
    between = masses @ group_means(centred, labels, segments.k, weights) ** 2 / masses.sum()
    total, places = np.average(centred**2, axis=0, weights=weights), segments.recipe.column_slices()
    shares = [
        (v, float(between[places[v.name]].sum() / (total[places[v.name]].sum() or 1)))
        for v in segments.prepared.variables
    ]
    return sorted(shares, key=lambda pair: (-round(pair[1], 9), pair[0].name))


def negligible_columns(segments: Segmentation) -> list[str]:
    """Columns that had no say, only because others are in larger units."""
    variances = segments.matrix[:_DRIVER_ROWS].var(axis=0)
    own = {
        step.variable.name: variances[place] for place, step in enumerate(segments.recipe.numbers) if not step.is_flag
    }
    return [name for name, variance in own.items() if variance < _NEGLIGIBLE * max(own.values())]
