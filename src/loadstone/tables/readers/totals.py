"""Skips totals and subtotals, above or below their rows and under any label or none."""

import operator
import re
from functools import reduce

import polars as pl

from loadstone.base.words import quoted, shortened
from loadstone.tables.check_types import KEEP_TOTALS
from loadstone.tables.name_hints import TOTAL_WORDS
from loadstone.tables.raw import name_rows
from loadstone.tables.readers.grid import SAMPLE_ROWS, YEAR, Grid, figure_columns, filled, has_text, is_word
from loadstone.tables.table import Note

MOST_COLUMNS = 40  # of figures, that are added up
LABEL_COLUMNS = 8  # at the left, where a total has its label
SHORT_ROWS = 2_000
_WORDED = rf"(?i)(?:\b|sub)(?:{TOTAL_WORDS})\b"
_SIGNS = "$€£¥₹₩₽₺%) \xa0\u202f"
_DECIMAL_COMMA = re.compile(r",(\d\d?|\d{4,})\D*$|\.\d{3}[.,]\d")
_DECIMAL_POINT = re.compile(r"\.(\d\d?|\d{4,})\D*$|,\d{3}[.,]\d")
_DATE = re.compile(r"\d[-/:]\d|\.\d\d?\.")


def skip_totals(body: Grid, separator: str) -> tuple[Grid, list[Note]]:
    """The rows that are not sums of others."""
    measures = _measures(body.cells, separator)
    if not _may_hold_totals(body.cells, measures):
        return body, []
    positions = _total_rows(body.cells, measures)
    if not positions:
        return body, []
    words = (filter(is_word, filled(row)) for row in body.cells[positions].rows())
    labels = dict.fromkeys(shortened(label, 40) for cells in words if (label := next(cells, "")))
    which = name_rows(body.numbers[positions]) + (f" ({quoted(labels, most=3)})" if labels else "")
    if len(positions) == 1:
        note = Note("total_row", f"Skipped {which}, a total of other rows.", advice=KEEP_TOTALS, leads=True)
    else:
        note = Note(
            "subtotal_rows", f"Skipped {which}, which are totals of other rows.", advice=KEEP_TOTALS, leads=True
        )
    return body.without(positions), [note]


def may_hold_totals(cells: pl.DataFrame, separator: str) -> bool:
    """A quick test of a long table, some of whose columns may be numbers already."""
    return _may_hold_totals(cells, _measures(cells, separator))


def could_total_more(cells: pl.DataFrame, separator: str) -> bool:
    """Whether a row at either end outweighs the rest, as a total does in an excerpt of its table."""
    sizes = (values.abs() for values in _measures(cells, separator))
    return any((pl.concat([size[:1], size[-5:]]) > size[1:-5].sum()).any() for size in sizes)


def _may_hold_totals(cells: pl.DataFrame, measures: list[pl.Series]) -> bool:
    if not measures or len(cells) < 4:
        return False
    if len(cells) <= SHORT_ROWS:
        return _has_running_sum(measures) or _is_worded(cells).any()
    # The sum of a long group towers over its column, and that of a short one shows among the first rows.
    if (towering := list(filter(_has_tower, measures))) and _has_running_sum(towering, tolerance=1e-5):
        return True
    ends = [(cells[end], [values[end] for values in measures]) for end in (slice(SHORT_ROWS), slice(-SHORT_ROWS, None))]
    return any(_may_hold_totals(*end) and _total_rows(*end) for end in ends)


