"""Everything that is learnt from training rows: the recipe, the columns kept, and how votes become answers."""

from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.prepare.fit import Geometry, fit_recipe
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.common.reduction import Reduction, all_components
from loadstone.studies.predict.problem import Problem
from loadstone.studies.predict.relevance import ranked_columns

_COMPONENT_ROWS = 20_000
_FEWEST_FOR_PRIOR = 10  # rows; one stray vote must not win for a rarer class
_UNEVEN = 2  # the commonest class over the rarest, past which a plain majority ignores the rare


class View(msgspec.Struct, frozen=True):
    """A way to look at the rows, before it is fitted to any."""

    scale: str
    top: int | None = None  # keep only this many columns
    share: float | None = None  # or use the components that hold this share of the variance


class Space(msgspec.Struct, frozen=True):
    """A view, fitted."""

    recipe: Recipe
    kept: tuple[str, ...]
    reduction: Reduction | None
    metric: str

    def __post_init__(self) -> None:
        fits = self.reduction is None or len(self.reduction.mean) == self.recipe.width
        if not (
            self.kept
            and set(self.kept) <= set(self.recipe.order)
            and fits
            and self.metric in ("euclidean", "manhattan", "cosine")
        ):
            raise ValueError("its columns do not match its recipe")

    def project(self, matrix: Array) -> Array:
        if self.reduction:
            return self.reduction.place(matrix)
        places, columns = self.recipe.places(), np.arange(self.recipe.width)
        return matrix[:, np.sort(np.concatenate([columns[places[name]] for name in self.kept]))]

    def place(self, records: Records) -> Array:
        return self.project(self.recipe.matrix(records))


class Decision(msgspec.Struct, frozen=True):
    """How probabilities become a class. With neither field, the majority wins."""

    threshold: float | None = None  # for the class of interest, of two
    priors: tuple[float, ...] = ()  # each class's votes are judged against its share

    def call(self, means: Array, winners: Array | None, positive: int) -> Array | None:
        if winners is None or (self.threshold is None and not self.priors):
            return winners
        if self.threshold is not None:
            return np.where(means[..., positive] >= self.threshold - 1e-12, positive, 1 - positive)
        is_winner = winners[..., None] == np.arange(len(self.priors))
        return (means / np.maximum(self.priors, 1e-12) + 1e-9 * is_winner).argmax(axis=-1)


def decision_for(problem: Problem, rows: Array) -> Decision:
    target = problem.target
    if problem.options.threshold is not None or not target.classes or problem.score_name == "accuracy":
        return Decision(problem.options.threshold)
    shares = np.bincount(problem.truth[rows], minlength=len(target.classes)) / len(rows)
    if shares.max() <= _UNEVEN * shares.min():
        return Decision()
    return (
        Decision(float(shares[target.positive]))
        if target.is_binary
        else Decision(priors=tuple(np.maximum(shares, _FEWEST_FOR_PRIOR / len(rows)).tolist()))
    )


def weighing_of(problem: Problem) -> Geometry:
    return "euclidean" if problem.options.metric == "cosine" else problem.options.metric


class Learner:
    """One set of training rows under one scaling. Views of it share the recipe, ranking and components."""

    def __init__(self, problem: Problem, rows: Array, scale: str, is_final: bool = False) -> None:
        self.problem, self.truth, records = problem, problem.truth[rows], problem.records(rows)
        # Only a saved model can meet gaps that these rows do not have.
        fill = problem.options.fill if problem.has_gaps or is_final else "mean"
        options = replace(problem.options, scale=scale, fill=fill)  # type: ignore[arg-type]
        self.recipe = fit_recipe(problem.prepared.variables, records, options, weighing_of(problem))
        self.matrix = self.recipe.matrix(records)

    @cached_property
    def ranking(self) -> list[str]:
        return ranked_columns(self.matrix, self.recipe.places(), self.truth, len(self.problem.target.classes))

    @cached_property
    def components(self) -> Reduction:
        return all_components(Rows(self.matrix[:_COMPONENT_ROWS]))

    def space(self, view: View) -> Space:
        kept = self.ranking[: view.top] if view.top else list(self.recipe.places())
        metric = "manhattan" if self.problem.options.metric == "gower" else self.problem.options.metric
        return Space(self.recipe, tuple(kept), self.components.enough_for(view.share) if view.share else None, metric)

    def voter(self, space: Space) -> NeighbourPredictor:
        return NeighbourPredictor(
            NeighbourIndex(space.project(self.matrix), space.metric),
            self.truth,
            len(self.problem.target.classes) or None,
        )
