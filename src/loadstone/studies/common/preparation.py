"""The first steps of most studies: from a table to its roles, records and recipe."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.prepare.choosing import variables_of
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import require_named
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.variables import Variable, latest_date, parse_as_of
from loadstone.schema.missing_codes import RatingScale
from loadstone.schema.roles import Roles, assign_roles, role_of
from loadstone.studies.spec import ApplyOptions, StudyOptions
from loadstone.tables.table import Note, Table

FEWEST_ROWS = 3
_FEWEST_LATER, _LATER_SHARE = 10, 0.05


def roles_of(table: Table, options: StudyOptions, results: str = "", reserved: dict[str, str] | None = None) -> Roles:
    """`results` is a pattern for the study's own result columns, in case the table is an earlier `rows.csv`."""
    asked = table.require(options.columns, "columns")
    earlier = [name for name in table.columns if re.fullmatch(f"({results}|left_out)(_input.*)?", name)]
    stale = {
        name: "it is the result of an earlier run" for name in earlier if "left_out" in earlier and name not in asked
    }
    return assign_roles(
        table, options, numeric=options.numeric, categorical=options.categorical, reserved=stale | (reserved or {})
    )


def supplementary_variables(table: Table, roles: Roles, names: list[str], options: StudyOptions) -> list[Variable]:
    """Columns that the user wants to see in the report, without their being analysed."""
    for name in names:
        if name in table.problems or not roles.clues[name].known:
            raise DataError(table.problems.get(name, f"Column {name!r} is empty. Name another."))
    return variables_of(table, replace(roles, used={name: role_of(roles.clues[name]) for name in names}), options)


def prepare_training(
    table: Table,
    roles: Roles,
    options: StudyOptions,
    *,
    complete_only: bool,
    supplementary: Sequence[Variable] = (),
    ordering: Sequence[Variable] = (),
    excluded: dict[str, Array] | None = None,
    scales: dict[str, RatingScale] | None = None,
) -> Prepared:
    """An answer outside its column's entry in `scales` becomes a gap."""
    variables = [
        msgspec.structs.replace(v, scale=(scales or {}).get(v.name) if v.role == "number" else None)
        for v in variables_of(table, roles, options)
    ]
    select = partial(
        select_records,
        analysed=variables,
        ordering=ordering,
        supplementary=supplementary,
        excluded=excluded,
        weight=roles.weight,
        complete_only=complete_only,
        seed=options.seed,
    )
    prepared = Prepared.of(table, roles, variables, select, False)
    if prepared.n_rows < FEWEST_ROWS:
        advice = "Let gaps be filled, or exclude the columns that have most." if complete_only else "Add more rows."
        raise DataError(
            f"{table.origin.name} has only {count(prepared.n_rows, 'usable row')}, and this needs at least "
            f"{FEWEST_ROWS}. {advice}"
        )
    return prepared


def _day_of(table: Table, variable: Variable) -> datetime.date | None:
    """The model's own day, unless so many dates come after it that everyone would look more recent than they are."""
    tally = table.value_counts(table.find(variable.name) or variable.name)
    if tally.is_empty():
        return variable.reference
    later = tally.filter(pl.col("value") > variable.reference)["count"].sum()
    is_later = later >= max(_FEWEST_LATER, _LATER_SHARE * int(tally["count"].sum()))
    return latest_date(tally) if is_later else variable.reference


def prepare_new(
    table: Table,
    variables: Sequence[Variable],
    id_column: str | None,
    options: ApplyOptions,
    *,
    complete_only: bool,
    exclude: Callable[[Table], dict[str, Array]] = lambda _: {},
) -> Prepared:
    """New rows, encoded as the training rows were. `exclude` gives further rows to leave out, by reason."""
    require_named(table, [variable.name for variable in variables])
    as_of = parse_as_of(options.as_of)
    dated = [msgspec.structs.replace(v, reference=as_of or _day_of(table, v)) if v.reference else v for v in variables]
    if moved := [
        new for new, old in zip(dated, variables, strict=True) if new.reference != old.reference and not as_of
    ]:
        days = listing(f"{variable.reference} for {variable.name!r}" for variable in moved)
        text = f"This is a later export, so days are counted back from its own latest date: {days}."
        table = replace(
            table, notes=(*table.notes, Note("later_export", text, advice=f"Give another with {mention('as_of')}."))
        )
    id_column = table.require([options.id], "id")[0] if options.id else table.find(id_column or "")

    def select(part: Table, is_part: bool = False) -> Records:
        return select_records(part, dated, complete_only=complete_only, excluded=exclude(part), is_part=is_part)

    prepared = Prepared.of(table, Roles({v.name: v.role for v in dated}, {}, id_column, None, {}), dated, select, True)
    if not prepared.n_rows:
        reason = next(iter(prepared.counts.left_out))
        raise DataError(f"No row of {table.origin.name} can be scored: {reason}. Check the file.")
    return prepared


def labels_column(options: list[str], choices: Array, name: str) -> pl.Series:
    """`options[choice]` for each choice, without a Python string per row."""
    return pl.Series(name, options, pl.String).gather(np.asarray(choices))
