"""What each column is for: the ID, a number, a date, a category, or nothing that can be analysed."""

from dataclasses import dataclass, replace
from typing import Literal

from loadstone.base.errors import DataError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import fold, listing
from loadstone.schema.column_facts import ColumnFacts, describe_columns
from loadstone.schema.options import ColumnOptions
from loadstone.tables.table import Table

Role = Literal["number", "date", "category"]

MOST_GAPS = 0.8
NOT_CHOSEN = f"it is not among {mention('columns')}"


@dataclass(frozen=True)
class Roles:
    used: dict[str, Role]  # in the file's order
    left_out: dict[str, str]  # why, as a phrase
    id: str | None
    weight: str | None
    clues: dict[str, ColumnFacts]

    def without(self, reasons: dict[str, str]) -> "Roles":
        used = {name: role for name, role in self.used.items() if name not in reasons}
        left_out = self.left_out | reasons
        return replace(self, used=used, left_out={name: left_out[name] for name in self.clues if name in left_out})


def _id_rank(clues: ColumnFacts) -> int | None:
    """How good an ID the column makes, 0 being best. Reports show the ID, so people's names never qualify."""
    if not clues.is_unique or clues.is_personal or clues.is_prose:
        return None
    if clues.is_named_as_id and (not clues.is_counter or "id" in clues.words):
        return 0 if clues.words.endswith("id") else 1
    if clues.names_units and clues.known > 3:
        return 2
    return 3 if clues.is_counter or clues.is_named_as_id else None


def _unusable(clues: ColumnFacts) -> str | None:
    if not clues.known:
        return "it is empty"
    return "it holds only one value" if clues.distinct == 1 and not clues.is_tick_box else None


def _unhelpful(clues: ColumnFacts) -> str | None:
    """Why a column is left out unless it is asked for."""
    if clues.is_personal:
        return "it holds names or contact details"
    if clues.is_counter:
        return "it only numbers the rows"
    if clues.is_code and not clues.repeats:
        return "it is an identifier or code"
    if clues.is_prose:
        return "it is free text"
    if clues.kind == "text" and not clues.repeats and not clues.is_tick_box:
        return f"it is text with {clues.distinct:,} different values, too many for a category"
    if clues.known < (1 - MOST_GAPS) * clues.rows and not clues.is_tick_box:
        return f"it is blank in {percent(1 - clues.known / clues.rows)} of the rows"
    return None


def must_be_asked_for(clues: ColumnFacts) -> bool:
    """Whether a column is analysed only if its type is declared, or --columns names it."""
    return _unhelpful(clues) is not None or _id_rank(clues) is not None


def role_of(clues: ColumnFacts, is_declared_number: bool = False) -> Role:
    if clues.kind == "date":
        return "date"
    is_label = clues.is_tick_box or ((clues.is_nominal or (clues.is_code and clues.repeats)) and not is_declared_number)
    return "number" if clues.kind == "number" and not is_label else "category"


def assign_roles(
    table: Table,
    options: ColumnOptions,
    *,
    numeric: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    reserved: dict[str, str] | None = None,
    may_be_empty: bool = False,
) -> Roles:
    """`reserved` names columns that the study has another use for, with the phrase that says so."""
    chosen, excluded = table.require(options.columns, "columns"), table.require(options.exclude, "exclude")
    numbers = table.require(numeric, "numeric")
    declared = {*chosen, *numbers, *table.require(categorical, "categorical")}
    clues = describe_columns(table)
    weight = table.require([options.weight], "weight")[0] if options.weight else None
    set_aside = dict.fromkeys(excluded, "you excluded it") | (reserved or {})
    set_aside |= {weight: "it holds the weights"} if weight else {}
    if options.id and (fold(options.id) != "none" or table.find(options.id)):
        id_column: str | None = table.require([options.id], "id")[0]
    else:
        taken = clues if options.id else {*declared, *set_aside, *table.problems}
        ranked = [(rank, fold(n), n) for n in clues if n not in taken and (rank := _id_rank(clues[n])) is not None]
        id_column = min(ranked)[-1] if ranked else None
    set_aside |= {id_column: "it is the ID"} if id_column else {}

    used: dict[str, Role] = {}
    left_out: dict[str, str] = {}
    for name, about in clues.items():
        reason = set_aside.get(name) or (NOT_CHOSEN if chosen and name not in chosen else None)
        if not reason and name in table.problems:
            raise DataError(f"{table.problems[name]} Or leave the column out with {mention('exclude')}.")
        reason = reason or _unusable(about) or (None if name in declared else _unhelpful(about))
        if reason:
            left_out[name] = reason
        else:
            used[name] = role_of(about, name in numbers)
    if not used and not may_be_empty:
        reasons = listing(f"{name!r} ({why})" for name, why in left_out.items() if not chosen or name in chosen)
        raise DataError(
            f"{table.origin.name} has no column that can be analysed: {reasons}. It needs numbers, dates or "
            f"categories that vary between rows. If it has some, name them with {mention('columns')}."
        )
    return Roles(used, left_out, id_column, weight, clues)
