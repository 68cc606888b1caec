"""Makes probabilities and intervals mean what they say, from predictions for rows that a model did not see."""

import msgspec
import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.learning.links import log_probabilities

COVERAGE = 0.9
_LEAST_PROBABILITY, _SLOPES = 1e-9, (0.25, 4.0)
_PRIOR = 10.0  # the precision of a belief that the probabilities are right as they are
_ROWS_PER_BAND, _MOST_BANDS = 200, 6


class Calibration(msgspec.Struct, frozen=True):
    """Platt's scaling: a line through the log odds. For more than two classes, it has no offset."""

    slope: float
    offset: float
    floor: float  # added first, where a probability can be exactly 0

    def _scores(self, probabilities: Array) -> Array:
        logs = np.log(probabilities + self.floor)
        return logs[:, 1:] - logs[:, :1] if probabilities.shape[1] == 2 else logs

    def apply(self, probabilities: Array) -> Array:
        return np.exp(log_probabilities(self.slope * self._scores(probabilities) + self.offset))

    @classmethod
    def fit(cls, probabilities: Array, y: Array) -> "Calibration":
        from scipy.optimize import minimize

        has_zeros = (probabilities == 0).any()
        start = cls(1.0, 0.0, 0.01 if has_zeros else _LEAST_PROBABILITY)
        scores, rows = start._scores(probabilities), np.arange(len(y))
        centre = float(scores.mean()) if scores.shape[1] == 1 else 0.0

        def objective(line: Array) -> tuple[float, Array]:
            logs = log_probabilities(line[0] * (scores - centre) + centre + line[1])
            errors = np.exp(logs)
            errors[rows, y] -= 1
            errors, change = errors[:, -scores.shape[1] :], line - [1, 0]
            gradient = np.array([(errors * (scores - centre)).sum(), errors.sum()])
            return _PRIOR * change @ change / 2 - logs[rows, y].sum(), gradient + _PRIOR * change

        slope, shift = minimize(objective, [1, 0], jac=True, method="L-BFGS-B", bounds=[_SLOPES, (None, None)]).x
        return cls(float(slope), float(shift + centre * (1 - slope)), start.floor)


class PredictionInterval(msgspec.Struct, frozen=True):
    """Conformal intervals: quantiles of the errors, in bands of the prediction so that they widen where errors do."""

    centres: tuple[float, ...]
    below: tuple[float, ...]
    above: tuple[float, ...]
    least: float | None = None  # 0, if no outcome was negative

    def __post_init__(self) -> None:
        if not 0 < len(self.centres) == len(self.below) == len(self.above):
            raise ValueError("its intervals are malformed")

    def apply(self, predictions: Array) -> Array:
        """Rows x 2 ends."""
        ends = [predictions + np.interp(predictions, self.centres, own) for own in (self.below, self.above)]
        return np.clip(np.column_stack(ends), self.least, np.inf)

    @classmethod
    def fit(cls, predictions: Array, y: Array) -> "PredictionInterval":
        order, lines = np.argsort(predictions, kind="stable"), []
        for band in np.array_split(order, np.clip(len(y) // _ROWS_PER_BAND, 1, _MOST_BANDS)):
            # Weibull's positions leave the stated share outside on average, also in a small band.
            tail = (1 - COVERAGE) / 2
            low, high = np.quantile((y - predictions)[band], [tail, 1 - tail], method="weibull")
            lines.append((float(np.median(predictions[band])), min(float(low), 0.0), max(float(high), 0.0)))
        centres, below, above = zip(*lines, strict=True)
        return cls(centres, below, above, 0.0 if y.min() >= 0 else None)
