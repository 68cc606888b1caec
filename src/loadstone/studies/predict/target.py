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
from loadstone.schema.columns.facts import MOST_LEVELS, ColumnFacts
from loadstone.schema.columns.missing_codes import missing_codes
from loadstone.schema.columns.outcomes import is_named_as_class
from loadstone.schema.columns.roles import Roles
from loadstone.studies.predict.predictions import Decision, Predictions
from loadstone.studies.predict.spec import PredictOptions
from loadstone.tables.table import Table

QUANTILES = (0.1, 0.5, 0.9)  # that describe a target of numbers
_FEWEST_EXAMPLES = 3
_GAP_CODES = ("-9", "-99", "-999", "99", "999")
_YES = ("yes", "1", "true")


class Target(msgspec.Struct, frozen=True, kw_only=True):
    """The column to predict, and its classes if it has any."""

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

    def distribution(self, y: Array) -> Array:
        """Each class's share of these outcomes; or, of numbers, their `QUANTILES` and then their mean."""
        if self.classes:
            return np.bincount(y, minlength=len(self.classes)) / len(y)
        return np.append(np.quantile(y, QUANTILES), y.mean())

    def result_columns(self, predictions: Predictions, decision: Decision) -> pl.DataFrame:
        """The prediction, written as the file writes the target, and its interval or each class's probability."""
        if predictions.y_proba is None:
            ends = [] if predictions.bounds is None else list(predictions.bounds.T)
            columns = zip(
                ("prediction", "prediction_low", "prediction_high"), (predictions.y_pred, *ends), strict=False
            )
            return pl.DataFrame(dict(columns), nan_to_null=True)
        names = pl.Series("prediction", self.classes)
        if self.written_as == "number":
            names = names.cast(pl.Float64 if names.str.contains(r"[.e]").any() else pl.Int64)
        elif self.written_as == "boolean":
            names = pl.Series("prediction", [False, True])
        probabilities = (pl.Series(f"p_{name}", p) for name, p in zip(self.classes, predictions.y_proba.T, strict=True))
        frame = pl.DataFrame([names.gather(predictions.y_pred), *probabilities])
        if decision.break_even is None:
            return frame
        return frame.with_columns(contact=pl.Series(predictions.y_proba[:, self.positive] > decision.break_even))


def _are_classes(facts: ColumnFacts, task: str) -> bool:
    if task != "auto":
        return task == "classification"
    is_coded = facts.is_whole and (
        facts.distinct <= 3 or (facts.distinct <= 20 and bool(is_named_as_class(facts.words)))
    )
    return facts.kind != "number" or facts.distinct == 2 or facts.is_nominal or is_coded


def _why_unpredictable(facts: ColumnFacts, are_classes: bool) -> str | None:
    """What is wrong with the column as a target, if anything. It completes "The target ..."."""
    if not facts.known:
        return "is empty, so there is nothing to learn from"
    if facts.distinct == 1:
        return "has only one value, so there is nothing to predict. The file needs examples of each outcome"
    if facts.is_counter or (facts.is_unique and facts.known > 10 and (facts.is_code or facts.kind == "text")):
        return "is an ID, different on every row, and cannot be predicted"
    if facts.kind == "date":
        return "holds dates. Turn them into a number of days first"
    if not are_classes and facts.kind != "number":
        return "is not numbers, so it cannot be a regression's target"
    if are_classes and facts.distinct > MOST_LEVELS:
        return f"has {facts.distinct:,} classes, and the most is {MOST_LEVELS}. Merge the rare ones"
    return None


def _ignored_levels(table: Table, variable: Variable, keep_codes: bool) -> tuple[str, ...]:
    """Levels that are too rare to learn, or are codes for a gap, provided that two others remain."""
    codes = variable.encode(table)
    counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(variable.levels))
    ignored = tuple(
        level
        for level, n in zip(variable.levels, counts, strict=True)
        if n < _FEWEST_EXAMPLES or (level in _GAP_CODES and not keep_codes)
    )
    return ignored if len(variable.levels) - len(ignored) > 1 else ()


def _positive_class(table: Table, variable: Variable, classes: tuple[str, ...], asked: str | None) -> int:
    """The code of the class of interest: the one asked for, or else a yes, or else the rarer."""
    spellings = {fold(text): code for names in (variable.levels, classes) for code, text in enumerate(names)}
    if asked is not None:
        if len(classes) != 2:
            raise OptionError(f"{mention('positive')} names {asked!r}, but it goes with two classes.", "positive")
        if fold(asked) not in spellings:
            raise OptionError(
                f"{mention('positive')} names {asked!r}, but there is no such class. {suggestion(asked, classes)}",
                "positive",
            )
    codes = variable.encode(table)
    # Of two equally common classes the later one, as with Down and Up.
    rarer = int((codes == 1).sum() <= 1.1 * (codes == 0).sum())
    return next((spellings[text] for text in (fold(asked or ""), *_YES) if text in spellings), rarer)


def _written_as(table: Table, variable: Variable, facts: ColumnFacts) -> Literal["text", "number", "boolean"]:
    if facts.kind == "number" and not variable.column.value_labels:
        return "number"
    return "boolean" if table.cells[variable.name].dtype == pl.Boolean else "text"


def target_of(table: Table, name: str, roles: Roles, options: PredictOptions) -> Target:
    """The named column as a target. It raises if the column cannot be predicted."""
    facts = roles.facts[name]
    if name in table.problems:
        raise DataError(table.problems[name])
    are_classes = _are_classes(facts, options.task)
    if fault := _why_unpredictable(facts, are_classes):
        raise DataError(f"The target {name!r} {fault}. Check {mention('target')}.")
    if not are_classes:
        # A rating's codes show only beside the other items of its scale.
        numbers = {other: roles.facts[other] for other, role in roles.used.items() if role == "number"}
        codes = {} if options.keep_codes else missing_codes(table, numbers | {name: facts})
        return Target(variable=variable_of(table, name, "number", facts, gap_codes=codes.get(name, ())))
    variable = variable_of(table, name, "category", facts)
    ignored = _ignored_levels(table, variable, options.keep_codes)
    levels = tuple(level for level in variable.levels if level not in ignored)
    variable = msgspec.structs.replace(variable, levels=levels)
    classes = tuple(variable.spellings_in(table))
    return Target(
        variable=variable,
        classes=classes,
        positive=_positive_class(table, variable, classes, options.positive),
        written_as=_written_as(table, variable, facts),
        ignored=ignored,
    )
