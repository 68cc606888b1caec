"""Score tests: what freeing one more cell would gain, and how far it would move."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.implied import Implied, diagonal, transposed
from loadstone.numerics.sem.information import CellMatrix, FreeParameters
from loadstone.numerics.sem.table import Parameter

_MOST_SUGGESTED_ITEMS = 60


class ExpectedChanges(NamedTuple):
    """Groups x rows: how far each cell would part from its fixed or shared value, with the standard error of that."""

    change: Array
    se: Array  # infinite where the cell is free already, or could not be


def _unabsorbed(information: Array, inverse: CellMatrix) -> tuple[Array, Array]:
    """How the free parameters would follow each cell, and the information about it that they leave."""
    follows = inverse.within @ information
    left = diagonal(information) - (information * follows).sum(axis=-2)
    return follows, np.where(left > 1e-7 * diagonal(information), left, np.nan)


def expected_changes(fit: ModelFit) -> ExpectedChanges:
    information = fit.sample.hessian(fit.at) if fit.sample.has_gaps else fit.information
    inverse = fit.inverse if fit.sample.has_gaps else fit.expected_inverse
    follows, left = _unabsorbed(information, inverse)
    variance = left
    if fit.is_robust:
        meat = fit.score_covariance
        spread = inverse.sandwich(meat).within @ information
        variance = diagonal(meat) - 2 * (meat * follows).sum(axis=-2) + (transposed(information) * spread).sum(axis=-2)
    return ExpectedChanges(
        np.nan_to_num(-fit.gradient / left), np.nan_to_num(np.sqrt(np.abs(variance)) / left, nan=np.inf)
    )


def _candidates(fit: ModelFit) -> list[Parameter]:
    model = fit.table.model
    rows = [Parameter(factor, "=~", item) for item in model.items for factor in model.factors]
    if len(model.items) <= _MOST_SUGGESTED_ITEMS:
        rows += [Parameter(a, "~~", b) for j, b in enumerate(model.items) for a in model.items[:j]]
    structural = dict.fromkeys(name for term in model.of("~") for name in term.names)
    outcomes = dict.fromkeys(term.lhs for term in model.of("~"))
    rows += [
        Parameter(outcome, "~", cause)
        for outcome in outcomes
        for cause in structural
        if outcome not in model.products.get(cause, (cause,))
    ]
    present = {frozenset(row.ends) for row in fit.table.rows}
    return [row for row in rows if frozenset(row.ends) not in present]


def modification_indices(fit: ModelFit) -> list[tuple[str, float]]:
    """Each line that one group's model lacks, with the fall in unscaled chi-square expected from adding it."""
    added = _candidates(fit)
    wider, places = fit.table.widened(added)
    values = np.zeros(wider.slots.shape)
    values[:, places[: len(fit.table.rows)]] = fit.values
    gradient, information = fit.sample.derivatives(Implied(wider, values))
    left = _unabsorbed(information, FreeParameters(wider.slots).inverse(information))[1]
    gains = np.nan_to_num(gradient**2 / left)[0, places[len(fit.table.rows) :]]
    return sorted(zip(map(str, added), gains.tolist(), strict=True), key=lambda pair: -round(pair[1], 6))
