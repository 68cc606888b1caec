"""Recognises a long table, as statistical offices export them: a row for each series of each unit."""

from dataclasses import replace

import numpy as np
import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.schema import known_values, vocabulary
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.detection.panels import is_period, name_rank
from loadstone.schema.options import LayoutOptions
from loadstone.schema.reshaping.long_tables import LongTable, period_columns
from loadstone.tables.raw import free_name
from loadstone.tables.statistics import sample_of_groups
from loadstone.tables.table import Table

_FEWEST_UNITS, _MOST_SERIES, _MOST_KEYS = 4, 2_000, 30
_LEAST_FILLED = 0.2  # of the pairs of a unit and a series
_UNLIKE_SCALES = 0.5  # the share of the variance in the values' magnitudes that lies between series


def _value_column(facts: dict[str, ColumnFacts], excluded: list[str]) -> str | None:
    """The only number that is measured, or the one that is called the value if the others only qualify it."""
    numbers = [
        name
        for name, column in facts.items()
        if column.kind == "number" and column.distinct > 2 and not is_period(column) and name not in excluded
    ]
    qualifiers = (vocabulary.PART_OF_A_NUMBER.fullmatch, vocabulary.BOUND.search, vocabulary.STANDARD_ERROR.search)
    measured = [n for n in numbers if not facts[n].is_code and not any(test(facts[n].words) for test in qualifiers)]
    named = [name for name in measured if vocabulary.VALUE.fullmatch(facts[name].words)]
    if len(named) == 1 and all(facts[name].is_whole and facts[name].repeats for name in measured if name not in named):
        return named[0]
    return measured[0] if len(measured) == 1 else None


def _n_distinct(sample: pl.DataFrame, *names: str | None) -> int:
    return pl.DataFrame([sample[name] for name in dict.fromkeys(names) if name]).n_unique()


def _follows(sample: pl.DataFrame, name: str, *keys: str | None) -> bool:
    """Whether the keys settle a column's value."""
    return _n_distinct(sample, name, *keys) == _n_distinct(sample, *keys)


def _unit(facts: dict[str, ColumnFacts], keys: list[str]) -> str | None:
    def rank(name: str) -> tuple[object, ...]:
        column = facts[name]
        is_named = vocabulary.ENTITY.search(column.words) or vocabulary.PLACE.search(column.words)
        is_series = vocabulary.SERIES.fullmatch(column.words)
        return not column.holds_countries, bool(is_series), not is_named, -column.distinct, name_rank(column)

    return min((name for name in keys if facts[name].distinct >= _FEWEST_UNITS), key=rank, default=None)


def _scale_share(levels: pl.Series, values: pl.Series) -> float:
    """The share of the variance in the values' orders of magnitude that lies between levels."""
    frame = pl.DataFrame({"level": levels, "size": values.cast(pl.Float64).abs().log()})
    frame = frame.filter(pl.col("size").is_finite()).with_columns(mean=pl.col("size").mean().over("level"))
    total = np.var(frame["size"].to_numpy()) if len(frame) else 0
    return float(np.var(frame["mean"].to_numpy()) / total) if total else 0.0


def _total_level(values: pl.Series) -> str | None:
    """The level that stands for all the others, which may be a blank."""
    totals = [
        own for own in values.drop_nulls().unique().cast(pl.String) if known_values.TOTAL_LEVEL.fullmatch(fold(own))
    ]
    return min(totals, key=lambda level: (len(level), level), default="" if values.null_count() else None)


def _series(facts: dict[str, ColumnFacts], sample: pl.DataFrame, keys: list[str], value: str) -> tuple[str, bool]:
    """The likeliest column of series, and whether there is evidence that its levels are different measures."""
    shares = {name: _scale_share(sample[name], sample[value]) for name in keys}
    is_named = {name: bool(vocabulary.SERIES.fullmatch(facts[name].words)) for name in keys}
    best = min(keys, key=lambda n: (not is_named[n], -round(shares[n], 2), -facts[n].distinct, name_rank(facts[n])))
    same = [name for name in keys if _follows(sample, name, best) and _follows(sample, best, name)]
    is_evident = is_named[best] or (shares[best] > _UNLIKE_SCALES and _total_level(sample[best]) is None)
    return min(same, key=lambda name: name_rank(facts[name])), is_evident


