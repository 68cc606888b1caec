"""Rows that do not fit their own segment: typing errors, fraud, or simply rare cases."""

import msgspec
import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.prepare.variables import UNSEEN, level_text
from loadstone.studies.segment.assignment import Assignment

_FEWEST_ROWS = 12  # a smaller segment is judged against all rows
# A value's deviation is its distance from the segment's median, in units of the distance to the 5th or 95th
# percentile. 3 is about five standard deviations; heavy tails raise the threshold, so that few clean rows pass it.
_LEAST_THRESHOLD, _OVER_USUAL = 3.0, 1.75
_FAR = 4.0  # the same, for a row's distance from its segment
_REASONS_SHOWN = 2


def _uncapped(step: NumberStep, values: Array) -> Array:
    """Values on the log scale if the column has one, and with nothing capped."""
    if step.log_shift is None or step.low is None:
        return values
    floor = (step.low + step.log_shift) / 2
    shifted = values + step.log_shift
    return np.log(np.maximum(shifted, floor)) + np.minimum(shifted / floor - 1, 0)


class OutlierLimits(msgspec.Struct, frozen=True):
    """What is usual in each segment, and how far from it a row must lie to be unusual."""

    typical: np.ndarray  # number columns x segments x (5th percentile, median, 95th), in original units
    reach: np.ndarray  # number columns x segments x (below, above), on the uncapped scale
    threshold: float = msgspec.field(name="bar")  # the deviation past which a value is unusual
    farthest: np.ndarray  # per segment, the distance past which a row is an odd combination

    def check_shapes(self, n_numbers: int, k: int) -> None:
        shapes = (self.typical.shape, self.reach.shape, self.farthest.shape)
        if shapes != ((n_numbers, k, 3), (n_numbers, k, 2), (k,)) or not (self.reach > 0).all():
            raise ValueError("its rules for unusual rows do not match its columns and segments")

    def deviation(self, column: int, step: NumberStep, values: Array, labels: Array) -> Array:
        offsets = _uncapped(step, values) - _uncapped(step, self.typical[column, :, 1])[labels]
        return np.nan_to_num(np.abs(offsets) / self.reach[column, labels, (offsets > 0).astype(np.intp)])

    def largest_deviation(self, recipe: Recipe, values: dict[str, Array], labels: Array) -> Array:
        worst = np.zeros(len(labels))
        for column, step in enumerate(recipe.numbers):
            np.maximum(
                worst, self.deviation(column, step, values[step.variable.name][: len(labels)], labels), out=worst
            )
        return worst


def fit_limits(batch: Batch, recipe: Recipe, assignment: Assignment, k: int) -> OutlierLimits:
    """The limits that a sample of the training rows sets."""
    labels, distances, n_numbers = assignment.labels, assignment.distances, len(recipe.numbers)
    members = [
        rows if len(rows := np.flatnonzero(labels == segment)) >= _FEWEST_ROWS else np.arange(len(labels))
        for segment in range(k)
    ]
    typical, reach = np.zeros((n_numbers, k, 3)), np.ones((n_numbers, k, 2))
    for column, step in enumerate(recipe.numbers):
        values = batch.records.values[step.variable.name]
        present = values[~np.isnan(values)]
        if not len(present):
            continue
        for segment, rows in enumerate(members):
            own = values[rows][~np.isnan(values[rows])]
            # Values that really occur, and in a small segment not the very extremes, which may be the wild ones.
            own = np.sort(own if len(own) >= _FEWEST_ROWS / 2 else present)
            tail = min(max(round(0.05 * len(own)), 1), (len(own) - 1) // 2)
            typical[column, segment] = own[[tail, len(own) // 2, -1 - tail]]
        # Where a segment is all one value, one ordinary step away from it is not odd.
        steps = np.abs(_uncapped(step, present) - np.median(_uncapped(step, present)))
        least = 0.6 * np.median(steps[steps > 0]) if steps.any() else 1.0
        reach[column] = np.maximum(np.diff(_uncapped(step, typical[column])), least)
    middle, far = np.array([np.quantile(distances[rows], [0.5, 0.95]) for rows in members]).T
    farthest = np.maximum(middle + _FAR * (far - middle), 2 * np.quantile(distances, 0.95))
    usual = np.quantile(
        OutlierLimits(typical, reach, 0, farthest).largest_deviation(recipe, batch.records.values, labels), 0.95
    )
    return OutlierLimits(typical, reach, max(_LEAST_THRESHOLD, _OVER_USUAL * float(usual)), farthest)


def unusual_rows(
    batch: Batch, recipe: Recipe, limits: OutlierLimits, assignment: Assignment, is_new: bool
) -> tuple[pl.Series, Array]:
    """For each record, why it is unusual or null; and how odd it is, for ranking."""
    labels, distances = assignment.labels, assignment.distances
    values, worst = batch.records.values, limits.largest_deviation(recipe, batch.records.values, labels)
    flagged = np.flatnonzero(
        (worst > limits.threshold) | ((distances > limits.farthest[labels]) & (worst > 1) & (len(recipe.numbers) > 1))
    )
    deviation = np.array(
        [
            limits.deviation(c, s, values[s.variable.name][flagged], labels[flagged])
            for c, s in enumerate(recipe.numbers)
        ]
    )
    reasons: dict[int, str] = {}
    for place, record in enumerate(flagged.tolist()):
        ranked, parts = np.argsort(-deviation[:, place], kind="stable")[:_REASONS_SHOWN], []
        is_combination = worst[record] <= limits.threshold
        for column in ranked[deviation[ranked, place] > (1 if is_combination else limits.threshold)]:
            variable, (low, _, high) = recipe.numbers[column].variable, limits.typical[column, labels[record]]
            usual = " to ".join(dict.fromkeys(map(variable.show, (low, high))))
            name = variable.label if variable.role == "date" else variable.name
            parts.append(f"{name} {variable.show(values[variable.name][record])}; typical for this segment {usual}")
        reasons[record] = ("Far from its segment overall. " if is_combination else "") + ". ".join(parts)
    for step in recipe.categories if is_new else ():
        unseen = np.flatnonzero(values[step.variable.name] == UNSEEN)
        levels = level_text(batch.values_at(step.variable.name, batch.records.positions[unseen]))
        for record, level in zip(unseen.tolist(), levels, strict=True):
            reasons[record] = ". ".join(
                filter(None, [reasons.get(record), f"{step.variable.name} {level!r} is new to the model"])
            )
    texts = pl.Series("unusual_reason", [None, *reasons.values()], pl.String)
    which = np.zeros(len(labels), np.int64)
    which[list(reasons)] = np.arange(1, len(reasons) + 1)
    return texts.gather(which), worst
