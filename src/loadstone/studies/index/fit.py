"""Weighs the indicators, and ranks the units."""

from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.composite import effective_weights
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import NumberStep, Recipe
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.components.analysis import ComponentAnalysis, analyse, spectrum_of
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.index.denominators import divided
from loadstone.studies.index.indicators import prepare_indicators
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.scoring import IndexScorer, IndexTree
from loadstone.studies.index.spec import IndexOptions
from loadstone.studies.index.structure import ROOT, IndexStructure
from loadstone.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class IndexFit:
    """An index, the principal components of its indicators, and the units ranked on it."""

    options: IndexOptions  # with every 'auto' that depends on the other options settled
    pca: ComponentAnalysis
    model: IndexModel
    ranking: Ranking

    @cached_property
    def influence(self) -> tuple[Array, Array]:
        """Each indicator's effective weight, and its correlation with the index."""
        return effective_weights(self.ranking.variants.aggregation, self.ranking.variants.values)

    @property
    def signed_weights(self) -> Array:
        """What a scaled unit of each indicator adds to an arithmetic index."""
        aggregation = self.ranking.variants.aggregation
        return aggregation.shares[: len(aggregation.slopes)] * aggregation.slopes

    @cached_property
    def is_by_components(self) -> bool:
        """Whether the weights are the components' own, with none turned to obey its direction."""
        model = self.model
        return bool(model.dimensions) and np.allclose(
            model.weights, msgspec.structs.replace(model, declared=()).weights
        )

    def variance_explained(self) -> float:
        """The share of the indicators' variance that the components hold, or with other weights the index."""
        if self.is_by_components:
            return float(self.pca.shares[: self.model.dimensions].sum())
        weights = self.signed_weights
        covariances = self.model.covariance @ weights
        return float(covariances @ covariances / (weights @ covariances) / self.pca.eigenvalues.sum())

    def reversed_indicators(self) -> list[str]:
        """Those on which a higher value, which was only assumed to be better, lowers the index."""
        return self._named(self.signed_weights * self.model.directions < 0)

    def outvoted_indicators(self) -> list[str]:
        """Those that count in their direction, although the units that do better on them have a lower index."""
        directions = self.model.directions
        return self._named((self.signed_weights * directions > 0) & (self.influence[1] * directions < 0))

    def _named(self, flags: Array) -> list[str]:
        return [name for name, flag in zip(self.model.names, flags, strict=True) if flag]


def _settled(options: IndexOptions) -> IndexOptions:
    if options.gives_weights and options.components not in (1, "equal"):
        raise OptionError(
            f"{mention('components')} takes the weights from the data, so it cannot go with {mention('structure')}, "
            f"{mention('indicator_weights')} or {mention('aggregate')}. Leave it out.",
            "components",
        )
    if options.scale == "auto":
        options = replace(options, scale="minmax" if options.structure or options.aggregate == "geometric" else "z")
    if options.structure:  # a published index is reproduced as it stands
        clip, log = options.clip, options.log
        options = replace(options, clip=0.0 if clip == "auto" else clip, log="none" if log == "auto" else log)
    return options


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


def _tree(structure: IndexStructure, scorer: IndexScorer, numbers: Array, options: IndexOptions) -> IndexTree:
    by_name = {node.name: node for node in structure.indicators}
    nodes = [*(by_name[name] for name in scorer.names), *structure.pillars]
    pillars = [pillar.name for pillar in structure.pillars]
    is_geometric, bounds = options.aggregate == "geometric", np.array([np.nanmin(numbers, 0), np.nanmax(numbers, 0)])
    if is_geometric and options.scale != "minmax" and (bounds * scorer.directions).min() <= 0:
        raise OptionError(
            f"A geometric mean needs values above 0, which {mention('scale', options.scale)} does not give here. "
            f"Use {mention('scale', 'minmax')}.",
            "scale",
        )
    return IndexTree(
        pillars=tuple(pillars),
        parents=tuple(len(by_name) + [*pillars, ROOT].index(node.parent) for node in nodes),
        weights=tuple(node.weight for node in nodes),
        is_geometric=is_geometric,
        bounds=bounds if options.scale == "minmax" else None,
    )


def _is_capped(recipe: Recipe, prepared: Prepared) -> bool:
    return any(number.is_reached(prepared.whole.records.values[number.variable.name]) for number in recipe.numbers)


def fit_index(table: Table, options: IndexOptions) -> IndexFit:
    step("Preparing the indicators")
    options = _settled(options)
    indicators = prepare_indicators(table, options)
    directions = {node.name: node.direction for node in indicators.structure.indicators}
    prepared = divided(indicators.prepared, list(directions), indicators.denominators)
    # Gaps that are skipped still need a model, for the components and for the doubt that they leave.
    recipe = _recipe(prepared, replace(options, fill="regression") if options.fill == "none" else options)
    step("Weighing and ranking")
    n_components = options.components if isinstance(options.components, int) else None
    pca = analyse(spectrum_of(prepared, recipe, options.seed), ComponentOptions(components=n_components))
    names = [number.variable.name for number in recipe.numbers]
    scorer = IndexScorer(
        recipe=recipe,
        mean=pca.mean,
        covariance=(pca.axes * pca.eigenvalues) @ pca.axes.T,
        directions=np.array([directions[name] for name in names], float),
        dimensions=0 if options.components == "equal" or options.gives_weights else pca.k,
        declared=tuple(place for place, name in enumerate(names) if name in indicators.declared),
        fill=options.fill,
        has_soft_caps=_is_capped(recipe, prepared),
    )
    numbers = scorer.scaled(prepared.whole.records)
    if options.gives_weights:
        scorer = msgspec.structs.replace(scorer, tree=_tree(indicators.structure, scorer, numbers, options))
    scores = scorer.aggregation.scores(scorer.filled(numbers)) + (0 if scorer.tree else scorer.mean @ scorer.weights)
    if not np.ptp(scores) >= 1e-9:
        raise DataError(
            f"The indicators cancel out, so every unit gets the same score. Check {mention('lower_is_better')}."
        )
    model = IndexModel(
        **msgspec.structs.asdict(scorer),
        id=prepared.roles.id,
        coverage=options.coverage,
        score_range=None if options.structure else (float(scores.min()), float(scores.max())),
        baselines=baselines_of(indicators.prepared),
        denominators=indicators.denominators,
    )
    return IndexFit(options=options, pca=pca, model=model, ranking=model.rank(prepared, options.seed))
