"""Exact quantiles of values that lie in several parts, by narrowing a bracket (Munro and Paterson, 1980)."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from loadstone.blocks.partitions import Partitions
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.summaries import drop_missing, quantiles

T = TypeVar("T")
Series = tuple[Array, Array | None]  # values, which may have gaps, and their weights

_KNOTS, _FEWEST_KNOTS, _MOST_KNOTS = 100_000, 32, 4_096  # for all parts together, and for each


class _QuantileSketch(NamedTuple):
    """Some of the values inside a bracket, each with the weight of those since the one before."""

    knots: Array
    weights: Array
    slack: float  # the most weight that lies between two knots
    below: float
    whole: float

    def merged(self, other: "_QuantileSketch") -> "_QuantileSketch":
        return _QuantileSketch(
            knots=np.append(self.knots, other.knots),
            weights=np.append(self.weights, other.weights),
            slack=self.slack + other.slack,
            below=self.below + other.below,
            whole=self.whole + other.whole,
        )


def _sketch(values: Array, weights: Array | None, low: float, high: float, size: int) -> _QuantileSketch:
    values, weights = drop_missing(values, weights)
    inside, under = (values >= low) & (values <= high), values < low
    if weights is None:
        ordered, below, whole = np.sort(values[inside]), under.sum(), len(values)
        ends = np.arange(len(ordered) + 1.0)
    else:
        order = np.argsort(values[inside])
        ordered, below, whole = values[inside][order], weights[under].sum(), weights.sum()
        ends = np.append(0, np.cumsum(weights[inside][order]))
    # Values at the bracket's ends may be very many, so the knots are placed among those between.
    first, last = np.searchsorted(ordered, low, "right"), np.searchsorted(ordered, high) - 1
    places = np.concatenate([[0], np.linspace(first, last, size).round(), [len(ordered) - 1]]).astype(int)
    knots = np.unique(ordered[np.clip(places, 0, len(ordered) - 1)]) if len(ordered) else ordered
    before = ends[np.searchsorted(ordered, knots)]
    through = np.append(0, ends[np.searchsorted(ordered, knots, "right")])
    return _QuantileSketch(
        knots=knots,
        weights=np.diff(through),
        slack=float((before - through[:-1]).max(initial=0)),
        below=float(below),
        whole=float(whole),
    )


def _sketches(
    select: Callable[[T], Iterable[Series]], brackets: dict[int, tuple[float, float]] | None, size: int, part: T
) -> dict[int, _QuantileSketch]:
    return {
        i: _sketch(*series, *(brackets[i] if brackets else (-np.inf, np.inf)), size)
        for i, series in enumerate(select(part))
        if brackets is None or i in brackets
    }


def _merged(a: dict[int, _QuantileSketch], b: dict[int, _QuantileSketch]) -> dict[int, _QuantileSketch]:
    return {i: sketch.merged(b[i]) for i, sketch in a.items()}


def _of_one(level: float, series: Series) -> float:
    values, weights = drop_missing(*series)
    return quantiles(values, weights, [level])[0] if len(values) else np.nan


def quantile_of_each(parts: Partitions[T], select: Callable[[T], Iterable[Series]], level: float = 0.5) -> Array:
    """The quantile at `level` of each series.

    `select` gives the same series of every part. An empty series has NaN.
    """
    if (whole := parts.local()) is not None:
        return np.array(parallel_map(partial(_of_one, level), list(select(whole))))
    results: dict[int, float] = {}
    brackets: dict[int, tuple[float, float]] | None = None
    size = int(np.clip(_KNOTS // len(parts), _FEWEST_KNOTS, _MOST_KNOTS))
    while brackets != {}:
        sketches, brackets = parts.reduce(partial(_sketches, select, brackets, size), _merged), {}
        for i, sketch in sketches.items():
            if not len(sketch.knots):
                results[i] = np.nan
                continue
            order, position = np.argsort(sketch.knots), level * max(sketch.whole - 1, 0)
            knots, ends = sketch.knots[order], sketch.below + np.cumsum(sketch.weights[order])
            sides = np.floor(position) + np.arange(2)
            least, most = (
                knots[np.minimum(np.searchsorted(ends + slack, sides, "right"), len(knots) - 1)]
                for slack in (sketch.slack, 0)
            )
            if (least == most).all():
                results[i] = most[0] + (most[1] - most[0]) * (position - sides[0])
            else:
                brackets[i] = least[0], most[1]
        size *= 2  # so that even very uneven weights come to an end
    return np.array([results[i] for i in range(len(results))])
