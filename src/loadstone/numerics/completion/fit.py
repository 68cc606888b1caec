"""A mean, offsets and factors, fitted to the observed cells by alternating ridge regressions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import column_signs
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.ridge import Side

# A fit stops when a sweep lowers the loss by less than this share.
_TOLERANCE = 1e-4
_MOST_SWEEPS = 200
_POWER_STEPS = 3
# A dimension weaker than this share of the penalty would regrow too slowly to be worth starting from.
_FADED = 0.01


@dataclass(frozen=True)
class Hyperparameters:
    """Rank 0 fits only offsets. `penalty`, on the factors, is in the values' unit.

    The other two, on the offsets, count as so many cells at the mean. Infinity leaves those offsets out.
    """

    rank: int
    penalty: float
    row_penalty: float
    column_penalty: float


@dataclass(frozen=True)
class LowRank:
    """The column factors are orthogonal, strongest first. The row factors are so to the fit's tolerance."""

    mean: float
    row_offsets: Array
    column_offsets: Array
    row_factors: Array
    column_factors: Array

    def predict(self, rows: Array, columns: Array) -> Array:
        """The value of each (row, column) pair. -1 is an unseen row or column, with no offset or factors."""

        def at(values: Array, indices: Array) -> Array:
            return np.append(values, 0.0)[indices]

        predicted = self.mean + at(self.row_offsets, rows) + at(self.column_offsets, columns)
        for row_factor, column_factor in zip(self.row_factors.T, self.column_factors.T, strict=True):
            predicted += at(row_factor, rows) * at(column_factor, columns)
        return predicted

    def fold_in(self, cells: ObservedCells, settings: Hyperparameters) -> Self:
        """The same columns, with the rows of `cells` in place of the fitted ones."""
        side = Side.of(cells.rows, cells.columns, cells.values - self.mean, cells.shape[0])
        column_terms = np.column_stack([self.column_offsets, self.column_factors])
        terms, _ = side.regress(column_terms, settings.row_penalty, settings.penalty)
        return replace(self, row_offsets=terms[:, 0], row_factors=terms[:, 1:])


def fit_low_rank(cells: ObservedCells, settings: Hyperparameters, seed: int = 0) -> LowRank:
    fitter = Fitter(cells, seed)
    offsets = fitter.fit(replace(settings, rank=0))
    return fitter.fit(settings, offsets) if settings.rank else offsets


class Fitter:
    """Cells arranged once for any number of fits."""

    def __init__(self, cells: ObservedCells, seed: int) -> None:
        if not len(cells):
            raise DataError("Every cell is a gap, so there is nothing to learn from. Give some observed values.")
        self.shape, self.seed = cells.shape, seed
        self.mean = float(cells.values.mean())
        centred = cells.values - self.mean
        self.by_row = Side.of(cells.rows, cells.columns, centred, cells.shape[0])
        self.by_column = Side.of(cells.columns, cells.rows, centred, cells.shape[1])

    def fit(self, settings: Hyperparameters, start: LowRank | None = None, tolerance: float = _TOLERANCE) -> LowRank:
        """Any rank above 0 needs a `start`, which may be of another rank."""
        columns = np.zeros((self.shape[1], 1)) if start is None else self._first_columns(start, settings)
        rows, _ = self.by_row.regress(columns, settings.row_penalty, settings.penalty)
        previous = np.inf
        for _ in range(_MOST_SWEEPS):
            columns, _ = self.by_column.regress(rows, settings.column_penalty, settings.penalty)
            if settings.rank:
                columns[:, 1:] = _balanced(columns[:, 1:], rows[:, 1:])
            # Rows come last, so that folding a fitted row in again changes nothing.
            rows, loss = self.by_row.regress(columns, settings.row_penalty, settings.penalty)
            loss += _cost(columns[:, 0], settings.column_penalty) + _cost(columns[:, 1:], settings.penalty)
            if previous - loss <= tolerance * abs(loss):
                break
            previous = loss
        signs = column_signs(columns[:, 1:])
        return LowRank(self.mean, rows[:, 0], columns[:, 0], rows[:, 1:] * signs, columns[:, 1:] * signs)

    def missed_factors(self, model: LowRank, count: int) -> Array:
        """Roughly the leading axes of the residuals. Each one's squared length is its singular value."""
        starts, columns, values = self.by_row
        rows = np.repeat(np.arange(self.shape[0]), np.diff(starts))
        residuals = csr_array((values - replace(model, mean=0.0).predict(rows, columns), columns, starts), self.shape)
        transposed = residuals.T
        axes = np.random.default_rng(self.seed).normal(size=(self.shape[1], count))
        for _ in range(_POWER_STEPS):
            axes, squares, _ = _decomposed(transposed @ (residuals @ axes))
        return axes * np.sqrt(np.sqrt(squares))

    def _first_columns(self, start: LowRank, settings: Hyperparameters) -> Array:
        kept = start.column_factors[:, : settings.rank]
        kept = kept[:, np.square(kept).sum(axis=0) > _FADED * settings.penalty]
        lacking = settings.rank - kept.shape[1]
        added = [self.missed_factors(start, lacking)] if lacking else []
        return np.column_stack([start.column_offsets, kept, *added])


def _cost(terms: Array, penalty: float) -> float:
    squares = float(np.square(terms).sum())
    return penalty * squares if squares else 0.0


def _gram(factors: Array) -> Array:
    # Not BLAS, whose long sums may depend on its thread count.
    return np.einsum("ij,ik->jk", factors, factors)


def _roots(gram: Array) -> tuple[Array, Array]:
    """The square roots of the eigenvalues, largest first and zero if lost in rounding, and the eigenvectors."""
    squares, turn = np.linalg.eigh(gram)
    return np.sqrt(np.where(squares > 1e-14 * abs(squares[-1]), squares, 0))[::-1], turn[:, ::-1]


def _decomposed(factors: Array) -> tuple[Array, Array, Array]:
    """Unit axes, lengths and a rotation, such that `factors` is `axes * lengths @ turn.T`."""
    lengths, turn = _roots(_gram(factors))
    return np.einsum("ij,jk->ik", factors, turn / np.where(lengths > 0, lengths, np.inf)), lengths, turn


def _balanced(column_factors: Array, row_factors: Array) -> Array:
    """The column factors that give the same product at the least penalty: orthogonal, and as long as the rows'.

    The regressions alone creep towards this balance, over hundreds of sweeps when the penalty is small.
    """
    axes, lengths, turn = _decomposed(column_factors)
    stretch = turn * lengths
    strengths, turn = _roots(stretch.T @ _gram(row_factors) @ stretch)
    return np.einsum("ij,jk->ik", axes, turn * np.sqrt(strengths))
