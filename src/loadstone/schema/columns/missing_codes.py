"""Numbers such as 99 or -999 that stand for "no answer", and the rating scales that they lie outside."""

from collections import Counter

import numpy as np
import polars as pl

from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts
from loadstone.schema.columns.scale_ends import (
    HIGHEST,
    LOWEST,
    WIDEST,
    RatingScale,
    declined_codes,
    labelled_ends,
    responses,
    without_end_codes,
)
from loadstone.tables.durations import SECONDS
from loadstone.tables.table import Column, Table

_LONG_CODES = (-99999, -9999, -999, -99, -98, -97, -88, -77, -66, 66, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9998,
               9999, 99999, 999999, 9999999, 99999999)  # fmt: skip
_SHORT_CODES = (-9, -8, -7, -1, 8, 9)
_MOST_LEVELS = 18
_TYPO_SHARE = 0.01  # values as rare as this may be typing errors
_MOST_SKIPPED = 0.15  # the share of an item's answers that an end may have, and still be a code
_COMMON_SHARE = 0.1
_DEAREST = 12  # times the next highest price, as a year's plan is to a month's
FEWEST_ITEMS = 3


def codes_outside(scale: RatingScale) -> tuple[float, ...]:
    """The usual codes that no answer on this scale could be mistaken for."""
    return tuple(float(code) for code in _SHORT_CODES + _LONG_CODES if not scale[0] - 1 <= code <= scale[1] + 1)


def _answer_range(value_counts: pl.DataFrame) -> RatingScale | None:
    """The range of a column of ratings, apart from codes beyond a break, typos, and gaps filled with a mean."""
    counts = dict(value_counts.rows())
    whole = [int(level) for level in counts if level % 1 == 0]
    total = sum(counts.values())
    if len(counts) - len(whole) > 1 or len(whole) < 2:
        return None
    runs = [run.tolist() for run in np.split(whole, np.flatnonzero(np.diff(whole) > 1) + 1)]
    real = [level for run in runs if not set(run) <= {*_SHORT_CODES, *_LONG_CODES} for level in run]
    answers = [level for level in real if LOWEST <= level <= HIGHEST]
    strays = sum(counts[level] for level in real if level not in answers)
    most_strays = max(_TYPO_SHARE * total, 1 if total > 30 else 0)
    fits = len(answers) > 1 and answers[-1] - answers[0] <= WIDEST and strays <= most_strays
    return (answers[0], answers[-1]) if fits else None


def rating_ranges(table: Table, facts: dict[str, ColumnFacts]) -> dict[str, RatingScale]:
    """The range of every column that could hold ratings."""
    few = (name for name, column in facts.items() if column.kind == "number" and column.distinct <= _MOST_LEVELS)
    return {name: answered for name in few if (answered := _answer_range(table.value_counts(name)))}


def shared_scales(ranges: dict[str, RatingScale]) -> dict[str, RatingScale]:
    """For each column that fits one, the narrowest range that several columns share."""
    shared = (scale for scale, n in Counter(ranges.values()).items() if n >= FEWEST_ITEMS)
    common = sorted(shared, key=lambda scale: (scale[1] - scale[0], scale))
    fitting = {
        name: [s for s in common if s[0] <= answered[0] and answered[1] <= s[1]] for name, answered in ranges.items()
    }
    return {name: scales[0] for name, scales in fitting.items() if scales}


def item_scales(table: Table, facts: dict[str, ColumnFacts]) -> dict[str, RatingScale]:
    """The scale that each rating item was answered on, judging by the items around it."""
    ranges = {name: (min(low, 1), high) for name, (low, high) in rating_ranges(table, facts).items()}
    scales = shared_scales(ranges)
    for name in sorted(ranges.keys() - scales.keys()):
        values, counts = (column.to_numpy() for column in table.value_counts(name))
        counts = np.where(np.isin(values, codes_outside(ranges[name])), 0, counts)
        outside = (
            (int(counts[(values < low) | (values > high)].sum()), (low, high)) for low, high in set(scales.values())
        )
        n_outside, nearest = min(outside, default=(counts.sum(), ranges[name]))
        scales[name] = nearest if n_outside <= max(1, _TYPO_SHARE * counts.sum()) else ranges[name]
    return scales


