"""What each column is for: the ID, a number, a date, a category, or nothing that can be analysed."""

import re
from dataclasses import dataclass
from typing import Literal

import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.figures import percent
from loadstone.base.words import fold, listing, name_words
from loadstone.prepare.options import ColumnOptions
from loadstone.tables.table import Table

Role = Literal["number", "date", "category"]

MOST_LEVELS = 100
MOST_GAPS = 0.8

# Each is searched in a column's name, as lower-case words with single spaces.
_ID_NAME = re.compile(
    r"(^| )(id|ids|uuid|guid|key|identifier)( |$)|^(unnamed 0|rownames?|row|obs|no|nr)$|"
    r"^(cust|customer|client|user|member|account|respondent|response|case|order|record|row|serial|invoice|card)"
    r" ?(id|no|nr|num|number|code|ref)$"
)
_PERSONAL_NAME = re.compile(
    r"^((first|last|full|given|family|middle|customer|client|contact|user|member|respondent) ?)?name$|"
    r"(^| )(surname|forename|e ?mail|address|street|phone|telephone|mobile|ssn|iban)( (address|number|no))?$"
)
_CODE_NAME = re.compile(r"(^| )(zip|zipcode|postcode|code|sku)$")
_PROSE_NAME = re.compile(r"(^| )(comments?|notes?|remarks?|feedback|description|free text|verbatim)$")


@dataclass(frozen=True)
class Roles:
    used: dict[str, Role]  # in the file's order
    left_out: dict[str, str]  # why, as a phrase
    id: str | None
    weight: str | None


@dataclass(frozen=True)
class _Facts:
    words: str
    kind: str
    known: int
    distinct: int
    is_whole: bool
    span: float  # of a number, its range; of text, the mean number of words

    @property
    def is_unique(self) -> bool:
        return self.distinct >= 0.95 * self.known > 0

    @property
    def is_counter(self) -> bool:
        return self.is_whole and self.known >= 20 and self.distinct == self.known > 0.98 * self.span

    @property
    def repeats(self) -> bool:
        return self.distinct <= min(MOST_LEVELS, max(self.known / 2, min(self.known - 1, 3)))

    @property
    def is_personal(self) -> bool:
        # A yes/no column called "phone", or a count called "email", says something about behaviour.
        return (
            bool(_PERSONAL_NAME.search(self.words))
            and self.distinct > min(7, self.known - 1)
            and (self.kind == "text" or (self.is_whole and self.span > 1e6))
        )


def _facts(table: Table) -> dict[str, _Facts]:
    def measures(name: str) -> pl.Expr:
        column, kind = pl.selectors.by_name(name).as_expr(), table.columns[name].kind
        is_whole, span = pl.lit(False), pl.lit(0.0)
        if kind == "number":
            number = column.cast(pl.Float64)
            is_whole, span = (number == number.floor()).all(), number.max() - number.min()
        elif kind == "text":
            span = column.str.count_matches(" ", literal=True).mean() + 1
        return pl.struct(
            known=column.count(),
            distinct=column.drop_nulls().n_unique(),
            is_whole=is_whole,
            span=span.fill_null(0),
        ).alias(name)

    measured = table.data.select(measures(name) for name in table.columns).row(0, named=True)
    return {
        name: _Facts(" ".join(name_words(name)).casefold(), table.columns[name].kind, **values)
        for name, values in measured.items()
    }


def _id_rank(facts: _Facts) -> int | None:
    """How good an ID the column makes, 0 being best. People's names are never taken unasked."""
    if not facts.is_unique or facts.is_personal:
        return None
    if _ID_NAME.search(facts.words) and (facts.kind == "text" or facts.is_whole):
        return 0 if not facts.is_counter or "id" in facts.words else 2
    if facts.kind == "text" and facts.span < 3 and facts.known > 3 and not _PROSE_NAME.search(facts.words):
        return 1
    return 3 if facts.is_counter else None


def _looks_personal(table: Table, name: str) -> bool:
    return table.columns[name].kind == "text" and table.data[name].str.contains("@", literal=True).any()


def _unusable(facts: _Facts) -> str | None:
    if not facts.known:
        return "it is empty"
    return "it has the same value in every row" if facts.distinct == 1 else None


def _unhelpful(facts: _Facts, n_rows: int) -> str | None:
    """Why a column is left out unless it is asked for."""
    is_code = _ID_NAME.search(facts.words) or _CODE_NAME.search(facts.words)
    if facts.is_personal:
        return "it holds names or contact details"
    if facts.is_counter:
        return "it only numbers the rows"
    if is_code and (facts.is_whole or facts.kind == "text") and not facts.repeats:
        return "it is an identifier or code"
    if facts.kind == "text" and (_PROSE_NAME.search(facts.words) or (facts.span > 5 and facts.distinct > 7)):
        return "it is free text"
    if facts.kind == "text" and not facts.repeats:
        return f"it is text with {facts.distinct:,} different values, too many for a category"
    if facts.known < (1 - MOST_GAPS) * n_rows:
        return f"it is blank in {percent(1 - facts.known / n_rows)} of the rows"
    return None


def _role(facts: _Facts, is_declared_number: bool) -> Role:
    if facts.kind == "date":
        return "date"
    is_code = facts.is_whole and facts.repeats and (_ID_NAME.search(facts.words) or _CODE_NAME.search(facts.words))
    return "number" if facts.kind == "number" and (is_declared_number or not is_code) else "category"


def assign_roles(
    table: Table,
    options: ColumnOptions,
    *,
    numeric: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    reserved: dict[str, str] | None = None,
) -> Roles:
    """`reserved` names columns that the study has another use for, with the phrase that says so."""
    chosen, excluded = table.require(options.columns, "columns"), table.require(options.exclude, "exclude")
    numbers = table.require(numeric, "numeric")
    declared = {*chosen, *numbers, *table.require(categorical, "categorical")}
    facts = _facts(table)
    weight = table.require([options.weight], "weight")[0] if options.weight else None
    set_aside = dict.fromkeys(excluded, "you excluded it") | (reserved or {})
    set_aside |= {weight: "it holds the weights"} if weight else {}
    if options.id and (fold(options.id) != "none" or table.find(options.id)):
        id_column: str | None = table.require([options.id], "id")[0]
    else:
        free = (name for name in facts if not options.id and name not in declared and name not in set_aside)
        ranked = [(rank, fold(name), name) for name in free if (rank := _id_rank(facts[name])) is not None]
        usable = (name for *_, name in sorted(ranked) if name not in table.problems)
        id_column = next((name for name in usable if not _looks_personal(table, name)), None)
    set_aside |= {id_column: "it is the ID"} if id_column else {}

    used: dict[str, Role] = {}
    left_out: dict[str, str] = {}
    for name, about in facts.items():
        reason = set_aside.get(name) or ("it is not among --columns" if chosen and name not in chosen else None)
        if not reason and name in table.problems:
            raise DataError(f"{table.problems[name]} Or leave the column out with --exclude.")
        reason = reason or _unusable(about) or (None if name in declared else _unhelpful(about, len(table)))
        if reason:
            left_out[name] = reason
        else:
            used[name] = _role(about, name in numbers)
    if not used:
        reasons = listing((f"{name!r} ({why})" for name, why in left_out.items() if not chosen or name in chosen))
        raise (OptionError if chosen else DataError)(
            f"{table.origin.name} has no column that can be analysed: {reasons}. It needs numbers, dates or "
            "categories that vary between rows. If it has some, name them with --columns."
        )
    return Roles(used, left_out, id_column, weight)
