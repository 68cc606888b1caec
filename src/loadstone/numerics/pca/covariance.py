"""Components of a tall table, from its moments."""

import numpy as np

from loadstone.blocks.rows import Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.pca.columns import ColumnStatistics
from loadstone.numerics.pca.components import SMALLEST_SURE_SHARE, PrincipalComponents, leading_eigenpairs
from loadstone.numerics.pca.moments import Moments
from loadstone.numerics.pca.retention import ComponentCount
from loadstone.numerics.pca.scores import reciprocal
from loadstone.numerics.pca.svd import EPSILON, from_root, svd_pca


def covariance_pca(
    moments: Moments, columns: ColumnStatistics, keep: ComponentCount, rows: Rows | None = None
) -> PrincipalComponents:
    """The components from an eigendecomposition of the covariance.

    Given `rows`, it goes back to them when nearly dependent columns have cost the moments too many digits.
    """
    covariance = moments.covariance
    if columns.is_scaled:
        covariance /= np.outer(columns.divisor, columns.divisor)
    pairs = leading_eigenpairs(covariance, keep, min(len(covariance), int(columns.n_rows) - 1))
    if pairs is not None:
        return PrincipalComponents.leading(columns, *pairs, keep)

    # The correlations lose nothing to mere differences of units, and neither does a root made from them.
    inverse = reciprocal(columns.scaled_sd)
    strengths, directions = principal_axes(covariance * inverse * inverse[:, None])
    n_varying = np.count_nonzero(inverse)
    if rows is not None and n_varying and strengths[n_varying - 1] < SMALLEST_SURE_SHARE * strengths[0]:
        return svd_pca(rows, columns, keep)
    strengths[strengths < 10 * EPSILON * len(strengths) * strengths[0]] = 0
    root = (directions * np.sqrt(strengths * (columns.n_rows - 1))).T * columns.scaled_sd
    return from_root(root[: columns.most_components], columns, keep)
