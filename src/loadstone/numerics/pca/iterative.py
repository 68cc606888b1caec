"""The first few components from products with the table alone: by Lanczos's method, or from a random sketch."""

import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.pca.blockwise import centred_tiles, map_blocks
from loadstone.numerics.pca.columns import ColumnStatistics
from loadstone.numerics.pca.components import ARITHMETIC_NOISE, PrincipalComponents
from loadstone.numerics.pca.scores import project, row_blocks


def randomized_svd(
    rows: Rows, columns: ColumnStatistics, count: int, *, extra: int, rounds: int | None, seed: int
) -> PrincipalComponents:
    """The first `count` components, from a random sketch.

    Halko, Martinsson and Tropp (2011). Close when the variances fall away, and never too large.
    """
    if rounds is None:
        rounds = 7 if 10 * count < columns.most_components else 4
    width = min(count + extra, columns.most_components)
    basis = np.random.default_rng(seed).standard_normal((rows.n_columns, width))
    for _ in range(rounds + 1):
        basis = np.linalg.qr(_scatter_times(rows, columns, basis))[0]
    return _best_within(basis, rows, columns, count)


def lanczos_pca(
    rows: Rows, columns: ColumnStatistics, count: int, *, tolerance: float, seed: int
) -> PrincipalComponents:
    """The first `count` components, by Lanczos's method.

    Exact when `tolerance` is 0. `count` is less than the number of columns.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    if not columns.total_variance:
        return _best_within(np.eye(rows.n_columns, count), rows, columns, count)
    # ARPACK's test of convergence assumes eigenvalues that are not tiny.
    size = columns.total_variance * len(rows)
    scatter = LinearOperator(
        (rows.n_columns,) * 2, lambda vector: _scatter_times(rows, columns, vector.reshape(-1, 1)) / size, dtype=float
    )
    start = np.random.default_rng(seed).standard_normal(rows.n_columns)
    return _best_within(np.linalg.qr(eigsh(scatter, count, tol=tolerance**2, v0=start)[1])[0], rows, columns, count)


def _best_within(basis: Array, rows: Rows, columns: ColumnStatistics, count: int) -> PrincipalComponents:
    _, lengths, rotation = np.linalg.svd(np.linalg.qr(_table_times(rows, columns, basis), mode="r"))
    lengths[lengths < ARITHMETIC_NOISE * lengths[0]] = 0
    return PrincipalComponents.leading(columns, lengths**2 / (len(rows) - 1), basis @ rotation.T, count)


def _table_times(rows: Rows, columns: ColumnStatistics, vectors: Array) -> Array:
    return project(rows, columns.mean, vectors / columns.divisor[:, None], np.dtype(np.float64))


def _scatter_times(rows: Rows, columns: ColumnStatistics, vectors: Array) -> Array:
    scores = _table_times(rows, columns, vectors)

    def products_of(block: slice) -> Array | int:
        values, part = rows.matrix[block], scores[block]
        if rows.is_sparse:
            return values.T @ part - np.outer(columns.mean, part.sum(axis=0))
        return sum(tile.T @ part[span] for span, tile in centred_tiles(values, columns.mean))

    return sum(map_blocks(products_of, row_blocks(rows), vectors.size)) / columns.divisor[:, None]
