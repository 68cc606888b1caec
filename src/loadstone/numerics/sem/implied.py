"""The moments that a model implies, and their derivatives, in RAM form (McArdle and McDonald, 1984).

With paths A, covariances S and intercepts M, and B = (I - A)^-1, the covariance is B S B' and the mean B M.
Every array may have leading axes, for groups and for resamples.
"""

from functools import cached_property

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.sem.table import ParameterTable


def transposed(stack: Array) -> Array:
    return np.swapaxes(stack, -1, -2)


def diagonal(stack: Array) -> Array:
    return np.diagonal(stack, axis1=-2, axis2=-1)


def times(stack: Array, vectors: Array) -> Array:
    return (stack @ vectors[..., None])[..., 0]


class Implied:
    """The moments of all variables, observed first, at given values of the cells."""

    def __init__(self, table: ParameterTable, values: Array) -> None:
        self.table, self.values = table, values
        i, j, size, lead = table.i, table.j, len(table.variables), values.shape[:-1]
        self.paths, self.residual = np.zeros((2, *lead, size, size))
        self.paths[..., i[table.paths], j[table.paths]] = values[..., table.paths]
        rows, columns = i[table.covariances], j[table.covariances]
        self.residual[..., rows, columns] = self.residual[..., columns, rows] = values[..., table.covariances]
        self.effects = np.linalg.inv(np.eye(size) - self.paths)
        intercepts = np.zeros((*lead, size))
        intercepts[..., i[table.intercepts]] = values[..., table.intercepts]
        self.means = times(self.effects, intercepts)
        self.scales = np.ones((*lead, size))
        if table.ordered:
            self._derive_residuals()
        self.covariances = self.effects @ self.residual @ transposed(self.effects)

    def _derive_residuals(self) -> None:
        """An ordered item's residual variance is what its scale leaves over."""
        table, items = self.table, self.table.i[self.table.scales]
        self.scales[..., items] = self.values[..., table.scales]
        self.residual[..., items, items] = 0
        effects = self.effects[..., items, :]
        left = self.scales[..., items] ** -2.0 - ((effects @ self.residual) * effects).sum(axis=-1)
        self.residual[..., items, items] = np.linalg.solve(effects[..., items] ** 2, left[..., None])[..., 0]
        self.values = self.values.copy()
        self.values[..., table.variances[items]] = self.residual[..., items, items]

    @property
    def covariance(self) -> Array:
        """Of the observed variables."""
        return self.covariances[..., : self.table.p, : self.table.p]

    @property
    def mean(self) -> Array:
        return self.means[..., : self.table.p]

    @cached_property
    def slopes(self) -> tuple[Array, Array, Array]:
        """u, v and w, each variables x rows. A cell moves the covariance by uv' + vu', and the mean by w."""
        table, i, j = self.table, self.table.i, self.table.j
        u = self.effects[..., i]
        v, w = np.zeros(u.shape), np.zeros(u.shape)
        v[..., table.paths] = self.covariances[..., j[table.paths]]
        v[..., table.covariances] = self.effects[..., j[table.covariances]] * self._halves
        if table.has_means:
            w[..., table.paths] = u[..., table.paths] * self.means[..., None, j[table.paths]]
            w[..., table.intercepts] = u[..., table.intercepts]
        return u, v, w

    @property
    def observed_slopes(self) -> tuple[Array, Array, Array]:
        u, v, w = (slope[..., : self.table.p, :] for slope in self.slopes)
        return u, v, w

    @property
    def _halves(self) -> Array:
        return np.where(self.table.i == self.table.j, 0.5, 1)[self.table.covariances]

    def through_residuals(self, jacobian: Array) -> Array:
        """A Jacobian by cells, once the ordered items' residual variances follow the other cells."""
        table, items = self.table, self.table.i[self.table.scales]
        if not table.ordered:
            return jacobian
        u, v, _ = self.slopes
        left = -2 * u[..., items, :] * v[..., items, :]
        left[..., table.scales] = -2 * self.scales[..., items, None] ** -3.0 * np.eye(len(items))
        follows = np.linalg.solve(self.effects[..., items, :][..., items] ** 2, left)
        return jacobian + jacobian[..., table.variances[items]] @ follows

    def curvature(self, by_covariance: Array, by_mean: Array) -> Array:
        """The part of a function's Hessian that comes from the moments' second derivatives, given its gradient."""
        table, b, m = self.table, self.effects, self.means
        observed = transposed(b[..., : table.p, :])
        q = observed @ by_covariance @ transposed(observed)
        pull = times(observed, by_mean)
        slope = 2 * observed @ by_covariance @ self.covariances[..., : table.p, :] + pull[..., None] * m[..., None, :]
        i, j = table.i[table.paths, None], table.j[table.paths, None]
        first, second = table.i[table.covariances], table.j[table.covariances]
        half = np.zeros((*b.shape[:-2], len(table.rows), len(table.rows)))
        half[..., table.paths, table.paths] = (
            slope[..., i, j.T] * b[..., j, i.T] + q[..., i, i.T] * self.covariances[..., j, j.T]
        )
        half[..., table.paths, table.covariances] = (
            2 * self._halves * (q[..., i, first] * b[..., j, second] + q[..., i, second] * b[..., j, first])
        )
        half[..., table.paths, table.intercepts] = pull[..., i] * b[..., j, table.i[table.intercepts]]
        return half + transposed(half)
