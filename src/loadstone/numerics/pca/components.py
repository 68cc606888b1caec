"""The record that every solver returns, and the rule that tells a component from rounding error."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.axes import column_signs, principal_axes
from loadstone.numerics.pca.columns import ColumnStatistics
from loadstone.numerics.pca.retention import ComponentCount, count_kept

# An eigenvalue of a matrix of products that is this share of the largest still has about nine good digits.
SMALLEST_SURE_SHARE = 1e-6
# A deviation below this share of its own columns' is what the arithmetic left behind.
ARITHMETIC_NOISE = 1e-11
FEWEST_FOR_PARTIAL_SOLVE = 100


@dataclass(frozen=True)
class PrincipalComponents:
    """Principal components: `variances` from the largest down, 0 beyond the rank, and their `axes` as columns."""

    columns: ColumnStatistics
    variances: Array
    axes: Array
    discarded_variance: float  # the variance of all the components that were not kept

    @classmethod
    def leading(
        cls, columns: ColumnStatistics, variances: Array, axes: Array, keep: ComponentCount
    ) -> "PrincipalComponents":
        """The components to keep of a solver's eigenpairs, which may be only the first few."""
        # Each axis is judged by the columns that it draws on, so small units are not taken for lost rank.
        noise = columns.rounding / columns.divisor + ARITHMETIC_NOISE * columns.scaled_sd
        n_axes = axes.shape[1]
        is_real = variances[:n_axes] > noise**2 @ axes**2
        if not is_real.all():
            order = np.argsort(~is_real, kind="stable")
            variances, axes = np.r_[(variances[:n_axes] * is_real)[order], variances[n_axes:]], axes[:, order]
        variances = variances[: columns.most_components]
        count = count_kept(keep, variances)
        if len(variances) == columns.most_components:
            discarded_variance = variances[count:].sum()
        else:
            discarded_variance = max(columns.total_variance - variances[:count].sum(), 0) if variances[count - 1] else 0
        axes = axes[:, :count]
        return cls(columns, variances[:count], axes * column_signs(axes), float(discarded_variance))

    @property
    def shares(self) -> Array:
        return self.variances / (self.columns.total_variance or 1)

    @property
    def loadings(self) -> Array:
        return self.axes * np.sqrt(self.variances)

    @property
    def noise_variance(self) -> float:
        return self.discarded_variance / max(self.columns.most_components - len(self.variances), 1)


def leading_eigenpairs(products: Array, keep: ComponentCount, most_rank: int) -> tuple[Array, Array] | None:
    """At least the wanted eigenpairs, or None if rounding blurs them or the variance that they leave over."""
    size = len(products)
    if not callable(keep) and size >= max(FEWEST_FOR_PARTIAL_SOLVE, 8 * keep):
        from scipy.linalg import eigh

        values, vectors = eigh(products.T, subset_by_index=(size - keep, size - 1), check_finite=False)
        values, vectors = values[::-1], vectors[:, ::-1]
        if len(values) < keep:  # LAPACK can come back short when eigenvalues tie
            values, vectors = principal_axes(products)
    else:
        values, vectors = principal_axes(products)
    values[most_rank:] = 0
    count = min(count_kept(keep, values), most_rank)
    smallest = values[count - 1]
    if count < most_rank:
        smallest = min(smallest, products.trace() - values[:count].sum())
    return (values, vectors) if smallest > SMALLEST_SURE_SHARE * values[0] else None
