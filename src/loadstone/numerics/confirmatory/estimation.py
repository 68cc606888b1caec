"""Maximum likelihood estimation by Fisher scoring. With gaps the step is EM's, taken by scoring."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, special

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import quoted
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.confirmatory.parameters import FIXED, Constraints, ModelMatrices, ParameterLayout
from loadstone.numerics.confirmatory.sample import GroupSample
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.fit_indices import bic, cfi, noncentrality, rmsea_interval, tli

_MOST_STEPS, _MOST_HALVINGS = 500, 30
_TOLERANCE = 1e-12  # the fall in deviance that the next step promises


@dataclass(frozen=True)
class MeasurementModel:
    """A factor model, the groups that it is fitted to, and what they share."""

    layout: ParameterLayout
    samples: list[GroupSample]
    constraints: Constraints

    @cached_property
    def slots(self) -> Array:
        return self.constraints.slots(self.layout, len(self.samples))

    @cached_property
    def n(self) -> float:
        return sum(sample.n for sample in self.samples)

    @property
    def df(self) -> int:
        return len(self.samples) * self.layout.p * (self.layout.p + 3) // 2 - int(self.slots.max()) - 1

    def moved(self, values: Array, step: Array) -> Array:
        """`values` after a step in the free parameters."""
        return values + np.append(step, 0)[self.slots]

    def derivatives(self, values: Array, with_information: bool = True) -> tuple[float, Array, Array]:
        """The deviance per row, its gradient and its expected Hessian. `values` is groups x parameters."""
        size = self.slots.max() + 2  # the last place collects what is FIXED
        deviance, gradient, information = 0.0, np.zeros(size), np.zeros((size, size) if with_information else (1, 1))
        for sample, group_values, slots in zip(self.samples, values, self.slots, strict=True):
            at, share = self.layout.matrices(group_values), sample.n / self.n
            value, precision, offset, scatter = sample.likelihood(at.mean, at.covariance)
            jacobian = self.layout.jacobian(at)
            deviance += share * value
            gradient[slots] += share * jacobian.gradient(precision, offset, scatter)
            if with_information:
                information[np.ix_(slots, slots)] += share * jacobian.information(precision)
        return deviance, gradient[:FIXED], information[:FIXED, :FIXED]

    def start(self) -> Array:
        """Starting values: each factor from the first component of its items, signed by its first item."""
        layout, starts = self.layout, []
        pooled = sum(sample.n / self.n * sample.covariance for sample in self.samples)
        loadings, correlations = np.zeros((layout.p, layout.m)), to_correlations(np.asarray(pooled))
        for factor in range(layout.m):
            items = layout.structure.items_of(factor)
            variances, axes = principal_axes(correlations[np.ix_(items, items)])
            loadings[items, factor] = 0.8 * axes[:, 0] * np.sqrt(variances[0]) * (-1 if axes[0, 0] < 0 else 1)
        phi = (to_correlations(loadings.T @ correlations @ loadings) + np.eye(layout.m) / 4) / 1.25
        loadings /= np.maximum(np.count_nonzero(loadings, axis=1), 1)[:, None]
        for sample in self.samples:
            sds = np.sqrt(np.diag(sample.covariance))
            theta = np.diag(sds**2 * (1 - (loadings**2).sum(axis=1)))
            at = ModelMatrices(
                loadings=loadings * sds[:, None], phi=phi, theta=theta, intercepts=sample.mean, means=np.zeros(layout.m)
            )
            starts.append(layout.vector(at))
        return np.array(starts)

    def constrained(self, values: Array) -> Array:
        """`values` with each shared parameter set to its mean over the groups."""
        places = self.slots.ravel() + 1
        means = np.bincount(places, values.ravel()) / np.bincount(places)
        return np.where(self.slots == FIXED, values, means[self.slots + 1])


def scoring_step(information: Array, gradient: Array) -> Array:
    ridge = 1e-9 * np.eye(len(gradient))
    return -linalg.cho_solve(linalg.cho_factor(information + ridge, check_finite=False), gradient, check_finite=False)


@dataclass(frozen=True, kw_only=True)
class ModelFit:
    """A model's estimates, as groups x parameters, with the deviance and information at them."""

    model: MeasurementModel
    values: Array
    deviance: float
    information: Array
    converged: bool

    def of_group(self, group: int = 0) -> ModelMatrices:
        return self.model.layout.matrices(self.values[group])

    def factor_signs(self) -> Array:
        """+1 or -1 for each factor, so that its first item loads positively in the first group."""
        layout, loadings = self.model.layout, self.of_group().loadings
        return np.array([-1 if loadings[layout.structure.items_of(f)[0], f] < 0 else 1 for f in range(layout.m)])

    @cached_property
    def covariance(self) -> Array:
        """The covariance of the free parameters, then a zero row and column for FIXED.

        With gaps, it comes from the observed information.
        """
        information = self.information
        if any(sample.has_gaps for sample in self.model.samples):
            steps = np.vstack([np.zeros(len(information)), 1e-6 * np.eye(len(information))])
            nudged = (self.model.moved(self.values, step) for step in steps)
            gradients = np.array([self.model.derivatives(values, with_information=False)[1] for values in nudged])
            information = (gradients[1:] - gradients[0]) / 1e-6
        return np.pad(np.linalg.pinv((information + information.T) / 2, hermitian=True) * 2 / self.model.n, (0, 1))

    @cached_property
    def indices(self) -> dict[str, float]:
        """The fit indices, as lavaan defines them. Chi-square uses n."""
        model, p, groups = self.model, self.model.layout.p, len(self.model.samples)
        saturated = sum(sample.n * sample.saturated for sample in model.samples)
        chi_square, df = max(model.n * self.deviance - saturated, 0.0), model.df
        null = sum(sample.n * sample.independent for sample in model.samples) - saturated
        null_df = groups * p * (p - 1) / 2
        low, high = rmsea_interval(chi_square, df, model.n / groups) if df else (0.0, 0.0)
        return {
            "chi_square": chi_square,
            "df": df,
            "p": float(special.chdtrc(df, chi_square)) if df else np.nan,
            "tli": tli(chi_square, df, null, null_df) if df else 1.0,
            "rmsea": (noncentrality(chi_square, df) / df / model.n * groups) ** 0.5 if df else 0.0,
            "rmsea_low": low,
            "rmsea_high": high,
            "cfi": cfi(chi_square, df, null, null_df),
            "srmr": sum(sample.n / model.n * self._srmr(group) for group, sample in enumerate(model.samples)),
            "bic": bic(chi_square, df, model.n),
        }

    def _srmr(self, group: int) -> float:
        sample, at = self.model.samples[group], self.of_group(group)
        sds = np.sqrt(np.diag(sample.covariance))
        residuals = ((sample.covariance - at.covariance) / np.outer(sds, sds))[np.tril_indices(len(sds))]
        if len(self.model.samples) > 1 or sample.has_gaps:  # the means are then part of the model
            residuals = np.append(residuals, (sample.mean - at.mean) / sds)
        return float(np.sqrt(np.mean(residuals**2)))


