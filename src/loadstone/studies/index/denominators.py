"""Divides indicators by their denominators, such as exports by GDP."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.variables import Variable
from loadstone.tables.table import Table

Denominators = Mapping[str, Variable]  # by the name of the indicator


def _ratios(values: dict[str, Array], denominators: Denominators) -> dict[str, Array]:
    """A denominator of 0 gives a gap."""
    under = {name: values[variable.name] for name, variable in denominators.items()}
    return values | {name: values[name] / np.where(own == 0, np.nan, own) for name, own in under.items()}


def _divided_batch(denominators: Denominators, batch: Batch) -> Batch:
    return replace(batch, records=replace(batch.records, values=_ratios(batch.records.values, denominators)))


def with_denominators(indicators: list[Variable], denominators: Denominators) -> list[Variable]:
    """Every column that is read, once."""
    return list({variable.name: variable for variable in (*indicators, *denominators.values())}.values())


def divided(prepared: Prepared, names: list[str], denominators: Denominators) -> Prepared:
    """The prepared rows with only the indicators of these names, each over its denominator."""
    if not denominators:
        return prepared
    batches = prepared.batches.map(partial(_divided_batch, denominators))
    gaps = batches.reduce(lambda batch: {name: int(np.isnan(batch.records.values[name]).sum()) for name in names})
    variables = [variable for variable in prepared.variables if variable.name in names]
    return replace(prepared, variables=variables, batches=batches, counts=prepared.counts._replace(gaps=gaps))


def below_coverage(
    table: Table, variables: list[Variable], denominators: Denominators, coverage: float, unweighted: tuple[str, ...]
) -> dict[str, Array]:
    """A mask of the rows that have too few of the indicators, under the reason for leaving them out."""
    values = _ratios({v.name: v.encode(table) for v in with_denominators(variables, denominators)}, denominators)
    known = [~np.isnan(values[variable.name]) for variable in variables if variable.name not in unweighted]
    return {"too little data to rank": np.sum(known, axis=0) < max(coverage * len(known), 1) - 1e-9}
