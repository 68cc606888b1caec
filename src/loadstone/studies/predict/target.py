"""The column to predict: classes or numbers, and whether it can be predicted at all."""

from typing import Literal

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, suggestion
from loadstone.blocks.rows import Array
from loadstone.prepare.variables import Variable, variable_of
from loadstone.schema.column_facts import MOST_LEVELS, ColumnFacts
from loadstone.schema.missing_codes import missing_codes
from loadstone.schema.outcomes import is_named_as_class
from loadstone.studies.predict.spec import PredictOptions
from loadstone.tables.table import Table

_FEWEST_EXAMPLES = 3
_GAP_CODES = ("-9", "-99", "-999", "99", "999")
_YES = ("yes", "1", "true")


class Target(msgspec.Struct, frozen=True):
    variable: Variable
    classes: tuple[str, ...] = ()  # as the file spells them; none for numbers
    positive: int = 0  # of two classes, the one of interest
    written_as: Literal["text", "number", "boolean"] = "text"
    ignored: tuple[str, ...] = ()  # values taken as blank: codes for a gap, and classes too rare to learn

    def __post_init__(self) -> None:
        if len(self.classes) != len(self.variable.levels) or not 0 <= self.positive <= max(len(self.classes) - 1, 0):
            raise ValueError("its classes are inconsistent")

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    def is_known(self, values: Array) -> Array:
        return values >= 0 if self.classes else ~np.isnan(values)

    def typed(self, values: Array) -> Array:
        """Encoded values without gaps, as class codes or floats."""
        return values.astype(np.intp) if self.classes else values

    def results(self, means: Array, called: Array | None) -> pl.DataFrame:
        if called is None:
            return pl.DataFrame({"prediction": means[:, 0]}, nan_to_null=True)
        names = pl.Series("prediction", self.classes)
        if self.written_as == "number":
            names = names.cast(pl.Float64 if names.str.contains(r"[.e]").any() else pl.Int64)
        elif self.written_as == "boolean":
            names = pl.Series("prediction", [False, True])
        return pl.DataFrame(
            [names.gather(called), *(pl.Series(f"p_{name}", p) for name, p in zip(self.classes, means.T, strict=True))]
        )


def _are_classes(clues: ColumnFacts, task: str) -> bool:
    if task != "auto":
        return task == "classification"
    is_coded = clues.is_whole and (
        clues.distinct <= 3 or (clues.distinct <= 20 and bool(is_named_as_class(clues.words)))
    )
    return clues.kind != "number" or clues.distinct == 2 or clues.is_nominal or is_coded


def _require_predictable(name: str, clues: ColumnFacts, are_classes: bool) -> None:
    is_id = clues.is_counter or (clues.is_unique and clues.known > 10 and (clues.is_code or clues.kind == "text"))
    faults = {
        "is empty, so there is nothing to learn from": not clues.known,
        "has only one value, so there is nothing to predict. The file needs examples of each outcome": clues.distinct
        == 1,
        "is an ID, different on every row, and cannot be predicted": is_id,
        "holds dates. Turn them into a number of days first": clues.kind == "date",
        "is not numbers, so it cannot be a regression's target": not are_classes and clues.kind != "number",
        f"has {clues.distinct:,} classes, and the most is {MOST_LEVELS}. Merge the rare ones": are_classes
        and clues.distinct > MOST_LEVELS,
    }
    for fault, applies in faults.items():
        if applies:
            raise DataError(f"The target {name!r} {fault}. Check {mention('target')}.")


def target_of(table: Table, name: str, clues: ColumnFacts, options: PredictOptions) -> Target:
    if name in table.problems:
        raise DataError(table.problems[name])
    are_classes = _are_classes(clues, options.task)
    _require_predictable(name, clues, are_classes)
    if not are_classes:
        codes = {} if options.keep_codes else missing_codes(table, {name: clues})
        return Target(variable_of(table, name, "number", clues, gap_codes=codes.get(name, ())))
    variable = variable_of(table, name, "category", clues)
    codes_of_rows = variable.encode(table)
    counts = np.bincount(codes_of_rows[codes_of_rows >= 0].astype(np.intp), minlength=len(variable.levels))
    is_real = [
        n >= _FEWEST_EXAMPLES and (options.keep_codes or level not in _GAP_CODES)
        for level, n in zip(variable.levels, counts, strict=True)
    ]
    ignored = tuple(
        level for level, real in zip(variable.levels, is_real, strict=True) if not real and sum(is_real) > 1
    )
    variable = msgspec.structs.replace(
        variable, levels=tuple(level for level in variable.levels if level not in ignored)
    )
    classes, codes_of_rows = variable.spellings_in(table), variable.encode(table)
    spellings = {fold(text): code for each in (variable.levels, classes) for code, text in enumerate(each)}
    if options.positive is not None and (len(classes) != 2 or fold(options.positive) not in spellings):
        problem = (
            f"there is no such class. {suggestion(options.positive, classes)}"
            if len(classes) == 2
            else "it goes with two classes."
        )
        raise OptionError(f"{mention('positive')} names {options.positive!r}, but {problem}", "positive")
    # Of two equally common classes the later one, as with Down and Up.
    rarer = int((codes_of_rows == 1).sum() <= 1.1 * (codes_of_rows == 0).sum())
    positive = next((spellings[text] for text in (fold(options.positive or ""), *_YES) if text in spellings), rarer)
    kind = (
        "number"
        if clues.kind == "number" and not variable.column.value_labels
        else "boolean"
        if table.cells[name].dtype == pl.Boolean
        else "text"
    )
    return Target(variable, tuple(classes), positive, kind, ignored)  # type: ignore[arg-type]
