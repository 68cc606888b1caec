"""Records in the forms that methods cluster: a filled matrix, or numbers and categories with their gaps."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.mixture.model import Observations
from loadstone.prepare.batch import Batch
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.common.reduction import Reduction

HEAD_ROWS = 20_000


@dataclass(frozen=True)
class Space:
    """How records become points: by a recipe and then, if asked, principal components."""

    recipe: Recipe
    reduction: Reduction | None = None

    @property
    def continuous(self) -> list[int]:
        """The columns of the points that are neither categories nor numbers with two values."""
        if self.reduction:
            return list(range(len(self.reduction.shares)))
        return [place for place, step in enumerate(self.recipe.numbers) if not step.is_flag]

    @property
    def n_levels(self) -> list[int]:
        """The levels of each column that a mixture takes as a category."""
        if self.reduction:
            return []
        return [2 for step in self.recipe.numbers if step.is_flag] + [step.width for step in self.recipe.categories]

    def rows(self, records: Records) -> Rows:
        matrix = self.recipe.matrix(records)
        return Rows(self.reduction.transform(matrix) if self.reduction else matrix, records.weights)

    def points(self, records: Records) -> "Points":
        return Points(self, records, self.rows(records))

    def all_points(self, batches: Dataset[Batch]) -> "Dataset[Points]":
        rows = batches.map(lambda batch: self.rows(batch.records)).persist()
        return batches.zip(rows).map(lambda pair: Points(self, pair[0].records, pair[1]))


@dataclass(frozen=True)
class Points:
    space: Space
    records: Records
    rows: Rows

    def __len__(self) -> int:
        return len(self.records)

    def take(self, which: slice | Array, counts: Array | None = None) -> "Points":
        """Some of the points, each counted as many times as `counts` says."""
        records = self.records.take(which)
        if counts is not None:
            records = replace(records, weights=counts if records.weights is None else counts * records.weights)
        return Points(self.space, records, Rows(self.rows.matrix[which], records.weights))

    def head(self, n: int) -> "Points":
        """A random sample, since records come shuffled."""
        return self if n >= len(self) else self.take(slice(n))

    def shuffled(self, random: np.random.Generator) -> "Points":
        """The same values with each column in an order of its own, so that no column bears on another."""
        names = [step.variable.name for step in self.space.recipe.steps]
        values = {name: random.permutation(self.records.values[name]) for name in names}
        return self.space.points(replace(self.records, values=values))

    @property
    def known_shares(self) -> Array:
        """The share of the analysed columns in which each record has a value."""
        steps = self.space.recipe.steps
        return sum((~np.isnan(self.records.values[step.variable.name]) for step in steps), np.zeros(len(self))) / len(
            steps
        )

    @functools.cached_property
    def observations(self) -> Observations:
        recipe, values, weights = self.space.recipe, self.records.values, self.records.weights
        if self.space.reduction:
            return Observations(self.rows.matrix, weights=weights)
        codes = [
            np.where(np.isnan(values[step.variable.name]), -1, values[step.variable.name] > (step.low + step.high) / 2)
            for step in recipe.numbers
            if step.is_flag and step.low is not None and step.high is not None
        ]
        codes += [np.nan_to_num(values[step.variable.name], nan=-1) for step in recipe.categories]
        numbers = recipe.scaled_numbers(self.records)[:, self.space.continuous]
        return Observations(numbers, np.column_stack(codes) if codes else None, self.space.n_levels, weights)