def _names_moved_by(model: MeasurementModel, direction: Array) -> str:
    """The factors and items that a direction among the free parameters mostly moves."""
    layout = model.layout
    at = layout.matrices(np.abs(np.append(direction, 0))[model.slots].max(axis=0))
    large = 0.3 * np.abs(direction).max()
    factors = np.flatnonzero(np.maximum(at.loadings.max(axis=0), at.phi.max(axis=0)) > large)
    items = np.flatnonzero(np.maximum(at.loadings.max(axis=1), at.theta.max(axis=1)) > large)
    named = [f"the factor {layout.structure.factors[f]!r} (line {layout.structure.lines[f]})" for f in factors]
    if len(items):
        named.append(f"the items {quoted(layout.structure.items[i] for i in items)}")
    return " and ".join(named)


def require_identified(model: MeasurementModel) -> None:
    """Raise DataError unless the information has full rank at a random point, as an identified model's has."""
    single = MeasurementModel(model.layout, model.samples[:1], Constraints())
    values = single.start()
    free = single.slots.max() + 1
    values = single.moved(values, 0.02 * np.random.default_rng(0).uniform(0, 1, free))
    at = single.layout.matrices(values[0])
    information = single.layout.jacobian(at).information(np.eye(single.layout.p))
    is_free = single.slots[0] != FIXED
    variances, axes = np.linalg.eigh(information[np.ix_(is_free, is_free)])
    if variances[0] < 1e-11 * variances[-1]:
        raise DataError(
            f"The model is not identified: the data cannot settle {_names_moved_by(single, axes[:, 0])}. "
            "Give each factor three items of its own, and remove cross-loadings or covariances among them."
        )


@one_blas_thread()
def estimate(model: MeasurementModel, start: Array | None = None) -> ModelFit:
    """The maximum likelihood fit. Raises DataError if the estimates do not converge."""
    values = model.constrained(model.start() if start is None else start)
    deviance, gradient, information = model.derivatives(values)
    step, converged = np.zeros(len(gradient)), False
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        step = scoring_step(information, gradient)
        if converged := bool(-gradient @ step < _TOLERANCE):
            break
        for halving in range(_MOST_HALVINGS):
            trial = model.moved(values, step / 2**halving / max(1, np.abs(step).max()))
            try:
                derivatives_at_trial = model.derivatives(trial)
            except np.linalg.LinAlgError:
                continue
            if derivatives_at_trial[0] <= deviance + 1e-13:
                values, (deviance, gradient, information) = trial, derivatives_at_trial
                break
        else:
            break
    if (not converged and -gradient @ step > 1e-7) or np.abs(values).max() > 100:
        raise DataError(
            f"The model did not converge: the estimates for {_names_moved_by(model, step)} keep moving. "
            "Those items may not belong together, or their factor may need more of them."
        )
    return ModelFit(model=model, values=values, deviance=deviance, information=information, converged=bool(converged))
