"""Fit a recipe: where to cap, what to log, how to scale and how to fill."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import msgspec
import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import fold
from loadstone.blocks.pool import run_each
from loadstone.blocks.rows import Array
from loadstone.numerics.gaps import fit_normal
from loadstone.numerics.summaries import known, mean_and_sd, quantiles, skewness
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.recipe import CategoryStep, NumberStep, Recipe
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable
from loadstone.tables.table import require_names

# What the matrix is for, which decides how a category weighs against a number. Under "gower" the numbers
# are scaled to their range and a mismatch costs 1, so that Manhattan distance is Gower's.
Weighing = Literal["euclidean", "manhattan", "gower", "axes"]

RECIPE_ROWS = 200_000
SKEWED = 0.5
_REGRESSION_ROWS = 5_000
_MOST_REGRESSORS = 200


def fit_recipe(
    variables: Sequence[Variable], records: Records, options: RecipeOptions, weighing: Weighing = "euclidean"
) -> Recipe:
    if options.category_weight > 100:
        raise OptionError(
            "--category-weight over 100 leaves the numbers no say. Exclude them instead.", "category_weight"
        )
    # Components must equal other programs' exactly, so they are not scaled from a sample.
    sample = records if weighing == "axes" else records.head(RECIPE_ROWS)
    options = replace(options, scale="minmax") if weighing == "gower" else options
    ordered = sorted(variables, key=lambda variable: fold(variable.name))
    numeric = [variable for variable in ordered if variable.role != "category"]
    logs = _logs_asked_for(numeric, options)
    numbers = run_each(lambda variable: _number_step(variable, sample, options, logs[variable.name], weighing), numeric)

    # A mismatch costs one standard deviation of a typical number column, whatever the scaling.
    sds = [_sd(step, sample) for step in numbers if not step.is_flag and weighing != "gower"]
    mismatch = options.category_weight * (float(np.median(sds)) if sds else 1.0) or 1e-9
    if options.scale != "none":
        numbers = [_reweighed(step, mismatch) if step.is_flag else step for step in numbers]
    categories = [_category_step(v, sample, mismatch, weighing) for v in ordered if v.role == "category"]
    recipe = Recipe(
        tuple(numbers), tuple(categories), tuple(v.name for v in variables), complete_only=options.fill == "drop"
    )
    if options.fill in ("regression", "lowrank") and 1 < len(numbers) <= _MOST_REGRESSORS:
        return _with_gap_model(recipe, sample.head(_REGRESSION_ROWS), options.fill == "lowrank")
    return recipe


def _logs_asked_for(numeric: list[Variable], options: RecipeOptions) -> dict[str, bool | None]:
    """None leaves the choice to the column's skew."""
    names = [variable.name for variable in numeric]
    if isinstance(options.log, tuple):
        asked = require_names(options.log, names, "log")
        return {name: name in asked for name in names}
    return dict.fromkeys(names, None if options.log == "auto" and options.scale != "none" else False)


def _caps(values: Array, weights: Array | None, options: RecipeOptions) -> tuple[float | None, float | None]:
    tail = (0 if options.scale == "none" else 0.02) if options.clip == "auto" else options.clip / 100
    if tail >= 0.25:
        raise OptionError(f"--clip {options.clip:g} would flatten half of each column. Give under 25.", "clip")
    if not tail:
        return None, None
    low, tenth, ninetieth, high = quantiles(values, weights, [tail, 0.1, 0.9, 1 - tail])
    if (body := ninetieth - tenth) > 0:  # wild values may fill more than the tail, in a small table above all
        low, high = max(low, tenth - 3 * body), min(high, ninetieth + 3 * body)
    if low == high:  # nearly all one value: what is left to know is whether a row differs from it
        below, above = values[values < low], values[values > high]
        low, high = below.max() if len(below) else low, above.min() if len(above) else high
    return float(low), float(high)


