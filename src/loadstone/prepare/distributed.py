"""Selects the records of a table that lies on a cluster: each partition's on a worker, and the sample here."""

import functools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from loadstone.blocks.dataset import SAMPLE_ROWS, Dataset
from loadstone.blocks.partitions import Partitions, add_nested
from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.records import Records, weight_unit
from loadstone.prepare.row_counts import RowCounts, count_rows
from loadstone.prepare.shuffle import first_of_shuffle, rows_of
from loadstone.prepare.variables import Variable
from loadstone.tables.table import RowMeaning, Table

Selector = Callable[..., Records]  # of a table, and whether it is a partition of a larger one


def _table_of(template: Table, data: pl.DataFrame, row_numbers: pl.Series) -> Table:
    columns = {name: template.columns[name] for name in data.columns}
    origin, meaning = template.origin, template.meaning
    return Table(data=data, cells=data, columns=columns, row_numbers=row_numbers, origin=origin, meaning=meaning)


def _select_partition(
    select: Selector, id_column: str | None, meaning: RowMeaning, variables: list[Variable], is_new: bool, table: Table
) -> tuple[Batch, RowCounts]:
    """One partition's batch and counts. It keeps only the columns that name a row, or a level new to a model."""
    table = table.annotated(meaning=meaning)
    batch = Batch(select(table, is_partition=True), table, id_column)
    categories = (table.find(v.name) for v in variables if is_new and v.role == "category")
    names = list(dict.fromkeys(filter(None, [id_column, *meaning.periods, *categories])))
    slim = _table_of(table, pl.DataFrame([table.data[name] for name in names]), table.row_numbers)
    return replace(batch, table=slim), count_rows(batch, variables, is_new)


def _with_scaled_weights(unit: float, selected: tuple[Batch, RowCounts]) -> Batch:
    batch, weights = selected[0], selected[0].records.weights
    if weights is None or unit == 1:
        return batch
    return replace(batch, records=replace(batch.records, weights=weights / unit))


def _sampled_rows(pair: tuple[Batch, tuple[Array, Array]]) -> tuple[Records, pl.DataFrame, pl.Series]:
    batch, asked = pair
    records, data = batch.records.take(rows_of(batch.records.hashes, asked)), batch.table.data
    numbers = batch.table.row_numbers.gather(records.positions)
    return replace(records, left_out=records.left_out.clear()), data[records.positions] if data.width else data, numbers


def _sample(table: Table, id_column: str | None, batches: Partitions[Batch], n_rows: int) -> Batch:
    """The first rows of the shuffle that the same table would get in memory."""
    if n_rows:
        asked, order = first_of_shuffle(batches.map(lambda batch: batch.records.hashes), n_rows, SAMPLE_ROWS)
    else:
        asked, order = [(np.empty(0, np.uint64), np.empty(0, int))], np.empty(0, int)
    pieces, frames, numbers = zip(*batches.zip(batches.scatter(asked)).collect(_sampled_rows), strict=True)
    records = Records(
        values={name: np.concatenate([piece.values[name] for piece in pieces])[order] for name in pieces[0].values},
        weights=None if pieces[0].weights is None else np.concatenate([piece.weights for piece in pieces])[order],
        positions=order,
        left_out=pieces[0].left_out,
        hashes=np.concatenate([piece.hashes for piece in pieces])[order],
    )
    return Batch(records, _table_of(table, pl.concat(frames), pl.concat(numbers)), id_column)


def _align(empty: Partitions[Batch], order: list[int], pairs: Partitions[Any]) -> Partitions[Any]:
    """Adds the partitions that have no record, each with a blank frame of results."""
    if not len(empty):
        return pairs
    blanks = pairs.select([0]).collect(lambda pair: pair[1].clear()) * len(empty)
    return pairs.concat(empty.zip(empty.scatter(blanks))).select(order)


def select_distributed(
    table: Table, id_column: str | None, variables: list[Variable], select: Selector, is_new: bool
) -> tuple[Dataset[Batch], RowCounts, Callable[[Partitions[Any]], Partitions[Any]]]:
    """The batches that have records, their counts, and a function that aligns their results with the table."""
    select_one = partial(_select_partition, select, id_column, table.meaning, variables, is_new)
    selected = table.partitions.map(select_one).persist()
    each = selected.collect(lambda pair: pair[1])
    counts = functools.reduce(add_nested, each)
    unit = weight_unit(counts.n_rows, counts.weight, counts.fractional_weights > 0)
    counts = counts._replace(weight=counts.weight / unit, squared_weights=counts.squared_weights / unit**2)
    batches = selected.map(partial(_with_scaled_weights, unit))
    used = [index for index, partition in enumerate(each) if partition.n_rows] or [0]
    empty = sorted(set(range(len(each))) - set(used))
    dataset = Dataset(batches.select(used), partial(_sample, table, id_column, batches.select(used), counts.n_rows))
    return dataset, counts, partial(_align, batches.select(empty), np.argsort(used + empty).tolist())
