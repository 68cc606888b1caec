"""`index`, from a table of indicators to a league table."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.composite import composite_weights
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.components.analysis import analyse, spectrum_of
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.index.indicators import prepare_indicators
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.report import findings_of
from loadstone.studies.index.spec import IndexOptions
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table, require_names


def _with_headroom(number: NumberStep, values: Array) -> NumberStep:
    """Without caps that no value reached, since next year's figures may pass this year's best."""
    if number.high is None or number.low is None:
        return number
    floor = None if number.log_shift is None else (number.low + number.log_shift) / 10 - number.log_shift
    slack = 1e-6 * (number.high - number.low)
    low, high = (
        floor if np.nanmin(values) >= number.low - slack else number.low,
        None if np.nanmax(values) <= number.high + slack else number.high,
    )
    return msgspec.structs.replace(number, low=low, high=high)


def _recipe(prepared: Prepared, options: IndexOptions) -> Recipe:
    only_wild = options.clip == "auto"
    recipe = fit_recipe(
        prepared.variables, prepared.whole.records, replace(options, clip=1e-9) if only_wild else options, "axes"
    )
    if constant := [number.variable.name for number in recipe.numbers if number.is_flag]:
        raise DataError(
            f"{quoted(constant)} does not vary among the units that can be ranked. Leave it out with {mention('exclude')}."
        )
    numbers = tuple(
        _with_headroom(n, prepared.whole.records.values[n.variable.name]) if only_wild else n for n in recipe.numbers
    )
    return msgspec.structs.replace(recipe, numbers=numbers)


def run(table: Table, options: IndexOptions) -> Outcome:
    step("Preparing the indicators")
    prepared = prepare_indicators(table, options)
    lower = require_names(options.lower_is_better, list(prepared.roles.used), "lower_is_better")
    recipe = _recipe(prepared, options)
    step("Weighing and ranking")
    given = options.components if isinstance(options.components, int) else None
    found = analyse(spectrum_of(prepared, recipe, options.seed), ComponentOptions(components=given))
    covariance, dimensions = (
        (found.axes * found.eigenvalues) @ found.axes.T,
        0 if options.components == "equal" else found.k,
    )
    directions = np.array([-1.0 if number.variable.name in lower else 1.0 for number in recipe.numbers])
    scores = found.matrix @ composite_weights(covariance, directions, dimensions)
    if np.ptp(scores) < 1e-9:
        raise DataError(
            f"The indicators cancel out, so every unit gets the same score. Check {mention('lower_is_better')}."
        )
    ends = float(scores.min()), float(scores.max())
    model = IndexModel(
        recipe,
        prepared.roles.id,
        options.coverage,
        found.mean,
        covariance,
        directions,
        dimensions,
        ends,
        baselines_of(prepared),
    )
    league = model.league(prepared, options.seed)
    return Outcome(findings=findings_of(found, model, league, options), results=league.results(), model=model)


def model_type(stored: dict[str, Any]) -> type[IndexModel]:
    return IndexModel
