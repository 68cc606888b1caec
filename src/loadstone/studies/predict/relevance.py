"""Which columns bear on the outcome, judged on training rows alone."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.summaries import group_means

_BINS, _ROWS, _CLOSE_ROWS, _CLOSE_NEIGHBOURS = 6, 10_000, 1_000, 10


def _univariate_score(block: Array, outcomes: Array) -> float:
    """How far the outcome differs across a column's bins or levels, in standard errors of chance."""
    if block.shape[1] > 1:
        keys = block.argmax(axis=1)
    else:
        edges = np.unique(np.quantile(block[:, 0], np.arange(1, _BINS) / _BINS))
        keys = np.searchsorted(edges, block[:, 0], side="right" if edges[0] == block.max() else "left")
    sizes = np.bincount(keys)
    df = np.count_nonzero(sizes) - 1
    explained = sizes @ (group_means(outcomes, keys, len(sizes), None) ** 2).mean(axis=1)
    return float((explained - df) / np.sqrt(2 * df)) if df else -np.inf


def _relief_scores(matrix: Array, places: list[slice], outcomes: Array) -> Array:
    """Among close rows, how strongly a difference in each column goes with one in the outcome (as in Relief).

    This finds columns that matter only in combination.
    """
    matrix, outcomes = matrix[:_CLOSE_ROWS], outcomes[:_CLOSE_ROWS]
    others = NeighbourIndex(matrix).query(None, min(_CLOSE_NEIGHBOURS, len(matrix) - 1))[1]
    changes = np.abs(outcomes[others] - outcomes[:, None]).sum(axis=2).ravel()
    differences = np.array(
        [np.abs(matrix[:, place][others] - matrix[:, None, place]).sum(axis=2).ravel() for place in places]
    )
    standard_errors = differences.std(axis=1) * changes.std() * np.sqrt(2 * len(changes))
    return differences @ (changes - changes.mean()) / np.maximum(standard_errors, 1e-300)


def ranked_columns(matrix: Array, places: dict[str, slice], y: Array, n_classes: int) -> list[str]:
    """The columns' names, the most relevant first."""
    matrix, y = matrix[:_ROWS], y[:_ROWS]
    outcomes = np.eye(n_classes)[y] if n_classes else np.clip(y, *np.quantile(y, [0.01, 0.99]))[:, None]
    outcomes = (outcomes - outcomes.mean(axis=0)) / np.maximum(outcomes.std(axis=0), 1e-300)
    univariate = np.array([_univariate_score(matrix[:, place], outcomes) for place in places.values()])
    scores = np.maximum(univariate, _relief_scores(matrix, list(places.values()), outcomes)).round(9)
    return [list(places)[i] for i in np.argsort(-scores, kind="stable")]
