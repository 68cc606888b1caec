"""What a column's name and values suggest about it."""

import re
from dataclasses import dataclass

import polars as pl

from loadstone.base.words import name_words
from loadstone.tables.table import Table

MOST_LEVELS = 100
TICKS = ("x", "y", "yes", "true", "1", "✓", "✔", "checked", "selected")

# Each is searched in a column's name, as lower-case words with single spaces.
_OWNER = "(cust|customer|client|user|member|account|respondent|response|case|order|record|row|invoice|card|product)"
_ID_NAME = re.compile(rf"^id |(^| )(id|ids|uuid|guid|key|identifier|ref)$|^(unnamed 0|row|obs)$|^{_OWNER}(id|key|no)$")
_NUMBERED_NAME = re.compile(r"(^| )(no|nr|num|number)$|nummer$")
_CODE_NAME = re.compile(r"^(\w+ ){0,1}(zip|zipcode|postal|postcode|plz|code|sku)$")
_UNIT_NAME = re.compile(
    r"(^| )(country|nation|economy|state|region|province|county|district|city|town|company|firm|brand|store|branch|"
    r"school|university|team|product|model|item|title|variable|rownames|column 1|unnamed 0)( name)?$"
)
_PERSONAL_NAME = re.compile(
    r"^((first|last|full|given|family|middle|customer|client|contact|user|member|respondent) ?)?name$|"
    r"(^| )(surname|forename|e ?mail|address|street|tel|phone|telephone|mobile|ssn|iban)( (address|number|no))?$"
)
_PROSE_NAME = re.compile(r"(^| )(comments?|notes?|remarks?|feedback|description|free text|verbatim)$")
# An email address, a telephone number, or a first and last name.
_PERSONAL_VALUE = r"\S@\S|^(\+|\(|0\d+ )[\d ()./-]{7,}$|^\p{Lu}[\p{Ll}.]+,?( \p{L}[\p{L}.'’-]*){0,2} \p{Lu}[\p{L}'’-]+$"
_CODE_VALUE = r"^[^\s@]*\d[^\s@]*$"
_LOOKED_AT = 2000


@dataclass(frozen=True)
class ColumnFacts:
    words: str
    kind: str
    rows: int
    known: int
    distinct: int
    is_nominal: bool = False
    is_whole: bool = False
    low: float = 0
    high: float = 0
    first: str = ""  # its least value, as text
    length: float = 0  # of text, in words
    personal_share: float = 0
    code_share: float = 0

    @property
    def is_unique(self) -> bool:
        return self.distinct >= 0.95 * self.known > 0

    @property
    def repeats(self) -> bool:
        return self.distinct <= min(MOST_LEVELS, max(self.known / 2, min(self.known - 1, 3)))

    @property
    def is_counter(self) -> bool:
        is_a_run = self.is_whole and self.distinct == self.known > 0.98 * (self.high - self.low)
        return is_a_run and self.known >= (20 if self.low % 100 in (0, 1) else 100)

    @property
    def is_named_as_id(self) -> bool:
        # "Order number" is an ID, but "children, number" is a count.
        is_numbered = _NUMBERED_NAME.search(self.words) and (self.kind == "text" or self.low >= 100 or self.is_unique)
        return bool(_ID_NAME.search(self.words) or is_numbered) and (self.kind == "text" or self.is_whole)

    @property
    def is_code(self) -> bool:
        """Its values are labels, even if they are written as numbers."""
        is_long = (
            self.is_whole
            and self.is_unique
            and self.low >= 1e10
            and len(str(int(self.low))) == len(str(int(self.high)))
        )
        return self.is_named_as_id or is_long or (self.is_whole and bool(_CODE_NAME.search(self.words)))

    @property
    def names_places(self) -> bool:
        return self.kind == "text" and bool(_UNIT_NAME.search(self.words))

    @property
    def names_units(self) -> bool:
        """It is text that labels rows without naming people: codes, or places and firms."""
        return self.names_places or (self.kind == "text" and self.code_share > 0.9)

    @property
    def is_personal(self) -> bool:
        # A yes/no column called "phone", or a count called "email", says something about behaviour.
        if self.distinct <= min(7, self.known - 1) or not (self.kind == "text" or (self.is_whole and self.high > 1e6)):
            return False
        looks_it = self.personal_share > 0.8 and self.distinct > min(12, self.known - 1)
        return bool(_PERSONAL_NAME.search(self.words)) or (looks_it and not _UNIT_NAME.search(self.words))

    @property
    def is_prose(self) -> bool:
        return self.kind == "text" and (bool(_PROSE_NAME.search(self.words)) or (self.length > 5 and self.distinct > 7))

    @property
    def is_tick_box(self) -> bool:
        return self.distinct == 1 and self.known < self.rows and self.first.casefold() in TICKS


def describe_columns(table: Table) -> dict[str, ColumnFacts]:
    def measures(position: int, kind: str) -> pl.Expr:
        column = pl.nth(position)
        levels = column.drop_nulls().unique()
        found = {"known": column.count(), "distinct": levels.len(), "first": column.min().cast(pl.String)}
        if kind == "number":
            number = column.cast(pl.Float64)
            found |= {"is_whole": (number == number.floor()).all(), "low": number.min(), "high": number.max()}
        elif kind == "text":
            some = levels.bottom_k(_LOOKED_AT)
            found |= {
                "length": some.str.count_matches(" ", literal=True).mean() + 1,
                "personal_share": some.str.contains(_PERSONAL_VALUE).mean(),
                "code_share": some.str.contains(_CODE_VALUE).mean(),
            }
        return pl.struct(measure.alias(name) for name, measure in found.items()).alias(str(position))

    columns = list(table.columns.values())
    if table.distributed is None:
        measured = table.data.select(measures(position, column.kind) for position, column in enumerate(columns)).row(0)
    else:
        measured = tuple(
            known.value_counts.select(measures(0, column.kind)).item()
            | {"known": known.count, "distinct": known.distinct, "is_whole": known.is_whole}
            for column, known in zip(columns, table.distributed.known.values(), strict=True)
        )
    return {
        column.name: ColumnFacts(
            " ".join(name_words(column.name.replace("#", " no"))).casefold(),
            column.kind,
            table.n_rows,
            is_nominal=column.is_nominal,
            **{name: value for name, value in values.items() if value is not None},
        )
        for column, values in zip(columns, measured, strict=True)
    }
