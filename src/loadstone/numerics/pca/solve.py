"""Chooses a solver from the table's shape."""

from typing import NamedTuple

from loadstone.blocks.rows import Rows
from loadstone.numerics.pca.columns import ColumnStatistics
from loadstone.numerics.pca.components import PrincipalComponents
from loadstone.numerics.pca.covariance import covariance_pca
from loadstone.numerics.pca.gram import gram_pca
from loadstone.numerics.pca.iterative import lanczos_pca, randomized_svd
from loadstone.numerics.pca.moments import Moments
from loadstone.numerics.pca.retention import ComponentCount
from loadstone.numerics.pca.svd import svd_pca

ITERATIVE_SOLVERS = ("arpack", "randomized")
SOLVERS = ("auto", "full", "covariance_eigh", "gram", *ITERATIVE_SOLVERS)
SMALL_CELLS = 400
# Past this many rows and columns, a sparse table's matrix of products dwarfs the table.
LARGEST_SPARSE_SIDE = 500


class IterativeSettings(NamedTuple):
    """Settings of the iterative solvers."""

    seed: int = 0
    tolerance: float = 0.0
    extra_vectors: int = 10
    rounds: int | None = None


class PCASolution(NamedTuple):
    """The components, and the moments if they were computed."""

    components: PrincipalComponents
    moments: Moments | None  # where the solver needed them


def solve(
    rows: Rows,
    keep: ComponentCount,
    is_scaled: bool = False,
    solver: str = "auto",
    iteration: IterativeSettings | None = None,
) -> PCASolution:
    """The principal components of two or more unweighted rows. Only "randomized" is not exact."""
    name, is_tall = _solver_for(rows, keep, solver), len(rows) >= rows.n_columns
    if name in ITERATIVE_SOLVERS and not callable(keep):
        columns, settings = ColumnStatistics.of(rows, is_scaled), iteration or IterativeSettings()
        if name == "arpack":
            return PCASolution(lanczos_pca(rows, columns, keep, tolerance=settings.tolerance, seed=settings.seed), None)
        components = randomized_svd(
            rows, columns, keep, extra=settings.extra_vectors, rounds=settings.rounds, seed=settings.seed
        )
        return PCASolution(components, None)
    if name == "gram":
        return PCASolution(gram_pca(rows, is_scaled, keep), None)
    if name == "full" and not is_tall:
        return PCASolution(svd_pca(rows, ColumnStatistics.of(rows, is_scaled), keep), None)
    moments = Moments.of(rows)
    columns = ColumnStatistics.from_moments(moments, is_scaled, rows.dtype)
    if name == "full":
        return PCASolution(svd_pca(rows, columns, keep), moments)
    return PCASolution(covariance_pca(moments, columns, keep, rows if solver == "auto" else None), moments)


def _solver_for(rows: Rows, keep: ComponentCount, asked: str) -> str:
    side, is_tall = min(len(rows), rows.n_columns), len(rows) >= rows.n_columns
    count = side if callable(keep) else keep
    # Iteration finds some of the components, never all, and a tall table's Gram matrix is the larger one.
    is_unsuited = (asked in ITERATIVE_SOLVERS and count == side) or (asked == "gram" and is_tall)
    if asked != "auto" and not is_unsuited:
        return asked
    if len(rows) * rows.n_columns <= SMALL_CELLS:
        return "full"
    if rows.is_sparse and side > max(LARGEST_SPARSE_SIDE, 10 * count):
        return "arpack"
    return "covariance_eigh" if is_tall else "gram"