def _breakdowns(sample: pl.DataFrame, known: list[str | None], keys: list[str]) -> dict[str, str | None]:
    """The further columns that it takes to tell the rows apart, those with a total first."""
    totals, chosen = {name: _total_level(sample[name]) for name in keys}, dict[str, str | None]()
    for name in sorted(
        keys, key=lambda name: (not totals[name], sample[name].null_count(), -len(totals[name] or ""), fold(name))
    ):
        if not _follows(sample, name, *known, *chosen):
            chosen[name] = totals[name]
    return chosen


def find_long_table(table: Table, options: LayoutOptions) -> LongTable | None:
    """How the table is made wide, or None if it is not a long table."""
    if options.declines("series", table):
        return None
    facts, given = describe_columns(table), options.column_named("series", table)
    excluded, across = table.require(options.exclude, "exclude"), period_columns(table)
    is_across = any(facts[name].kind == "number" for name in across)
    value = max(across, key=lambda name: facts[name].known) if is_across else _value_column(facts, excluded)
    periods = [name for name in facts if name != value and name not in across and is_period(facts[name])]
    period = None if is_across else options.column_named("time", table)
    if not is_across and not options.time:
        period = min(periods, key=lambda name: (-facts[name].distinct, fold(name)), default=None)
    keys = [
        name
        for name, column in facts.items()
        if name not in (value, period, *across, *periods)
        and column.distinct + (column.known < column.rows) >= 2
        and column.distinct <= column.rows / 1.5
        and (column.kind == "text" or (column.is_whole and column.is_code) or name == given)
    ][:_MOST_KEYS]
    unit = options.column_named("id", table) or _unit(facts, [name for name in keys if name != given])
    layout = None
    if value and unit and len(keys) > 1:
        sample = sample_of_groups(table, [*keys, value, *filter(None, [period])], unit, facts[unit].distinct)
        layout = _layout(facts, sample, keys, unit=unit, value=value, period=period, series=given)
    if layout and is_across:
        name = free_name("year" if all(map(str.isdecimal, across.values())) else "period", set(map(fold, facts)))
        return replace(layout, value=None, period=name if len(across) > 1 else None)
    if layout is None and given:
        raise OptionError(
            f"To make columns of {given!r}, the table needs a column of units, and either one column of values or a "
            f"column for each year. Name the units with {mention('id')}, and {mention('exclude')} any other numbers.",
            "series",
        )
    return layout


def _layout(
    facts: dict[str, ColumnFacts],
    sample: pl.DataFrame,
    keys: list[str],
    *,
    unit: str,
    value: str,
    period: str | None,
    series: str | None,
) -> LongTable | None:
    of_units = [name for name in keys if name != unit and _follows(sample, name, unit)]
    # A flag says something of one value, and tells no rows apart that are not apart already.
    crossed = [name for name in keys if name not in (unit, *of_units) and not _follows(sample, name, unit, period)]
    named = [n for n in crossed if facts[n].known > 0.9 * facts[n].rows and 2 <= facts[n].distinct <= _MOST_SERIES]
    if not named and not series:
        return None
    is_given = series is not None
    series, is_evident = (series, True) if series else _series(facts, sample, named, value)
    breakdowns = _breakdowns(sample, [unit, series, period], [name for name in crossed if name != series])
    filled = _n_distinct(sample, unit, series) / (_n_distinct(sample, unit) * _n_distinct(sample, series))
    is_keyed = _n_distinct(sample, unit, series, period, *breakdowns) > 0.98 * len(sample)
    is_published = bool(
        vocabulary.VALUE.fullmatch(facts[value].words) or known_values.PERIOD.fullmatch(facts[value].words)
    )
    if not is_evident and not (is_published or facts[unit].holds_countries):
        return None
    if not is_given and not (
        is_keyed and filled >= _LEAST_FILLED and (is_published or facts[unit].holds_countries or not breakdowns)
    ):
        return None
    same = [name for name in (unit, *of_units) if _follows(sample, unit, name)]
    name = min(same, key=lambda name: name_rank(facts[name]))
    others = tuple(other for other in facts if other in (unit, *of_units) and other != name)
    return LongTable(unit=name, series=series, value=value, period=period, of_units=others, breakdowns=breakdowns)
