"""Finds the table on a sheet: its header, its data rows and its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from loadstone.base.errors import NoRowsError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted, shortened
from loadstone.tables.check_types import KEEP_ROWS, LONG_ROWS, NO_HEADER, UNITS_ROW
from loadstone.tables.options import ReadOptions
from loadstone.tables.raw import RawTable, empty_file, name_rows, unique_names
from loadstone.tables.readers import limits
from loadstone.tables.readers.footer import trim_footer, trim_notes
from loadstone.tables.readers.grid import Grid, filled, has_text, is_figure, stripped
from loadstone.tables.readers.header import locate_header
from loadstone.tables.readers.header_rows import tall_header
from loadstone.tables.readers.packed import unpack_dimensions
from loadstone.tables.readers.sections import fill_group_labels, fill_merged, lift_headings
from loadstone.tables.readers.stacked import one_table
from loadstone.tables.readers.subheader import find_subheader
from loadstone.tables.readers.totals import skip_totals
from loadstone.tables.table import Column, Note

_LETTER_MARKS = r"^\s*(?:(?:[a-z]{1,2}|[*†‡]+|[(\[]?\w{1,2}[)\]])(?:[,;] ?| |$))+\s*$"
_NUMBER_MARKS = r"^\s*[1-9][0-9]?(?:, ?[1-9][0-9]?)*\s*$"


@dataclass(frozen=True, kw_only=True)
class _Top:
    """Where a sheet's header lies, and what it says. Without a header, every name is blank."""

    start: int
    stop: int
    names: list[str]
    labels: list[str]
    nominal: frozenset[int] = frozenset()
    notes: list[Note] = field(default_factory=list)


def find_table(raw: RawTable, options: ReadOptions) -> RawTable:
    """The data rows of a sheet, under their column names."""
    name, notes = raw.origin.name, list(raw.notes)
    limits.check_cell_length(raw.cells, raw.row_numbers, name)
    sheet = Grid(raw.cells, raw.row_numbers)
    sheet = sheet.without(sheet.rows_like([""] * raw.cells.width))
    if not len(sheet):
        raise empty_file(name)
    if not options.plain_layout:
        sheet, stacked = one_table(sheet, options.header_row)
        notes += stacked
    top = _read_top(sheet, options, name)
    body, repeats = _without_repeats(sheet[top.stop :], sheet[top.start : top.stop])
    notes += [*top.notes, *repeats]
    if not len(body):
        raise NoRowsError(f"{name} has column names but no rows of data. Check the export, or {mention('header_row')}.")
    titles = dict(zip(raw.cells.columns, top.names, strict=True))
    if not options.plain_layout:
        body, skipped = _data_rows(body, sheet, top, raw, keep_totals=options.keep_totals)
        body, marks = _without_marks(body, titles)
        notes += [*skipped, *marks]

    kept = [column for column in body.cells if titles.get(column.name, column.name) or has_text(column).any()]
    header = [titles.get(column.name, column.name) for column in kept]
    names, name_notes = unique_names(header)
    renamed = {column.name: new for column, new in zip(kept, names, strict=True)}
    cells = pl.DataFrame([column.alias(renamed[column.name]) for column in kept])
    if any(top.names):
        notes += [*name_notes, *_overflow_notes(cells, header, body.numbers)]
    metadata = {
        renamed[old]: Column(
            renamed[old], "number" if i in top.nominal else "text", label=label, is_nominal=i in top.nominal
        )
        for i, (old, label) in enumerate(zip(titles, top.labels, strict=True))
        if old in renamed and (label or i in top.nominal)
    }
    exact = {new: raw.exact_spellings.get(old, set()) for old, new in renamed.items()}
    table = replace(
        raw, cells=cells, row_numbers=body.numbers, notes=tuple(notes), exact_spellings=exact, metadata=metadata
    )
    return unpack_dimensions(table)


def _read_top(sheet: Grid, options: ReadOptions, name: str) -> _Top:
    at, has_names = locate_header(sheet, options.header_row, name)
    blanks = [""] * sheet.cells.width
    names = stripped(sheet.cells.row(at)) if has_names else blanks
    top = _Top(start=at, stop=at + has_names, names=names, labels=blanks)
    if not options.plain_layout and options.header_row != 0:
        top = _with_further_rows(top, sheet, may_look_up=options.header_row is None)
    notes = []
    if top.start:
        text = f"Skipped {name_rows(sheet.numbers[: top.start])} above the table."
        notes.append(Note("title_rows", text, advice=NO_HEADER.advice))
    if top.start == top.stop and options.header_row is None:
        text = f"Row {sheet.numbers[at]} looks like data, so the columns were named column_1, column_2 and so on."
        notes.append(Note.caution(NO_HEADER, text))
    return replace(top, notes=[*notes, *top.notes])


