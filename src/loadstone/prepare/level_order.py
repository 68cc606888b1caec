"""The order in which a reader expects a category's levels. Models keep them in the order of the alphabet."""

import re

from loadstone.base.words import fold
from loadstone.prepare.variables import Variable
from loadstone.schema.known_values import ORDERED_LEVELS

_NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*\.?\d*(k\b)?|\d+")
_BELOW = re.compile(r"^(<|under|less|below|up to|unter|bis)")


def _band_start(level: str) -> tuple[float, bool] | None:
    match = _NUMBER.search(level)
    if match is None:
        return None
    return float(match[0].rstrip("k").replace(",", "")) * (1000 if match[1] else 1), not _BELOW.match(level)


def display_order(variable: Variable) -> list[int]:
    """The codes of the levels: by the file's own codes, by a known sequence, or by the numbers in them."""
    levels = [fold(level).replace("_", " ") for level in variable.levels]
    labelled = [fold(label).replace("_", " ") for _, label in variable.column.value_labels]
    for sequence in (labelled, *ORDERED_LEVELS):
        if sum(level in sequence for level in levels) > max(len(levels) / 2, 1):
            places = {level: place for place, level in enumerate(sequence)}
            return sorted(range(len(levels)), key=lambda code: places.get(levels[code], len(places)))
    starts = list(map(_band_start, levels))
    if sum(start is not None for start in starts) >= 0.7 * len(levels):
        return sorted(range(len(levels)), key=lambda code: starts[code] or (float("inf"), True))
    return list(range(len(levels)))
