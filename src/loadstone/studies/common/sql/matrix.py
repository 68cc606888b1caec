"""A recipe's matrix, for one row of a query."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.prepare.recipe import CategoryStep, NumberStep, Recipe
from loadstone.prepare.variables import UNSEEN
from loadstone.studies.common.sql.imputation import conditional_means
from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import clipped, count_known, lookup, number, total, weighted_sum


def centred_rows(steps: Steps, values: Sequence[str]) -> list[str]:
    """Values less their own mean. Gaps stay."""
    mean = steps.add(f"{total(f'COALESCE({value}, 0)' for value in values)} / NULLIF({count_known(values)}, 0)")
    return steps.add_all(f"{value} - {mean}" for value in values)


def _scaled(step: NumberStep, value: str) -> str:
    value = clipped(value, step.low, step.high)
    if step.log_shift is not None:
        value = f"LN({value} + {number(step.log_shift)})"
    return f"({value} - {number(step.centre)}) / {number(step.scale)}"


def scaled_numbers(steps: Steps, recipe: Recipe, values: Mapping[str, str]) -> list[str]:
    """As `Recipe.scaled_numbers`."""
    numbers = steps.add_all(_scaled(step, values[step.variable.name]) for step in recipe.numbers)
    if recipe.centred:
        centred = dict(zip(recipe.centred, centred_rows(steps, [numbers[j] for j in recipe.centred]), strict=True))
        numbers = [centred.get(place, value) for place, value in enumerate(numbers)]
    return numbers


def filled_numbers(steps: Steps, recipe: Recipe, numbers: Sequence[str]) -> list[str]:
    """As `Recipe.filled`."""
    gaps = [number(step.gap) for step in recipe.numbers]
    if recipe.precision is not None and numbers:
        centred = [f"{value} - {gap}" for value, gap in zip(numbers, gaps, strict=True)]
        expected = conditional_means(steps, centred, recipe.precision)
        gaps = [f"{value} + {gap}" for value, gap in zip(expected, gaps, strict=True)]
    return steps.add_all(f"COALESCE({value}, {gap})" for value, gap in zip(numbers, gaps, strict=True))


def dummies_of(step: CategoryStep) -> Array:
    """A row of the matrix for each level, and a last for a gap or an unseen level."""
    return step.scaled(np.append(np.arange(step.width), UNSEEN))


@dataclass(frozen=True)
class SqlMatrix:
    """A category stays one code, since whatever is summed over its dummies can be looked up by level."""

    numbers: Sequence[str]
    categories: Sequence[tuple[str, Array]] = ()  # each code, with its `dummies_of`

    @classmethod
    def of(cls, steps: Steps, recipe: Recipe, values: Mapping[str, str]) -> Self:
        numbers = filled_numbers(steps, recipe, scaled_numbers(steps, recipe, values))
        return cls(numbers, [(values[step.variable.name], dummies_of(step)) for step in recipe.categories])

    def _over_dummies(self, vector: Array, term: Callable[[Array, Array], Array]) -> list[str]:
        sums, start = [], len(self.numbers)
        for code, dummies in self.categories:
            by_level = term(dummies, vector[start : start + dummies.shape[1]]).sum(axis=1)
            sums.append(lookup(code, by_level[:-1], by_level[-1]))
            start += dummies.shape[1]
        return sums

    def dot(self, weights: Array, offset: float = 0.0) -> str:
        numbers = weighted_sum(weights[: len(self.numbers)], self.numbers)
        return total([numbers, *self._over_dummies(weights, np.multiply), number(offset)])

    def projected(self, steps: Steps, mean: Array, axes: Array) -> list[str]:
        """The scores on some axes through a mean."""
        return steps.add_all(self.dot(axis, -mean @ axis) for axis in axes.T)

    def distance(self, point: Array, power: int) -> str:
        """The sum of the absolute differences from a point, or of their squares."""
        differences = [f"({value} - {number(own)})" for value, own in zip(self.numbers, point, strict=False)]
        terms = [f"ABS{own}" if power == 1 else f"{own} * {own}" for own in differences]
        return total([*terms, *self._over_dummies(point, lambda dummies, own: np.abs(dummies - own) ** power)])
