"""Finds the row of column names on a sheet."""

from collections.abc import Sequence
from itertools import pairwise

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.tables.readers.grid import SAMPLE_ROWS, YEAR, Grid, Row, filled, is_figure
from loadstone.tables.readers.subheader import is_surveymonkey


def locate_header(sheet: Grid, chosen: int | None, name: str) -> tuple[int, bool]:
    """The position at which the table starts, and whether that row holds names."""
    cells, rows = sheet.cells, sheet.numbers
    if chosen == 0:
        return 0, False
    if chosen is not None:
        position = rows.index_of(chosen) if chosen <= rows[-1] else None
        if position is None:
            raise OptionError(
                f"{mention('header_row')} is {chosen}, but that row of {name} is blank. "
                f"Give a row with column names, from {rows[0]} to {rows[-1]:,}.",
                "header_row",
            )
        return position, True
    head, numbers = cells.head(SAMPLE_ROWS).rows(), rows.head(SAMPLE_ROWS).to_list()
    # The second fullest row, so that one overlong row does not set the width.
    sizes = sorted(len(filled(row)) for row in head)
    width = sizes[-2] if len(sizes) > 1 and sizes[-2] > 1 else sizes[-1]
    if len(head) > 1 and _is_one_column(head):
        width = 1
    start = next((i for i in range(len(head) - 1) if not _is_title(head[i:], numbers[i:], width)), 0)
    return start, not _is_data(head[start], head[start + 1 :])


def _is_one_column(head: Sequence[Row]) -> bool:
    """Whether the few longer rows are values that a separator has split, as none comes near the top."""
    longer = [position for position, row in enumerate(head) if len(filled(row)) > 1]
    return len(longer) < len(head) / 4 and all(position > 5 for position in longer)


def _is_title(head: Sequence[Row], numbers: Sequence[int], width: int) -> bool:
    """Whether the first of these rows stands above the table."""
    cells, following = filled(head[0]), filled(head[1])
    blank_row_follows = numbers[1] > numbers[0] + 1
    if is_surveymonkey(head[0], head[1]):
        return False
    if cells[0].startswith("# ") and len(cells) != width:
        return True
    if len(cells) >= width:
        names_follow = len(head) > 2 and not any(map(is_figure, following))
        return blank_row_follows and names_follow and numbers[2] == numbers[1] + 1 and _has_figures(head[2:])
    if not (head[0][0] or "").strip() and len(cells) == width - 1 and any(map(is_figure, following)):
        return False  # names, with none above the row labels
    if len(cells) == 1 or len(cells) <= width / 3 or blank_row_follows:
        return True
    # A label and its value, or a band of group names, with the column names still to come.
    later = next((i for i, row in enumerate(head) if len(filled(row)) >= width), 0)
    if not later or _has_figures(head[later : later + 1]):
        return bool(later) and numbers[later] > numbers[0] + later
    return _has_figures(head[later + 1 :]) or numbers[later] > numbers[0] + later


def _has_figures(rows: Sequence[Row]) -> bool:
    return any(is_figure(cell) for row in rows[:3] for cell in filled(row))


def _is_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether a would-be header has figures wherever the next row has, and they are not labels."""
    figures = [cell for cell in filled(first) if is_figure(cell)]
    if not figures or not below:
        return False
    pairs = [(a.strip(), b.strip()) for a, b in zip(first, below[0], strict=True) if a and b]
    if any(is_figure(b) and not is_figure(a) for a, b in pairs):
        return False
    if all(map(YEAR.search, figures)) and not all(YEAR.search(b) for a, b in pairs if is_figure(a)):
        return False  # years or dates as column names
    counts_up = all(a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(figures))
    return not (counts_up and len(figures) > 1)
