"""Prepares a table that lies on a cluster: each part on a worker, and the first rows of the shuffle here."""

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from loadstone.blocks.partitions import add_nested
from loadstone.blocks.rows import Array
from loadstone.prepare.fit import RECIPE_ROWS
from loadstone.prepare.prepared import Prepared, RowCounts, Spread
from loadstone.prepare.records import Records, weight_unit
from loadstone.prepare.shuffle import first_of_shuffle, rows_of
from loadstone.prepare.variables import Variable
from loadstone.schema.roles import Roles
from loadstone.tables.table import Table

Selector = Callable[..., Records]  # of a table, and whether it is a part


def _prepared_part(
    select: Selector, roles: Roles, variables: list[Variable], is_new: bool, table: Table
) -> tuple[Prepared, RowCounts]:
    """Of its table it keeps only what names a row, or a level that is new to a model."""
    part = Prepared(table, roles, variables, select(table, is_part=True), is_new)
    levelled = (table.find(v.name) for v in variables if is_new and v.role == "category")
    names = list(dict.fromkeys(filter(None, [roles.id, *levelled])))
    data = pl.DataFrame([table.data[name] for name in names])
    slim = Table(data, data, {name: table.columns[name] for name in names}, table.row_numbers, table.origin)
    return replace(part, table=slim), part.counts


def _in_units(unit: float, held: tuple[Prepared, RowCounts]) -> Prepared:
    part, weights = held[0], held[0].records.weights
    return (
        part if weights is None or unit == 1 else replace(part, records=replace(part.records, weights=weights / unit))
    )


def _asked_rows(pair: tuple[Prepared, tuple[Array, Array]]) -> tuple[Records, pl.DataFrame, pl.Series]:
    part, asked = pair
    records = part.records.take(rows_of(part.records.hashes, asked))
    data = part.table.data[records.positions] if part.table.data.width else part.table.data
    return replace(records, left_out=records.left_out.clear()), data, part.row_numbers(records.positions)


def prepare_spread(table: Table, roles: Roles, variables: list[Variable], select: Selector, is_new: bool) -> Prepared:
    held = table.partitions.map(
        functools.partial(_prepared_part, select, replace(roles, clues={}), variables, is_new)
    ).persist()
    counts = held.collect(lambda pair: pair[1])
    census = functools.reduce(add_nested, counts)
    unit = weight_unit(census.n_rows, census.weight, census.fractional_weights > 0)
    census = census._replace(weight=census.weight / unit, squared_weights=census.squared_weights / unit**2)
    places = [[place for place, own in enumerate(counts) if bool(own.n_rows) == is_used] for is_used in (True, False)]
    used, unused = (held.select(own).map(functools.partial(_in_units, unit)) for own in places)

    if census.n_rows:
        asked, order = first_of_shuffle(used.map(lambda part: part.records.hashes), census.n_rows, RECIPE_ROWS)
    else:
        used, asked, order = unused.select([0]), [(np.empty(0, np.uint64), np.empty(0, int))], np.empty(0, int)
    firsts, frames, numbers = zip(*used.zip(used.scatter(asked)).collect(_asked_rows), strict=True)
    records = Records(
        {name: np.concatenate([first.values[name] for first in firsts])[order] for name in firsts[0].values},
        None if firsts[0].weights is None else np.concatenate([first.weights for first in firsts])[order],
        order,
        firsts[0].left_out,
        np.concatenate([first.hashes for first in firsts])[order],
    )
    data = pl.concat(frames)
    first_rows = Table(
        data, data, {name: table.columns[name] for name in data.columns}, pl.concat(numbers), table.origin
    )
    spread = Spread(used, unused, np.argsort(places[0] + places[1]).tolist(), census, first_rows)
    return Prepared(table, roles, variables, records, is_new, spread)
