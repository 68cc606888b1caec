"""A sum of decision trees, as plain arrays."""

import msgspec
import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, read_only, row_slices
from loadstone.numerics.jit.kernel import kernel

_BLOCK_ROWS = 2_000


@kernel
def _walk(
    matrix: Array,
    roots: Array,
    nodes: Array,
    thresholds: Array,
    values: Array,
    owners: Array,
    scores: Array,
    credits: Array,
) -> None:
    """Add each tree's leaf to `scores`. If `credits` has rows, add each step's change there, by its column's owner."""
    for tree in range(len(roots)):
        score = tree % scores.shape[1]
        for row in range(len(matrix)):
            node = roots[tree]
            while nodes[node, 0] >= 0:
                column = nodes[node, 0]
                value = matrix[row, column]
                child = nodes[node, 3 if np.isnan(value) else 1 if value <= thresholds[node] else 2]
                if len(credits):
                    credits[row, owners[column], score] += values[child] - values[node]
                node = child
            scores[row, score] += values[node]


class Trees(msgspec.Struct, frozen=True, kw_only=True):
    """The trees take turns among the scores. A node's children come after it."""

    n_scores: int
    roots: np.ndarray
    nodes: np.ndarray  # nodes x 4: its column or -1 for a leaf, and its child for a low value, a high one and a gap
    thresholds: np.ndarray  # the highest value that is low
    values: np.ndarray  # of a leaf; of any other node, the mean of the training rows that pass it

    def __post_init__(self) -> None:
        n = len(self.values)
        if self.nodes.shape != (n, 4) or self.thresholds.shape != (n,) or self.values.ndim != 1 or self.roots.ndim != 1:
            raise ValueError("its trees are malformed")
        splits = np.flatnonzero(self.nodes[:, 0] >= 0)
        children = self.nodes[splits, 1:]
        are_whole = self.nodes.dtype.kind == self.roots.dtype.kind == "i" and self.n_scores > 0
        if not (
            are_whole
            and ((splits[:, None] < children) & (children < n)).all()
            and ((self.roots >= 0) & (self.roots < n)).all()
        ):
            raise ValueError("its trees are malformed")

    @property
    def columns(self) -> Array:
        """Those that some tree splits on."""
        return np.unique(self.nodes[self.nodes[:, 0] >= 0, 0])

    def _walked(self, matrix: Array, owners: Array, n_owners: int) -> tuple[Array, Array]:
        scores = np.zeros((len(matrix), self.n_scores))
        credits = np.zeros((len(matrix) if n_owners else 0, n_owners, self.n_scores))
        floats = [np.ascontiguousarray(own, np.float64) for own in (matrix, self.thresholds, self.values)]
        rows, thresholds, values = map(read_only, floats)
        roots, nodes, owners = (read_only(own.astype(np.int64)) for own in (self.roots, self.nodes, owners))
        parallel_map(
            lambda span: _walk(rows[span], roots, nodes, thresholds, values, owners, scores[span], credits[span]),
            row_slices(len(matrix), _BLOCK_ROWS),
        )
        return scores, credits

    def scores(self, matrix: Array) -> Array:
        return self._walked(matrix, np.empty(0), 0)[0]

    def contributions(self, matrix: Array, owners: Array) -> Array:
        """Rows x owners x scores: what the splits on each owner's columns add along each row's paths."""
        return self._walked(matrix, owners, int(owners.max()) + 1)[1]
