"""Rows to test a predictor on, from the table itself or from a test file."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError, blamed_on
from loadstone.base.formatting import percent
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.shuffle import row_hashes
from loadstone.schema.columns.required import require_columns
from loadstone.studies.predict.task import FEWEST_ROWS, PredictionTask
from loadstone.tables.read import read_table


@dataclass(frozen=True)
class Holdout:
    """Test rows and their true outcomes."""

    records: Records
    y_true: Array
    groups: Array  # rows of one group are resampled together

    @classmethod
    def of_rows(cls, task: PredictionTask, rows: Array) -> "Holdout":
        return cls(task.records(rows), task.y[rows], task.splitter.groups[rows])

    def head(self, n: int) -> "Holdout":
        return Holdout(self.records.head(n), self.y_true[:n], self.groups[:n])


@blamed_on("test")
def read_test_file(task: PredictionTask) -> Holdout | None:
    """The test file's rows with a known outcome, or None if no such file was given."""
    options, target = task.options, task.target
    if options.test is None:
        return None
    variables = (*task.prepared.variables, target.variable)
    table = read_table(options.test, options, {variable.name: variable.column for variable in variables})
    names = [variable.name for variable in variables]
    require_columns(table, names)
    records = select_records(
        table, task.prepared.variables, ordering=[target.variable], complete_only=options.fill == "drop"
    )
    y = records.values[target.name]
    if target.classes and (y < 0).any():
        raise DataError(
            f"{table.origin.name} has a class of {target.name!r} that the training file lacks. "
            "Use the same classes in both."
        )
    training_hashes = row_hashes([task.prepared.whole.records.values[name] for name in names], 0)
    overlap = np.isin(row_hashes([records.values[name] for name in names], 0), training_hashes).mean()
    repeat_rate = 1 - len(np.unique(training_hashes)) / len(training_hashes)
    if overlap > 0.2 + 2 * repeat_rate:  # beyond what repeats by chance
        raise DataError(
            f"{percent(overlap)} of the rows of {table.origin.name} are also training rows, "
            "so the score would be flattered. Remove them."
        )
    known = np.flatnonzero(~np.isnan(y))
    if len(known) < FEWEST_ROWS / 2 or np.ptp(y[known]) == 0:
        raise DataError(
            f"{table.origin.name} has {count(len(known), 'row')} to test on. "
            f"It takes {FEWEST_ROWS // 2}, with more than one outcome."
        )
    return Holdout(records.take(known), target.typed(y[known]), np.arange(len(known)))
