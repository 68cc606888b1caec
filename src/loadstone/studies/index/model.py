"""A saved index, and the ranking of units on it."""

from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.progress import step
from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.panels import PanelIndex
from loadstone.studies.common.scoring_report import NewRows
from loadstone.studies.index.denominators import below_coverage, divided, with_denominators
from loadstone.studies.index.ranking import Ranking, result_columns
from loadstone.studies.index.report.scoring import scoring_findings
from loadstone.studies.index.scoring import IndexScorer
from loadstone.studies.index.variants import Variants
from loadstone.studies.outcome import Outcome
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table


class IndexModel(IndexScorer, frozen=True, kw_only=True):
    """How units are scored, and what `apply` needs in order to read new ones."""

    id: str | None
    coverage: float
    # The composite scores that are 0 and 100. An index with a structure stands as it is.
    score_range: tuple[float, float] | None = msgspec.field(name="ends")
    baselines: dict[str, Baseline]
    denominators: dict[str, Variable] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        p = self.recipe.width
        shapes = self.mean.shape, self.directions.shape, self.covariance.shape
        is_stray = not set(self.declared) <= set(range(p)) or not set(self.denominators) <= set(self.names)
        if self.recipe.categories or shapes != ((p,), (p,), (p, p)) or is_stray:
            raise ValueError("its weights do not match its indicators")
        if (
            (self.score_range and not self.score_range[0] < self.score_range[1])
            or self.dimensions < 0
            or np.diag(self.covariance).min() <= 0
            or np.linalg.eigvalsh(self.covariance)[0] < -1e-8
        ):
            raise ValueError("its scale is impossible")
        if self.tree:
            self.tree.require_valid(p)
        require_baselines(self.baselines, self._variables)

    @property
    def format_version(self) -> int:
        """2 if the first format's fields alone would give another index."""
        if self.tree or self.has_soft_caps or self.fill == "none":
            return 2
        return 1 if np.allclose(self.weights, msgspec.structs.replace(self, declared=()).weights) else 2

    @property
    def _variables(self) -> list[Variable]:
        return with_denominators(self.recipe.variables, self.denominators)

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self._variables]

    def on_scale(self, scores: Array) -> Array:
        """An aggregation's scores as the index."""
        if self.score_range is None:
            return scores.round(11)
        low, high = self.score_range
        offset = 0 if self.tree else self.mean @ self.weights  # the ends are of scores that are not centred
        return ((scores + offset - low) * (100 / (high - low))).round(8) + 0.0  # never -0

    def _unranked(self, batch: Batch) -> pl.DataFrame:
        nodes = self.aggregation.nodes(self.filled(self.scaled(batch.records)))
        return result_columns(self, self.on_scale(nodes[:, -1]), nodes, None)

    def rank(self, prepared: Prepared, seed: int = 0) -> Ranking:
        """The units on this index, ranked among those of their period."""
        variants, panel = Variants(self, prepared.whole.records), PanelIndex.of(prepared.whole)
        ranges = variants.rank_ranges(panel.periods if panel else None, seed)
        return Ranking(prepared=prepared, variants=variants, panel=panel, on_scale=self.on_scale, ranges=ranges)

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        step("Placing the rows on the saved scale")
        weights = self.aggregation.shares if self.tree else ()
        exclude = partial(
            below_coverage,
            variables=self.recipe.variables,
            denominators=self.denominators,
            coverage=self.coverage,
            unweighted=tuple(name for name, weight in zip(self.names, weights, strict=False) if not weight),
        )
        rows = NewRows.of(
            table,
            options,
            variables=self._variables,
            id_column=self.id,
            baselines=self.baselines,
            complete_only=self.recipe.complete_only,
            exclude=exclude,
        )
        prepared = divided(rows.prepared, self.names, self.denominators)
        # Every rank rests on every other row.
        ranking = self.rank(prepared) if prepared.has_whole else None
        findings = scoring_findings(replace(rows, prepared=prepared), self.recipe, ranking, bool(self.score_range))
        results = ranking.results() if ranking else prepared.row_results(prepared.batches.map(self._unranked))
        return Outcome(findings=findings, results=results, model=self)
