"""Recognises the number columns of a table of countries or firms that are not indicators."""

import itertools

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.schema.columns.roles import IDENTIFIER, Roles
from loadstone.schema.reshaping.long_tables import period_columns
from loadstone.tables.statistics import sample_of_groups
from loadstone.tables.table import Table

IS_SUMMARY = "it looks like a summary of the other columns"
_IS_ERROR, IS_RANK, _IS_COUNT = "it gives the error of a score", "it ranks another column", "it counts the sources"
_IS_COPY, _IS_REMAINDER = "it repeats another column on another scale", "it is the unexplained part of a score"
_MOST_COLUMNS, _MOST_UNITS, _MOST_ROWS, _FEWEST_ROWS = 300, 5_000, 5_000, 8
_ROUNDING = 0.03  # of a column's interquartile range


def _correlation(a: Array, b: Array) -> float:
    both = ~np.isnan(a + b)
    is_defined = both.sum() >= _FEWEST_ROWS and np.ptp(a[both]) > 0 and np.ptp(b[both]) > 0
    return float(np.corrcoef(a[both], b[both])[0, 1]) if is_defined else 0.0


def _intervals(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> tuple[list[str], set[str]]:
    """The columns that are the ends of an interval or its standard error, and the scores that they belong to."""
    names, parts, scores = list(values), [], set()
    for place, (first, second) in enumerate(itertools.pairwise(names)):
        width, middle = np.abs(values[first] - values[second]), (values[first] + values[second]) / 2
        known = ~np.isnan(width)
        if known.sum() < _FEWEST_ROWS:
            continue
        near = [name for name in names[max(place - 5, 0) : place + 6] if name not in (first, second)]
        errors = [
            name
            for name in near
            if _correlation(values[name], width) > 0.99
            and 2 < np.nanmedian(width / np.maximum(values[name], 1e-300)) < 6
        ]
        is_named = all(vocabulary.BOUND.search(facts[name].words) for name in (first, second))
        within = [name for name in near if (np.abs(values[name] - middle) <= 0.501 * width)[known].mean() > 0.95]
        if within and (errors or is_named):
            parts += [first, second, *errors]
            scores.add(min(within, key=lambda name: np.nanmean(np.abs(values[name] - middle))))
    return parts, scores


def _ranks(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns that run from 1 in the order of another."""
    ranks = [
        n for n in values if facts[n].is_whole and facts[n].low == 1 and 0.8 < facts[n].high / facts[n].known < 1.2
    ]
    orders = {name: pl.Series(own, nan_to_null=True).rank().to_numpy() for name, own in values.items() if ranks}
    return [
        rank
        for rank in ranks
        if any(abs(_correlation(orders[rank], own)) > 0.995 for name, own in orders.items() if name not in ranks)
    ]


def _percentiles(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns that are named as ranks and follow the order of another: loosely, as each period has its own."""
    named = [name for name in values if vocabulary.RANK.search(facts[name].words) and facts[name].low >= 0]
    orders = {name: pl.Series(own, nan_to_null=True).rank().to_numpy() for name, own in values.items() if named}
    others = [own for name, own in orders.items() if name not in named]
    return [name for name in named if any(abs(_correlation(orders[name], own)) > 0.98 for own in others)]


def _is_rescaled(a: Array, b: Array) -> bool:
    """Whether two columns lie on a line but for rounding. Sizes, such as of men and women, only correlate."""
    known = ~np.isnan(a)
    if (known & np.isnan(b)).any() or abs(_correlation(a, b)) < 0.9995:
        return False
    a, b = a[known], b[known] - b[known].mean()
    residuals = a - a.mean() - b * (a @ b) / (b @ b)
    return bool(np.abs(residuals).max() <= _ROUNDING * np.ptp(np.percentile(a, [25, 75])))


def _copies(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns that are an earlier one on another scale."""
    names = [name for name in values if facts[name].distinct >= _FEWEST_ROWS]
    if len(names) < 2:
        return []
    # One product finds the few pairs that are worth a close look.
    centred = np.nan_to_num([values[name] - np.nanmean(values[name]) for name in names])
    products = np.abs(centred @ centred.T)
    lengths = np.sqrt(np.diag(products))
    pairs = np.argwhere(np.tril(products > 0.99 * np.outer(lengths, lengths), -1))
    return [names[later] for later, first in pairs if _is_rescaled(values[names[later]], values[names[first]])]


def _remainders(values: dict[str, Array], parts: list[str], scores: set[str]) -> list[str]:
    """The columns that make up the difference between a score and the sum of its parts."""
    explained = np.sum([values[name] for name in set(parts)], axis=0)
    rests = [values[score] - explained for score in scores if len(parts) > 1]
    return [name for name, own in values.items() if name not in parts and any(_is_rescaled(own, r) for r in rests)]


def _source_counts(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns that say how many of the others a row has."""
    n_known = np.sum([~np.isnan(own) for own in values.values()], axis=0)
    return [
        name
        for name, own in values.items()
        if facts[name].is_whole and (vocabulary.SOURCE_COUNT.search(facts[name].words) or _is_offset(own, n_known))
    ]


def _is_offset(a: Array, b: Array) -> bool:
    return bool(np.ptp(b) > 0 and np.ptp(a - b) == 0)


def _composites(values: dict[str, Array], facts: dict[str, ColumnFacts]) -> list[str]:
    """The columns that are the mean or the sum of the others, or that are named as a score and follow it closely."""
    matrix = np.column_stack(list(values.values()))
    totals, counts, found = np.nansum(matrix, axis=1), (~np.isnan(matrix)).sum(axis=1), []
    for name, own in values.items():
        rest, known = totals - own, ~np.isnan(own) & (counts > 1)
        mean = rest / np.maximum(counts - 1, 1)
        if known.sum() < _FEWEST_ROWS:
            continue
        is_equal = any(np.abs(own - other)[known].max() <= 0.015 * np.ptp(own[known]) for other in (rest, mean))
        if is_equal or (vocabulary.MAY_BE_COMPOSITE.search(facts[name].words) and _correlation(own, mean) > 0.97):
            found.append(name)
    return found if len(found) == 1 else []


def derived_columns(table: Table, facts: dict[str, ColumnFacts], unit: str) -> dict[str, str]:
    """The columns that a publisher worked out from the others, each with the reason for leaving it out."""
    periods = period_columns(table)
    names = [n for n, own in facts.items() if own.kind == "number" and own.distinct > 1 and n not in (unit, *periods)]
    if not 4 <= len(names) <= _MOST_COLUMNS or table.n_rows < _FEWEST_ROWS or facts[unit].distinct > _MOST_UNITS:
        return {}
    sample = sample_of_groups(table, names, unit, facts[unit].distinct)
    if len(sample) > _MOST_ROWS:
        sample = sample.sample(_MOST_ROWS, seed=0)
    values = {name: sample[name].cast(pl.Float64).to_numpy() for name in names if sample[name].count()}
    if not values:
        return {}
    parts, scores = _intervals(values, facts)
    errors = [name for name in names if vocabulary.STANDARD_ERROR.search(facts[name].words) and facts[name].low >= 0]
    if not parts and len(errors) > 1:  # SE may be short for anything
        errors = [name for name in errors if vocabulary.ERROR_IN_FULL.search(facts[name].words)]
    reasons = dict.fromkeys(_percentiles(values, facts), IS_RANK) | dict.fromkeys([*parts, *errors], _IS_ERROR)
    reasons |= dict.fromkeys(_ranks(values, facts), IS_RANK) | dict.fromkeys(_source_counts(values, facts), _IS_COUNT)
    rest = {name: own for name, own in values.items() if name not in reasons}
    copies = _copies(rest, facts)
    reasons |= dict.fromkeys(copies, _IS_COPY) | dict.fromkeys(
        _remainders(rest, copies, scores & {*rest}), _IS_REMAINDER
    )
    rest = {name: own for name, own in rest.items() if name not in reasons}
    if len(rest) > 3:
        # Where only one column has an interval, the others are what it was made from.
        reasons |= dict.fromkeys(scores if len(scores) == 1 else _composites(rest, facts), IS_SUMMARY)
    return reasons if len(names) - len(reasons) >= 2 else {}


def why_not_an_indicator(roles: Roles, name: str) -> str | None:
    """The reason in its name to leave a number column out of an index, if there is one."""
    facts = roles.facts[name]
    if vocabulary.YEAR.search(facts.words) and facts.is_whole and (facts.low > 1900 or facts.repeats):
        return "it dates the rows"
    if vocabulary.COUNTRY_CODE.search(facts.words) and facts.is_whole:
        return IDENTIFIER
    return IS_SUMMARY if vocabulary.COMPOSITE.search(facts.words) and len(roles.used) > 2 else None
