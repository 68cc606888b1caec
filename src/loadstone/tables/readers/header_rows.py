"""Headers of several rows: names, with bands above them or units and years below."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from loadstone.tables.name_hints import ABOUT_COLUMNS
from loadstone.tables.readers.grid import SAMPLE_ROWS, YEAR, Grid, figure_columns, is_figure, is_gap, is_word, stripped
from loadstone.tables.readers.subheader import UNIT

MOST_ROWS = 3  # on either side of the row that was taken for the header
_PERIOD = re.compile(rf"{YEAR.pattern}(\s?[-–/]\s?(\d\d){{1,2}})?")
_NEAR_A_YEAR = re.compile(r"[123][.,]?\d{3}([.,]\d+)?")

Layer = list[str]


@dataclass(frozen=True, kw_only=True)
class Header:
    """The positions that a header spans, and what it says of each column."""

    start: int
    stop: int
    names: list[str]
    labels: list[str]


def tall_header(sheet: Grid, at: int, *, has_names: bool, may_look_up: bool) -> Header | None:
    """The header around the row `at`, if its figures have more than one row above them."""
    head = sheet[: at + SAMPLE_ROWS]
    rows, numbers = [[" ".join(cell.split()) for cell in stripped(row)] for row in head.cells.rows()], head.numbers
    data = rows[min(at + MOST_ROWS, len(rows) - 1) :]
    measures = figure_columns([tuple(row) for row in data])
    if not measures or len(rows) < at + 2:
        return None
    labelled = [i for i in range(len(data[0])) if sum(bool(row[i]) for row in data) > 0.8 * len(data)]
    stubs = [i for i in labelled if i not in measures]

    def describes(position: int) -> bool:
        cells = [rows[position][i] for i in measures if not is_gap(rows[position][i])]
        is_title = rows[position][0] and not any(rows[position][1:])
        return bool(cells) and not is_title and all(is_word(cell) or _PERIOD.fullmatch(cell) for cell in cells)

    def continues(position: int) -> bool:
        """Whether a row is more of the header above it, and not a first row of data."""
        row, above = rows[position], rows[position - 1]
        # Row labels are named once, in any row of the header.
        has_no_label = bool(stubs) and not any(row[i] and above[i] for i in stubs)
        is_unlabelled = has_no_label and not any(row[i] for i in stubs)
        given = [i for i in measures if not is_gap(row[i])]
        if any(ABOUT_COLUMNS.fullmatch(row[i]) for i in stubs):
            return True
        if periods := [i for i in given if _PERIOD.fullmatch(row[i])]:
            unlike = [i for i in periods if not any(_is_like_a_year(other[i]) for other in data)]
            return len(unlike) > 1 or (is_unlabelled and (bool(unlike) or len(periods) > 1))
        return (has_no_label and (len(given) > 1 or is_unlabelled)) or all(UNIT.fullmatch(row[i]) for i in given)

    stop = at + 1 if has_names or (describes(at) and at > 0 and continues(at)) else at
    while at < stop < min(at + 1 + MOST_ROWS, len(rows) - 1) and describes(stop) and continues(stop):
        stop += 1
    start = at
    while may_look_up and start > max(0, at - MOST_ROWS) and numbers[start - 1] == numbers[start] - 1:
        if not describes(start - 1):
            break
        start -= 1
    if stop - start < 2 and (has_names or stop == start):
        return None
    layers = rows[start:stop]
    measures = [i for i in measures if any(layer[i] for layer in layers)]
    located = at - start if has_names else 0
    main = _naming_layer(layers, located, measures)
    if has_names and main == located and stop == at + 1 and all(layers[main][i] for i in labelled):
        return None  # what stands above is only a title
    first = 0 if main is None else min(main, located)
    names, labels = _named(layers[first:], None if main is None else main - first, measures)
    return Header(start=start + first, stop=stop, names=names, labels=labels)


def _is_like_a_year(cell: str) -> bool:
    return bool(_NEAR_A_YEAR.fullmatch(cell) or _PERIOD.fullmatch(cell))


def _naming_layer(layers: Sequence[Layer], located: int, measures: Sequence[int]) -> int | None:
    """The row that gives every column of figures a name of its own, if one does. Words come before units and years."""
    order = sorted(range(len(layers)), key=lambda position: (abs(position - located), position))
    names = {position: [layers[position][i] for i in measures if layers[position][i]] for position in order}
    most = max(map(len, names.values()))
    # One fewer, for a rank or code at the left whose name is in another row.
    fewest = most - (most > 2 and sum(bool(layer[measures[0]]) for layer in layers) == 1)
    distinct = [position for position in order if len(set(names[position])) == len(names[position]) >= fewest]

    def is_worded(position: int) -> bool:
        return sum(is_figure(name) or bool(UNIT.fullmatch(name)) for name in names[position]) < len(names[position]) / 3

    return next(filter(is_worded, distinct), next(iter(distinct), None))


def _named(layers: Sequence[Layer], main: int | None, measures: Sequence[int]) -> tuple[list[str], list[str]]:
    """Each column's name and label. Without a `main` row, a name joins the bands above it."""
    if main is None:
        layers = [*(_spread(layer, measures) for layer in layers[:-1]), layers[-1]]
    names, labels = [], []
    for position, column in enumerate(zip(*layers, strict=True)):
        parts = list(dict.fromkeys(filter(None, column)))
        if main is not None:
            is_mark = not any(len(part) > 1 for part in parts)
            name = column[main] or ("" if is_mark else parts[0])
        elif position in measures:
            name = " ".join(part for part in parts if not part.startswith("(")) or " ".join(parts)
        else:
            name = parts[-1] if parts else ""
        details = [part.strip("()[]") for part in parts if part not in name]
        names.append(name)
        labels.append(f"{name} ({', '.join(details)})" if name and details else "")
    return names, labels


def _spread(band: Layer, measures: Sequence[int]) -> Layer:
    """A row of bands, with each repeated over the columns of figures to its right."""
    spread = band.copy()
    for left, position in pairwise(measures):
        spread[position] = spread[position] or spread[left]
    return spread
