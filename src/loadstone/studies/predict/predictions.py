"""Predictions for some rows, and the rule that calibrates them and turns probabilities into a class."""

from dataclasses import dataclass

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.learning.calibration import Calibration, PredictionInterval
from loadstone.numerics.learning.links import log_probabilities
from loadstone.numerics.scoring import Scorer, scorer


@dataclass(frozen=True)
class Predictions:
    """A predicted class or number for each row."""

    y_pred: Array  # class codes, or numbers
    y_proba: Array | None = None  # rows x classes; None for numbers
    bounds: Array | None = None  # rows x the 2 ends of a number's interval

    @classmethod
    def concatenate(cls, parts: list["Predictions"]) -> "Predictions":
        probabilities = [part.y_proba for part in parts if part.y_proba is not None]
        bounds = [part.bounds for part in parts if part.bounds is not None]
        y_pred = np.concatenate([part.y_pred for part in parts])
        return cls(y_pred, *(np.concatenate(own) if own else None for own in (probabilities, bounds)))

    @classmethod
    def of_scores(cls, scores: Array, n_classes: int) -> "Predictions":
        """The likeliest class, or the number, from a model's raw scores."""
        if not n_classes:
            return cls(scores[:, 0])
        y_proba = np.exp(log_probabilities(scores))
        return cls(y_proba.argmax(axis=1), y_proba)

    def take(self, rows: Array | slice) -> "Predictions":
        return Predictions(
            self.y_pred[rows], *(None if own is None else own[rows] for own in (self.y_proba, self.bounds))
        )

    @property
    def expected(self) -> Array:
        """Each row's expected outcome: its probabilities, or its number as one column."""
        return self.y_pred[:, None] if self.y_proba is None else self.y_proba

    def scorer(self, name: str, y_true: Array, positive: int) -> Scorer:
        """A function from row weights to the named score."""
        return scorer(name, y_true, self.expected, None if self.y_proba is None else self.y_pred, positive)


class Decision(msgspec.Struct, frozen=True):
    """What is done to a method's raw predictions. With no threshold or priors, the likeliest class is predicted."""

    threshold: float | None = None  # for the class of interest, of two
    priors: tuple[float, ...] = ()  # each class's probability is judged against its share
    calibration: Calibration | None = None
    interval: PredictionInterval | None = None
    break_even: float | None = None  # the probability above which a contact pays

    def apply(self, likeliest: Predictions, positive: int) -> Predictions:
        """The predictions under this rule, from those of the likeliest class."""
        y_proba = likeliest.y_proba
        if y_proba is None:
            if self.interval is None:
                return Predictions(likeliest.y_pred)
            return Predictions(
                np.clip(likeliest.y_pred, self.interval.least, np.inf), None, self.interval.apply(likeliest.y_pred)
            )
        if self.calibration:
            y_proba = self.calibration.apply(y_proba)
            likeliest = Predictions(y_proba.argmax(axis=1), y_proba)
        if self.threshold is not None:
            return Predictions(
                np.where(y_proba[:, positive] >= self.threshold - 1e-12, positive, 1 - positive), y_proba
            )
        if self.priors:
            tie_break = 1e-9 * (likeliest.y_pred[:, None] == np.arange(len(self.priors)))
            return Predictions((y_proba / np.maximum(self.priors, 1e-12) + tie_break).argmax(axis=1), y_proba)
        return likeliest
