"""What each segment is like, in the columns' own units."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from loadstone.base.figures import percent
from loadstone.blocks.pool import run_each
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import group_sums, known, mean_and_sd, quantiles
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable

_MOST_LEVELS_SHOWN = 12


@dataclass(frozen=True)
class Feature:
    """A number column, or one level of a category. Means and medians are per segment, then for all rows."""

    variable: Variable
    statistic: Literal["mean", "median", "share"]  # the one that describes it best
    means: Array  # for a level, its share
    medians: Array | None
    effects: Array  # per segment, its distance from the overall mean in standard deviations
    level: int | None = None
    is_analysed: bool = True
    sample: Array | None = None  # of a number, its first values

    @property
    def coverage(self) -> float:
        """The share of rows that have a value, roughly."""
        return 1.0 if self.sample is None else float(1 - np.isnan(self.sample).mean())

    @property
    def figures(self) -> Array:
        return self.medians if self.statistic == "median" and self.medians is not None else self.means

    @property
    def label(self) -> str:
        return self.variable.label + ("" if self.level is None else f": {self.variable.levels[self.level]}")

    def show(self, value: float) -> str:
        return percent(value) if self.statistic == "share" else self.variable.show(value)


@dataclass(frozen=True)
class Profiles:
    sizes: Array  # rows per segment
    shares: Array  # by weight
    features: list[Feature]


def profile(variables: list[Variable], records: Records, recipe: Recipe, labels: Array, k: int) -> Profiles:
    sizes = np.bincount(labels, minlength=k)
    members = np.split(np.argsort(labels.astype(np.int16), kind="stable"), np.cumsum(sizes)[:-1])
    steps = {step.variable.name: step for step in recipe.numbers}

    def features_of(variable: Variable) -> list[Feature]:
        values = records.values[variable.name]
        with np.errstate(invalid="ignore", divide="ignore"):  # a segment may have only gaps
            if variable.role == "category":
                return _levels(variable, values, records.weights, labels, k)
            return [_number(variable, steps.get(variable.name), values, records.weights, labels, members)]

    analysed = {variable.name for variable in recipe.variables}
    features = [
        replace(f, is_analysed=f.variable.name in analysed) for group in run_each(features_of, variables) for f in group
    ]
    masses = np.bincount(labels, records.weights, k)
    return Profiles(sizes, masses / masses.sum(), features)


def _means(values: Array, weights: Array | None, labels: Array, k: int) -> Array:
    counted, summed = group_sums(values, labels, k, weights)
    return np.append(summed / counted, summed.sum() / counted.sum())


def _number(
    variable: Variable,
    step: NumberStep | None,
    values: Array,
    weights: Array | None,
    labels: Array,
    members: list[Array],
) -> Feature:
    def median(rows: Array | slice) -> float:
        present = known(values[rows], None if weights is None else weights[rows])
        return quantiles(*present, [0.5])[0] if len(present[0]) else np.nan

    k = len(members)
    means, medians = (
        _means(values, weights, labels, k),
        np.array([*map(median, members), median(slice(None))]),
    )
    if np.isnan(means[-1]):
        return Feature(variable, "mean", means, medians, np.zeros(k))
    # Differences are judged on the scale that was clustered, where wild values have been tamed.
    tamed = step.scaled(values) if step else np.clip(values, *quantiles(*known(values, weights), [0.02, 0.98]))
    tamed_means, sd = _means(tamed, weights, labels, k), mean_and_sd(*known(tamed, weights))[1]
    effects = np.nan_to_num((tamed_means[:-1] - tamed_means[-1]) / (sd or np.inf))
    # A long tail drags the mean, but the median of small counts hides differences.
    lower, upper = quantiles(*known(values, weights), [0.25, 0.75])
    is_dragged = upper > lower and abs(means[-1] - medians[-1]) > 0.15 * (upper - lower)
    is_fine = len(np.unique(values[:2000])) > 20
    has_wild = upper > lower and np.nanmax(np.abs(values - medians[-1])) > 20 * (upper - lower)
    is_median = (is_dragged and is_fine) or has_wild
    return Feature(variable, "median" if is_median else "mean", means, medians, effects, sample=values[:2000])


def _levels(variable: Variable, codes: Array, weights: Array | None, labels: Array, k: int) -> list[Feature]:
    present, width = ~np.isnan(codes), len(variable.levels) + 1  # the first place is for unlisted levels
    cells = labels[present] * width + codes[present].astype(np.intp) + 1
    counts = np.bincount(cells, None if weights is None else weights[present], k * width).reshape(k, width)
    counts = np.vstack([counts, counts.sum(axis=0)])
    shares = (counts / counts.sum(axis=1, keepdims=True))[:, 1:]
    effects = np.nan_to_num((shares[:-1] - shares[-1]) / np.sqrt(shares[-1] * (1 - shares[-1])))
    shown = sorted(np.argsort(-shares[-1], kind="stable")[:_MOST_LEVELS_SHOWN].tolist())
    if variable.is_yes_no:
        shown = shown[-1:]
    return [Feature(variable, "share", shares[:, level], None, effects[:, level], level) for level in shown]
