"""From a model and its rows to a fit: the one way in, for studies and estimators alike."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.polychoric import MOST_LEVELS
from loadstone.numerics.sem.defaults import Conventions, parameter_table
from loadstone.numerics.sem.estimation import ConvergenceError, ModelFit, estimate
from loadstone.numerics.sem.normal import NormalDiscrepancy
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.sample import Discrepancy, GroupSample
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.numerics.sem.table import ParameterTable

EstimatorName = Literal["ml", "mlr", "wlsmv"]
FEW_LEVELS = 4  # with more, treating answers as continuous does little harm (Rhemtulla and others, 2012)


def few_levelled(model: ModelSpecification, values: Array, most: int = FEW_LEVELS) -> list[str]:
    """The variables with up to `most` different values that could be modelled as ordered.

    A predictor is taken as it is, and so is an item whose error variance the model sets.
    """
    as_given = {*model.predictors, *model.products, *(term.lhs for term in model.of("~~") if term.lhs == term.rhs)}
    as_given |= {items[0] for items in model.indicators.values() if len(items) == 1}
    return [
        name
        for name, column in zip(model.observed, values.T, strict=True)
        if name not in as_given and len(np.unique(column[~np.isnan(column)])) <= most
    ]


@dataclass(frozen=True)
class Estimation:
    """An estimator, and the variables that it takes as ordered."""

    estimator: EstimatorName
    ordered: Collection[str] = ()
    has_means: bool = False  # even where the rows do not call for them

    @property
    def is_robust(self) -> bool:
        return self.estimator != "ml"

    def discrepancy(self, model: ModelSpecification, samples: list[GroupSample]) -> Discrepancy:
        if set(self.ordered) & set(model.observed):
            return OrdinalDiscrepancy(samples, model.observed, self.ordered)
        return NormalDiscrepancy(samples, model.observed)

    def table(self, model: ModelSpecification, sample: Discrepancy, conventions: Conventions) -> ParameterTable:
        """The parameter table. Means are modelled with groups, gaps, clusters, ordered items or a written intercept."""
        levels, n_groups = sample.levels if isinstance(sample, OrdinalDiscrepancy) else {}, len(sample.samples)
        is_clustered = sample.samples[0].clusters is not None
        has_means = bool(self.has_means or n_groups > 1 or sample.has_gaps or is_clustered or levels or model.of("~1"))
        return parameter_table(model, replace(conventions, n_groups=n_groups, levels=levels, has_means=has_means))

    def fit(self, model: ModelSpecification, sample: Discrepancy, conventions: Conventions | None = None) -> ModelFit:
        """The fit. If it does not converge, as with a first item that hardly loads, factors are scaled anew."""
        conventions = conventions or Conventions()
        try:
            return estimate(self.table(model, sample, conventions), sample, is_robust=self.is_robust)
        except ConvergenceError:
            other = self.table(model, sample, replace(conventions, unit_variances=not conventions.unit_variances))
            with suppress(DataError):
                return estimate(other, sample, is_robust=self.is_robust)
            raise


def choose_estimation(
    model: ModelSpecification,
    values: Array,
    asked: Literal["auto"] | EstimatorName,
    *,
    is_fiml: bool,
    is_clustered: bool,
    is_weighted: bool = False,
) -> Estimation:
    """The estimator that was asked for, or that suits the items. Clusters make any likelihood robust."""
    if asked == "wlsmv":
        few = few_levelled(model, values)
        ordered = [name for name in few_levelled(model, values, MOST_LEVELS) if name in model.items or name in few]
        if not ordered:
            raise DataError(f"WLSMV needs items with up to {MOST_LEVELS} levels, and there is none. Use 'mlr'.")
        return Estimation("wlsmv", ordered)
    if asked == "auto" and not (is_fiml or is_clustered or is_weighted):
        few = few_levelled(model, values)
        if set(few) & set(model.items):
            return Estimation("wlsmv", few)
    return Estimation("ml" if asked == "ml" and not is_clustered else "mlr", has_means=is_fiml)


def rows_to_fit(model: ModelSpecification, values: Array, is_fiml: bool) -> Array:
    """A mask of the complete rows, or under FIML of those that have every predictor."""
    gaps, is_given = np.isnan(values), np.isin(model.observed, model.predictors)
    return ~np.asarray(gaps[:, is_given].any(axis=1) | gaps.all(axis=1) if is_fiml else gaps.any(axis=1))
