"""Each row's main reasons, in words: the columns that move its prediction most."""

import numpy as np
import polars as pl

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array, row_slices
from loadstone.prepare.records import Records
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline
from loadstone.studies.predict.methods.terms import Sum
from loadstone.studies.predict.target import Target

_MOST_REASONS, _LEAST_SHARE = 3, 0.1  # of the first reason's weight
_BLOCK_CELLS = 2_000_000


def _states(variable: Variable, baseline: Baseline, values: Array) -> tuple[list[str], Array]:
    """The phrases that a value can have, and each row's among them."""
    label = shortened(variable.label, 40)
    if variable.role == "category":
        phrases = [f"{label} is {shortened(level, 30)}" for level in (*variable.levels, "new")]
        codes = np.where(values >= 0, values, len(variable.levels))
    elif set(baseline.edges) <= {0, 1} and baseline.magnitudes[-1:] in ((), (1,)) and variable.role == "number":
        phrases, codes = [f"{label} is 0", f"{label} is not 0"], values != 0
    else:
        phrases = [f"{word} {label}" for word in ("low", "typical", "high")]
        low, high = np.quantile(baseline.edges or [0], [0.375, 0.625])
        codes = 1 + (values > high).astype(np.intp) - (values < low)
    return [*phrases, f"no {label}"], np.where(np.isnan(values), len(phrases), codes).astype(np.intp)


def _effects(model: Sum, target: Target, names: list[str], records: Records, classes: Array) -> Array:
    """Rows x variables: the push towards the class of interest, the predicted class, or a higher number."""
    contributions = model.contributions(model.matrix(records), names)
    if contributions.shape[2] == 1:
        return contributions[:, :, 0] * (-1 if target.is_binary and target.positive == 0 else 1)
    return contributions[np.arange(len(records)), :, classes] - contributions.mean(axis=2)


def reasons(
    model: Sum, target: Target, baselines: dict[str, Baseline], records: Records, predicted: Array
) -> pl.Series:
    """Up to three for each row, the strongest first, each marked + or -."""
    variables = sorted(model.terms[0].variables, key=lambda variable: variable.name)
    names, parts = [variable.name for variable in variables], []
    for span in row_slices(len(records), max(_BLOCK_CELLS // (len(model.owners) * model.terms[0].n_scores), 100)):
        own = records.take(span)
        effects = _effects(model, target, names, own, predicted[span]).round(9)
        states = [_states(variable, baselines[variable.name], own.values[variable.name]) for variable in variables]
        starts = np.cumsum([0, *(len(phrases) for phrases, _ in states)])[:-1]
        words = pl.Series([f"{phrase} ({sign})" for phrases, _ in states for phrase in phrases for sign in "-+"])
        codes = 2 * (np.column_stack([codes for _, codes in states]) + starts) + (effects > 0)
        order = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_MOST_REASONS]
        sizes, chosen = (np.take_along_axis(values, order, axis=1) for values in (np.abs(effects), codes))
        is_slight = sizes <= _LEAST_SHARE * sizes[:, :1]
        slots = [
            words.gather(chosen[:, slot]).set(pl.Series(is_slight[:, slot]), None) for slot in range(order.shape[1])
        ]
        parts.append(pl.select(pl.concat_str(slots, separator="; ", ignore_nulls=True)).to_series())
    return pl.concat(parts).alias("reasons")
