"""Estimation by Fisher scoring, and a fit with the sampling covariance of its estimates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Array
from loadstone.numerics.sem.identification import degrees_of_freedom, moved_by, require_identified
from loadstone.numerics.sem.implied import Implied
from loadstone.numerics.sem.information import CellMatrix, FreeParameters
from loadstone.numerics.sem.sample import Discrepancy
from loadstone.numerics.sem.start import constrained, starting_values
from loadstone.numerics.sem.table import ParameterTable

_MOST_STEPS, _MOST_HALVINGS = 1000, 30
TOLERANCE = 1e-13  # the fall in discrepancy per row that the next step promises


class ConvergenceError(DataError):
    """The estimates of a model that is identified did not settle."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelFit:
    """A model's estimates, with the discrepancy's derivatives at them."""

    sample: Discrepancy
    at: Implied
    free: FreeParameters
    units: Array
    chi_square: float
    gradient: Array
    information: Array  # expected
    is_robust: bool

    @property
    def table(self) -> ParameterTable:
        return self.at.table

    @property
    def values(self) -> Array:
        return self.at.values

    @property
    def df(self) -> int:
        return degrees_of_freedom(self.table)

    @cached_property
    def expected_inverse(self) -> CellMatrix:
        return self.free.inverse(self.information)

    @cached_property
    def inverse(self) -> CellMatrix:
        """The inverse of the information that lavaan uses: observed for MLR and with gaps, and else expected."""
        if self.table.ordered or not (self.is_robust or self.sample.has_gaps):
            return self.expected_inverse
        return self.free.inverse(self.sample.hessian(self.at))

    @cached_property
    def score_covariance(self) -> Array:
        return self.sample.score_covariance(self.at)

    @cached_property
    def covariance(self) -> CellMatrix:
        """The sampling covariance of the cells."""
        return self.inverse.sandwich(self.score_covariance) if self.is_robust else self.inverse


def _evaluated(table: ParameterTable, sample: Discrepancy, values: Array) -> tuple[Implied | None, float]:
    try:
        at = Implied(table, values)
        return at, float(sample.value(at))
    except np.linalg.LinAlgError:
        return None, np.inf


def _possible_start(table: ParameterTable, sample: Discrepancy, values: Array, units: Array) -> tuple[Implied, float]:
    """The start, with its free variances raised until it implies moments that could exist."""
    raised = np.zeros(len(units))
    raised[table.variances] = units[table.variances]
    for size in (0, 0.1, 1, 10, 1000):
        at, value = _evaluated(table, sample, constrained(table, sample, values + size * raised))
        if at and np.isfinite(value):
            return at, value
    raise DataError(
        "The model's fixed values imply covariances that no data could have. Check them, and that no two items of "
        "one factor both have an error variance of 0."
    )


@one_blas_thread()
def estimate(
    table: ParameterTable,
    sample: Discrepancy,
    *,
    is_robust: bool,
    start: ModelFit | None = None,
    tolerance: float = TOLERANCE,
    most_steps: int = _MOST_STEPS,
) -> ModelFit:
    """The best fit. `start` is a fit with the same rows, and without it the model's identification is checked."""
    values, units = (start.values, start.units) if start else starting_values(table, sample)
    at, value = _possible_start(table, sample, values, units)
    if start is None:
        require_identified(table, sample, at.values, units)
    free, n, shape = FreeParameters(table.slots), sample.n.sum(), slice(table.covariances.stop)
    errors, gain = table.variances[: table.p], np.inf
    for steps in range(most_steps + 1):
        stop_if_cancelled()
        gradient, information = sample.derivatives(at)
        step = free.step(information, gradient)
        promise = -(gradient * step).sum() / n
        has_run_off = (np.abs(at.values[:, errors]) > 1000 * units[errors]).any() and steps > 50
        # A Heywood case may have no best fit, only a limit that is neared ever more slowly. It is shown as improper.
        is_at_limit = steps > 200 and gain < 1e-6 * n and (at.values[:, errors] < 0).any()
        if promise < tolerance or is_at_limit or has_run_off or steps == most_steps:
            break
        step /= max(1, (np.abs(step) / (units + np.abs(at.values)))[:, shape].max())
        for halving in range(_MOST_HALVINGS):
            trial, trial_value = _evaluated(table, sample, at.values + step / 2**halving)
            # A step that gains far less than it promised has overshot, and scoring would zigzag.
            if trial and trial_value <= value + 0.1 * (gradient * step).sum() / 2**halving + 1e-14 * n:
                at, value, gain = trial, trial_value, value - trial_value
                break
        else:
            break
    if has_run_off or not (promise < max(1e-7, tolerance) or is_at_limit):
        worst = sample.samples[int(np.abs(step / units).max(axis=1).argmax())]
        raise ConvergenceError(
            f"{worst.prefix}The model did not converge: the estimates for {moved_by(table, step / units)} keep moving. "
            "Those items may not belong together, or their factor may need more of them."
        )
    return ModelFit(
        sample=sample,
        at=at,
        free=free,
        units=units,
        chi_square=max(2 * value, 0.0),
        gradient=gradient,
        information=information,
        is_robust=is_robust,
    )
