"""From a model's raw scores to expected outcomes. There is one score for a number or two classes, else one a class."""

import numpy as np

from loadstone.blocks.rows import Array


def n_scores(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1


def log_probabilities(scores: Array) -> Array:
    """Rows x classes. A single score is the log odds of the second class."""
    if scores.shape[1] == 1:
        return -np.logaddexp(0, np.hstack([scores, -scores]))
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def total_loss(scores: Array, y: Array, n_classes: int) -> float:
    """The sum of squared errors, or minus the log-likelihood of the classes."""
    if not n_classes:
        return float(((scores[:, 0] - y) ** 2).sum())
    return float(-log_probabilities(scores)[np.arange(len(y)), y].sum())
