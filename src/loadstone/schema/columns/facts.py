"""What a column's name and values suggest about it."""

from dataclasses import dataclass

import polars as pl

from loadstone.base.words import name_words
from loadstone.schema import vocabulary
from loadstone.tables.statistics import column_statistics
from loadstone.tables.table import Kind, Table

MOST_LEVELS = 100
TICKS = ("x", "y", "yes", "true", "1", "✓", "✔", "checked", "selected")

# An email address, a telephone number, or a first and last name.
_PERSONAL_VALUE = r"\S@\S|^(\+|\(|0\d+ )[\d ()./-]{7,}$|^\p{Lu}[\p{Ll}.]+,?( \p{L}[\p{L}.'’-]*){0,2} \p{Lu}[\p{L}'’-]+$"
_CODE_VALUE = r"^[^\s@]*\d[^\s@]*$"
_SAMPLED_LEVELS = 2000


@dataclass(frozen=True, kw_only=True)
class ColumnFacts:
    """The name and summary statistics of one column, and what they suggest."""

    words: str  # its name, as lower-case words with single spaces
    kind: str
    rows: int
    known: int  # values that are not gaps
    distinct: int
    is_nominal: bool = False
    is_whole: bool = False
    low: float = 0
    high: float = 0
    least_text: str = ""  # its least value, as text
    mean_words: float = 0  # in a value of a text column
    personal_share: float = 0
    code_share: float = 0

    @property
    def is_unique(self) -> bool:
        return self.distinct >= 0.95 * self.known > 0

    @property
    def repeats(self) -> bool:
        """Whether it has few enough levels to be a category."""
        return self.distinct <= min(MOST_LEVELS, max(self.known / 2, min(self.known - 1, 3)))

    @property
    def is_counter(self) -> bool:
        """Whether it only numbers the rows."""
        is_a_run = self.is_whole and self.distinct == self.known > 0.98 * (self.high - self.low)
        return is_a_run and self.known >= (20 if self.low % 100 in (0, 1) else 100)

    @property
    def is_named_as_id(self) -> bool:
        # "Order number" is an ID, but "children, number" is a count.
        is_numbered = vocabulary.NUMBERED.search(self.words) and (
            self.kind == "text" or self.low >= 100 or self.is_unique
        )
        return bool(vocabulary.ID.search(self.words) or is_numbered) and (self.kind == "text" or self.is_whole)

    @property
    def is_code(self) -> bool:
        """Whether its values are labels, even if they are written as numbers."""
        is_long = (
            self.is_whole
            and self.is_unique
            and self.low >= 1e10
            and len(str(int(self.low))) == len(str(int(self.high)))
        )
        return self.is_named_as_id or is_long or (self.is_whole and bool(vocabulary.CODE.search(self.words)))

    @property
    def is_entity_name(self) -> bool:
        """Whether it is text with a heading such as country, firm or product."""
        return self.kind == "text" and bool(vocabulary.ENTITY.search(self.words))

    @property
    def is_unit_label(self) -> bool:
        """Whether it is text that labels rows without naming people: codes, or places and firms."""
        return self.is_entity_name or (self.kind == "text" and self.code_share > 0.9)

    @property
    def is_personal(self) -> bool:
        # A yes/no column called "phone", or a count called "email", says something about behaviour.
        if self.distinct <= min(7, self.known - 1) or not (self.kind == "text" or (self.is_whole and self.high > 1e6)):
            return False
        looks_personal = self.personal_share > 0.8 and self.distinct > min(12, self.known - 1)
        return bool(vocabulary.PERSONAL.search(self.words)) or (
            looks_personal and not vocabulary.ENTITY.search(self.words)
        )

    @property
    def is_prose(self) -> bool:
        return self.kind == "text" and (
            bool(vocabulary.FREE_TEXT.search(self.words)) or (self.mean_words > 5 and self.distinct > 7)
        )

    @property
    def is_tick_box(self) -> bool:
        """Whether it holds only a tick or a blank."""
        return self.distinct == 1 and self.known < self.rows and self.least_text.casefold() in TICKS


def _aggregates(column: pl.Expr, kind: Kind) -> dict[str, pl.Expr]:
    aggregates = {"least_text": column.min().cast(pl.String)}
    if kind == "number":
        number = column.cast(pl.Float64)
        aggregates |= {"low": number.min(), "high": number.max()}
    elif kind == "text":
        levels = column.drop_nulls().unique().bottom_k(_SAMPLED_LEVELS)
        aggregates |= {
            "mean_words": levels.str.count_matches(" ", literal=True).mean() + 1,
            "personal_share": levels.str.contains(_PERSONAL_VALUE).mean(),
            "code_share": levels.str.contains(_CODE_VALUE).mean(),
        }
    return aggregates


def describe_columns(table: Table) -> dict[str, ColumnFacts]:
    """The facts of every column, by name."""
    return {
        column.name: ColumnFacts(
            words=" ".join(name_words(column.name.replace("#", " no"))).casefold(),
            kind=column.kind,
            rows=table.n_rows,
            known=statistics["count"],
            is_nominal=column.is_nominal,
            **{name: value for name, value in statistics.items() if name != "count" and value is not None},
        )
        for column, statistics in zip(table.columns.values(), column_statistics(table, _aggregates), strict=True)
    }
