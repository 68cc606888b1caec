"""Chooses among tables that stand one under another on a sheet."""

from dataclasses import replace
from itertools import pairwise

from loadstone.base.words import listing
from loadstone.tables.check_types import KEEP_ROWS, STACKED_TABLES
from loadstone.tables.raw import name_rows
from loadstone.tables.readers.grid import (
    SAMPLE_ROWS,
    YEAR,
    Grid,
    Row,
    figure_columns,
    filled,
    is_figure,
    is_word,
    stripped,
)
from loadstone.tables.table import Note

MOST_BLOCKS = 200
MOST_TITLE_ROWS = 20
FEWEST_ROWS = 3  # with the header; fewer are a title or a note


def one_table(sheet: Grid, header_row: int | None) -> tuple[Grid, list[Note]]:
    """The table that holds `header_row`, or else the first that is not small beside the others."""
    starts = _table_starts(sheet)
    if len(starts) == 1:
        return sheet, []
    spans = list(pairwise([*starts, len(sheet)]))
    sizes = [_height(sheet[start:stop]) for start, stop in spans]
    # A few pairs of label and value above a wider table are its title.
    widths = [max(len(filled(row)) for row in sheet[start:stop].sample()) for start, stop in spans]
    sizes = [
        0 if widths[i] == 2 < max(widths[i:]) and size <= MOST_TITLE_ROWS else size for i, size in enumerate(sizes)
    ]
    if header_row:
        chosen = max((i for i, start in enumerate(starts) if sheet.numbers[start] <= header_row), default=0)
    else:
        chosen = next(i for i, size in enumerate(sizes) if size >= max(sizes) / 3)
    start, stop = spans[chosen]
    if max(size for i, size in enumerate(sizes) if i != chosen) < FEWEST_ROWS:
        others = [("title_rows", sheet.numbers[:start], "above"), ("footnote", sheet.numbers[stop:], "under")]
        return sheet[start:stop], [
            Note(code, f"Skipped {name_rows(rows)} {side} the table.", advice=KEEP_ROWS)
            for code, rows, side in others
            if len(rows)
        ]
    tops = [
        f"{sheet.numbers[top + _first_wide_row(sheet[top:end])]:,}"
        for i, (top, end) in enumerate(spans)
        if i != chosen and sizes[i] > 1
    ]
    text = (
        f"Tables with different columns stand one under another. Rows {sheet.numbers[start]:,} to "
        f"{sheet.numbers[stop - 1]:,} were read, and not the table at row {listing(tops, 'or')}."
    )
    note = replace(Note.caution(STACKED_TABLES, text), warning=not header_row, leads=True)
    return sheet[start:stop], [note]


def _height(table: Grid) -> int:
    """The number of rows, less titles and notes at either end."""
    ends = table.cells.rows() if len(table) <= SAMPLE_ROWS else []
    return len(table) - sum(len(filled(row)) < 2 for row in ends)


def _first_wide_row(block: Grid) -> int:
    return next((i for i, row in enumerate(block.cells.head(6).rows()) if len(filled(row)) > 1), 0)


def _table_starts(sheet: Grid) -> list[int]:
    """Where each table starts. A header that the table above has too starts no new one."""
    starts = [0]
    for block in sorted({*sheet.after_blank_rows(), *_rows_of_names(sheet)})[:MOST_BLOCKS]:
        top = block + _first_wide_row(sheet[block:])
        above, below = sheet.cells[starts[-1] : block], sheet.cells[top : top + 2].rows()
        if len(below) < 2 or min(len(filled(row)) for row in below) < 2:
            continue
        data = [row for row in above.tail(20).rows() if len(filled(row)) > 1 and not all(map(is_word, filled(row)))]
        is_repeat = any(stripped(row) == stripped(below[0]) for row in above.head(SAMPLE_ROWS).rows())
        if data and not is_repeat and _is_new_header(below[0], data):
            starts.append(block)
    return starts


def _rows_of_names(sheet: Grid) -> list[int]:
    """Where rows of figures give way to a title or to a different word in every column, with no blank row."""
    measures = figure_columns(sheet[: len(sheet) // 2].sample())
    if len(measures) < 2 or len(sheet) <= 2 * FEWEST_ROWS:
        return []
    column, found = sheet.cells[:, measures[-1]], []
    wordy = (column >= "A").arg_true()  # digits and signs sort before letters
    for at in wordy.filter(wordy.is_between(FEWEST_ROWS + 1, len(sheet) - FEWEST_ROWS))[:MOST_BLOCKS]:
        earlier, above, row, below = map(stripped, sheet.cells[at - 2 : at + 2].rows())
        has_title = len(filled(tuple(above))) == 1
        names = {row[i] for i in measures if is_word(row[i])}
        is_amid_figures = all(is_figure(other[measures[-1]]) for other in (earlier if has_title else above, below))
        if len(names) == len(measures) >= 3 - has_title and is_amid_figures:
            found.append(at - has_title)
    return found


def _is_new_header(row: Row, data: list[Row]) -> bool:
    """Whether a row has names, or a run of years, where the rows above have their figures."""
    cells, measures = stripped(row), figure_columns(data)
    years = [cell for cell in cells if YEAR.fullmatch(cell)]
    if not all(is_word(cell) or cell in years for cell in filled(row)):
        return False
    if years:
        had_years = any(YEAR.fullmatch(stripped(data[-1])[i]) for i in measures if cells[i] in years)
        return len(set(years)) > 1 and not had_years and years == sorted(years) and len(data) > 1
    names = [cells[i] for i in measures if cells[i]]
    return bool(names) and len(set(names)) > len(names) / 2
