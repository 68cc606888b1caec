"""A column as plain floats: a number as it is, a date as days ago, a category as the number of its level."""

import datetime

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.formatting import figure
from loadstone.base.mentions import mention
from loadstone.base.words import fold, readable
from loadstone.blocks.rows import Array
from loadstone.schema import vocabulary
from loadstone.schema.columns.dates import EPOCH, latest_date
from loadstone.schema.columns.facts import MOST_LEVELS, TICKS, ColumnFacts, words_of
from loadstone.schema.columns.roles import Role
from loadstone.tables.table import Column, Table

UNSEEN = -1  # the code of a level that a variable does not list
_SHORTEST_LABEL = 8  # a shorter one, such as "years", is a unit
_MOST_WORDS_IN_A_NAME = 4
LARGEST_NUMBER = 1e100


class Variable(msgspec.Struct, frozen=True):
    """An analysed column: its role, and how its values become floats."""

    column: Column
    role: Role
    levels: tuple[str, ...] = ()  # sorted; the commonest MOST_LEVELS if there are more
    reference: datetime.date | None = None  # the day that dates are counted back from
    gap_codes: tuple[float, ...] = ()  # numbers that stand for a gap
    scale: tuple[int, int] | None = None  # the ends of a rating scale; answers outside it are gaps
    is_tick_box: bool = False  # a blank means no

    def __post_init__(self) -> None:
        if (self.role == "category") != bool(self.levels) or (self.role == "date") != bool(self.reference):
            raise ValueError(f"column {self.name!r} is described inconsistently")

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def label(self) -> str:
        """The variable as it stands in a sentence."""
        if self.role != "date":
            return self.column.label if self.has_long_label else _spelled_out(readable(self.name))
        words = [word for word in readable(self.name).split() if fold(word) not in vocabulary.DATE_FILLERS]
        return f"days since {' '.join(words) or 'the date'}"

    @property
    def is_statement(self) -> bool:
        """Whether its label is a sentence that people answered, which needs quotation marks within another."""
        return self.has_long_label and len(self.column.label.split()) > _MOST_WORDS_IN_A_NAME

    @property
    def has_long_label(self) -> bool:
        """Whether its label can stand in place of its name."""
        return self.column.is_label_given or len(self.column.label) > _SHORTEST_LABEL

    @property
    def title(self) -> str:
        """Its name, with the file's label for it."""
        return (
            f"{self.name}: {self.column.label}" if fold(self.column.label) not in ("", fold(self.name)) else self.name
        )

    @property
    def is_yes_no(self) -> bool:
        return self.column.kind == "boolean" or self.is_tick_box

    def is_off_scale(self, numbers: Array) -> Array:
        low, high = self.scale or (-np.inf, np.inf)
        return (numbers < low) | (numbers > high)

    def is_no_answer(self, numbers: Array) -> Array:
        return np.isin(numbers, self.gap_codes) | self.is_off_scale(numbers)

    def show(self, value: float) -> str:
        """One encoded value, in the column's own terms."""
        if self.role != "category" or np.isnan(value):
            is_year = (
                1000 <= value <= 2200 and self.role == "number" and vocabulary.CALENDAR_YEAR.search(words_of(self.name))
            )
            return f"{value:.0f}" if is_year and not self.column.unit else figure(value, self.column.unit)
        return "other" if value == UNSEEN else self.levels[int(value)]

    def spellings_in(self, table: Table) -> list[str]:
        """The levels as a table spells them, such as Y and N for yes and no."""
        if not self.is_yes_no:
            return list(self.levels)
        codes, cells = self.encode(table), table.cells[table.find(self.name) or self.name].alias("")
        spellings = (cells.filter(codes == code).drop_nulls().mode().sort() for code in range(len(self.levels)))
        return [
            str(modes[0]).strip() if len(modes) else level for modes, level in zip(spellings, self.levels, strict=True)
        ]

    def encode(self, table: Table) -> Array:
        """A float per row, with NaN for a gap."""
        values = table.values(self.name)
        if self.is_tick_box:
            return level_text(values).str.to_lowercase().is_in(TICKS).fill_null(False).cast(pl.Float64).to_numpy()
        if self.role == "category":
            text = labelled_text(values, self.column)
            codes = {fold(level): float(code) for code, level in enumerate(self.levels)}
            seen = text.drop_nulls().unique().to_list()
            coded = text.replace_strict(seen, [codes.get(fold(level), float(UNSEEN)) for level in seen], default=None)
            return coded.cast(pl.Float64).to_numpy()
        if self.reference is not None:
            return (self.reference - EPOCH).days - values.cast(pl.Date).cast(pl.Int32).cast(pl.Float64).to_numpy()
        numbers = values.cast(pl.Float64).to_numpy()
        if (too_large := np.abs(numbers) > LARGEST_NUMBER).any():
            raise DataError(
                f"Column {self.name!r} holds {numbers[too_large][0]:g} in row "
                f"{table.row_numbers[int(too_large.argmax())]}, too large to compute with. Correct it, or if it "
                f"stands for a gap name it with {mention('missing_values')}."
            )
        return np.where(self.is_no_answer(numbers), np.nan, numbers) if self.gap_codes or self.scale else numbers


def _spelled_out(name: str) -> str:
    words = name.split()
    spelled = (vocabulary.ABBREVIATIONS.get(word.lower(), word) for word in words)
    return (
        " ".join(spelled).replace("of of ", "of ").removesuffix(" of").removesuffix(" on") if len(words) > 1 else name
    )


def level_text(values: pl.Series) -> pl.Series:
    """Values as the text of their levels: yes or no, and whole numbers without a decimal point."""
    if values.dtype == pl.Boolean:
        return values.replace_strict([True, False], ["yes", "no"], default=None, return_dtype=pl.String)
    text = values.cast(pl.String)
    return text.str.strip_suffix(".0") if values.dtype.is_float() else text


def labelled_text(values: pl.Series, column: Column) -> pl.Series:
    """The text of levels, with the file's labels in place of its codes."""
    labels = {f"{code:.15g}": label for code, label in column.value_labels}
    return level_text(values).replace(labels) if labels else level_text(values)


def variable_of(
    table: Table,
    name: str,
    role: Role,
    facts: ColumnFacts,
    as_of: datetime.date | None = None,
    gap_codes: tuple[float, ...] = (),
) -> Variable:
    """The variable for a column in a role, with the levels or the reference day that the table gives it."""
    column = table.columns[name]
    if role == "date":
        return Variable(column, role, reference=as_of or latest_date(table.whole.value_counts(name)))
    if facts.is_tick_box:
        return Variable(column, role, levels=("no", "yes"), is_tick_box=True)
    if role == "category":
        value_counts = table.value_counts(name)
        if value_counts["count"].sum() < facts.known:
            raise DataError(f"{name!r} has too many values to be a category on a cluster. Leave it out, or group them.")
        counts = (
            value_counts.with_columns(level=labelled_text(value_counts["value"], column))
            .group_by("level")
            .agg(pl.sum("count"))
        )
        commonest = counts.sort("count", pl.col("level").str.to_lowercase(), descending=[True, False])
        return Variable(column, role, levels=tuple(sorted(commonest["level"].head(MOST_LEVELS), key=fold)))
    return Variable(column, role, gap_codes=gap_codes)
