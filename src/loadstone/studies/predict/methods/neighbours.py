"""k nearest neighbours, on the columns and scaling that cross-validation prefers."""

from loadstone.blocks.rows import Array
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.predict.methods.base import PredictionMethod, Predictor, PredictorEvidence
from loadstone.studies.predict.methods.neighbours_boundary import requested_axes
from loadstone.studies.predict.methods.neighbours_evidence import neighbours_evidence
from loadstone.studies.predict.methods.neighbours_model import NeighboursModel
from loadstone.studies.predict.methods.neighbours_space import FittedNeighbours, training_set, vote_predictions
from loadstone.studies.predict.methods.neighbours_tuning import GridSearch, grid_search
from loadstone.studies.predict.predictions import Predictions
from loadstone.studies.predict.task import PredictionTask


class TunedNeighbours(Predictor):
    """The best candidate of a search, fitted to some training rows."""

    def __init__(self, task: PredictionTask, rows: Array, search: GridSearch, *, is_final: bool = False) -> None:
        best = search.best
        training = training_set(task, rows, best.features.scale, is_final=is_final)
        self.search, self.k = search, min(best.k, len(rows))
        self.neighbours = FittedNeighbours(training, best.features)
        super().__init__(training, best.decision, self.neighbours.space.kept)

    def predict_likeliest(self, matrix: Array) -> Predictions:
        return vote_predictions(self.neighbours.votes(matrix, [self.k], [self.search.best.weighting]))

    def refit(self, rows: Array) -> "TunedNeighbours":
        return TunedNeighbours(self.task, rows, self.search)

    def to_model(self) -> NeighboursModel:
        prepared, space = self.task.prepared, self.neighbours.space
        return NeighboursModel(
            target=self.task.target,
            id=prepared.roles.id,
            space=space,
            k=self.k,
            weighting=self.search.best.weighting,
            decision=self.decision,
            points=space.project(self.training.matrix),
            outcomes=self.training.y,
            row_names=tuple(prepared.whole.row_names(self.training.rows)),
            baselines=baselines_of(prepared),
        )

    def evidence(self) -> PredictorEvidence:
        return neighbours_evidence(self.neighbours, self.search, self.k)


class NeighboursMethod(PredictionMethod):
    stored_form = NeighboursModel
    tuning_step = "Choosing columns, scaling and k"

    def __init__(self, task: PredictionTask) -> None:
        super().__init__(task)
        requested_axes(task)  # raises if they cannot be drawn

    def fit(self, rows: Array, *, is_final: bool = False) -> TunedNeighbours:
        return TunedNeighbours(self.task, rows, grid_search(self.task, rows), is_final=is_final)


METHOD = NeighboursMethod
