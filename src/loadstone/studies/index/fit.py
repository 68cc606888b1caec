"""Weighs the indicators, and ranks the units."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.composite import composite_weights, ranks_of
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.components.analysis import ComponentAnalysis, analyse, spectrum_of
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.index.indicators import prepare_indicators
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.spec import IndexOptions
from loadstone.tables.table import Table, require_names


@dataclass(frozen=True, kw_only=True)
class IndexFit:
    """An index, the principal components behind its weights, and the units ranked on it."""

    options: IndexOptions
    pca: ComponentAnalysis
    model: IndexModel
    ranking: Ranking

    def variance_explained(self) -> float:
        """The share of the indicators' variance that the components hold, or with equal weights the index."""
        if self.model.dimensions:
            return float(self.pca.shares[: self.model.dimensions].sum())
        weights = self.model.weights
        covariances = self.model.covariance @ weights
        return float(covariances @ covariances / (weights @ covariances) / self.pca.eigenvalues.sum())

    def equal_weight_ranks(self) -> Array:
        """The ranks that equal weights in the declared directions would give."""
        return ranks_of(self.pca.matrix @ (self.model.directions / self.pca.sds))


def _without_unreached_caps(number: NumberStep, values: Array) -> NumberStep:
    """The step without caps that no value reached, since next year's figures may pass this year's best."""
    if number.high is None or number.low is None:
        return number
    floor = None if number.log_shift is None else (number.low + number.log_shift) / 10 - number.log_shift
    slack = 1e-6 * (number.high - number.low)
    low = floor if np.nanmin(values) >= number.low - slack else number.low
    high = None if np.nanmax(values) <= number.high + slack else number.high
    return msgspec.structs.replace(number, low=low, high=high)


def _recipe(prepared: Prepared, options: IndexOptions) -> Recipe:
    records, only_wild = prepared.whole.records, options.clip == "auto"
    recipe = fit_recipe(prepared.variables, records, replace(options, clip=1e-9) if only_wild else options, "axes")
    if constant := [number.variable.name for number in recipe.numbers if number.is_flag]:
        raise DataError(
            f"{quoted(constant)} does not vary among the units that can be ranked. "
            f"Leave it out with {mention('exclude')}."
        )
    if not only_wild:
        return recipe
    numbers = (_without_unreached_caps(number, records.values[number.variable.name]) for number in recipe.numbers)
    return msgspec.structs.replace(recipe, numbers=tuple(numbers))


def fit_index(table: Table, options: IndexOptions) -> IndexFit:
    step("Preparing the indicators")
    prepared = prepare_indicators(table, options)
    lower = require_names(options.lower_is_better, list(prepared.roles.used), "lower_is_better")
    recipe = _recipe(prepared, options)
    step("Weighing and ranking")
    n_components = options.components if isinstance(options.components, int) else None
    pca = analyse(spectrum_of(prepared, recipe, options.seed), ComponentOptions(components=n_components))
    covariance = (pca.axes * pca.eigenvalues) @ pca.axes.T
    dimensions = 0 if options.components == "equal" else pca.k
    directions = np.array([-1.0 if number.variable.name in lower else 1.0 for number in recipe.numbers])
    scores = pca.matrix @ composite_weights(covariance, directions, dimensions)
    if np.ptp(scores) < 1e-9:
        raise DataError(
            f"The indicators cancel out, so every unit gets the same score. Check {mention('lower_is_better')}."
        )
    model = IndexModel(
        recipe=recipe,
        id=prepared.roles.id,
        coverage=options.coverage,
        mean=pca.mean,
        covariance=covariance,
        directions=directions,
        dimensions=dimensions,
        score_range=(float(scores.min()), float(scores.max())),
        baselines=baselines_of(prepared),
    )
    return IndexFit(options=options, pca=pca, model=model, ranking=model.rank(prepared, options.seed))