def _isolated_codes(table: Table, name: str, facts: ColumnFacts) -> tuple[float, ...]:
    """The usual codes that occur more than once, and lie far from a column's other values, unless they are prices."""
    value_counts, known = table.value_counts(name), facts.known
    values = value_counts["value"].cast(pl.Float64)
    is_code = values.is_in([float(code) for code in (*_LONG_CODES, -9, -1)])
    rest, counts = values.filter(~is_code).to_numpy(), value_counts.with_columns(values).filter(is_code).rows()
    if sum(n for _, n in counts) > known / 2 or not len(rest):
        return ()
    low, high = rest.min(), rest.max()
    reach = 2 * (high - low)
    # Among amounts that are never negative, a negative code needs no distance to give it away.
    is_amount = low > 0 or (low == 0 and high > 20)
    is_priced = bool(vocabulary.CHARGE.search(facts.words)) or table.columns[name].unit not in ("", "%", SECONDS)
    # A short list of values far apart, unlike a scale or a count.
    is_list = len(rest) <= _MOST_LEVELS and len(rest) < (high - low) / 2

    def is_price(code: float, n: int) -> bool:
        is_like_the_rest = (
            is_priced or np.mean(np.floor(rest) % 10 == 9) > 0.5 or (is_list and n > _COMMON_SHARE * known)
        )
        return bool(0 < code <= _DEAREST * high and is_like_the_rest)

    far = ((code, n) for code, n in counts if not low - reach <= code <= high + reach or (code < 0 and is_amount))
    return tuple(code for code, n in far if n > 1 and not is_price(code, n))


def _end_codes(table: Table, ranges: dict[str, RatingScale]) -> dict[str, set[float]]:
    """The codes that adjoin a scale, for each item: a rare 0 below 1, or a rare 8 or 9 above 7."""

    def is_rare(name: str, ends: set[int]) -> bool:
        counts = dict(table.value_counts(name).rows())
        return sum(counts.get(end, 0) for end in ends) <= _MOST_SKIPPED * sum(counts.values())

    batteries: dict[int, list[str]] = {}
    for name, (low, high) in ranges.items():
        if low in (0, 1) and high > 2:
            batteries.setdefault(high, []).append(name)
    codes: dict[str, set[float]] = {}
    for high, names in batteries.items():
        low = min(ranges[name][0] for name in names)
        ends = {0, 8, 9}.intersection(range(low, high + 1) if high in (8, 9) else [low])
        items = [name for name in names if ends and is_rare(name, ends - {8, 9} or ends)]
        if len(items) >= FEWEST_ITEMS:
            real = without_end_codes(responses(table, dict.fromkeys(items, (low, high)))[0], (low, high))
            codes |= {name: {float(end) for end in ends if not real[0] <= end <= real[1]} for name in items}
    return codes


def missing_codes(table: Table, facts: dict[str, ColumnFacts]) -> dict[str, tuple[float, ...]]:
    """The values to treat as gaps in each of these number columns."""
    # Counts also start at 0 and share small ranges, but a 9 among them is a real 9.
    ranges = rating_ranges(table, facts)
    scales = shared_scales(ranges)
    codes = {
        name: tuple(c for c in codes_outside(scale) if scale[0] or c not in (8, 9)) for name, scale in scales.items()
    }
    ends = {*_LONG_CODES, -9, -1}
    suspects = (
        n for n, column in facts.items() if n not in codes and column.distinct > 3 and {column.low, column.high} & ends
    )
    codes |= {name: _isolated_codes(table, name, facts[name]) for name in suspects}
    adjoining = _end_codes(table, ranges)
    return {name: _as_labelled((*codes.get(name, ()), *adjoining.get(name, ())), table.columns[name]) for name in facts}


def _as_labelled(guessed: tuple[float, ...], column: Column) -> tuple[float, ...]:
    """The codes, less any that the file labels as an answer, and with those that it labels as none."""
    low, high = labelled_ends(column) or (np.inf, -np.inf)
    declined = sorted(code for code in declined_codes(column) if not column.is_declared_missing(code))
    return tuple(dict.fromkeys([*(code for code in guessed if not low <= code <= high), *declined]))
