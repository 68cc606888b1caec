"""Do the items measure the same things in every group? The configural, metric, scalar and partial models."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.estimation import MeasurementModel, ModelFit, estimate, scoring_step
from loadstone.numerics.confirmatory.parameters import Constraints, Layout
from loadstone.numerics.confirmatory.sample import Sample

ALPHA = 0.01
CFI_DROP = 0.01  # Cheung and Rensvold (2002)
LARGE_DIFFERENCE = 0.25  # in standard deviations; one such item barely moves the CFI of a long questionnaire
ANCHORS = 2  # items of each factor that must stay equal


@dataclass(frozen=True)
class Step:
    """A model against the one before it."""

    chi_square: float
    df: int
    p: float
    cfi: float
    holds: bool
    worst: int | None  # the item to free next


@dataclass(frozen=True)
class Invariance:
    fits: dict[str, ModelFit]  # "configural", "metric", "scalar", and "partial" if items were freed
    steps: dict[str, Step]  # of the last three
    is_reached: bool  # full or partial scalar invariance

    @property
    def final(self) -> ModelFit:
        return self.fits.get("partial", self.fits["scalar"])


def _freeing(constraints: Constraints, item: int) -> Constraints:
    field = "freed_intercepts" if constraints.intercepts else "freed_loadings"
    return replace(constraints, **{field: (*getattr(constraints, field), item)})  # type: ignore[arg-type]


def _score_test(fitted: ModelFit, item: int) -> tuple[float, float]:
    """The p-value for freeing an item, and how far its values would then lie apart."""
    wider = replace(fitted.model, constraints=_freeing(fitted.model.constraints, item))
    _, gradient, information = wider.derivatives(fitted.values)
    step, layout = scoring_step(information, gradient), wider.layout
    places = (
        layout.of_intercepts[[item]] if wider.constraints.intercepts else layout.of_loadings[layout.loads[0] == item]
    )
    # A small group's estimate strays far by chance, so the spread is weighted by group size.
    moved, shares = (
        wider.moved(fitted.values, step)[:, places],
        np.array([sample.n for sample in wider.samples]) / wider.n,
    )
    spread = (
        2 * np.sqrt(shares @ (moved - shares @ moved) ** 2).max() * np.sqrt(len(shares) ** 2 / (4 * len(shares) - 4))
    )
    return float(special.chdtrc(fitted.model.df - wider.df, -wider.n / 2 * gradient @ step)), float(spread)


def _judged(fitted: ModelFit, before: ModelFit) -> Step:
    now, then = fitted.indices, before.indices
    chi_square, df = max(now["chi_square"] - then["chi_square"], 0), int(now["df"] - then["df"])
    p, drop = float(special.chdtrc(df, chi_square)) if df > 0 else 1.0, now["cfi"] - then["cfi"]
    if p >= ALPHA:
        return Step(chi_square, df, p, drop, True, None)
    constraints, layout = fitted.model.constraints, fitted.model.layout
    freed = {*constraints.freed_loadings, *constraints.freed_intercepts}
    equal = [set(layout.structure.items_of(factor)) - freed for factor in range(layout.m)]
    tests = {
        item: _score_test(fitted, item)
        for item in range(layout.p)
        if item not in freed and all(len(own) > 1 for own in equal if item in own)
    }
    suspects = sorted(
        (item for item in tests if tests[item][0] < 0.05), key=lambda item: (tests[item][0], -tests[item][1])
    )
    large = [item for item in suspects if tests[item][0] < ALPHA / layout.p and tests[item][1] >= LARGE_DIFFERENCE]
    blamed = suspects if drop < -CFI_DROP else large
    can_go = (item for item in blamed if all(len(own) > ANCHORS for own in equal if item in own))
    return Step(chi_square, df, p, drop, drop >= -CFI_DROP and not large, next(can_go, None))


def _relaxed(fitted: ModelFit, before: ModelFit, step: Step) -> tuple[ModelFit, Step]:
    while not step.holds and step.worst is not None:
        fitted = estimate(
            replace(fitted.model, constraints=_freeing(fitted.model.constraints, step.worst)), fitted.values
        )
        step = _judged(fitted, before)
    return fitted, step


def three_models(layout: Layout, samples: list[Sample]) -> dict[str, ModelFit]:
    configural = estimate(MeasurementModel(layout, samples, Constraints()))
    # From fresh starts, which give every group's factors the same signs.
    metric = estimate(MeasurementModel(layout, samples, Constraints(loadings=True)))
    return {
        "configural": configural,
        "metric": metric,
        "scalar": estimate(MeasurementModel(layout, samples, Constraints(True, True)), metric.values),
    }


def invariance(layout: Layout, samples: list[Sample]) -> Invariance:
    fits = three_models(layout, samples)
    steps = {"metric": _judged(fits["metric"], fits["configural"]), "scalar": _judged(fits["scalar"], fits["metric"])}
    if steps["metric"].holds and steps["scalar"].holds:
        return Invariance(fits, steps, True)
    metric, step = _relaxed(fits["metric"], fits["configural"], steps["metric"])
    if not step.holds:
        return Invariance(fits, steps, False)
    scalar, step = fits["scalar"], steps["scalar"]
    if freed := metric.model.constraints.freed_loadings:  # where a loading differs, so may its intercept
        scalar = estimate(MeasurementModel(layout, samples, Constraints(True, True, freed, freed)), metric.values)
        step = _judged(scalar, metric)
    partial, step = _relaxed(scalar, metric, step)
    if partial is fits["scalar"]:
        return Invariance(fits, steps, False)
    return Invariance(fits | {"partial": partial}, steps | {"partial": step}, step.holds)


def latent_means(fitted: ModelFit) -> tuple[Array, Array]:
    """Groups x factors, in the first group's standard deviations, with their standard errors."""
    layout, at = fitted.model.layout, fitted.of_group()
    signs = [-1 if at.loadings[layout.structure.items_of(f)[0], f] < 0 else 1 for f in range(layout.m)]
    return fitted.values[:, layout.of_means] * signs, np.sqrt(np.abs(np.diag(fitted.covariance)))[
        fitted.model.slots[:, layout.of_means]
    ]
