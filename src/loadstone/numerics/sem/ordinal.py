"""Diagonally weighted least squares, for ordered items."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.polychoric import MOST_LEVELS
from loadstone.numerics.sem.implied import Implied, diagonal, times, transposed
from loadstone.numerics.sem.ordinal_moments import ordinal_moments
from loadstone.numerics.sem.sample import GroupSample, Scaling


def scaled_and_shifted(df: float, trace: float, trace_of_square: float) -> Scaling:
    """The correction that gives a statistic the mean and variance of chi-square (Asparouhov and Muthén, 2010)."""
    factor = float(np.sqrt(trace_of_square / df)) if df > 0 and trace_of_square > 0 else np.nan
    return Scaling(factor, df - trace / factor)


def _upper_edges(columns: list[Array]) -> Array:
    """The top answer of each level, once an answer that some group never gave has joined its neighbour."""
    given = [set(np.unique(column)) for column in columns]
    edges, waiting = [], given
    for answer in sorted(set().union(*given)):
        waiting = [answers for answers in waiting if answer not in answers]
        if not waiting:
            edges.append(answer)
            waiting = given
    return np.array([*edges[:-1], np.inf])


class OrdinalDiscrepancy:
    """The weighted squares of the residual thresholds and correlations."""

    has_gaps = False

    def __init__(self, samples: list[GroupSample], names: Sequence[str], ordered: Collection[str]) -> None:
        self.samples, self.n = samples, np.array([sample.n - 1 for sample in samples], float)
        self.levels: dict[str, int] = {}
        self.merged: list[str] = []  # the items in which some answers were joined
        coded = [sample.values.copy() for sample in samples]
        for place, name in enumerate(names):
            if name in ordered:
                columns = [values[:, place] for values in coded]
                answers = len(np.unique(np.concatenate(columns)))
                if answers > MOST_LEVELS:
                    raise DataError(
                        f"{name!r} has {answers:,} different values, and an ordered item may have {MOST_LEVELS}. "
                        "Treat it as continuous, with the estimator 'mlr'."
                    )
                edges = _upper_edges(columns)
                self.levels[name] = len(edges)
                if len(edges) < answers:
                    self.merged.append(name)
                for column in columns:
                    column[:] = np.searchsorted(edges, column)
        levels = np.array([self.levels.get(name, 0) for name in names])
        each = [
            ordinal_moments(replace(sample, values=values), levels, names)
            for sample, values in zip(samples, coded, strict=True)
        ]
        self.thresholds, self.means, self.covariances, self.statistics, self.gamma = (
            np.array([getattr(moments, name) for moments in each])
            for name in ("thresholds", "mean", "covariance", "statistics", "gamma")
        )
        self._continuous, self._pairs = np.flatnonzero(levels == 0), np.triu_indices(len(names), 1)
        # An evenly split yes-or-no predictor has a variance that no sample moves.
        least = np.zeros(self.statistics.shape)
        variances = self.thresholds.shape[1] + len(self._continuous) + np.arange(len(self._continuous))
        least[:, variances] = 1e-3 * self.statistics[:, variances] ** 2
        self.weights = 1 / np.maximum(diagonal(self.gamma), least + 1e-300)

    def _residuals(self, at: Implied) -> Array:
        table, (a, b), continuous = at.table, self._pairs, self._continuous
        items = table.i[table.thresholds]
        implied = [
            (at.values[:, table.thresholds] - at.means[:, items]) * at.scales[:, items],
            at.means[:, continuous],
            at.covariances[:, continuous, continuous],
            at.covariances[:, a, b] * at.scales[:, a] * at.scales[:, b],
        ]
        return np.hstack(implied) - self.statistics

    def jacobian(self, at: Implied) -> Array:
        """Groups x statistics x rows."""
        table, (a, b), continuous, (u, v, w) = at.table, self._pairs, self._continuous, at.slopes
        items, scaled = table.i[table.thresholds], table.i[table.scales]
        cuts = -w[:, items] * at.scales[:, items, None]
        cuts[..., table.thresholds] = at.scales[:, items, None] * np.eye(len(items))
        centred = at.values[:, table.thresholds] - at.means[:, items]
        cuts[..., table.scales] = centred[..., None] * (items[:, None] == scaled)
        pairs = np.zeros((len(u), len(a), u.shape[-1]))
        moving = slice(table.covariances.stop)
        left, right = (slope[..., moving] * at.scales[..., None] for slope in (u, v))
        pairs[..., moving] = left[:, a] * right[:, b] + left[:, b] * right[:, a]
        pairs[..., table.scales] = at.covariances[:, a, b, None] * (
            at.scales[:, b, None] * (a[:, None] == scaled) + at.scales[:, a, None] * (b[:, None] == scaled)
        )
        variances = 2 * u[:, continuous] * v[:, continuous]
        return at.through_residuals(np.concatenate([cuts, w[:, continuous], variances, pairs], axis=1))

    def value(self, at: Implied) -> Array:
        if (at.scales <= 0).any():
            return np.array(np.inf)
        return (self.weights * self._residuals(at) ** 2).sum(axis=1) @ self.n / 2

    def derivatives(self, at: Implied) -> tuple[Array, Array]:
        roots = np.sqrt(self.n[:, None] * self.weights)
        jacobian = self.jacobian(at) * roots[..., None]
        return times(transposed(jacobian), roots * self._residuals(at)), transposed(jacobian) @ jacobian

    def hessian(self, at: Implied) -> Array:
        return self.derivatives(at)[1]

    def score_covariance(self, at: Implied) -> Array:
        weighted = self.jacobian(at) * self.weights[..., None]
        return self.n[:, None, None] * (transposed(weighted) @ self.gamma @ weighted)

    def third_moment(self, at: Implied) -> Array:
        """J' W Gamma W Gamma W J, which the variance of chi-square needs."""
        spread = self.gamma @ (self.jacobian(at) * self.weights[..., None])
        return self.n[:, None, None] * (transposed(spread) @ (spread * self.weights[..., None]))

    def traces(self, kept: Array | slice = slice(None)) -> tuple[float, float]:
        """The traces of W Gamma and of its square, over some of the statistics."""
        weights, gamma = self.weights[:, kept], self.gamma[:, kept][:, :, kept]
        return float((weights * diagonal(gamma)).sum()), float((weights * times(gamma**2, weights)).sum())

    def baseline(self, predictors: Array) -> tuple[float, int, Scaling]:
        """The chi-square, df and correction of the model in which only the predictors correlate."""
        a, b = self._pairs
        kept = self.statistics.shape[1] - len(a) + np.flatnonzero(~(np.isin(a, predictors) & np.isin(b, predictors)))
        df = len(kept) * len(self.n)
        chi_square = (self.weights * self.statistics**2)[:, kept].sum(axis=1) @ self.n
        return float(chi_square), df, scaled_and_shifted(df, *self.traces(kept))
