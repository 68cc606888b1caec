"""The first steps of most studies: from a table and its roles to prepared rows, for training or for scoring."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.selection import variables_of
from loadstone.prepare.variables import Variable
from loadstone.schema.columns.required import require_columns
from loadstone.schema.columns.roles import Roles, role_of
from loadstone.schema.columns.scale_ends import RatingScale
from loadstone.studies.common.drift import Baseline
from loadstone.studies.common.scoring_day import with_scoring_day
from loadstone.studies.spec import ApplyOptions, StudyOptions
from loadstone.tables.table import RowResults, Table

FEWEST_ROWS = 3


def supplementary_variables(table: Table, roles: Roles, names: list[str], options: StudyOptions) -> list[Variable]:
    """Columns that the user wants to see in the report, without their being analysed."""
    for name in names:
        if name in table.problems or not roles.facts[name].known:
            raise DataError(table.problems.get(name, f"Column {name!r} is empty. Name another."))
    return variables_of(table, replace(roles, used={name: role_of(roles.facts[name]) for name in names}), options)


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
    """The rows to fit a model on. An answer outside its column's entry in `scales` becomes a gap."""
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
    prepared = Prepared.of(table, roles, variables, select, is_new=False)
    if prepared.n_rows < FEWEST_ROWS:
        advice = "Let gaps be filled, or exclude the columns that have most." if complete_only else "Add more rows."
        raise DataError(
            f"{table.origin.name} has only {count(prepared.n_rows, 'usable row')}, and this needs at least "
            f"{FEWEST_ROWS}. {advice}"
        )
    return prepared


def prepare_new(
    table: Table,
    variables: Sequence[Variable],
    id_column: str | None,
    options: ApplyOptions,
    *,
    baselines: Mapping[str, Baseline],
    complete_only: bool,
    exclude: Callable[[Table], dict[str, Array]] = lambda _: {},
) -> Prepared:
    """New rows, encoded as the training rows were. `exclude` gives further rows to leave out, by reason."""
    require_columns(table, [variable.name for variable in variables])
    table, dated = with_scoring_day(table, variables, baselines, options.as_of)
    stored_id = None if table.meaning.hides_id else table.find(id_column or "")
    id_column = table.require([options.id], "id")[0] if options.id else stored_id

    def select(partition: Table, is_partition: bool = False) -> Records:
        return select_records(
            partition, dated, complete_only=complete_only, excluded=exclude(partition), is_partition=is_partition
        )

    roles = Roles(used={v.name: v.role for v in dated}, left_out={}, id=id_column, weight=None, facts={})
    prepared = Prepared.of(table, roles, dated, select, is_new=True)
    if not prepared.n_rows:
        reason = next(iter(prepared.counts.left_out))
        raise DataError(f"No row of {table.origin.name} can be scored: {reason}. Check the file.")
    return prepared


def labels_column(options: list[str], choices: Array, name: str) -> pl.Series:
    """`options[choice]` for each choice, without a Python string per row."""
    return pl.Series(name, options, pl.String).gather(np.asarray(choices))


def results_of_whole(prepared: Prepared, frame: pl.DataFrame) -> RowResults:
    """A result for each row of the table, from one for each record of `prepared.whole`, on either engine."""
    numbers = prepared.whole.row_numbers.to_numpy()
    order = np.argsort(numbers)

    def of_batch(batch: Batch) -> pl.DataFrame:
        return frame[order[np.searchsorted(numbers, batch.row_numbers, sorter=order)]]

    return prepared.row_results(prepared.batches.map(of_batch))
