"""Fits a method to the labelled rows, evaluates it, and predicts every row."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import step
from loadstone.blocks.blas import one_blas_thread
from loadstone.studies.predict.effects import EffectCurve, effect_curves
from loadstone.studies.predict.evaluation import Evaluation, OutOfFold, evaluate
from loadstone.studies.predict.holdout import read_test_file
from loadstone.studies.predict.leakage import leaking_columns
from loadstone.studies.predict.methods import method_class
from loadstone.studies.predict.methods.base import Predictor
from loadstone.studies.predict.model import PredictModel
from loadstone.studies.predict.predictions import Predictions
from loadstone.studies.predict.spec import PredictOptions
from loadstone.studies.predict.task import PredictionTask, prediction_task
from loadstone.tables.table import RowResults, Table


@dataclass(frozen=True, kw_only=True)
class PredictionFit:
    """The final predictor, its evaluation, and its predictions for the table's own rows."""

    task: PredictionTask
    predictor: Predictor
    model: PredictModel
    evaluation: Evaluation
    predictions: Predictions  # for every record
    effects: list[EffectCurve]
    leaks: list[str]  # columns that give the outcome away

    def results(self) -> RowResults:
        prepared, columns = (
            self.task.prepared,
            self.task.target.result_columns(self.predictions, self.predictor.decision),
        )
        return prepared.whole_results(
            columns.with_columns(self.model.explanations(prepared.whole.records, self.predictions.y_pred))
        )


def _every_record(task: PredictionTask, final: Predictor, out_of_fold: OutOfFold) -> Predictions:
    """Out-of-fold predictions where the outcome is known, and the final predictor's where it is blank."""
    unlabelled = np.setdiff1d(np.arange(len(task.y)), task.labelled)
    predictions = out_of_fold.predictions
    if len(unlabelled):
        predictions = Predictions.concatenate([predictions, final.predict_rows(unlabelled)])
    return predictions.take(np.argsort(np.append(out_of_fold.rows, unlabelled)))


def fit_predictor(table: Table, options: PredictOptions) -> PredictionFit:
    step("Preparing the columns")
    task = prediction_task(table, options)
    method = method_class(task.options.method)(task)
    test_file = read_test_file(task)
    with one_blas_thread():
        step(method.tuning_step)
        final = method.fit(task.labelled, is_final=True)
        evaluation, out_of_fold = evaluate(method, final, test_file)
    return PredictionFit(
        task=task,
        predictor=final,
        model=final.to_model(),
        evaluation=evaluation,
        predictions=_every_record(task, final, out_of_fold),
        effects=effect_curves(final, evaluation.importances),
        leaks=leaking_columns(final.training),
    )
