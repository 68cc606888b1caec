"""The other reasonable ways to build an index. The ranges of ranks and the equal-weight ranks are from here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.composite import Aggregation, composite_weights
from loadstone.numerics.rank_ranges import drawn_values, on_unit_range, rank_range, rescaled_scores
from loadstone.prepare.fit import with_gap_model
from loadstone.prepare.records import Records
from loadstone.studies.index.scoring import IndexScorer

WEIGHT_CHANGE = 0.25
GAP_TAIL = 0.05
_MOST_REFITTED, _MOST_REFITTED_CELLS = 30, 20_000  # a refit for each indicator must stay within seconds
_MOST_REFILLING = 2e7  # past this there are too many indicators for one to matter to a fill, or too many rows


@dataclass(frozen=True)
class Variants:
    """An index on some records, and its scores under other choices."""

    scorer: IndexScorer
    records: Records

    @cached_property
    def aggregation(self) -> Aggregation:
        return self.scorer.aggregation

    @cached_property
    def numbers(self) -> Array:
        return self.scorer.scaled(self.records)

    @cached_property
    def gaps(self) -> Array:
        return np.isnan(self.numbers)

    @cached_property
    def values(self) -> Array:
        return self.scorer.filled(self.numbers)

    @cached_property
    def scores(self) -> Array:
        return self.aggregation.scores(self.values)

    @cached_property
    def _gap_rows(self) -> Array:
        return np.asarray(self.gaps.any(axis=1))

    @property
    def _fills_by_model(self) -> bool:
        return self.scorer.fill != "none" and self.scorer.recipe.precision is not None and bool(self._gap_rows.any())

    @cached_property
    def refits_filling(self) -> bool:
        """Whether the filling of gaps is fitted afresh for each indicator that is left out."""
        n, p = self.numbers.shape
        is_in_reach = 2 < p <= _MOST_REFITTED and 2 * p <= n <= _MOST_REFITTED_CELLS / p
        return self._fills_by_model and is_in_reach and bool(((~self.gaps).sum(axis=0) > 2).all())

    def _flat(self, weights: Array) -> Array:
        return Aggregation.flat(weights, self.scorer.mean).scores(self.values)

    def equal_weights(self) -> Array:
        """The scores under equal weights in the indicators' directions; in a tree, at each of its levels."""
        if self.scorer.tree:
            return replace(self.aggregation, weights=np.ones(self.aggregation.root)).scores(self.values)
        return self._flat(self.scorer.directions)

    def _other_weights(self) -> Iterator[Array]:
        scorer, aggregation = self.scorer, self.aggregation
        yield self.equal_weights()
        if scorer.tree:
            for node in np.flatnonzero(aggregation.parents == aggregation.root).tolist():
                for factor in (1 - WEIGHT_CHANGE, 1 + WEIGHT_CHANGE):
                    yield aggregation.reweighted(node, factor).scores(self.values)
            return
        yield self._flat(scorer.directions / np.sqrt(np.diag(scorer.covariance)))
        declared = scorer.is_declared | (not scorer.dimensions)
        yield self._flat(composite_weights(scorer.covariance, scorer.directions, 1, declared, scorer.weights))

    def _refitted(self, column: int, rest: Array) -> tuple[Array, Array]:
        """The values and the covariance of the other indicators, with gaps filled as a run without this one would."""
        recipe, name = self.scorer.recipe, self.scorer.names[column]
        steps, order = tuple(recipe.numbers[i] for i in rest), tuple(n for n in recipe.order if n != name)
        recipe = msgspec.structs.replace(recipe, numbers=steps, order=order, precision=None)
        recipe = with_gap_model(recipe, self.records, self.scorer.fill == "lowrank")
        filled, weights = recipe.filled(self.numbers[:, rest]), self.records.weights
        lost = recipe.gap_uncertainty(self.records) / (self.records.total_weight - 1)
        values = self.scorer.within_bounds(np.insert(filled, column, 0, axis=1), self.numbers)
        return values, np.cov(filled.T, aweights=weights) + lost

    def _refilled(self, column: int) -> Array:
        """The values, with gaps filled by the index's own rule but without this indicator's help."""
        rows, p = self._gap_rows & ~self.gaps[:, column], self.values.shape[1]
        if not self._fills_by_model or not 0 < rows.sum() * p**2 <= _MOST_REFILLING:
            return self.values
        values = self.values.copy()
        values[rows] = self.scorer.filled(np.where(np.arange(p) == column, np.nan, self.numbers[rows]))
        return values

    def _left_out(self) -> Iterator[Array]:
        scorer, p = self.scorer, self.values.shape[1]
        signed = self.aggregation.shares[:p] * self.aggregation.slopes
        for column in range(p):
            rest = np.delete(np.arange(p), column)
            fits = [(self._refilled(column), scorer.covariance[np.ix_(rest, rest)])]
            if self.refits_filling:
                fits.append(self._refitted(column, rest))
            for values, covariance in fits:
                if scorer.tree:
                    yield self.aggregation.without(column).scores(values)
                    continue
                directions, declared = scorer.directions[rest], scorer.is_declared[rest]
                weights = composite_weights(covariance, directions, scorer.dimensions, declared, signed[rest])
                yield Aggregation.flat(np.insert(weights, column, 0), scorer.mean).scores(values)

    def _rescaled(self) -> Iterator[Array]:
        scorer, aggregation = self.scorer, self.aggregation
        unlogged = [step.unscaled(column) for step, column in zip(scorer.recipe.numbers, self.values.T, strict=True)]
        if not scorer.tree:  # a component's weights are for these units
            aggregation = replace(aggregation, weights=aggregation.weights * np.sqrt(np.diag(scorer.covariance)))
        return rescaled_scores(aggregation, self.values, np.column_stack(unlogged))

    def _drawn(self, seed: int) -> Iterator[Array]:
        if self._gap_rows.any():
            filled = self.scorer.recipe.filled(self.numbers)
            for values in drawn_values(filled, self.gaps, self.scorer.covariance, seed):
                yield self.aggregation.scores(self.scorer.within_bounds(values, self.numbers))

    def rank_ranges(self, periods: Array | None, seed: int) -> dict[str, tuple[Array, Array]]:
        """Every record's best and worst rank in its period, for each source of uncertainty."""
        sources = {"indicators": self._left_out(), "scaling": self._rescaled(), "weights": self._other_weights()}
        ranges = {name: rank_range(self.scores, variants, periods) for name, variants in sources.items()}
        ranges["gaps"] = rank_range(self.scores, self._drawn(seed), periods, GAP_TAIL)
        if self.scorer.tree:
            other = on_unit_range(self.aggregation, self.values, is_geometric=not self.aggregation.is_geometric)
            ranges["mean"] = rank_range(self.scores, [other], periods)
        return ranges
