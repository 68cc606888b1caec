"""Saved neighbours. Unlike other models, this one holds the training rows themselves."""

from typing import ClassVar

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.common.drift import Baseline
from loadstone.studies.predict.check_types import TIED_NEIGHBOURS
from loadstone.studies.predict.methods.neighbours_space import FeatureSpace, Weighting, vote_predictions
from loadstone.studies.predict.model import PredictModel, RowPredictions
from loadstone.studies.predict.predictions import Decision
from loadstone.studies.predict.report.scoring import ScoringEvidence
from loadstone.studies.spec import ApplyOptions


class NeighboursModel(PredictModel, frozen=True, kw_only=True):
    """The training rows as points in a feature space, with their outcomes and names."""

    scoring_step: ClassVar[str] = "Finding each row's neighbours"

    space: FeatureSpace
    k: int
    weighting: Weighting
    decision: Decision
    points: np.ndarray
    outcomes: np.ndarray
    row_names: tuple[str, ...]
    baselines: dict[str, Baseline]

    def __post_init__(self) -> None:
        n_rows, n_classes = len(self.row_names), len(self.target.classes)
        width = self.space.project(np.zeros((1, self.space.recipe.width))).shape[1]
        if self.points.shape != (n_rows, width) or self.outcomes.shape != (n_rows,) or not 1 <= self.k <= n_rows:
            raise ValueError("its rows do not match its columns")
        are_codes = self.outcomes.dtype.kind == "i" and 0 <= self.outcomes.min() <= self.outcomes.max() < n_classes
        if n_classes and not are_codes:
            raise ValueError("its outcomes do not match its classes")
        super().__post_init__()

    @property
    def format_version(self) -> int:
        return 2 if self.decision.calibration else 1

    @property
    def has_neighbours(self) -> bool:
        return True

    def input_recipe(self) -> Recipe:
        return self.space.recipe

    def predict_likeliest(self, records: Records, options: ApplyOptions) -> RowPredictions:
        index = NeighbourIndex(self.points, self.space.metric)
        points = self.space.project(self.space.recipe.matrix(records))
        predictor = NeighbourPredictor(index, self.outcomes, len(self.target.classes) or None)
        predictions = vote_predictions(predictor.votes(points, [self.k], [self.weighting]))
        if not options.neighbours:
            return RowPredictions(predictions)
        names = pl.Series("neighbours", self.row_names).gather(index.query(points, self.k)[1].ravel())
        return RowPredictions(predictions, [names.reshape((len(points), self.k)).arr.join("; ")])

    def training_distribution(self) -> Array:
        return self.target.distribution(self.outcomes)

    def scoring_evidence(self, options: ApplyOptions) -> ScoringEvidence:
        ties = "Rows that tie with the last listed neighbour share its vote, though they are not listed."
        return ScoringEvidence(
            description=f"Each prediction comes from the {self.k} most similar of the model's "
            f"{len(self.points):,} rows.",
            summary={"k": self.k, "method": "neighbours"},
            checks=[TIED_NEIGHBOURS.note(ties)] if options.neighbours else [],
        )
