"""Recognises a panel: a table with a row for each unit, such as a country, in each period."""

import itertools
from typing import NamedTuple

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.schema import known_values, vocabulary
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.options import LayoutOptions
from loadstone.tables.statistics import sample_of_groups
from loadstone.tables.table import Table

_FEWEST_UNITS, _MOST_CANDIDATES = 3, 8
# Chance must have given this many repeats of a unit in a period, and there may be at most this share of them.
_FEWEST_EXPECTED, _FEWEST_IN_A_GRID, _MOST_OF_EXPECTED, _MOST_OF_ROWS = 12, 2, 0.1, 0.02
_FULL = 0.8  # the share of the pairs of a unit and a period that a grid has


class Panel(NamedTuple):
    units: list[str]  # the columns that each tell the units apart, the best name first
    periods: tuple[str, ...]


def is_year(facts: ColumnFacts) -> bool:
    return facts.is_whole and 1750 <= facts.low <= facts.high <= 2110


def is_period(facts: ColumnFacts) -> bool:
    """Whether a column could say when a row was measured."""
    if facts.kind == "date" or is_year(facts):
        return True
    if facts.kind == "text" and facts.levels and all(known_values.PERIOD.fullmatch(fold(own)) for own in facts.levels):
        return True
    return (facts.is_whole or facts.kind == "text") and bool(vocabulary.PERIOD.fullmatch(facts.words))


def _is_unit(facts: ColumnFacts) -> bool:
    if not _FEWEST_UNITS <= facts.distinct <= facts.known / 1.2 or facts.is_prose or is_period(facts):
        return False
    if facts.kind == "text":
        return True
    is_numbering = facts.distinct >= 10 and facts.high - facts.low + 1 == facts.distinct
    is_named = facts.is_code or vocabulary.ENTITY.search(facts.words) or vocabulary.COUNTRY_CODE.search(facts.words)
    return facts.is_whole and bool(is_named or is_numbering) and not vocabulary.CALENDAR.fullmatch(facts.words)


def _keys(sample: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame([sample[name].alias(str(place)) for place, name in enumerate(names)])


def _chance_of_a_match(keys: pl.DataFrame) -> float:
    counts = keys.group_by(keys.columns).len()["len"].cast(pl.Float64)
    return float((counts * (counts - 1)).sum() / max(len(keys) * (len(keys) - 1), 1))


def _has_one_row_each(sample: pl.DataFrame, unit: str, periods: tuple[str, ...], is_given: bool) -> bool:
    """Whether no unit has two rows in a period, where chance alone would have given many."""
    keys = _keys(sample, (unit, *periods)).drop_nulls()
    n_rows, repeats = len(keys), len(keys) - keys.n_unique()
    if n_rows < 0.9 * len(sample) or repeats > _MOST_OF_ROWS * n_rows:
        return False
    expected = n_rows * (n_rows - 1) / 2 * _chance_of_a_match(keys[:, :1]) * _chance_of_a_match(keys[:, 1:])
    is_grid = n_rows >= _FULL * keys[:, :1].n_unique() * keys[:, 1:].n_unique()
    least = max(_FEWEST_IN_A_GRID if is_grid else _FEWEST_EXPECTED, 0.05 * n_rows)
    return is_given or (expected >= least and repeats <= _MOST_OF_EXPECTED * (expected - least))


def name_rank(facts: ColumnFacts) -> tuple[bool, bool, bool, int, str]:
    """Sorts the columns that tell the same things apart, with names before codes."""
    is_code = facts.kind != "text" or facts.is_letter_code or facts.code_share > 0.5
    is_upper = all(level.isupper() for level in facts.levels)
    return is_code, is_upper, not facts.is_entity_name, -facts.known, facts.words


def _equivalents(table: Table, unit: str, candidates: list[str]) -> list[str]:
    """The columns that tell the units apart as this one does."""
    facts = describe_columns(table)
    alike = [name for name in candidates if abs(facts[name].distinct / facts[unit].distinct - 1) < 0.1]
    sample = sample_of_groups(table, alike, unit, facts[unit].distinct)
    same = [name for name in alike if _keys(sample, (unit, name)).n_unique() <= 1.05 * sample[unit].n_unique()]
    return sorted({unit, *same}, key=lambda name: name_rank(facts[name]))


def find_panel(table: Table, options: LayoutOptions) -> Panel | None:
    if options.declines("time", table):
        return None
    facts, time = describe_columns(table), options.column_named("time", table)
    candidates = [name for name in facts if is_period(facts[name]) and 2 <= facts[name].distinct < facts[name].known]
    candidates = sorted(candidates, key=lambda name: (-facts[name].distinct, fold(name)))[:_MOST_CANDIDATES]
    candidates.sort(key=lambda name: not (is_year(facts[name]) or facts[name].kind == "date"))
    choices = [(time,)] if time else [*((name,) for name in candidates), *itertools.combinations(candidates[:3], 2)]
    if not choices:
        return None
    units = [name for name in facts if name != time and _is_unit(facts[name])]
    chosen = options.column_named("id", table)
    if chosen and chosen != time and not facts[chosen].is_unique:
        tried = [chosen]
    else:
        tried = sorted(units, key=lambda name: (facts[name].kind != "text", -facts[name].distinct, fold(name)))
    for periods, unit in itertools.product(choices, tried[:_MOST_CANDIDATES]):
        n_cells = facts[unit].distinct * pl.Series([facts[name].distinct for name in periods]).product()
        if unit in periods or n_cells < 0.88 * table.n_rows or (not time and n_cells > 50 * table.n_rows):
            continue
        if _has_one_row_each(
            sample_of_groups(table, list(periods), unit, facts[unit].distinct), unit, periods, bool(time)
        ):
            return Panel(_equivalents(table, unit, units), periods)
    if time:
        raise OptionError(
            f"No column has one row for each of its values in each {time!r}, so this is no panel. Name the units with "
            f"{mention('id')}, or narrow the rows to one for each unit and period.",
            "time",
        )
    return None
