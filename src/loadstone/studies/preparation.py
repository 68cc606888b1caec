"""The first steps of most studies: from a table to its roles, records and recipe."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.findings.model import Check
from loadstone.prepare.recipe import Recipe, require_columns
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.roles import Roles, assign_roles
from loadstone.prepare.variables import Variable, level_text, parse_as_of, variable_of
from loadstone.studies.spec import ApplyOptions, StudyOptions
from loadstone.tables.table import Table


@dataclass(frozen=True)
class Prepared:
    table: Table
    roles: Roles
    variables: list[Variable]  # the analysed ones, in the file's order
    records: Records

    def row_names(self, which: slice | Array) -> list[str]:
        """What to call some records in a report: their ID, or failing that their row number."""
        positions = self.records.positions[which]
        numbers = self.table.row_numbers.gather(positions)
        ids = level_text(self.table.data[self.roles.id].gather(positions)) if self.roles.id else [None] * len(numbers)
        return [name or f"row {number}" for name, number in zip(ids, numbers, strict=True)]

    def summary(self, checks: list[Check], **own: Any) -> dict[str, Any]:
        return {
            **own,
            "rows_read": len(self.table),
            "rows_used": len(self.records),
            "columns_used": [variable.name for variable in self.variables],
            "warnings": list(dict.fromkeys(check.code for check in checks if check.status == "warning")),
        }


def roles_of(table: Table, options: StudyOptions, reserved: dict[str, str] | None = None) -> Roles:
    return assign_roles(table, options, numeric=options.numeric, categorical=options.categorical, reserved=reserved)


def prepare_training(
    table: Table,
    roles: Roles,
    *,
    seed: int,
    complete_only: bool,
    as_of: str | None = None,
    fewest_rows: int = 3,
) -> Prepared:
    variables = [variable_of(table, name, role, parse_as_of(as_of)) for name, role in roles.used.items()]
    records = select_records(table, variables, weight=roles.weight, complete_only=complete_only, seed=seed)
    if len(records) < fewest_rows:
        advice = "Let gaps be filled, or exclude the columns that have most." if complete_only else "Add more rows."
        raise DataError(
            f"{table.origin.name} has only {count(len(records), 'usable row')}, and this needs at least "
            f"{fewest_rows}. {advice}"
        )
    return Prepared(table, roles, variables, records)


def prepare_new(
    table: Table, recipe: Recipe, order: tuple[str, ...], id_column: str | None, options: ApplyOptions
) -> Prepared:
    """New rows, encoded as the training rows were. `order` lists the variables as reports show them."""
    require_columns(table, recipe.variables)
    as_of = parse_as_of(options.as_of)
    by_name = {
        v.name: msgspec.structs.replace(v, reference=as_of) if as_of and v.reference else v for v in recipe.variables
    }
    variables = [by_name[name] for name in order]
    id_column = table.require([options.id], "id")[0] if options.id else table.find(id_column or "")
    records = select_records(table, variables, complete_only=recipe.complete_only)
    if not len(records):
        raise DataError(f"No row of {table.origin.name} can be scored: {records.left_out[0]}. Check the file.")
    return Prepared(table, Roles({v.name: v.role for v in variables}, {}, id_column, None), variables, records)


def texts(options: list[str], choices: Array, name: str) -> pl.Series:
    """`options[choice]` for each choice, without a Python string per row."""
    return pl.Series(name, options, pl.String).gather(np.asarray(choices))
