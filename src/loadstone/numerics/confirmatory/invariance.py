"""Measurement invariance across groups: the configural, metric, scalar and partial models."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.estimation import MeasurementModel, ModelFit, estimate, scoring_step
from loadstone.numerics.confirmatory.parameters import Constraints, ParameterLayout
from loadstone.numerics.confirmatory.sample import GroupSample

ALPHA = 0.01
CFI_DROP = 0.01  # Cheung and Rensvold (2002)
LARGE_DIFFERENCE = 0.25  # in standard deviations; one such item barely moves the CFI of a long questionnaire
ANCHORS = 2  # items of each factor that must stay equal


@dataclass(frozen=True, kw_only=True)
class InvarianceStep:
    """The test of a model against the less constrained one before it."""

    chi_square: float
    df: int
    p: float
    cfi: float  # the change, negative for a worse fit
    holds: bool
    next_item: int | None  # the item to free next


@dataclass(frozen=True)
class Invariance:
    """The nested models, the tests between them, and whether scalar invariance holds."""

    fits: dict[str, ModelFit]  # "configural", "metric", "scalar", and "partial" if items were freed
    steps: dict[str, InvarianceStep]  # of the last three
    is_reached: bool  # full or partial scalar invariance

    @property
    def final(self) -> ModelFit:
        return self.fits.get("partial", self.fits["scalar"])


def _with_freed_item(constraints: Constraints, item: int) -> Constraints:
    if constraints.intercepts:
        return replace(constraints, freed_intercepts=(*constraints.freed_intercepts, item))
    return replace(constraints, freed_loadings=(*constraints.freed_loadings, item))


def _score_test(fitted: ModelFit, item: int) -> tuple[float, float]:
    """The p-value for freeing an item, and how much its values would then differ between groups."""
    wider = replace(fitted.model, constraints=_with_freed_item(fitted.model.constraints, item))
    _, gradient, information = wider.derivatives(fitted.values)
    step, layout = scoring_step(information, gradient), wider.layout
    if wider.constraints.intercepts:
        places = layout.of_intercepts[[item]]
    else:
        places = layout.of_loadings[layout.loads[0] == item]
    moved = wider.moved(fitted.values, step)[:, places]
    # A small group's estimate strays far by chance, so the groups are weighted by size.
    shares = np.array([sample.n for sample in wider.samples]) / wider.n
    sd = np.sqrt(shares @ (moved - shares @ moved) ** 2).max()
    difference = 2 * sd * np.sqrt(len(shares) ** 2 / (4 * len(shares) - 4))
    return float(special.chdtrc(fitted.model.df - wider.df, -wider.n / 2 * gradient @ step)), float(difference)


def _compare_nested(fitted: ModelFit, before: ModelFit) -> InvarianceStep:
    """The likelihood-ratio test and the change in CFI, with the item to free if invariance fails."""
    indices, before_indices = fitted.indices, before.indices
    chi_square, df = (
        max(indices["chi_square"] - before_indices["chi_square"], 0),
        int(indices["df"] - before_indices["df"]),
    )
    p = float(special.chdtrc(df, chi_square)) if df > 0 else 1.0
    cfi_change = indices["cfi"] - before_indices["cfi"]
    if p >= ALPHA:
        return InvarianceStep(chi_square=chi_square, df=df, p=p, cfi=cfi_change, holds=True, next_item=None)
    constraints, layout = fitted.model.constraints, fitted.model.layout
    freed = {*constraints.freed_loadings, *constraints.freed_intercepts}
    equal = [set(layout.structure.items_of(factor)) - freed for factor in range(layout.m)]
    tests = {
        item: _score_test(fitted, item)
        for item in range(layout.p)
        if item not in freed and all(len(items) > 1 for items in equal if item in items)
    }
    suspects = sorted(
        (item for item in tests if tests[item][0] < 0.05), key=lambda item: (tests[item][0], -tests[item][1])
    )
    large = [item for item in suspects if tests[item][0] < ALPHA / layout.p and tests[item][1] >= LARGE_DIFFERENCE]
    candidates = suspects if cfi_change < -CFI_DROP else large
    freeable = (item for item in candidates if all(len(items) > ANCHORS for items in equal if item in items))
    return InvarianceStep(
        chi_square=chi_square,
        df=df,
        p=p,
        cfi=cfi_change,
        holds=cfi_change >= -CFI_DROP and not large,
        next_item=next(freeable, None),
    )


def _free_items(fitted: ModelFit, before: ModelFit, step: InvarianceStep) -> tuple[ModelFit, InvarianceStep]:
    """The model and its test, after freeing items one at a time until it holds or none can be freed."""
    while not step.holds and step.next_item is not None:
        constraints = _with_freed_item(fitted.model.constraints, step.next_item)
        fitted = estimate(replace(fitted.model, constraints=constraints), fitted.values)
        step = _compare_nested(fitted, before)
    return fitted, step


def fit_nested_models(layout: ParameterLayout, samples: list[GroupSample]) -> dict[str, ModelFit]:
    """The configural, metric and scalar fits."""
    configural = estimate(MeasurementModel(layout, samples, Constraints()))
    # From fresh starts, which give every group's factors the same signs.
    metric = estimate(MeasurementModel(layout, samples, Constraints(loadings=True)))
    scalar = estimate(MeasurementModel(layout, samples, Constraints(loadings=True, intercepts=True)), metric.values)
    return {"configural": configural, "metric": metric, "scalar": scalar}


def invariance(layout: ParameterLayout, samples: list[GroupSample]) -> Invariance:
    """The tests of metric and scalar invariance, and of partial invariance if either fails."""
    fits = fit_nested_models(layout, samples)
    steps = {
        "metric": _compare_nested(fits["metric"], fits["configural"]),
        "scalar": _compare_nested(fits["scalar"], fits["metric"]),
    }
    if steps["metric"].holds and steps["scalar"].holds:
        return Invariance(fits, steps, True)
    metric, step = _free_items(fits["metric"], fits["configural"], steps["metric"])
    if not step.holds:
        return Invariance(fits, steps, False)
    scalar, step = fits["scalar"], steps["scalar"]
    if freed := metric.model.constraints.freed_loadings:  # where a loading differs, so may its intercept
        constraints = Constraints(loadings=True, intercepts=True, freed_loadings=freed, freed_intercepts=freed)
        scalar = estimate(MeasurementModel(layout, samples, constraints), metric.values)
        step = _compare_nested(scalar, metric)
    partial, step = _free_items(scalar, metric, step)
    if partial is fits["scalar"]:
        return Invariance(fits, steps, False)
    return Invariance(fits | {"partial": partial}, steps | {"partial": step}, step.holds)


def latent_means(fitted: ModelFit) -> tuple[Array, Array]:
    """The factor means (groups x factors) in the first group's standard deviations, and their standard errors."""
    places = fitted.model.layout.of_means
    errors = np.sqrt(np.abs(np.diag(fitted.covariance)))
    return fitted.values[:, places] * fitted.factor_signs(), errors[fitted.model.slots[:, places]]
