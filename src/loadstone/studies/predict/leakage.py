"""Finds columns that predict the outcome almost perfectly on their own, whichever method is in use."""

import numpy as np

from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.numerics.scoring import scorer
from loadstone.prepare.variables import Variable
from loadstone.studies.predict.task import PredictionTask
from loadstone.studies.predict.training import TrainingSet

_LEAK_SCORES = {"auc": 0.98, "balanced_accuracy": 0.985, "r2": 0.97}
_COLUMNS_TRIED, _SAMPLE_ROWS, _ORDERED_ROWS = 5, 3_000, 20_000


def _values_leak(training: TrainingSet, column: str) -> bool:
    """Whether the outcome follows from the rows closest in this one column, each row left out in turn."""
    target, y = training.task.target, training.y[:_SAMPLE_ROWS]
    index = NeighbourIndex(training.matrix[:_SAMPLE_ROWS, training.recipe.column_slices()[column]])
    votes = NeighbourPredictor(index, y, len(target.classes) or None).votes(None, [5])
    if votes.winners is None:
        # Wild outcomes are capped in the column, and must not hide a copy of the target.
        capped = np.clip(y, *np.quantile(y, [0.02, 0.98]))
        y_pred = np.clip(votes.means[0, 0], capped.min(), capped.max())
        return scorer("r2", capped, y_pred, None)(None) >= _LEAK_SCORES["r2"]
    name = "auc" if target.is_binary else "balanced_accuracy"
    return scorer(name, y, votes.means[0, 0], votes.winners[0, 0], target.positive)(None) >= _LEAK_SCORES[name]


def _order_leaks(task: PredictionTask, variable: Variable) -> bool:
    """Whether the outcome simply rises or falls with a number."""
    rows = task.labelled[:_ORDERED_ROWS]
    values, y = task.prepared.whole.records.values[variable.name][rows], task.y[rows]
    known = ~np.isnan(values)
    if variable.role == "category" or known.mean() < 0.5 or not np.ptp(values[known]) or not np.ptp(y[known]):
        return False
    if task.target.is_binary:
        auc = scorer("auc", y[known], np.column_stack([values[known]] * 2), None)(None)
        return max(auc, 1 - auc) >= _LEAK_SCORES["auc"]
    return not task.target.classes and np.corrcoef(values[known], y[known])[0, 1] ** 2 >= _LEAK_SCORES["r2"]


def _gaps_leak(task: PredictionTask, column: str) -> bool:
    """Whether the column is blank for one class only, as a date of cancelling is. Filling gaps hides that."""
    is_blank = np.isnan(task.prepared.whole.records.values[column][task.labelled])
    counts = contingency_table(is_blank.astype(np.intp), task.y[task.labelled], (2, len(task.target.classes)))
    return bool(
        counts.sum(axis=1).min() >= 10
        and (counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1).min() >= 0.95
        and (counts.max(axis=1) / counts.sum(axis=1)).max() >= 0.98
    )


def leaking_columns(training: TrainingSet) -> list[str]:
    """The columns whose values, or whose gaps, give the outcome away."""
    task = training.task
    leaks = [name for name in training.ranked_columns[:_COLUMNS_TRIED] if _values_leak(training, name)]
    leaks += [v.name for v in task.prepared.variables if v.name not in leaks and _order_leaks(task, v)]
    if task.target.classes:
        others = [variable.name for variable in task.prepared.variables if variable.name not in leaks]
        leaks += [name for name in others if _gaps_leak(task, name)]
    return leaks