def _with_further_rows(top: _Top, sheet: Grid, *, may_look_up: bool) -> _Top:
    """The header with any rows of questions, types, units, years or bands that belong to it."""
    has_names = top.stop > top.start
    below = find_subheader(top.names, sheet[top.stop :]) if has_names else None
    tall = None
    if not (below and below.is_certain):
        tall = tall_header(sheet, top.start, has_names=has_names, may_look_up=may_look_up)
    if tall and not (below and (tall.names, tall.stop) == (below.names, top.stop + below.height)):
        text = f"The header takes up {name_rows(sheet.numbers[tall.start : tall.stop])}."
        note = Note("header_rows", text, advice=KEEP_ROWS, leads=tall.stop > top.stop)
        return _Top(start=tall.start, stop=tall.stop, names=tall.names, labels=tall.labels, notes=[note])
    if not below:
        return top
    stop = top.stop + below.height
    where = name_rows(sheet.numbers[top.stop : stop])
    examples = quoted((shortened(cell, 40) for cell in filled(sheet.cells.row(top.stop))), most=3)
    text = f"The text in {where} describes the columns, and is not data: {examples}."
    note = Note("label_rows", text, advice=UNITS_ROW.advice) if below.is_certain else Note.caution(UNITS_ROW, text)
    return replace(top, stop=stop, names=below.names, labels=below.labels, nominal=below.nominal, notes=[note])


def _without_repeats(body: Grid, header: Grid) -> tuple[Grid, list[Note]]:
    """The rows that do not repeat the header."""
    rows = header.cells.rows()
    # A row that equals a header such as 1, 2, 3 may well be data.
    words = [cell for row in rows for cell in filled(row) if not is_figure(cell)]
    has_years = any(re.fullmatch(r"\d{4}", cell) for row in rows for cell in filled(row))
    if len(words) + has_years < 2:
        return body, []
    repeats = pl.concat([body.rows_like(stripped(row)) for row in rows]).unique().sort()
    if repeats.is_empty():
        return body, []
    text = f"Skipped the repeated header in {name_rows(body.numbers[repeats])}."
    return body.without(repeats), [Note("repeated_header", text)]


def _data_rows(body: Grid, sheet: Grid, top: _Top, raw: RawTable, *, keep_totals: bool) -> tuple[Grid, list[Note]]:
    """The rows that are not notes, headings or totals, each with the label of its group."""
    body, notes = trim_notes(body)
    above = filled(sheet.cells.row(top.start - 1)) if top.start else []
    set_apart = set(sheet.numbers.gather(sheet.after_blank_rows()))
    body, headings = lift_headings(body, above[0] if len(above) == 1 else "", set_apart)
    body, merged = fill_merged(body, raw.merged)
    body, totals = (body, []) if keep_totals else skip_totals(body, raw.origin.separator)
    body, footer = trim_footer(body, keep_totals)
    body, grouped = fill_group_labels(body)
    notes = [*headings, *totals, *footer, *notes]
    if merged or grouped:
        columns = quoted(top.names[raw.cells.columns.index(c)] or f"column_{int(c) + 1}" for c in (*merged, *grouped))
        text = f"In {columns}, a cell stands for a group of rows, and was repeated down the group."
        notes.append(Note("merged_cells", text, advice=KEEP_ROWS, leads=True))
    return body, notes


def _without_marks(body: Grid, titles: dict[str, str]) -> tuple[Grid, list[Note]]:
    """The columns, less unnamed ones that only hold footnote marks for the named column on their left."""
    names, marks = list(titles), list[str]()
    for position, name in enumerate(names[1:], 1):
        if titles[name] or not titles[names[position - 1]]:
            continue
        texts = body.cells[name].filter(has_text(body.cells[name]))
        is_inside = any(titles[other] for other in names[position:])  # or else a long row may have spilled into it
        are_letters = len(texts) < 0.9 * len(body) and texts.str.contains(_LETTER_MARKS).all()
        are_numbers = is_inside and len(texts) < 0.3 * len(body) and texts.str.contains(_NUMBER_MARKS).all()
        if len(texts) and (are_numbers or (are_letters and (is_inside or marks or texts.str.len_chars().max() == 1))):
            marks.append(name)
    if not marks:
        return body, []
    beside = quoted((shortened(titles[names[names.index(name) - 1]], 40) for name in marks), most=3)
    note = Note(
        "footnote_marks", f"Skipped {count(len(marks), 'column')} of footnote marks, beside {beside}.", advice=KEEP_ROWS
    )
    return Grid(body.cells.drop(marks), body.numbers), [note]


def _overflow_notes(cells: pl.DataFrame, header: Sequence[str], rows: pl.Series) -> list[Note]:
    """A warning if some rows have cells to the right of the last column name."""
    named = max(position for position, name in enumerate(header, 1) if name)
    if named == cells.width:
        return []
    long_rows = rows.filter(pl.DataFrame(map(has_text, cells[:, named:])).max_horizontal())
    text = (
        f"There are more cells than column names in {name_rows(long_rows)}. "
        f"They were kept in {count(cells.width - named, 'extra column')}."
    )
    return [Note.caution(LONG_ROWS, text)]
