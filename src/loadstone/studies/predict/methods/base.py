"""What a way to predict must provide: its tuning and fitting, its predictions, its stored form, and its evidence.

The study calls `PredictionMethod.fit` once for the final model and once in each outer fold, so whatever a method
chooses there is tested on rows that it has not seen. That holds too for a method that chooses among others or
blends them: `TuningFolds` gives them all the same folds, and the report follows the `Predictor` that is returned.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from loadstone.base.checks import Check
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Section
from loadstone.studies.predict.model import PredictModel
from loadstone.studies.predict.predictions import Decision, Predictions
from loadstone.studies.predict.task import PredictionTask
from loadstone.studies.predict.training import TrainingSet


@dataclass(frozen=True, kw_only=True)
class PredictorEvidence:
    """A method's own part of the report."""

    title: str  # in the table of scores
    short_name: str  # completes "against 0.8 for ..."
    headline_start: str  # goes before "useful skill at predicting ..."
    digest: str  # one sentence on the model
    description: str  # how it was tuned and fitted, for the Methods section
    class_rule: str  # how a class is predicted, where there is no threshold
    columns_text: str  # which columns it uses
    tuning_blocks: Sequence[Block] = ()  # shown after the columns' importance
    sections: Sequence[Section] = ()
    highlights: Sequence[tuple[str, str]] = ()
    checks: Sequence[Check] = ()
    model_file_checks: Sequence[Check] = ()  # on what the saved model holds
    # Its keys in the summary: the main settings come first, the others after the scores, and diagnostics last.
    main_settings: Mapping[str, Any] = field(default_factory=dict)
    other_settings: Mapping[str, Any] = field(default_factory=dict)
    diagnostics: Mapping[str, Any] = field(default_factory=dict)


class Predictor(ABC):
    """A method's chosen settings, fitted to some training rows."""

    def __init__(self, training: TrainingSet, decision: Decision, columns: Sequence[str]) -> None:
        self.task, self.training, self.decision = training.task, training, decision
        self.columns = columns  # those that its predictions depend on

    @abstractmethod
    def predict_likeliest(self, matrix: Array) -> Predictions:
        """Predictions before the decision rule, for rows that `training.recipe` has prepared."""

    @abstractmethod
    def refit(self, rows: Array) -> "Predictor":
        """The same settings, fitted to other rows."""

    @abstractmethod
    def to_model(self) -> PredictModel:
        """The stored form. That of any method but the unnamed one has a field `method`, its key in the registry."""

    @abstractmethod
    def evidence(self) -> PredictorEvidence: ...

    def predict(self, matrix: Array) -> Predictions:
        return self.decision.apply(self.predict_likeliest(matrix), self.task.target.positive)

    def predict_rows(self, rows: Array) -> Predictions:
        """Predictions for some of the task's records."""
        return self.predict(self.training.recipe.matrix(self.task.records(rows)))


class PredictionMethod(ABC):
    """A way to predict, set up for one task. It checks its own options here, before the long work begins."""

    stored_form: ClassVar[type[PredictModel]]
    tuning_step: ClassVar[str]  # the progress message

    def __init__(self, task: PredictionTask) -> None:
        self.task = task

    @abstractmethod
    def fit(self, rows: Array, *, is_final: bool = False) -> Predictor:
        """Tune and fit on these records, and look at no others. `is_final` marks the model to be saved."""
