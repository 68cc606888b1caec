"""Models that ask how much of the items' covariance comes from the way that they were collected."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import DataError
from loadstone.numerics.sem.defaults import Conventions
from loadstone.numerics.sem.estimates import Estimate, standard_errors, standardised
from loadstone.numerics.sem.estimation import ModelFit, estimate
from loadstone.numerics.sem.fitting import Estimation
from loadstone.numerics.sem.syntax import ModelSpecification, Term

_METHOD = "\0method"  # no model can hold this name
_MOST_STEPS = 100


class CommonFactor(NamedTuple):
    """A factor on which all items load alike, beside their own."""

    fit: ModelFit
    share: Estimate  # of each item's variance
    largest_change: float  # in a standardised loading


def _attempt(model: ModelSpecification, measured: ModelFit, estimation: Estimation) -> ModelFit | None:
    try:
        table = estimation.table(model, measured.sample, Conventions(unit_variances=True))
        return estimate(table, measured.sample, is_robust=estimation.is_robust, most_steps=_MOST_STEPS)
    except DataError:  # these models are often not identified, or fit too badly to converge
        return None


def single_factor(measured: ModelFit, estimation: Estimation) -> ModelFit | None:
    """The fit of one factor to all the items of a measurement model."""
    model = measured.table.model
    pairs = [Term(t.lhs, "~~", t.rhs) for t in model.of("~~") if t.lhs != t.rhs and set(t.names) <= set(model.items)]
    terms = (*(Term(_METHOD, "=~", item) for item in model.items), *pairs)
    return _attempt(ModelSpecification(terms=terms), measured, estimation)


def common_factor(measured: ModelFit, estimation: Estimation) -> CommonFactor | None:
    """Loadings on the common factor are fixed at the items' SDs, so that its variance is its share of theirs."""
    model, sds = measured.table.model, np.sqrt(np.diag(measured.sample.covariances[0]))
    terms = [Term(_METHOD, "=~", item, values=(float(sd),)) for item, sd in zip(model.items, sds, strict=True)]
    terms += [Term(_METHOD, "~~", factor, values=(0.0,)) for factor in model.factors]
    alone = (items[0] for items in model.indicators.values() if len(items) == 1)
    errors = [Term(item, "~~", item, values=(0.0,)) for item in alone]
    wider = replace(model, terms=(*model.terms, *terms, *errors))
    if not (fit := _attempt(wider, measured, estimation)):
        return None
    row, loadings = fit.table.variances[-1], measured.table.rows_with("=~")
    changes = np.abs(standardised(fit.at)[0, loadings]) - np.abs(standardised(measured.at)[0, loadings])
    share = Estimate(float(fit.values[0, row]), float(standard_errors(fit)[0, row]))
    return CommonFactor(fit, share, float(np.abs(changes).max()))
