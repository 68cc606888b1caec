"""Findings and scored rows as a formatted Excel workbook."""

import itertools
import math
import tempfile
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from loadstone.base.progress import stop_if_cancelled
from loadstone.base.version import __version__
from loadstone.findings.charts import ACCENT, FAINT, MUTED
from loadstone.findings.model import Bullets, Card, Cards, Findings, ReportTable, Text
from loadstone.render.excel_cells import WorkbookWriter, as_shown, with_unit, write_cell
from loadstone.render.office import STATUS_WORDS, figure_columns
from loadstone.tables.writers.typed import TypedColumn

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # on one sheet, under its header
_ROWS_AT_A_TIME = 10_000
_WIDEST_COLUMN = 60
_LINE_HEIGHT = 15
_TITLE = {"bold": True, "font_size": 14, "font_color": ACCENT}
_HEADING = {"bold": True, "font_color": "white", "bg_color": ACCENT, "text_wrap": True, "valign": "bottom"}
_RESULT_COLOUR = "#00694d"
_WRAPPED = {"text_wrap": True, "valign": "top"}


def write_excel(findings: Findings, columns: list[TypedColumn], path: Path) -> None:
    # Rows are streamed through files beside the workbook, so memory does not grow with their number.
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "remove_timezone": True}
        workbook = xlsxwriter.Workbook(path, settings)
        book = WorkbookWriter(workbook)
        summary = book.add_sheet("Summary")
        contents = _row_sheets(book, columns)
        contents += [(_table_sheet(book, table), table.title) for table in findings.tables.values()]
        _summary_sheet(book, summary, findings, contents)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps


def _row_sheets(book: WorkbookWriter, columns: list[TypedColumn]) -> list[tuple[str, str]]:
    """Write the rows, over further sheets past Excel's limits. Return each sheet's name and description."""
    height, contents = len(columns[0].values), []
    for top, left in itertools.product(range(0, height or 1, MOST_ROWS), range(0, len(columns), MOST_COLUMNS)):
        sheet, end = book.add_sheet("Rows"), min(height, top + MOST_ROWS)
        _row_sheet(book, sheet, columns[left : left + MOST_COLUMNS], top, end)
        contents.append((sheet.name, f"Rows {top + 1:,} to {end:,}, with their results under green headings"))
    return contents


def _row_sheet(book: WorkbookWriter, sheet: Any, columns: list[TypedColumn], top: int, end: int) -> None:
    styles = [book.cell_format(num_format=_number_format(column)) for column in columns]
    for position, column in enumerate(columns):
        is_fraction = column.values.dtype.is_float()
        longest = 9 if is_fraction else max((len(str(v)) for v in column.cells(top, 500) if v is not None), default=0)
        sheet.set_column(position, position, min(_WIDEST_COLUMN, max(longest, len(column.name) + 3, 7) + 2))
        colour = {"bg_color": _RESULT_COLOUR} if column.source is None else {}
        write_cell(sheet, 0, position, column.name, book.cell_format(**_HEADING | colour | {"text_wrap": False}))
    for start in range(top, end, _ROWS_AT_A_TIME):
        stop_if_cancelled()
        block = [column.cells(start, min(_ROWS_AT_A_TIME, end - start)) for column in columns]
        for row, values in enumerate(zip(*block, strict=True), start - top + 1):
            for position, value in enumerate(values):
                if value is not None:
                    write_cell(sheet, row, position, value, styles[position])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, end - top, len(columns) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _number_format(column: TypedColumn) -> str:
    kind, unit = column.values.dtype, column.source.unit if column.source else ""
    if kind in (pl.Date, pl.Datetime):
        return "yyyy-mm-dd" if kind == pl.Date else "yyyy-mm-dd hh:mm:ss"
    if kind == pl.Duration:
        return "[h]:mm:ss"
    if not kind.is_numeric():
        return "General" if kind == pl.Boolean else "@"  # which stays text when the cell is edited
    if unit:
        digits = "#,##0.00" if kind.is_float() else "#,##0"
        if unit == "%":
            digits = "0.0"
        return with_unit(digits, unit, is_after=unit[0].isalpha())
    if kind.is_integer():
        return "0"
    return "General" if column.source else "0.000"


def _fill(shade: float) -> str:
    """A tint of red for a high figure, or of blue for a low one."""
    full, strength = (0xE0, 0x70, 0x50) if shade > 0 else (0x50, 0x98, 0xD0), 0.15 + 0.45 * abs(shade)
    return "#" + "".join(f"{round(255 - strength * (255 - part)):02X}" for part in full)


