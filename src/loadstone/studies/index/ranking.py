"""Each unit's index, rank and range of ranks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.composite import ranks_of
from loadstone.prepare.prepared import Prepared
from loadstone.studies.common.panels import PanelIndex
from loadstone.studies.common.preparation import results_of_whole
from loadstone.studies.index.scoring import IndexScorer
from loadstone.studies.index.variants import Variants
from loadstone.tables.table import RowResults


def result_columns(
    scorer: IndexScorer, index: Array, nodes: Array | None, ranks: tuple[Array, Array, Array] | None
) -> pl.DataFrame:
    """The index, the rank with its best and worst, and each pillar's score."""
    columns = [pl.Series("index", index)]
    for place, name in enumerate(("rank", "rank_best", "rank_worst")):
        columns.append(pl.Series(name, ranks[place] if ranks else [None] * len(index), pl.Int64))
    if scorer.tree and nodes is not None:
        pillars = zip(scorer.tree.pillars, nodes[:, len(scorer.mean) : -1].T, strict=True)
        columns += [pl.Series(name, scores.round(11), nan_to_null=True) for name, scores in pillars]
    return pl.DataFrame(columns)


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Units on an index. Each array has an entry for each record of `prepared.whole`."""

    prepared: Prepared
    variants: Variants
    panel: PanelIndex | None
    on_scale: Callable[[Array], Array]
    ranges: dict[str, tuple[Array, Array]]  # the best and worst ranks, by source of uncertainty

    @property
    def indicators(self) -> list[str]:
        return [number.variable.label for number in self.variants.scorer.recipe.numbers]

    def ranked(self, scores: Array) -> Array:
        return ranks_of(scores, self.panel.periods if self.panel else None)

    @cached_property
    def index(self) -> Array:
        return self.on_scale(self.variants.scores)

    @cached_property
    def ranks(self) -> Array:
        return self.ranked(self.variants.scores)

    @cached_property
    def nodes(self) -> Array | None:
        """The scores of all nodes of the aggregation, if it has pillars."""
        tree = self.variants.scorer.tree
        return self.variants.aggregation.nodes(self.variants.values) if tree and tree.pillars else None

    @cached_property
    def best(self) -> Array:
        """Each unit's best rank under any source of uncertainty."""
        return np.min([best for best, _ in self.ranges.values()], axis=0)

    @cached_property
    def worst(self) -> Array:
        """Each unit's worst rank under any source of uncertainty."""
        return np.max([worst for _, worst in self.ranges.values()], axis=0)

    @cached_property
    def order(self) -> Array:
        """The units, the highest first. In a panel, the last period comes first."""
        return np.lexsort([self.ranks, -self.panel.periods]) if self.panel else np.argsort(self.ranks, kind="stable")

    @property
    def latest(self) -> Array:
        """The units of the last period, the highest first."""
        return self.order[: (self.panel.periods == self.panel.periods.max()).sum()] if self.panel else self.order

    @property
    def decimals(self) -> int:
        """How many a report needs, to tell the scores apart."""
        return 1 if np.abs(self.index).max() > 10 else 2

    def names(self, units: Array) -> list[str]:
        return self.prepared.whole.row_names(units)

    def contributions(self, units: Array) -> Array:
        """Units x indicators: the points that each known value adds, beside an average value in its place."""
        variants = self.variants
        values, points = variants.values[units], []
        for column, mean in enumerate(variants.scorer.mean):
            averaged = np.where(np.arange(values.shape[1]) == column, mean, values)
            points.append(self.index[units] - self.on_scale(variants.aggregation.scores(averaged)))
        return np.where(variants.gaps[units], 0, np.column_stack(points))

    def results(self) -> RowResults:
        ranks = self.ranks, self.best, self.worst
        return results_of_whole(self.prepared, result_columns(self.variants.scorer, self.index, self.nodes, ranks))