def _has_tower(values: pl.Series) -> bool:
    column = pl.first()
    peak, mean = (
        values.to_frame().select(peak=pl.max_horizontal(column.max(), -column.min()), mean=column.mean()).row(0)
    )
    if not mean or not peak > SHORT_ROWS / 10 * abs(mean):
        return False
    return peak > 20 * (values.gather_every(len(values) // 500).abs().quantile(0.9) or 0)


def _has_running_sum(measures: list[pl.Series], tolerance: float = 0.002) -> bool:
    """Whether any number is about the sum of all those above it, or of all below, as the first total must be."""
    frame = pl.DataFrame([values.alias(str(position)) for position, values in enumerate(measures)])
    value = pl.all().cast(pl.Float64).fill_nan(0).fill_null(0)
    errors = ((value.cum_sum(reverse=reverse) - 2 * value).abs() for reverse in (False, True))
    return any(frame.select(pl.any_horizontal(error < tolerance * value.abs()).any()).item() for error in errors)


def _is_worded(cells: pl.DataFrame) -> pl.Series:
    labels = (
        column.str.contains(_WORDED).fill_null(False)
        for column in cells[:, :LABEL_COLUMNS]
        if column.dtype == pl.String
    )
    return reduce(operator.or_, labels, pl.repeat(False, len(cells), eager=True))


def _measures(cells: pl.DataFrame, separator: str) -> list[pl.Series]:
    """The columns that could be added up, as numbers. Years and dates cannot."""
    sample = cells[:, : 5 * MOST_COLUMNS].gather_every(max(1, len(cells) // SAMPLE_ROWS)).cast(pl.String)
    measures = []
    for position in figure_columns(sample.rows())[:MOST_COLUMNS]:
        column, seen = cells[:, position], [cell for cell in filled(tuple(sample[:, position])) if not is_word(cell)]
        if any(map(_DATE.search, seen)) or (all(map(YEAR.fullmatch, seen)) and len(set(seen)) < len(seen)):
            continue
        measures.append(_as_numbers(column, seen, separator) if column.dtype == pl.String else column)
    return [values for values in measures if values.dtype.is_numeric()]


def _as_numbers(column: pl.Series, seen: list[str], separator: str) -> pl.Series:
    """A rough and quick reading. A wrong one can only hide a total."""
    is_comma = any(map(_DECIMAL_COMMA.search, seen)) or (separator == ";" and not any(map(_DECIMAL_POINT.search, seen)))
    column = column.str.strip_chars(_SIGNS)
    plain = column.cast(pl.Float64, strict=False)
    if not is_comma and plain.null_count() == column.null_count():
        return plain
    changes = dict.fromkeys(_SIGNS + "'’", "") | {"(": "-", "−": "-"} | ({".": "", ",": "."} if is_comma else {",": ""})
    return column.str.replace_many(changes).cast(pl.Float64, strict=False)


def _total_rows(cells: pl.DataFrame, measures: list[pl.Series]) -> list[int]:
    import numpy as np  # most tables never get this far, and are read without it

    from loadstone.tables.readers.sums import Figures, as_matrix, find_sums, rounding_steps

    values, names = as_matrix(measures), {values.name for values in measures}
    kept = np.flatnonzero(values.any(axis=1))
    if len(kept) < 4:
        return []
    texts = [column for column in cells[:, :LABEL_COLUMNS] if column.dtype == pl.String]
    has_blank = np.zeros(len(cells), bool)
    for position, column in enumerate(texts):
        if (column.name not in names or position == 0) and (is_given := has_text(column).to_numpy()).mean() > 0.6:
            has_blank |= ~is_given
    values, is_worded = values[kept], _is_worded(cells).to_numpy()
    figures = Figures(values=values, steps=rounding_steps(values), is_worded=is_worded[kept], has_blank=has_blank[kept])
    below, above = find_sums(figures), find_sums(figures.upside_down())
    rows = sorted({*(int(kept[found.row]) for found in below), *(int(kept[-1 - found.row]) for found in above)})
    if len(rows) > 0.7 * len(kept):  # what is left could not have made them
        return []
    if len(rows) < 2 or has_blank[rows].any():
        return rows
    # One level of a long table, such as both sexes beside men and women, is data.
    is_long = all(found.n_columns == 1 for found in below + above) or all(map(YEAR.search, names))
    most_levels = 1 + max(found.row - found.start for found in below + above)
    levels = (column for column in texts if column.name not in names and 1 < column.n_unique() <= most_levels)
    return [] if is_long and any(column.gather(rows).n_unique() == 1 for column in levels) else rows