def _number_step(
    variable: Variable, sample: Records, options: RecipeOptions, log: bool | None, weighing: Weighing
) -> NumberStep:
    values, weights = known(sample.values[variable.name], sample.weights)
    low, high = _caps(values, weights, options) if len(values) else (None, None)
    values = values if low is None else np.clip(values, low, high)
    least, most = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    is_rare = low is not None and np.ptp(quantiles(values, weights, [0.03, 0.97])) == 0
    if least == most or (weighing != "axes" and (is_rare or ((values == least) | (values == most)).all())):
        spread = 1.0 if options.scale == "none" else most - least or 1.0
        gap = (mean_and_sd(values, weights)[0] - least) / spread if len(values) else 0.0
        return NumberStep(variable, least, most, None, least, spread, gap, is_flag=True)

    shift = None
    if log and least < 0:
        raise DataError(f"Column {variable.name!r} goes down to {least:g}, so it has no log. Take it out of --log.")
    if log or (log is None and least >= 0 and skewness(values, weights) > SKEWED):
        positive = values > 0
        typical = float(quantiles(values[positive], None if weights is None else weights[positive], [0.5])[0])
        # Without a shift, values at or near zero would fly far off the scale.
        low, shift = least, typical if least < 0.01 * typical else 0.0
        values = np.log(values + shift)

    mean, sd = mean_and_sd(values, weights)
    lowest, lower, median, upper, highest = map(float, quantiles(values, weights, [0, 0.25, 0.5, 0.75, 1]))
    centre, spread = {
        "z": (mean, sd),
        "minmax": (lowest, highest - lowest),
        "robust": (median, upper - lower or 1.349 * sd),  # the quartiles of a normal are 1.349 SD apart
        "none": (0.0, 1.0),
    }[options.scale]
    spread = spread or 1.0
    gap = ((median if options.fill == "median" else mean) - centre) / spread
    return NumberStep(variable, low, high, shift, centre, spread, gap)


def _sd(step: NumberStep, sample: Records) -> float:
    return mean_and_sd(*known(step.scaled(sample.values[step.variable.name]), sample.weights))[1]


def _reweighed(step: NumberStep, factor: float) -> NumberStep:
    return msgspec.structs.replace(step, spread=step.spread / factor, gap=step.gap * factor)


def level_shares(variable: Variable, records: Records) -> Array:
    codes = records.values[variable.name]
    listed = codes >= 0
    weights = None if records.weights is None else records.weights[listed]
    counts = np.bincount(codes[listed].astype(np.intp), weights, len(variable.levels))
    return counts / (counts.sum() or 1)


def _category_step(variable: Variable, sample: Records, mismatch: float, weighing: Weighing) -> CategoryStep:
    shares = level_shares(variable, sample)
    if weighing == "axes":
        # Each level beyond the first brings as much variance as one standardised number.
        factors = mismatch * np.sqrt((1 - 1 / sample.total_weight) / np.where(shares > 0, shares, np.inf))
    else:
        # Two dummies differ between rows of different levels, so each carries half the cost, or of its square.
        factors = np.full(len(shares), mismatch / (2**0.5 if weighing == "euclidean" else 2))
    return CategoryStep(variable, tuple(shares.tolist()), tuple(factors.tolist()))


def _low_rank_covariance(numbers: Array) -> Array:
    """The covariance under which regression fills a row just as a low-rank fit to the observed cells does."""
    from loadstone.numerics.completion.cells import Cells
    from loadstone.numerics.completion.choose import choose_settings
    from loadstone.numerics.completion.fit import fit_low_rank

    sds = np.nan_to_num(np.sqrt(np.nansum(numbers**2, axis=0) / np.maximum((~np.isnan(numbers)).sum(axis=0), 1)))
    sds[sds == 0] = 1
    cells = Cells.of_dense(numbers / sds)
    settings = choose_settings(cells, row_offsets=False).settings
    factors = fit_low_rank(cells, settings).column_factors
    covariance = factors @ factors.T + (settings.penalty if factors.any() else 1) * np.eye(len(sds))
    return covariance / np.diag(covariance).mean() * np.outer(sds, sds)


def _with_gap_model(recipe: Recipe, sample: Records, is_low_rank: bool) -> Recipe:
    numbers = recipe.scaled_numbers(sample)
    # Shrinking keeps the fill modest where columns are nearly copies of each other, or rows are few.
    shrinkage = min(0.5, 0.02 + len(recipe.numbers) / (2 * sample.total_weight))
    means, covariance = fit_normal(numbers, sample.weights, shrinkage=shrinkage, max_rounds=15, tolerance=5e-3)
    if is_low_rank and np.isnan(numbers).any():
        covariance = _low_rank_covariance(numbers - means)
    steps = tuple(msgspec.structs.replace(s, gap=float(m)) for s, m in zip(recipe.numbers, means, strict=True))
    return msgspec.structs.replace(recipe, numbers=steps, precision=np.linalg.inv(covariance))
