"""A second method, defined here, needs only a module and a line in the registry."""

import sys
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from studies.predict.simulated import campaign

import loadstone as ls
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.drift import Baseline, baselines_of
from loadstone.studies.predict import methods, study
from loadstone.studies.predict.methods.base import PredictionMethod, Predictor, PredictorEvidence
from loadstone.studies.predict.model import PredictModel, RowPredictions
from loadstone.studies.predict.predictions import Decision, Predictions
from loadstone.studies.predict.report.scoring import ScoringEvidence
from loadstone.studies.predict.training import TrainingSet


class SlopesModel(PredictModel, frozen=True, kw_only=True):
    method: str = "slopes"
    recipe: Recipe
    slopes: np.ndarray
    distribution: np.ndarray
    decision: Decision
    baselines: dict[str, Baseline]

    def input_recipe(self):
        return self.recipe

    def predict_likeliest(self, records, options):
        return RowPredictions(Predictions(self.recipe.matrix(records) @ self.slopes))

    def training_distribution(self):
        return self.distribution

    def scoring_evidence(self, options):
        return ScoringEvidence(description="Each prediction is a weighted sum.", summary={})


class Slopes(Predictor):
    def __init__(self, task, rows):
        training = TrainingSet(task, rows, scale="none", geometry="euclidean")
        super().__init__(training, Decision(), training.recipe.order)
        self.slopes = np.linalg.lstsq(training.matrix, training.y, rcond=None)[0]

    def predict_likeliest(self, matrix):
        return Predictions(matrix @ self.slopes)

    def refit(self, rows):
        return Slopes(self.task, rows)

    def to_model(self):
        return SlopesModel(
            target=self.task.target,
            id=None,
            recipe=self.training.recipe,
            slopes=self.slopes,
            distribution=self.task.target.distribution(self.training.y),
            decision=self.decision,
            baselines=baselines_of(self.task.prepared),
        )

    def evidence(self):
        return PredictorEvidence(
            title="Slopes",
            short_name="slopes",
            headline_start="Slopes show",
            digest="It has a slope for each column.",
            description="The slopes were fitted by least squares.",
            class_rule="",
            columns_text="It uses every column.",
        )


class SlopesMethod(PredictionMethod):
    stored_form = SlopesModel
    tuning_step = "Fitting the slopes"

    def fit(self, rows, *, is_final=False):
        return Slopes(self.task, rows)


@pytest.fixture
def slopes(monkeypatch):
    monkeypatch.setitem(sys.modules, f"{methods.__name__}.slopes", SimpleNamespace(METHOD=SlopesMethod))
    monkeypatch.setitem(methods.METHODS, "slopes", methods.PredictionMethodEntry("slopes", "slopes"))
    monkeypatch.setattr(study, "DEFAULT_METHOD", "slopes")


def test_another_method_is_evaluated_reported_saved_and_applied(slopes, tmp_path):
    frame = campaign(100).select("a", "b", y=pl.col("a") + pl.col("b") + 0.3 * pl.col("n0"))
    result = ls.predict(frame, target="y")
    assert result.findings.headline == "Slopes show strong skill at predicting “y”"
    assert "k" not in result.summary
    assert b"neighbour" not in result.findings.to_json().lower()
    scored = ls.load(result.save(tmp_path) / "model.loadstone").apply(frame)
    assert np.corrcoef(scored.rows["prediction"], frame["y"])[0, 1] > 0.95
    assert b"neighbour" not in scored.findings.to_json().lower()


def test_a_stored_model_that_names_no_method_is_of_neighbours(slopes):
    assert study.model_type({}).__name__ == "NeighboursModel"
