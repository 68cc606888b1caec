"""Finds whether an index mostly follows how large the units are."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.composite import ranks_of
from loadstone.schema import vocabulary
from loadstone.studies.index.ranking import Ranking

_WIDE = 15  # times, from the tenth to the ninetieth percentile
_FEWEST_TOTALS, _FEWEST_UNITS = 3, 8


def _spans_sizes(values: Array) -> bool:
    positive = values[values > 0]
    if len(positive) < _FEWEST_UNITS or (values < 0).any():
        return False
    low, high = np.quantile(positive, [0.1, 0.9])
    return bool(high > _WIDE * low or positive.max() > _WIDE * np.median(positive))


def size_correlation(ranking: Ranking, divided: list[str]) -> tuple[list[str], float] | None:
    """The indicators that look like totals, and the rank correlation of the index with their mean percentile.

    Totals are never negative and span orders of magnitude. None if there are too few of them to stand for size.
    """
    prepared, scorer = ranking.prepared, ranking.variants.scorer
    values, percentiles = prepared.whole.records.values, {}
    for step, direction in zip(scorer.recipe.numbers, scorer.directions, strict=True):
        name, own = step.variable.name, values[step.variable.name]
        is_rate = step.variable.column.unit == "%" or vocabulary.RATE.search(prepared.roles.facts[name].words)
        if direction > 0 and name not in divided and not is_rate and _spans_sizes(own):
            known = ~np.isnan(own)
            percentiles[name] = np.full(len(own), 0.5)
            percentiles[name][known] = ranks_of(-own[known]) / known.sum()
    if len(percentiles) < min(_FEWEST_TOTALS, len(scorer.names)):
        return None
    size = np.mean(list(percentiles.values()), axis=0)
    if not np.ptp(size):
        return None
    closest = sorted(percentiles, key=lambda name: -round(np.corrcoef(percentiles[name], size)[0, 1], 9))
    return closest, float(np.corrcoef(ranks_of(size), ranks_of(ranking.index))[0, 1])
