"""Whether the data could ever settle a model's parameters, and if not, which of them."""

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.words import count, listing, quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.sem.implied import Implied
from loadstone.numerics.sem.information import FreeParameters
from loadstone.numerics.sem.sample import Discrepancy
from loadstone.numerics.sem.start import constrained
from loadstone.numerics.sem.table import ParameterTable


def degrees_of_freedom(table: ParameterTable) -> int:
    def moments(p: int) -> int:
        return p * (p + 1) // 2 + p * table.has_means

    n_thresholds = table.thresholds.stop - table.thresholds.start
    each = moments(table.p) - moments(len(table.given)) + n_thresholds - 2 * len(table.ordered)
    return table.n_groups * each - table.n_free


def _moved_rows(direction: Array) -> Array:
    sizes = np.abs(direction).max(axis=0)
    return np.flatnonzero(sizes >= 0.2 * sizes.max())


def moved_by(table: ParameterTable, direction: Array) -> str:
    """The paths, factors and items that a move of the standardised cells mostly changes."""
    model, rows = table.model, [table.rows[row] for row in _moved_rows(direction)]
    names = {name for row in rows if row.op != "~" for name in row.ends}
    named = [f"the path '{row}'" for row in rows if row.op == "~"]
    named += [f"the factor {name!r} (line {model.line_of(name)})" for name in model.factors if name in names]
    if columns := [name for name in model.observed if name in names]:
        named.append(f"the {'items' if set(columns) <= set(model.items) else 'columns'} {quoted(columns)}")
    return listing(named)


def _remedy(table: ParameterTable, direction: Array) -> str:
    model, rows = table.model, [table.rows[row] for row in _moved_rows(direction)]
    names = {name for row in rows for name in row.ends}
    for factor in (name for name in model.factors if name in names):
        loadings = [place for place, row in enumerate(table.rows) if row[:2] == (factor, "=~")]
        variance = table.row_of[factor, "~~", factor]
        if not np.nan_to_num(table.fixed[0, [*loadings, variance]]).any():
            return f"Nothing sets the scale of {factor!r}: fix one of its loadings, or its variance, at 1."
        if len(loadings) < 3 and any(row[:2] == (factor, "=~") or row.ends == (factor, factor) for row in rows):
            return (
                f"{factor!r} has only {count(len(loadings), 'indicator')}. Give it three or more, or fix a loading "
                "or an error variance."
            )
    if all(row.op in ("~1", "|", "~*~") for row in rows):
        return "Fix a factor's mean or an item's intercept, or make the intercepts equal across groups."
    if any(row.op == "~" for row in rows):
        return "Remove one of those paths or covariances, or give each outcome in a loop a predictor of its own."
    return "Give each factor three items of its own, and remove cross-loadings or covariances among them."


def require_identified(table: ParameterTable, sample: Discrepancy, start: Array, units: Array) -> None:
    """Raise DataError unless the information has full rank at a random point, as an identified model's has."""
    random, direction = np.random.default_rng(0), None
    for size in (0.15, 0.03, 0.003):
        at = Implied(table, constrained(table, sample, start + size * units * random.uniform(0, 1, start.shape)))
        if np.isfinite(sample.value(at)):
            direction = FreeParameters(table.slots).null_direction(sample.derivatives(at)[1], 1e-12)
            break
    df = degrees_of_freedom(table)
    if direction is None and df >= 0:
        return
    direction = (table.slots >= 0) * 1.0 if direction is None else direction / units
    excess = f" It has {count(-df, 'more parameter')} than the data have moments." if df < 0 else ""
    raise DataError(
        f"The model is not identified: the data cannot settle {moved_by(table, direction)}.{excess} "
        f"{_remedy(table, direction)}"
    )
