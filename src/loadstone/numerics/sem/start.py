"""Starting values, and the natural size of each parameter.

Each factor is stood in for by the first principal component of its indicators.
"""

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import smoothed, to_correlations
from loadstone.numerics.sem.sample import Discrepancy
from loadstone.numerics.sem.table import FIXED, ParameterTable


def _factors_in_order(table: ParameterTable) -> list[str]:
    """The factors, each after those that measure it."""
    done, waiting = list(table.model.observed), dict(table.model.indicators)
    while ready := [name for name, items in waiting.items() if set(items) <= set(done)]:
        done += ready
        waiting = {name: items for name, items in waiting.items() if name not in ready}
    if waiting:
        raise DataError(f"The factors {quoted(waiting)} measure each other in a circle. Put one of them on top.")
    return done[table.p :]


def _stand_ins(table: ParameterTable, covariance: Array) -> tuple[Array, Array, Array]:
    """Rough correlations, SDs and standardised loadings of all the variables."""
    size, p, fixed = len(table.variables), table.p, table.fixed[0]
    correlations, sds, loadings = np.eye(size), np.ones(size), np.zeros((size, size))
    correlations[:p, :p], sds[:p] = smoothed(to_correlations(covariance))[0], np.sqrt(np.diag(covariance))
    for name in _factors_in_order(table):
        f, rows = table.positions([name])[0], np.flatnonzero([row[:2] == (name, "=~") for row in table.rows])
        items = table.i[rows]
        variances, axes = np.linalg.eigh(correlations[np.ix_(items, items)])
        markers = np.flatnonzero(np.nan_to_num(fixed[rows]))
        lead = markers[0] if len(markers) else 0
        axis = axes[:, -1] * (-1 if (axes[lead, -1] < 0) != (fixed[rows[lead]] < 0) else 1)
        loadings[items, f] = (0.85 if len(items) > 1 else 1) * axis * np.sqrt(variances[-1])
        correlations[f] = correlations[:, f] = 0.95 * axis @ correlations[items] / np.sqrt(variances[-1])
        correlations[f, f] = 1
        if len(markers):
            sds[f] = max(abs(loadings[items[lead], f]), 0.02) * sds[items[lead]] / abs(fixed[rows[lead]])
        elif fixed[table.variances[f]] > 0:
            sds[f] = np.sqrt(fixed[table.variances[f]])
    return correlations, sds, loadings / np.sqrt(np.maximum(np.count_nonzero(loadings, axis=1), 1))[:, None]


def constrained(table: ParameterTable, sample: Discrepancy, values: Array) -> Array:
    """`values` with fixed cells at their values, and each tied parameter at its mean."""
    places = table.slots.ravel() + 1
    means = np.bincount(places, values.ravel()) / np.maximum(np.bincount(places), 1)
    values = np.where(table.slots == FIXED, np.nan_to_num(table.fixed), means[table.slots + 1])
    return with_given(table, sample, values)


def with_given(table: ParameterTable, sample: Discrepancy, values: Array) -> Array:
    """`values`, changed in place so that the predictors have the sample's moments."""
    rows = table.given_rows
    i, j = table.i[rows], table.j[rows]
    values[..., rows] = np.where(rows < table.covariances.stop, sample.covariances[..., i, j], sample.means[..., i])
    return values


def starting_values(table: ParameterTable, sample: Discrepancy) -> tuple[Array, Array]:
    """Values for all cells, and for each row the size that its parameter has when standardised to 1."""
    correlations, sds, paths = _stand_ins(table, np.average(sample.covariances, axis=0, weights=sample.n))
    i, j, regressions = table.i, table.j, table.rows_with("~")
    for outcome in np.unique(i[regressions]):
        causes = j[regressions[i[regressions] == outcome]]
        among = correlations[np.ix_(causes, causes)]
        paths[outcome, causes] = np.linalg.lstsq(among, correlations[causes, outcome], rcond=None)[0]
        paths[outcome] /= 1 + (paths[outcome] @ paths[:, outcome] != 0)  # a loop could start out unstable
    is_exogenous = ~paths.any(axis=1)
    residual = np.where(np.outer(is_exogenous, is_exogenous), correlations, 0)
    np.fill_diagonal(residual, np.maximum(1 - ((paths @ correlations) * paths).sum(axis=1), 0.1))
    units, values = np.ones(len(i)), np.ones(table.slots.shape)
    units[table.paths] = (sds[i] / sds[j])[table.paths]
    units[table.covariances] = (sds[i] * sds[j])[table.covariances]
    units[table.intercepts] = sds[i[table.intercepts]]
    values[:, table.paths] = (units * paths[i, j])[table.paths]
    values[:, table.covariances] = (units * residual[i, j])[table.covariances]
    values[:, table.thresholds] = sample.thresholds
    if table.has_means:
        raw = np.zeros(paths.shape)
        raw[i[table.paths], j[table.paths]] = constrained(table, sample, values)[0, table.paths]
        means = np.pad(sample.means, ((0, 0), (0, len(sds) - table.p)))
        factors = slice(table.p, None)  # their intercepts are 0, so their means follow from their causes
        within = np.eye(len(sds) - table.p) - raw[factors, factors]
        means[:, factors] = np.linalg.lstsq(within, raw[factors] @ means.T, rcond=None)[0].T
        values[:, table.intercepts] = (means - means @ raw.T)[:, i[table.intercepts]]
    return constrained(table, sample, values), units
