"""Components of a wide table, from the products of its rows, a strip of columns at a time."""

from typing import Any

import numpy as np

from loadstone.blocks.rows import Array, Rows, row_slices
from loadstone.numerics.pca.blockwise import map_blocks
from loadstone.numerics.pca.columns import STRIP_CELLS, ColumnStatistics, centred_strip
from loadstone.numerics.pca.components import PrincipalComponents, leading_eigenpairs
from loadstone.numerics.pca.retention import ComponentCount, count_kept
from loadstone.numerics.pca.svd import svd_pca

FEWEST_PRODUCT_COLUMNS = 1024


def gram_pca(rows: Rows, is_scaled: bool, keep: ComponentCount) -> PrincipalComponents:
    """The components from an eigendecomposition of the Gram matrix."""
    given: Any = rows.matrix
    matrix, n_rows = given.tocsc() if rows.is_sparse else given, len(rows)
    strips = row_slices(rows.n_columns, max(STRIP_CELLS // n_rows, FEWEST_PRODUCT_COLUMNS))

    def products_of(span: slice) -> tuple[Array, ColumnStatistics]:
        centred, summary = centred_strip(matrix[:, span], is_scaled)
        return centred @ centred.T, summary

    gram, summaries = np.zeros((n_rows, n_rows)), []
    for products, summary in map_blocks(products_of, strips, n_rows**2):
        gram += products
        summaries.append(summary)
    columns = ColumnStatistics.joined(summaries)
    gram /= n_rows - 1
    pairs = leading_eigenpairs(gram, keep, n_rows - 1)
    if pairs is None:
        return svd_pca(rows, columns, keep)

    variances, count = pairs[0], count_kept(keep, pairs[0])
    rank = min(count, n_rows - 1)
    row_weights = np.ascontiguousarray((pairs[1][:, :rank] / np.sqrt(variances[:rank] * (n_rows - 1))).T)
    axes = np.empty((count, rows.n_columns))

    def fill(span: slice) -> None:
        np.matmul(row_weights, columns.standardised(matrix[:, span], span), out=axes[:rank, span])

    list(map_blocks(fill, strips, 1))
    if rank < count:
        axes[rank] = _perpendicular(axes[:rank])
    return PrincipalComponents.leading(columns, variances, axes.T, count)


def _perpendicular(axes: Array) -> Array:
    """A unit vector at right angles to these rows. Centring leaves the last component with no direction of its own."""
    least_covered = np.einsum("ij,ij->j", axes, axes).argmin()
    vector = -axes[:, least_covered] @ axes
    vector[least_covered] += 1
    return vector / np.linalg.norm(vector)
