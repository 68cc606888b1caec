"""The rows, the outcome and the rules of the game, settled before anything is learnt."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.rows import Array
from loadstone.numerics.scoring import REGRESSION_SCORES
from loadstone.prepare.choosing import variables_of
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.shuffle import row_hashes
from loadstone.schema.outcomes import repeated_ids
from loadstone.studies.common.preparation import roles_of
from loadstone.studies.predict import example
from loadstone.studies.predict.spec import PredictOptions
from loadstone.studies.predict.splits import Splitter, first_seen
from loadstone.studies.predict.target import Target, target_of
from loadstone.tables.table import Table

FEWEST_ROWS, FEWEST_OF_A_CLASS = 20, 5

_RESULTS = "prediction|p_.*|neighbours"


@dataclass(frozen=True)
class Problem:
    options: PredictOptions
    prepared: Prepared
    target: Target
    score_name: str
    labelled: Array  # the records whose outcome is known
    truth: Array  # for every record; 0 where unknown
    splitter: Splitter
    repeated_rows: int  # that were kept in one fold with their copies
    has_gaps: bool
    is_example: bool

    def records(self, rows: Array) -> Records:
        return self.prepared.whole.records.take(rows)


def _score_name(target: Target, options: PredictOptions) -> str:
    if options.score == "auto":
        return "auc" if target.is_binary else "balanced_accuracy" if target.classes else "rmse"
    if (options.score in REGRESSION_SCORES) == bool(target.classes):
        kind, fitting = (
            ("classes", "auc, balanced_accuracy, accuracy or f1") if target.classes else ("numbers", "rmse, mae or r2")
        )
        raise OptionError(
            f"{mention('score', options.score)} does not suit {target.name!r}, which holds {kind}. Choose {fitting}.",
            "score",
        )
    return options.score


def _require_consistent(options: PredictOptions, target: Target) -> None:
    if options.weight:
        raise OptionError(
            f"{mention('weight')} has no meaning for nearest neighbours. Leave it out, and {mention('exclude')} that column.",
            "weight",
        )
    if options.split_group and options.split_date:
        raise OptionError(f"Give either {mention('split_group')} or {mention('split_date')}, not both.", "split_date")
    if options.threshold is not None and not (target.is_binary and 0 < options.threshold < 1):
        raise OptionError(
            f"{mention('threshold')} is a probability between 0 and 1, for a target with two classes.", "threshold"
        )


def _split_keys(table: Table, name: str, option: str, positions: Array) -> Array:
    values = table.values(name).gather(positions)
    if option == "split_date" and table.columns[name].kind not in ("date", "number"):
        raise OptionError(
            table.problems.get(name, f"{mention('split_date')} needs dates or numbers, and {name!r} holds neither."),
            option,
        )
    if values.null_count():
        row = table.row_numbers.gather(positions).filter(values.is_null()).min()
        raise DataError(
            f"Rows are split by {name!r}, which is blank in {count(values.null_count(), 'row')}, from row "
            f"{row!r}. Fill those in."
        )
    if values.n_unique() < (2 if option == "split_date" else 4):
        raise OptionError(f"{name!r} has too few different values to split the rows by. Name another column.", option)
    return values.rank("dense").cast(pl.Float64).to_numpy()


def _repeated_id(table: Table, target: str, options: PredictOptions) -> str | None:
    """A row that is judged by other rows of the same person flatters the score, so they are kept in one fold."""
    roles = roles_of(table, options, _RESULTS, {target: "it is the target"})
    asked = table.require(options.columns, "columns")
    whole = (name for name in repeated_ids(roles) if roles.clues[name].known == len(table))
    return next((name for name in whole if name != target and name not in asked), None)


def problem_of(table: Table, options: PredictOptions) -> Problem:
    is_example = example.is_example(table)
    if options.target is None and not is_example:
        raise OptionError(f"Name the column to predict with {mention('target')}.", "target")
    name = table.require([options.target or example.TARGET], "target")[0]
    if options.split_group and fold(options.split_group) == "none" and not table.find("none"):
        options = replace(options, split_group=None)
    elif not (options.split_group or options.split_date or options.test):
        options = replace(options, split_group=_repeated_id(table, name, options))
    splits = {
        option: table.require([given], option)[0]
        for option in ("split_group", "split_date")
        if (given := getattr(options, option))
    }
    reserved = dict.fromkeys(splits.values(), "it splits the rows") | {name: "it is the target"}
    roles = roles_of(table, options, _RESULTS, reserved)
    target = target_of(table, name, roles.clues[name], options)
    _require_consistent(options, target)
    variables = variables_of(table, roles, options)
    records = select_records(
        table, variables, ordering=[target.variable], complete_only=options.fill == "drop", seed=options.seed
    )
    outcomes = records.values[name]
    labelled = np.flatnonzero(target.is_known(outcomes))
    if len(labelled) < FEWEST_ROWS or np.ptp(outcomes[labelled]) == 0:
        raise DataError(
            f"{name!r} is known in {count(len(labelled), 'usable row')}. It takes at least {FEWEST_ROWS}, with "
            "more than one outcome."
        )

    # Where rows are mostly unique, a copy is the same case twice, and would give its twin's answer away.
    copies = first_seen(row_hashes([records.values[variable.name] for variable in variables] + [outcomes], 0))
    # With few possible rows, equal ones are different cases.
    possible = np.log([max(roles.clues[variable.name].distinct, 1) for variable in variables]).sum()
    is_fine_grained = copies.max() >= FEWEST_ROWS and possible > np.log(20 * len(copies))
    groups, keys = copies if is_fine_grained else np.arange(len(records)), np.zeros(len(records))
    for option, column in splits.items():
        keys[labelled] = _split_keys(table, column, option, records.positions[labelled])
    groups = first_seen(keys) if "split_group" in splits else groups
    repeated = 0 if splits else len(labelled) - len(np.unique(groups[labelled]))
    if target.is_binary and (rarer := int(np.bincount(outcomes[labelled].astype(int)).min())) < FEWEST_OF_A_CLASS:
        raise DataError(
            f"One outcome of {name!r} has only {count(rarer, 'example')}. It takes {FEWEST_OF_A_CLASS} to test a "
            "model. Gather more rows."
        )
    truth = target.typed(np.nan_to_num(outcomes))
    splitter = Splitter(truth, groups, keys if "split_date" in splits else None)
    has_gaps = any(np.isnan(records.values[variable.name]).any() for variable in variables)
    prepared = Prepared.of_records(table, roles, variables, records)
    return Problem(
        options,
        prepared,
        target,
        _score_name(target, options),
        labelled,
        truth,
        splitter,
        repeated,
        has_gaps,
        is_example and name == example.TARGET,
    )
