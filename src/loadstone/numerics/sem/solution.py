"""One group's fit seen as a factor analysis: standardised loadings, and what is needed to score rows."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.factors.rotation import RotatedLoadings
from loadstone.numerics.sem.estimates import standardised, standardised_errors
from loadstone.numerics.sem.estimation import ModelFit


@dataclass(frozen=True, kw_only=True)
class ConfirmatorySolution:
    """The items and factors of a fit. A factor's sign follows its first item."""

    factors: RotatedLoadings  # the items' own loadings, and the correlations of all factors
    standard_errors: Array
    uniquenesses: Array
    implied: Array  # the correlations that the model gives the items
    means: Array
    sds: Array

    @property
    def heywood(self) -> Array:
        return self.uniquenesses < 0


def factor_solution(fit: ModelFit, group: int = 0, *, with_errors: bool = True) -> ConfirmatorySolution:
    table, at, model = fit.table, fit.at, fit.table.model
    p, m, covariance = len(model.items), len(model.factors), at.covariances[group]
    sds, firsts = np.sqrt(np.abs(np.diag(covariance))), table.positions(items[0] for items in model.indicators.values())
    signs = np.where(at.paths[group, firsts, table.p + np.arange(m)] < 0, -1, 1)
    rows = table.rows_with("=~")
    rows = rows[table.i[rows] < p]
    cells, pattern, errors = (table.i[rows], table.j[rows] - table.p), np.zeros((p, m)), np.full((p, m), np.nan)
    pattern[cells] = standardised(at)[group, rows]
    if with_errors:
        errors[cells] = standardised_errors(fit)[group, rows]
    latent = np.maximum(sds[table.p :], 1e-300) * signs
    phi = covariance[table.p :, table.p :] / np.outer(latent, latent)
    return ConfirmatorySolution(
        factors=RotatedLoadings(pattern * signs, phi, np.eye(m)),
        standard_errors=errors,
        uniquenesses=np.diag(at.residual[group])[:p] / sds[:p] ** 2,
        implied=to_correlations(covariance[:p, :p]),
        means=(at.mean if table.has_means else fit.sample.means)[group, :p],
        sds=sds[:p],
    )
