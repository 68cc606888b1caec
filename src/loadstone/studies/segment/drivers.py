"""The part that each column plays in forming the segments."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import group_means
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.segment.segmentation import Segmentation

DRIVES, _NOISE = 0.25, 0.05  # shares of a column's variance that lie between the segments
_NEGLIGIBLE = 0.001  # a column's variance, as a share of the largest
DRIVER_ROWS = 50_000
# Rates differ if they span this range, or if one of at least this much is twice another.
_WIDE_RANGE, _LEAST_RATE, _FEWEST_FOR_A_RATE = 0.15, 0.02, 20


def between_shares(recipe: Recipe, matrix: Array, labels: Array, weights: Array | None) -> dict[str, float]:
    """The share of each column's variance that lies between segments."""
    k, centred = int(labels.max()) + 1, matrix - np.average(matrix, axis=0, weights=weights)
    masses = np.bincount(labels, weights, k)
    between = masses @ group_means(centred, labels, k, weights) ** 2 / masses.sum()
    total = np.average(centred**2, axis=0, weights=weights)
    return {name: float(between[own].sum() / (total[own].sum() or 1)) for name, own in recipe.column_slices().items()}


def variance_between(segments: Segmentation) -> list[tuple[Variable, float]]:
    """Each analysed column with that share, the highest first."""
    weights = segments.prepared.sample.records.head(DRIVER_ROWS).weights
    shares = between_shares(segments.recipe, segments.matrix[:DRIVER_ROWS], segments.labels[:DRIVER_ROWS], weights)
    ranked = [(variable, shares[variable.name]) for variable in segments.prepared.variables]
    return sorted(ranked, key=lambda pair: (-round(pair[1], 9), pair[0].name))


def _rates_differ(segments: Segmentation, variable: Variable, share: float) -> bool:
    """Whether a yes/no answer or a level runs at clearly different rates, which explain little of its variance."""
    k, sizes = segments.k, segments.profiles.sizes
    chance = (k - 1) * max(len(variable.levels) - 1, 1)
    if share * min(sizes.sum(), DRIVER_ROWS) * max(len(variable.levels) - 1, 1) < chance + 4 * np.sqrt(2 * chance):
        return False
    flag = next((s for s in segments.recipe.numbers if s.is_flag and s.variable.name == variable.name), None)
    for feature in (f for f in segments.profiles.features if f.variable.name == variable.name):
        rates = feature.means[:-1][(sizes >= _FEWEST_FOR_A_RATE) & ~np.isnan(feature.means[:-1])]
        if flag and flag.low is not None and flag.high is not None and flag.high > flag.low:
            rates = (rates - flag.low) / (flag.high - flag.low)
        elif feature.level is None:
            continue
        rates = np.minimum(rates, 1) if len(rates) and rates.mean() < 0.5 else 1 - rates
        if len(rates) and (np.ptp(rates) >= _WIDE_RANGE or rates.max() >= max(2 * rates.min(), _LEAST_RATE)):
            return True
    return False


def noise_columns(segments: Segmentation, drivers: list[tuple[Variable, float]]) -> list[str]:
    """The columns on which the segments hardly differ, other than those that had no say."""
    negligible = negligible_columns(segments)
    return [
        variable.name
        for variable, share in drivers[1:]
        if share < _NOISE and variable.name not in negligible and not _rates_differ(segments, variable, share)
    ]


def agreement_share(segments: Segmentation, items: list[str]) -> float:
    """The share of the differences between segments that is only a higher or lower level on all these items."""
    matrix, labels = segments.matrix[:DRIVER_ROWS], segments.labels[:DRIVER_ROWS]
    means = group_means(matrix - matrix.mean(axis=0), labels, segments.k, None)
    sizes, slices = np.bincount(labels, minlength=segments.k), segments.recipe.column_slices()
    levels = means[:, [slices[name].start for name in items]].mean(axis=1)
    return float(sizes @ levels**2 * len(items) / max(sizes @ (means**2).sum(axis=1), 1e-300))


def negligible_columns(segments: Segmentation) -> list[str]:
    """Columns that had no say, only because others are in larger units."""
    variances = segments.matrix[:DRIVER_ROWS].var(axis=0)
    own = {
        step.variable.name: variances[place] for place, step in enumerate(segments.recipe.numbers) if not step.is_flag
    }
    return [name for name, variance in own.items() if variance < _NEGLIGIBLE * max(own.values())]
