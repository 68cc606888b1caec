"""One sheet of an Excel or OpenDocument workbook becomes a sheet of strings."""

import io
import zipfile

import polars as pl
import python_calamine as calamine

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import quoted, suggestion
from loadstone.tables import limits
from loadstone.tables.raw import Document, Raw, numbered_from, spell
from loadstone.tables.table import Note, find_name


def read_workbook(document: Document, wanted: str | None) -> Raw:
    content = io.BytesIO(document.content)
    try:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as archive:
                limits.check_unpacked_size(sum(part.file_size for part in archive.infolist()), document.name)
        content.seek(0)
        with calamine.CalamineWorkbook.from_filelike(content) as book:
            sheet = _first_table(book) if wanted is None else _named_sheet(book, wanted, document.name)
            if sheet is None or sheet.start is None:
                where = document.name if wanted is None else f"Sheet {wanted!r} of {document.name}"
                raise DataError(f"{where} is empty. Choose a file or sheet that holds a table.")
            limits.check_width(sheet.width, document.name)
            rows, first_row = sheet.to_python(), sheet.start[0] + 1
            others = [name for name in book.sheet_names if name != sheet.name]
    except calamine.PasswordError as error:
        raise DataError(f"{document.name} is protected by a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{document.name} is damaged, or is not a workbook ({error}). "
            "Open it in a spreadsheet and save it again. If it is a zip archive, unpack it first."
        ) from error
    exact = {str(position): set[str]() for position in range(len(rows[0]))}
    cells = pl.DataFrame(
        pl.Series(name, [spell(value, exact[name]) for value in values], pl.String)
        for name, values in zip(exact, zip(*rows, strict=True), strict=True)
    )
    text = f"Sheet {sheet.name!r} was read. The workbook also has {quoted(others)}."
    notes = (Note("sheet", text, advice="Choose another with --sheet."),) if others else ()
    origin = document.origin("workbook")
    return Raw(cells, origin, numbered_from(first_row, cells.height), notes, exact)


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str, file: str) -> calamine.CalamineSheet:
    names, wanted = book.sheet_names, str(wanted)
    if name := find_name(wanted, names):
        return book.get_sheet_by_name(name, load_merged_cells=False)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return book.get_sheet_by_index(int(wanted) - 1, load_merged_cells=False)
    raise OptionError(f"{file} has no sheet {wanted!r}. {suggestion(wanted, names)}", "sheet")


def _first_table(book: calamine.CalamineWorkbook) -> calamine.CalamineSheet | None:
    """The first sheet that holds a table, visible ones first. Failing that, the fullest."""
    worksheets = [about for about in book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet]
    worksheets.sort(key=lambda about: about.visible != calamine.SheetVisibleEnum.Visible)
    passed_over = []
    for about in worksheets:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        filled = [sum(value != "" for value in row) for row in sheet.to_python(nrows=100)]
        # A cover sheet has lines of text, or a few pairs of label and value.
        if sum(cells > 2 for cells in filled) > 2 or sum(cells > 1 for cells in filled) > 10:
            return sheet
        passed_over.append(sheet)
    return max(passed_over, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width), default=None)
