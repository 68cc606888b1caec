"""Word tables in APA style: horizontal rules only, and never wider than the page."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from loadstone.findings.model import ReportTable
from loadstone.render.office import column_widths, figure_columns, xml_safe
from loadstone.render.word_styles import TEXT_WIDTH

_PADDING = 3  # points, on each side of a cell
_WIDEST_WORD = 170  # points; a longer one is broken
_PROSE_WIDTH = 95  # points that a column of sentences gets at least, and half as much in a crowded table
_GUTTER = 8  # points between figures and the words to their right
_MOST_ROWS_KEPT_TOGETHER = 14
_RULE = 'w:val="single" w:sz="6" w:space="0" w:color="000000"'


@dataclass(frozen=True)
class _Column:
    cells: list[str]  # the heading comes first
    is_figure: bool
    stressed: set[int]
    indent: int

    def widths(self, is_small: bool) -> tuple[float, float]:
        """In points: the least that breaks no word or figure, and the most that it could use."""
        size, prose = (8.5, _PROSE_WIDTH / 2) if is_small else (10, _PROSE_WIDTH)
        longest = size * max(_ems(cell) for cell in self.cells[1:] or [""])
        word = size * max((_ems(word) for cell in self.cells for word in cell.split()), default=1)
        least = min(_WIDEST_WORD, max(word, longest if self.is_figure else min(longest, prose)))
        most = max(least, longest, min(size * _ems(self.cells[0]), _PROSE_WIDTH))
        margins = 2 * _PADDING + self.indent + 1
        return least + margins, min(most, TEXT_WIDTH) + margins


@dataclass(frozen=True)
class TablePanel:
    """As many of a table's columns as fit across the page."""

    columns: list[_Column]
    is_small: bool

    @property
    def widths(self) -> list[tuple[float, float]]:
        return [column.widths(self.is_small) for column in self.columns]

    @property
    def fits(self) -> bool:
        return sum(least for least, _ in self.widths) <= TEXT_WIDTH


def panels(table: ReportTable) -> list[TablePanel]:
    """A table as one panel, or as several that repeat its first column if it is too wide even in small type."""
    stub, *others = columns = _columns(table)
    for is_small in (False, True):
        if (whole := TablePanel(columns, is_small)).fits:
            return [whole]
    (stub_width, _), *widths = whole.widths
    groups, used = [[stub]], stub_width
    for column, (least, _) in zip(others, widths, strict=True):
        if used + least > TEXT_WIDTH:
            groups.append([stub])
            used = stub_width
        groups[-1].append(column)
        used += least
    return [TablePanel(group, True) for group in groups]


def add_panel(document: Document, panel: TablePanel, has_note: bool, points: list[float] | None = None) -> None:
    """Append a panel. It is written as XML, since python-docx takes seconds over a large table cell by cell."""
    twips = [round(20 * width) for width in points or column_widths(panel.widths, TEXT_WIDTH)]
    height = len(panel.columns[0].cells)
    rows = []
    for row in range(height):
        is_last = row == height - 1
        is_kept = has_note if is_last else height <= _MOST_ROWS_KEPT_TOGETHER or row < 3 or row > height - 4
        cells = (_cell(panel, c, row, width, is_kept) for c, width in zip(panel.columns, twips, strict=True))
        header = "<w:tblHeader/>" if row == 0 else ""
        rows.append(f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>")
    margins = "".join(f'<w:{side} w:w="{20 * _PADDING}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    table = (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        f'<w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"<w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
    document.element.body.sectPr.addprevious(parse_xml(table))


def _columns(table: ReportTable) -> list[_Column]:
    cells = [list(column) for column in zip(table.columns, *table.shown, strict=True)]
    names = cells[0][1:]
    if names == table.columns[1:] and any(len(name) > 5 for name in names):
        # Journals number the variables of a square matrix, and head its columns with the numbers.
        for number, name in enumerate(names, 1):
            cells[0][number], cells[number][0] = f"{number}. {name}", str(number)
    figures = [False, *figure_columns(table)[1:]]
    return [
        _Column(
            cells=cells[i],
            is_figure=is_figure,
            stressed={row + 1 for row, column in table.stressed if column == i},
            indent=_GUTTER if i > 0 and figures[i - 1] and not is_figure else 0,
        )
        for i, is_figure in enumerate(figures)
    ]


def _ems(text: str) -> float:
    """A generous guess at the width of text in Times."""
    return sum(map(_character_ems, text[:200]))


def _character_ems(char: str) -> float:
    if char in " .,:;'ijltfr()":
        return 0.3
    if char in "%MW" or char > "\u2e7f":
        return 1
    if char in "mw":
        return 0.8
    return 0.72 if char.isupper() else 0.52


def _cell(panel: TablePanel, column: _Column, row: int, twips: int, is_kept: bool) -> str:
    heading = f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>' if row == 0 else ""
    style = "TableTextSmall" if panel.is_small else "TableText"
    layout = "<w:keepNext/>" if is_kept else ""
    if column.indent:
        layout += f'<w:ind w:left="{20 * column.indent}"/>'
    if column.is_figure:
        layout += '<w:jc w:val="right"/>'
    bold = "<w:rPr><w:b/></w:rPr>" if row in column.stressed else ""
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{twips}" w:type="dxa"/>{heading}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>'
        f"<w:r>{bold}<w:t>{escape(xml_safe(column.cells[row]))}</w:t></w:r></w:p></w:tc>"
    )
