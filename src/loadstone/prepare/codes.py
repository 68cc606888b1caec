"""Numbers such as 99 or -999 that stand for "no answer", and the rating scales that they lie outside."""

from collections import Counter

import numpy as np
import polars as pl

from loadstone.prepare.clues import Clues
from loadstone.tables.table import Table

Scale = tuple[int, int]

_LONG_CODES = (-99999, -9999, -999, -99, -98, -97, -88, -77, -66, 66, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9998,
               9999, 99999, 999999, 9999999, 99999999)  # fmt: skip
_SHORT_CODES = (-9, -8, -7, -1, 8, 9)
_WIDEST_SCALE = 10
FEWEST_ITEMS = 3


def codes_outside(scale: Scale) -> tuple[float, ...]:
    """The usual codes that no answer on this scale could be mistaken for."""
    return tuple(float(code) for code in _SHORT_CODES + _LONG_CODES if not scale[0] - 1 <= code <= scale[1] + 1)


def _core(levels: list[int]) -> Scale | None:
    """The range of a column of ratings, once any codes beyond a break in its values are set aside."""
    runs = np.split(levels, np.flatnonzero(np.diff(levels) > 1) + 1)
    answers = [int(v) for run in runs if not set(run) <= {*_SHORT_CODES, *_LONG_CODES} for v in run]
    fits = len(answers) > 1 and answers[-1] - answers[0] <= _WIDEST_SCALE and answers[0] >= -5 and answers[-1] <= 11
    return (answers[0], answers[-1]) if fits else None


def rating_ranges(table: Table, clues: dict[str, Clues]) -> dict[str, Scale]:
    """The range of every column that could hold ratings."""
    few = (name for name, about in clues.items() if about.is_whole and about.distinct <= _WIDEST_SCALE + 5)
    return {name: core for name in few if (core := _core(sorted(table.values(name).drop_nulls().unique())))}


def shared_scales(ranges: dict[str, Scale]) -> dict[str, Scale]:
    """For each column that fits one, the narrowest range that several columns share."""
    common = sorted(
        (s for s, n in Counter(ranges.values()).items() if n >= FEWEST_ITEMS), key=lambda s: (s[1] - s[0], s)
    )
    fitting = {name: [s for s in common if s[0] <= own[0] and own[1] <= s[1]] for name, own in ranges.items()}
    return {name: scales[0] for name, scales in fitting.items() if scales}


def _isolated_codes(values: pl.Series) -> tuple[float, ...]:
    values = values.drop_nulls().cast(pl.Float64)
    is_code = values.is_in([float(code) for code in (*_LONG_CODES, -9, -1)])
    rest = values.filter(~is_code).to_numpy()
    if len(rest) < len(values) / 2 or not len(rest):
        return ()
    low, high = rest.min(), rest.max()
    reach = 2 * (high - low)
    # Among amounts that are never negative, a negative code needs no distance to give it away.
    is_amount = low > 0 or (low == 0 and high > 20)
    counts = values.filter(is_code).rename("code").value_counts().sort("code").rows()
    return tuple(
        code for code, n in counts if n > 1 and (not low - reach <= code <= high + reach or (code < 0 and is_amount))
    )


def missing_codes(table: Table, clues: dict[str, Clues]) -> dict[str, tuple[float, ...]]:
    """The values to treat as gaps in each of these number columns."""
    codes = {name: codes_outside(scale) for name, scale in shared_scales(rating_ranges(table, clues)).items()}
    ends = {*_LONG_CODES, -9, -1}
    suspects = (
        n for n, about in clues.items() if n not in codes and about.distinct > 3 and {about.low, about.high} & ends
    )
    return codes | {name: _isolated_codes(table.values(name)) for name in suspects}
