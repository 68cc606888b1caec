"""The two kinds of term that an additive model sums: a linear one, and trees. Both are plain data."""

from collections.abc import Sequence

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.learning.trees import Trees
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable


def linear_matrix(recipe: Recipe, flagged: Sequence[str], records: Records) -> Array:
    """The prepared columns, and then a flag for a gap in each of `flagged`."""
    return np.column_stack([recipe.matrix(records), *(np.isnan(records.values[name]) for name in flagged)])


class LinearTerm(msgspec.Struct, frozen=True, kw_only=True, tag="linear"):
    recipe: Recipe
    flagged: tuple[str, ...]  # the variables whose gaps have a coefficient
    weights: np.ndarray  # the intercepts and then the coefficients, as (1 + columns) x scores

    def __post_init__(self) -> None:
        width = 1 + self.recipe.width + len(self.flagged)
        if self.weights.ndim != 2 or len(self.weights) != width or not set(self.flagged) <= set(self.recipe.order):
            raise ValueError("its coefficients do not match its columns")

    @property
    def variables(self) -> list[Variable]:
        return self.recipe.variables

    @property
    def n_scores(self) -> int:
        return int(self.weights.shape[1])

    @property
    def owners(self) -> list[str]:
        """The variable behind each column of the matrix."""
        return [*(step.variable.name for step in self.recipe.steps for _ in range(step.width)), *self.flagged]

    @property
    def used(self) -> set[str]:
        return set(self.recipe.order)

    def matrix(self, records: Records) -> Array:
        return linear_matrix(self.recipe, self.flagged, records)

    def scores(self, matrix: Array) -> Array:
        return self.weights[0] + matrix @ self.weights[1:]

    def contributions(self, matrix: Array, owners: Array) -> Array:
        """Rows x variables x scores, beside a row that is average in everything."""
        blocks = (owners == owner for owner in range(int(owners.max()) + 1))
        return np.stack([matrix[:, own] @ self.weights[1:][own] for own in blocks], axis=1)


def _width(variable: Variable) -> int:
    return len(variable.levels) if len(variable.levels) > 2 else 1


def tree_matrix(variables: Sequence[Variable], records: Records) -> Array:
    """The values as they are, with a 0/1 column for each level of a category that has several. Gaps stay."""
    columns = []
    for variable in variables:
        values = records.values[variable.name][:, None]
        if variable.role == "category":
            values = np.where(values >= 0, values == np.arange(len(variable.levels))[-_width(variable) :], np.nan)
        columns.append(values)
    return np.hstack(columns)


class TreeTerm(msgspec.Struct, frozen=True, kw_only=True, tag="trees"):
    variables: list[Variable]  # sorted by name, so that the order of a file's columns changes nothing
    trees: Trees

    def __post_init__(self) -> None:
        if self.trees.columns.max(initial=-1) >= len(self.owners):
            raise ValueError("its trees do not match its columns")

    @property
    def n_scores(self) -> int:
        return self.trees.n_scores

    @property
    def owners(self) -> list[str]:
        return [variable.name for variable in self.variables for _ in range(_width(variable))]

    @property
    def used(self) -> set[str]:
        return set(np.array(self.owners, object)[self.trees.columns])

    def matrix(self, records: Records) -> Array:
        return tree_matrix(self.variables, records)

    def scores(self, matrix: Array) -> Array:
        return self.trees.scores(matrix)

    def contributions(self, matrix: Array, owners: Array) -> Array:
        return self.trees.contributions(matrix, owners)


class Sum(msgspec.Struct, frozen=True):
    """A weighted sum of terms, each of which has its own columns of one matrix."""

    terms: tuple[LinearTerm | TreeTerm, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.weights) != len(self.terms) or len({term.n_scores for term in self.terms}) != 1:
            raise ValueError("its terms do not match")

    @property
    def owners(self) -> list[str]:
        return [owner for term in self.terms for owner in term.owners]

    def matrix(self, records: Records) -> Array:
        return np.hstack([term.matrix(records) for term in self.terms])

    def _parts(self, matrix: Array) -> list[tuple[float, LinearTerm | TreeTerm, Array]]:
        blocks = np.split(matrix, np.cumsum([len(term.owners) for term in self.terms])[:-1], axis=1)
        return list(zip(self.weights, self.terms, blocks, strict=True))

    def scores(self, matrix: Array) -> Array:
        return np.sum([weight * term.scores(own) for weight, term, own in self._parts(matrix)], axis=0)

    def contributions(self, matrix: Array, names: list[str]) -> Array:
        """Rows x `names` x scores."""
        place = {name: number for number, name in enumerate(names)}
        return np.sum(
            [
                weight * term.contributions(own, np.array([place[owner] for owner in term.owners]))
                for weight, term, own in self._parts(matrix)
            ],
            axis=0,
        )