def _table_sheet(book: WorkbookWriter, table: ReportTable) -> str:
    sheet, is_figure = book.add_sheet(table.title), figure_columns(table)
    aligned = [
        {"align": "right"} if figure else {"align": "left", "indent": int(i > 0)} for i, figure in enumerate(is_figure)
    ]
    widths = []
    for position, name in enumerate(table.columns):
        longest = max((len(row[position]) for row in table.shown), default=0)
        word = max(map(len, name.split()), default=0)
        widths.append(min(_WIDEST_COLUMN, max(longest, word, min(len(name), 16), 7) + 3))
        sheet.set_column(position, position, widths[-1])
    write_cell(sheet, 0, 0, table.title, book.cell_format(**_TITLE))
    for row, texts in enumerate([table.columns, *table.shown], 2):
        sheet.set_row(row, max(map(_height, texts, widths)))
    for position, name in enumerate(table.columns):
        write_cell(sheet, 2, position, name, book.cell_format(**_HEADING, **aligned[position]))
    stressed = set(table.stressed)
    fills = {(row, position): {"bg_color": _fill(shade)} for row, position, shade in table.shades}
    for row, cells in enumerate(zip(table.rows, table.shown, strict=True)):
        for position, cell in enumerate(zip(*cells, strict=True)):
            value, number_format = as_shown(*cell)
            style = {"num_format": number_format, "bold": (row, position) in stressed, **aligned[position]}
            style |= fills.get((row, position), {})
            write_cell(
                sheet, row + 3, position, value, book.cell_format(bottom=1, bottom_color=FAINT, **_WRAPPED, **style)
            )
    if table.note:
        row, style = len(table.rows) + 4, book.cell_format(font_color=MUTED, **_WRAPPED)
        sheet.set_row(row, _height(table.note, sum(widths[:8])))
        if len(widths) > 1:
            sheet.merge_range(row, 0, row, len(widths[:8]) - 1, "", style)
        write_cell(sheet, row, 0, table.note, style)
    sheet.freeze_panes(3, 1)
    sheet.repeat_rows(2)
    sheet.hide_gridlines(2)
    if sum(widths) > 100:
        sheet.set_landscape()
    return sheet.name


def _summary_sheet(book: WorkbookWriter, sheet: Any, findings: Findings, contents: list[tuple[str, str]]) -> None:
    widths, rows = (36, 90), itertools.count()
    for position, width in enumerate(widths):
        sheet.set_column(position, position, width)
    sheet.hide_gridlines(2)

    def full_width(text: str, **style: Any) -> None:
        row, cell_style = next(rows), book.cell_format(**_WRAPPED | style)
        sheet.set_row(row, _height(text, sum(widths), style.get("font_size", 11)))
        sheet.merge_range(row, 0, row, 1, "", cell_style)
        write_cell(sheet, row, 0, text, cell_style)

    def pairs(heading: str, lines: list[tuple[str, str]], *, linked: bool = False) -> None:
        if lines:
            next(rows)
            full_width(heading, **_HEADING)
        for label, text in lines:
            row, style = next(rows), book.cell_format(bold=True, **_WRAPPED)
            sheet.set_row(row, max(map(_height, (label, text), widths)))
            if linked:
                style = book.cell_format(font_color=ACCENT, underline=1, **_WRAPPED)
                sheet.write_url(row, 0, f"internal:'{label}'!A1", style)
            write_cell(sheet, row, 0, label, style)
            write_cell(sheet, row, 1, text, book.cell_format(**_WRAPPED))

    full_width(f"{findings.title}: {findings.source}", font_color=MUTED)
    full_width(findings.headline, **_TITLE)
    for paragraph in findings.lead:
        full_width(paragraph)
    pairs("Key figures", findings.highlights)
    for section in findings.sections:
        cards = [card for block in section.blocks if isinstance(block, Cards) for card in block.cards]
        pairs(section.title, [_card_line(card) for card in cards])
    pairs("Checks", [(STATUS_WORDS[c.status], f"{c.text} {c.advice}".rstrip()) for c in findings.checks])
    pairs("Sheets", contents, linked=True)
    details = [
        (block.heading or section.title, block.text if isinstance(block, Text) else "\n".join(block.items))
        for section in findings.sections
        for block in section.blocks
        if isinstance(block, Text | Bullets)
    ]
    pairs("In detail", details)
    next(rows)
    full_width(f"Made with loadstone {__version__}.", font_color=MUTED)


def _card_line(card: Card) -> tuple[str, str]:
    text = f"{card.subtitle}\nAction: {card.action}" if card.action else card.subtitle
    return f"{card.badge}. {card.title}", text


def _height(text: str, width: int, font_size: int = 11) -> float:
    """The height of a row of wrapped text. Spreadsheets do not always fit one, and never to merged cells."""
    scale = font_size / 11
    lines = sum(math.ceil(len(line) * scale / (width - 3)) or 1 for line in text.split("\n"))
    return min(409, _LINE_HEIGHT * scale * lines + 2)
