"""Finds the table on a sheet: its header, its data rows and its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from loadstone.base.errors import NoRowsError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted, shortened
from loadstone.tables.check_types import LONG_ROWS, NO_HEADER, UNITS_ROW
from loadstone.tables.raw import RawTable, empty_file, name_rows, unique_names
from loadstone.tables.readers import limits
from loadstone.tables.readers.footer import Row, filled, is_figure, trim_footer
from loadstone.tables.readers.subheader import find_subheader, is_surveymonkey
from loadstone.tables.table import Column, Note

HEAD_ROWS = 60
_YEAR = re.compile(r"(19|20)\d\d")


def find_table(sheet: RawTable, header_row: int | None) -> RawTable:
    """The data rows of `sheet`, under their column names."""
    name, notes = sheet.origin.name, list(sheet.notes)
    limits.check_cell_length(sheet.cells, sheet.row_numbers, name)
    cells, rows = _without(sheet.cells, sheet.row_numbers, _rows_like(sheet.cells, [""] * sheet.cells.width))
    if cells.is_empty():
        raise empty_file(name)
    start, has_header = _locate_header(cells, rows, header_row, name)
    if start:
        text = f"Skipped {name_rows(rows[:start])} above the table."
        notes.append(Note("title_rows", text, advice=NO_HEADER.advice))
    header = [(cell or "").strip() if has_header else "" for cell in cells.row(start)]
    if not has_header and header_row is None:
        text = f"Row {rows[start]} looks like data, so the columns were named column_1, column_2 and so on."
        notes.append(Note.caution(NO_HEADER, text))
    cells, rows = cells[start + has_header :], rows[start + has_header :]
    # A row that equals a header such as 1, 2, 3 may well be data.
    in_words = sum(bool(title) and not is_figure(title) for title in header) > 1
    if in_words and len(repeats := _rows_like(cells, header)):
        notes.append(Note("repeated_header", f"Skipped the repeated header in {name_rows(rows[repeats])}."))
        cells, rows = _without(cells, rows, repeats)
    labels = [""] * len(header)
    if has_header and (below := find_subheader(header, cells)):
        examples = quoted((shortened(cell, 40) for cell in filled(cells.row(0))), most=3)
        text = f"The text in {name_rows(rows[: below.height])} describes the columns, and is not data: {examples}."
        if below.is_certain:
            notes.append(Note("label_rows", text, advice=UNITS_ROW.advice))
        else:
            notes.append(Note.caution(UNITS_ROW, text))
        header, labels, cells, rows = below.names, below.labels, cells[below.height :], rows[below.height :]
    if cells.is_empty():
        raise NoRowsError(f"{name} has column names but no rows of data. Check the export, or {mention('header_row')}.")
    height, footer_notes = trim_footer(cells, rows)
    cells, rows = cells[:height], rows[:height]

    kept = [i for i, column in enumerate(cells) if header[i] or _has_text(column).any()]
    cells, header = cells[:, kept], [header[i] for i in kept]
    names, name_notes = unique_names(header)
    exact = {new: sheet.exact_spellings.get(old, set()) for old, new in zip(cells.columns, names, strict=True)}
    cells.columns = names
    if has_header:
        notes += [*name_notes, *_overflow_notes(cells, header, rows)]
    metadata = {new: Column(new, "text", label=labels[i]) for new, i in zip(names, kept, strict=True) if labels[i]}
    return replace(
        sheet, cells=cells, row_numbers=rows, notes=(*notes, *footer_notes), exact_spellings=exact, metadata=metadata
    )


def _has_text(column: pl.Series) -> pl.Series:
    return column.str.contains(r"\S").fill_null(False)


def _rows_like(cells: pl.DataFrame, wanted: Sequence[str]) -> pl.Series:
    """Positions of the rows that spell `wanted`. Narrows column by column, so most cells are never seen."""
    positions = pl.int_range(cells.height, dtype=pl.UInt32, eager=True)
    for column, text in zip(cells, wanted, strict=True):
        if positions.is_empty():
            break
        candidates = column if len(positions) == len(column) else column.gather(positions)
        if text or candidates.null_count() < len(candidates):
            positions = positions.filter(candidates.str.strip_chars(" \t\r\xa0\ufeff").fill_null("") == text)
    return positions


def _without(cells: pl.DataFrame, rows: pl.Series, positions: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    if positions.is_empty():
        return cells, rows
    keep = pl.repeat(True, cells.height, eager=True).scatter(positions, False)
    return cells.filter(keep), rows.filter(keep)


def _locate_header(cells: pl.DataFrame, rows: pl.Series, chosen: int | None, name: str) -> tuple[int, bool]:
    """The position at which the table starts, and whether that row holds names."""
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
    head, numbers = cells.head(HEAD_ROWS).rows(), rows.head(HEAD_ROWS).to_list()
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
    if all(map(_YEAR.search, figures)) and not all(_YEAR.search(b) for a, b in pairs if is_figure(a)):
        return False  # years or dates as column names
    counts_up = all(a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1 for a, b in pairwise(figures))
    return not (counts_up and len(figures) > 1)


def _overflow_notes(cells: pl.DataFrame, header: Sequence[str], rows: pl.Series) -> list[Note]:
    """A warning if some rows have cells to the right of the last column name."""
    named = max(position for position, name in enumerate(header, 1) if name)
    if named == cells.width:
        return []
    long_rows = rows.filter(pl.DataFrame(map(_has_text, cells[:, named:])).max_horizontal())
    text = (
        f"There are more cells than column names in {name_rows(long_rows)}. "
        f"They were kept in {count(cells.width - named, 'extra column')}."
    )
    return [Note.caution(LONG_ROWS, text)]
