"""A saved factor solution, and the scoring of answers with it."""

from typing import Literal

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import ModelError
from loadstone.base.progress import step
from loadstone.blocks.dataset import Dataset
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.factors.scores import factor_scores
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, require_baselines
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.common.scoring_report import NewRows, score_findings
from loadstone.studies.outcome import Outcome
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

_FEWEST_FOR_ONE_ANSWER = 6
SCORES_CAUTION = (
    "Do not test hypotheses by regression on these scores: they borrow from each other and hide their error, so "
    "paths look surer than they are. Put the paths in the model of “loadstone confirm”."
)


class FactorModel(msgspec.Struct, frozen=True, kw_only=True):
    """The items, loadings and score weights of an exploratory or confirmatory factor model."""

    study: Literal["factors", "confirm"]
    items: tuple[str, ...]
    variables: tuple[Variable, ...]  # empty if it was fitted to a correlation matrix
    id: str | None
    complete_only: bool
    codes: tuple[str, ...]  # the names of the score columns
    names: tuple[str, ...]
    means: np.ndarray
    sds: np.ndarray
    correlations: np.ndarray
    pattern: np.ndarray
    phi: np.ndarray
    weights: np.ndarray
    keys: np.ndarray  # items x factors: 1 in the scale, -1 in it reversed, 0 not in it
    ends: np.ndarray  # items x 2: the ends of its rating scale, or 0 and 0
    baselines: dict[str, Baseline]
    centres_rows: bool = False
    notes: tuple[str, ...] = ()  # one for each factor, maybe blank, if the user has named or noted any

    def __post_init__(self) -> None:
        p, k = len(self.items), len(self.names)
        shapes = [
            (self.means, (p,)),
            (self.sds, (p,)),
            (self.correlations, (p, p)),
            (self.phi, (k, k)),
            (self.ends, (p, 2)),
        ]
        shapes += [(array, (p, k)) for array in (self.pattern, self.weights, self.keys)]
        if (
            any(array.shape != shape for array, shape in shapes)
            or len(self.variables) not in (0, p)
            or len(set(self.codes)) != k
            or len(self.notes) not in (0, k)
        ):
            raise ValueError("its arrays do not match its items and factors")
        require_baselines(self.baselines, list(self.variables))
        if not (self.sds > 0).all() or not (np.linalg.eigvalsh(self.correlations) > 0).all():
            raise ValueError("its correlations are impossible")

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.variables]

    @property
    def labels(self) -> dict[str, str]:
        """What each score column holds."""
        pairs = list(zip(self.codes, self.names, strict=True))
        scores = {code: f"{name}: factor score (test paths in the model, not on scores)" for code, name in pairs}
        return scores | {f"{code}_mean": f"{name}: mean of its items" for code, name in pairs}

    def is_on_one_scale(self, items: Array) -> bool:
        ends = self.ends[items]
        return bool(len(ends) and (ends == ends[0]).all() and ends[0, 1] > ends[0, 0])

    def _scale_mean(self, values: Array, factor: int) -> Array:
        """The mean of a scale's keyed items: in their own units if they share a rating scale, else as z-scores."""
        items = np.flatnonzero(self.keys[:, factor])
        keyed, signs = values[:, items], self.keys[items, factor]
        if self.is_on_one_scale(items):
            keyed = np.where(signs < 0, self.ends[items].sum(axis=1) - keyed, keyed)
        else:
            keyed = (keyed - self.means[items]) / self.sds[items] * signs
        answered = (~np.isnan(keyed)).sum(axis=1)
        return np.where(answered >= max(len(items) / 2, 1), np.nansum(keyed, axis=1) / np.maximum(answered, 1), np.nan)

    def one_answer(self, values: Array) -> Array:
        """A mask of the straight-liners: those who gave the same answer to every rating item."""
        ratings = values[:, np.diff(self.ends)[:, 0] > 1]
        if ratings.shape[1] < _FEWEST_FOR_ONE_ANSWER:
            return np.zeros(len(values), bool)
        return (np.fmin.reduce(ratings, axis=1) == np.fmax.reduce(ratings, axis=1)) & (
            (~np.isnan(ratings)).sum(axis=1) >= _FEWEST_FOR_ONE_ANSWER
        )

    def _highest_factor(self, scores: Array) -> list[pl.Series]:
        """The user's name and note for the factor on which each row scores highest."""
        if not self.notes:
            return []
        which = np.where(np.isnan(scores).any(axis=1), len(self.names), np.nan_to_num(scores).argmax(axis=1))
        labels = {"highest_factor": self.names} | ({"highest_factor_note": self.notes} if any(self.notes) else {})
        return [labels_column([*texts, ""], which, name).replace("", None) for name, texts in labels.items()]

    def score(self, values: Array) -> pl.DataFrame:
        """Factor scores, scale means and flags, with one row for each row of `values`."""
        factors = range(len(self.names))

        def score_block(span: slice) -> pl.DataFrame:
            block = values[span]
            answers = block - np.nanmean(block, axis=1, keepdims=True) if self.centres_rows else block
            scores = factor_scores((answers - self.means) / self.sds, self.correlations, self.weights)
            columns = {self.codes[f]: scores[:, f] for f in factors} | {
                f"{self.codes[f]}_mean": self._scale_mean(block, f) for f in factors
            }
            reasons = pl.Series([None, "more than half of its answers are missing"]).gather(
                np.isnan(scores).any(axis=1).astype(int)
            )
            frame = pl.DataFrame(columns | {"one_answer": self.one_answer(block)}, nan_to_null=True)
            return frame.with_columns(*self._highest_factor(scores), left_out=reasons)

        return pl.concat(parallel_map(score_block, row_slices(len(values), 20_000)), rechunk=True)

    def _batch_scores(self, batch: Batch) -> pl.DataFrame:
        return self.score(batch.records.stacked(self.variables))

    def scores(self, prepared: Prepared) -> Dataset[pl.DataFrame]:
        return prepared.batches.map(self._batch_scores).persist()

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        if not self.variables:
            raise ModelError(
                "This model comes from a correlation matrix, which has no means or standard deviations to score "
                "answers against. Run “loadstone factors” on the answers instead."
            )
        step("Scoring the rows")
        rows = NewRows.of(
            table,
            options,
            variables=self.variables,
            id_column=self.id,
            baselines=self.baselines,
            complete_only=self.complete_only,
        )
        scores, names = self.scores(rows.prepared), dict(zip(self.codes, self.names, strict=True))
        findings = score_findings(rows, scores, study=self.study, noun="factor", names=names, notes=self.notes)
        return Outcome(findings=findings, results=rows.prepared.row_results(scores), model=self, labels=self.labels)
