"""A saved linear model, boosted trees, or a blend of the two. It holds no training row."""

from typing import ClassVar, Literal

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.learning.links import n_scores
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.common.drift import Baseline
from loadstone.studies.predict.methods import METHODS
from loadstone.studies.predict.methods.reasons import reasons
from loadstone.studies.predict.methods.terms import Sum
from loadstone.studies.predict.model import PredictModel, RowPredictions
from loadstone.studies.predict.predictions import Decision, Predictions
from loadstone.studies.predict.report.scoring import ScoringEvidence
from loadstone.studies.spec import ApplyOptions


class AdditiveModel(PredictModel, frozen=True, kw_only=True):
    format_version: ClassVar[int] = 2

    method: Literal["linear", "boosted", "blend"]
    recipe: Recipe  # its variables, in the file's order
    terms: Sum
    decision: Decision
    distribution: tuple[float, ...]  # of the training outcomes
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        n_classes = len(self.target.classes)
        if self.terms.terms[0].n_scores != n_scores(n_classes) or len(self.distribution) != (n_classes or 4):
            raise ValueError("its outcomes do not match its classes")
        if any({variable.name for variable in term.variables} != set(self.recipe.order) for term in self.terms.terms):
            raise ValueError("its terms do not match its columns")
        super().__post_init__()

    def input_recipe(self) -> Recipe:
        return self.recipe

    def predict_likeliest(self, records: Records, options: ApplyOptions) -> RowPredictions:
        scores = self.terms.scores(self.terms.matrix(records))
        likeliest = Predictions.of_scores(scores, len(self.target.classes))
        predicted = self.decision.apply(likeliest, self.target.positive).y_pred
        return RowPredictions(likeliest, self.explanations(records, predicted))

    def explanations(self, records: Records, predicted: Array) -> list[pl.Series]:
        return [reasons(self.terms, self.target, self.baselines, records, predicted)]

    def training_distribution(self) -> Array:
        return np.array(self.distribution)

    def scoring_evidence(self, options: ApplyOptions) -> ScoringEvidence:
        return ScoringEvidence(
            description=f"The predictions come from {METHODS[self.method].title}.",
            summary={"method": self.method},
            shows_recipe=self.method != "boosted",
        )
