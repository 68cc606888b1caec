"""Components from a singular value decomposition, which keeps the small variances accurate."""

import functools

import numpy as np

from loadstone.blocks.rows import Array, Rows, row_slices
from loadstone.numerics.pca.blockwise import map_blocks
from loadstone.numerics.pca.columns import ColumnStatistics
from loadstone.numerics.pca.components import PrincipalComponents
from loadstone.numerics.pca.retention import ComponentCount

EPSILON = float(np.finfo(np.float64).eps)
# Beyond this ratio between columns' SDs, only Jacobi's method is sure to keep the small ones' digits.
WIDEST_UNITS = 1e5
QR_CELLS = 100_000


def svd_pca(rows: Rows, columns: ColumnStatistics, keep: ComponentCount) -> PrincipalComponents:
    """The components from an SVD of the centred rows.

    A tall table is first reduced to a triangle block by block. A wide one is copied.
    """

    def root_of(span: slice) -> Array:
        # A column of ones goes first, to take up the rounding of the means.
        centred = columns.standardised(rows.matrix[span])
        return _triangle(np.hstack([np.ones((len(centred), 1)), centred]))

    if len(rows) > rows.n_columns:
        blocks = row_slices(len(rows), max(QR_CELLS // rows.n_columns, 8 * rows.n_columns))
        roots = map_blocks(root_of, blocks, rows.n_columns**2)
        root = functools.reduce(lambda a, b: _triangle(np.vstack([a, b])), roots)[1:, 1:]
    else:
        root = columns.standardised(rows.matrix)
        root -= root.mean(axis=0)
    return from_root(root, columns, keep)


def from_root(root: Array, columns: ColumnStatistics, keep: ComponentCount) -> PrincipalComponents:
    """The components from a square root of the scatter.

    `root.T @ root` is the scatter of the analysed columns. It has no more rows than columns.
    """
    scaled_sds = columns.scaled_sd[columns.varies]
    if len(scaled_sds) and scaled_sds.max() > WIDEST_UNITS * scaled_sds.min():
        lengths, axes = _jacobi_svd(root)
    else:
        axes, lengths, _ = np.linalg.svd(root.T, full_matrices=False)
        lengths[lengths < EPSILON * max(root.shape) * lengths[0]] = 0
    lengths[int(columns.n_rows) - 1 :] = 0
    return PrincipalComponents.leading(columns, lengths**2 / (columns.n_rows - 1), axes, keep)


def _triangle(values: Array) -> Array:
    return np.asarray(np.linalg.qr(values, mode="r"))


def _jacobi_svd(root: Array) -> tuple[Array, Array]:
    from scipy.linalg.lapack import dgejsv

    # The options ask for pivoting of both rows and columns, and for no small value to be dropped.
    # It takes no wide matrix, though it is the right-hand vectors whose tiny entries it gets right.
    is_wide = len(root) < root.shape[1]
    lengths, left, right, work, _, failure = dgejsv(root.T if is_wide else root, joba=2, jobr=0, jobp=0)
    if failure:
        raise np.linalg.LinAlgError("SVD did not converge")
    return lengths * (work[0] / work[1]), left if is_wide else right
