"""A group's parameters as one vector, the moments that they imply, and which are free or shared.

Every derivative of the covariance has the form u v' + v u', so the information matrix is a few small products.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.confirmatory.syntax import ModelSpecification

FIXED = -1


class ModelMatrices(NamedTuple):
    """One group's parameters, as the matrices of the factor model."""

    loadings: Array
    phi: Array
    theta: Array
    intercepts: Array
    means: Array  # of the factors

    @property
    def covariance(self) -> Array:
        return self.loadings @ self.phi @ self.loadings.T + self.theta

    @property
    def mean(self) -> Array:
        return self.intercepts + self.loadings @ self.means


class Jacobian(NamedTuple):
    """The derivatives of the implied covariance (u v' + v u') and mean, with a column per parameter."""

    u: Array
    v: Array
    mean: Array

    def information(self, precision: Array) -> Array:
        """The expected second derivatives of the deviance."""
        to_u, to_v = precision @ self.u, precision @ self.v
        mixed = self.u.T @ to_v
        return 2 * ((self.u.T @ to_u) * (self.v.T @ to_v) + mixed * mixed.T + self.mean.T @ precision @ self.mean)

    def gradient(self, precision: Array, offset: Array, scatter: Array) -> Array:
        misfit = precision - precision @ scatter @ precision
        return 2 * (((misfit @ self.u) * self.v).sum(axis=0) - offset @ precision @ self.mean)


class ParameterLayout:
    """Where each parameter lies in a group's vector.

    The order is loadings, factor covariances, residual variances and covariances, intercepts, factor means.
    """

    def __init__(self, structure: ModelSpecification) -> None:
        self.structure, self.p, self.m = structure, len(structure.items), len(structure.factors)
        self.loads = np.array(structure.loadings).T
        self.pairs = np.array(np.tril_indices(self.m))
        self.residuals = np.array([*((i, i) for i in range(self.p)), *structure.covariances]).T
        ends = np.cumsum([0, self.loads.shape[1], self.pairs.shape[1], self.residuals.shape[1], self.p, self.m])
        self.of_loadings, self.of_phi, self.of_theta, self.of_intercepts, self.of_means = map(
            np.arange, ends[:-1], ends[1:]
        )
        self.of_variances, self.size = self.of_phi[self.pairs[0] == self.pairs[1]], int(ends[-1])

    def matrices(self, values: Array) -> ModelMatrices:
        loadings, phi, theta = np.zeros((self.p, self.m)), np.zeros((self.m, self.m)), np.zeros((self.p, self.p))
        loadings[*self.loads] = values[self.of_loadings]
        phi[*self.pairs] = phi[*self.pairs[::-1]] = values[self.of_phi]
        theta[*self.residuals] = theta[*self.residuals[::-1]] = values[self.of_theta]
        return ModelMatrices(
            loadings=loadings, phi=phi, theta=theta, intercepts=values[self.of_intercepts], means=values[self.of_means]
        )

    def vector(self, at: ModelMatrices) -> Array:
        return np.concatenate(
            [at.loadings[*self.loads], at.phi[*self.pairs], at.theta[*self.residuals], at.intercepts, at.means]
        )

    def jacobian(self, at: ModelMatrices) -> Jacobian:
        unit, (items, factors), (f, g), (i, j) = np.eye(self.p), self.loads, self.pairs, self.residuals
        none = np.zeros((self.p, self.p + self.m))
        u = [unit[:, items], at.loadings[:, f], unit[:, i], none]
        v = [(at.loadings @ at.phi)[:, factors], at.loadings[:, g] / (1 + (f == g)), unit[:, j] / (1 + (i == j)), none]
        mean = [unit[:, items] * at.means[factors], np.zeros((self.p, len(f) + len(i))), unit, at.loadings]
        return Jacobian(np.hstack(u), np.hstack(v), np.hstack(mean))


@dataclass(frozen=True)
class Constraints:
    """What is equal across groups. The first group's factors have mean 0 and variance 1."""

    loadings: bool = False
    intercepts: bool = False
    freed_loadings: tuple[int, ...] = ()  # items
    freed_intercepts: tuple[int, ...] = ()

    def slots(self, layout: ParameterLayout, n_groups: int) -> Array:
        """Groups x parameters: each one's place among the free parameters, or FIXED."""
        slots = np.arange(n_groups * layout.size).reshape(n_groups, -1)
        if self.loadings:
            shared = layout.of_loadings[~np.isin(layout.loads[0], self.freed_loadings)]
            slots[:, shared] = shared
        if self.intercepts:
            shared = np.delete(layout.of_intercepts, self.freed_intercepts)
            slots[:, shared] = shared
        slots[: 1 if self.loadings else None, layout.of_variances] = FIXED
        slots[: 1 if self.intercepts else None, layout.of_means] = FIXED
        return np.unique(slots, return_inverse=True)[1].reshape(slots.shape) - 1
