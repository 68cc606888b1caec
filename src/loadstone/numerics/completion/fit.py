"""A mean, offsets and factors, fitted to the observed cells by alternating ridge regressions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.axes import column_signs
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.ridge import CompressedCells

# A fit stops when a sweep lowers the loss by less than this share.
_TOLERANCE = 1e-4
_MOST_SWEEPS = 200
_POWER_STEPS = 3
# A dimension weaker than this share of the penalty would regrow too slowly to be worth starting from.
_NEGLIGIBLE_STRENGTH = 0.01


@dataclass(frozen=True)
class Hyperparameters:
    """The rank and the ridge penalties of a low-rank model.

    Rank 0 fits only offsets. `penalty`, on the factors, is in the values' unit.
    The other two, on the offsets, count as so many cells at the mean. Infinity leaves those offsets out.
    """

    rank: int
    penalty: float
    row_penalty: float
    column_penalty: float


@dataclass(frozen=True, kw_only=True)
class LowRankModel:
    """A fitted model: the mean, plus row and column offsets, plus a product of factors.

    The column factors are orthogonal, strongest first. The row factors are so to the fit's tolerance.
    """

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
        by_row = CompressedCells.of(cells.rows, cells.columns, cells.values - self.mean, cells.shape[0])
        column_terms = np.column_stack([self.column_offsets, self.column_factors])
        terms, _ = by_row.regress(column_terms, settings.row_penalty, settings.penalty)
        return replace(self, row_offsets=terms[:, 0], row_factors=terms[:, 1:])


def fit_low_rank(cells: ObservedCells, settings: Hyperparameters, seed: int = 0) -> LowRankModel:
    """The model of these cells, started from a fit of the offsets alone."""
    fitter = AlternatingLeastSquares(cells, seed)
    offsets = fitter.fit(replace(settings, rank=0))
    return fitter.fit(settings, offsets) if settings.rank else offsets


class AlternatingLeastSquares:
    """Cells arranged once for any number of fits."""

    def __init__(self, cells: ObservedCells, seed: int) -> None:
        if not len(cells):
            raise DataError("Every cell is a gap, so there is nothing to learn from. Give some observed values.")
        self.shape, self.seed = cells.shape, seed
        self.mean = float(cells.values.mean())
        centred = cells.values - self.mean
        self.by_row = CompressedCells.of(cells.rows, cells.columns, centred, cells.shape[0])
        self.by_column = CompressedCells.of(cells.columns, cells.rows, centred, cells.shape[1])

    def fit(
        self, settings: Hyperparameters, start: LowRankModel | None = None, tolerance: float = _TOLERANCE
    ) -> LowRankModel:
        """The model for these settings. Any rank above 0 needs a `start`, which may be of another rank."""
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
        return LowRankModel(
            mean=self.mean,
            row_offsets=rows[:, 0],
            column_offsets=columns[:, 0],
            row_factors=rows[:, 1:] * signs,
            column_factors=columns[:, 1:] * signs,
        )

    def residual_axes(self, model: LowRankModel, count: int) -> Array:
        """Roughly the leading axes of the residuals. Each one's squared length is its singular value."""
        starts, columns, values = self.by_row
        rows = np.repeat(np.arange(self.shape[0]), np.diff(starts))
        residuals = csr_array((values - replace(model, mean=0.0).predict(rows, columns), columns, starts), self.shape)
        transposed = residuals.T
        axes = np.random.default_rng(self.seed).normal(size=(self.shape[1], count))
        for _ in range(_POWER_STEPS):
            axes, squares, _ = _decomposed(transposed @ (residuals @ axes))
        return axes * np.sqrt(np.sqrt(squares))

    def _first_columns(self, start: LowRankModel, settings: Hyperparameters) -> Array:
        kept = start.column_factors[:, : settings.rank]
        kept = kept[:, np.square(kept).sum(axis=0) > _NEGLIGIBLE_STRENGTH * settings.penalty]
        lacking = settings.rank - kept.shape[1]
        added = [self.residual_axes(start, lacking)] if lacking else []
        return np.column_stack([start.column_offsets, kept, *added])


def _cost(terms: Array, penalty: float) -> float:
    squares = float(np.square(terms).sum())
    return penalty * squares if squares else 0.0


def _gram(factors: Array) -> Array:
    # Not BLAS, whose long sums may depend on its thread count.
    return np.einsum("ij,ik->jk", factors, factors)


def _roots(gram: Array) -> tuple[Array, Array]:
    """The square roots of the eigenvalues, largest first and zero if lost in rounding, and the eigenvectors."""
    squares, rotation = np.linalg.eigh(gram)
    return np.sqrt(np.where(squares > 1e-14 * abs(squares[-1]), squares, 0))[::-1], rotation[:, ::-1]


def _decomposed(factors: Array) -> tuple[Array, Array, Array]:
    """Unit axes, lengths and a rotation, such that `factors` is `axes * lengths @ rotation.T`."""
    lengths, rotation = _roots(_gram(factors))
    return np.einsum("ij,jk->ik", factors, rotation / np.where(lengths > 0, lengths, np.inf)), lengths, rotation


def _balanced(column_factors: Array, row_factors: Array) -> Array:
    """The column factors that give the same product at the least penalty: orthogonal, and as long as the rows'.

    The regressions alone creep towards this balance, over hundreds of sweeps when the penalty is small.
    """
    axes, lengths, rotation = _decomposed(column_factors)
    stretch = rotation * lengths
    strengths, rotation = _roots(stretch.T @ _gram(row_factors) @ stretch)
    return np.einsum("ij,jk->ik", axes, rotation * np.sqrt(strengths))
