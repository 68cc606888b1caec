"""One sheet of an Excel or OpenDocument workbook becomes a sheet of strings."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import polars as pl
import python_calamine as calamine

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import quoted, suggestion
from loadstone.tables.check_types import STRAY_CELL
from loadstone.tables.raw import Document, RawTable, cell_text, name_rows
from loadstone.tables.readers import limits
from loadstone.tables.readers.date_system import counts_from_1904
from loadstone.tables.readers.isolated import read_in_subprocess
from loadstone.tables.table import Note, find_name

FAR_ROWS = 100  # a lone cell this far below the rest is no part of the table


def read_workbook(document: Document, wanted: str | None) -> RawTable:
    """The `wanted` sheet, by name or number, or else the first that holds a table."""
    advice = (
        "Open it in a spreadsheet, delete any stray cell far from the table (Ctrl+End finds it) and save it again. "
        "If it is a zip archive, unpack it first."
    )
    return read_in_subprocess(partial(_read, wanted), document, "is damaged, or is not a workbook", advice)


def _read(wanted: str | None, document: Document) -> RawTable:
    content = io.BytesIO(document.content)
    try:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as archive:
                limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), document.name)
        content.seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            sheet = _first_table(book, document.name) if wanted is None else _named_sheet(book, wanted, document.name)
            if sheet is None or sheet.start is None:
                where = document.name if wanted is None else f"Sheet {wanted!r} of {document.name}"
                raise DataError(f"{where} is empty. Choose a file or sheet that holds a table.")
            limits.check_sheet_area(sheet.height, sheet.width, document.name)
            # Row by row, so that the blank ones above a stray cell are never held.
            rows = {n: row for n, row in enumerate(sheet.iter_rows(), 1) if row.count("") < len(row)}
            others = [name for name in book.sheet_names if name != sheet.name]
    except calamine.PasswordError as error:
        raise DataError(f"{document.name} is protected by a password. Save a copy without one.") from error
    if not rows:
        raise DataError(f"{document.name} is empty. Choose a file or sheet that holds a table.")
    text = f"Sheet {sheet.name!r} was read. The workbook also has {quoted(others)}."
    notes = [Note("sheet", text, advice=f"Choose another with {mention('sheet')}.")] if others else []
    if strays := _far_rows(rows):
        text = f"Skipped a stray cell far below the table, in {name_rows(strays)}."
        notes.append(Note.caution(STRAY_CELL, text))
        rows = {number: row for number, row in rows.items() if number < strays[0]}
    columns = [values for values in zip(*rows.values(), strict=True) if values.count("") < len(values)]
    limits.check_width(len(columns), document.name)
    exact = {str(position): set[str]() for position in range(len(columns))}
    cells = pl.DataFrame(
        pl.Series(name, [cell_text(value, exact[name]) for value in values], pl.String)
        for name, values in zip(exact, columns, strict=True)
    )
    return RawTable(
        cells=cells,
        origin=replace(document.origin("workbook"), counts_from_1904=counts_from_1904(document.content)),
        row_numbers=pl.Series("row", list(rows), pl.UInt32),
        notes=tuple(notes),
        exact_spellings=exact,
    )


def _far_rows(rows: Mapping[int, Sequence[object]]) -> list[int]:
    """The last few rows, if each has one cell and they lie far below a wider table."""
    last = list(rows)[-6:]
    is_lone = [len(rows[number]) - rows[number].count("") == 1 for number in last]
    for at in range(1, len(last)):
        if last[at] - last[at - 1] > FAR_ROWS and all(is_lone[at:]) and not all(is_lone):
            return last[at:]
    return []


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str, file: str) -> calamine.CalamineSheet:
    names, wanted = book.sheet_names, str(wanted)
    if name := find_name(wanted, names):
        return book.get_sheet_by_name(name, load_merged_cells=False)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return book.get_sheet_by_index(int(wanted) - 1, load_merged_cells=False)
    raise OptionError(f"{file} has no sheet {wanted!r}. {suggestion(wanted, names)}", "sheet")


def _first_table(book: calamine.CalamineWorkbook, file: str) -> calamine.CalamineSheet | None:
    """The first sheet that holds a table, visible ones first. Failing that, the fullest."""
    worksheets = [about for about in book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet]
    worksheets.sort(key=lambda about: about.visible != calamine.SheetVisibleEnum.Visible)
    passed_over = []
    for about in worksheets:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        limits.check_sheet_area(sheet.height, sheet.width, file)
        filled = [sum(value != "" for value in row) for row in sheet.to_python(nrows=100)]
        # A cover sheet has lines of text, or a few pairs of label and value.
        if sum(cells > 2 for cells in filled) > 2 or sum(cells > 1 for cells in filled) > 10:
            return sheet
        passed_over.append(sheet)
    return max(passed_over, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width), default=None)
