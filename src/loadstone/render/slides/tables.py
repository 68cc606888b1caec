"""Tables and heat maps as PowerPoint's own tables, in the largest type that fits."""

from dataclasses import dataclass, field
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from loadstone.findings.charts import FAINT, INK
from loadstone.findings.model import ReportTable
from loadstone.render.office import column_widths, figure_columns
from loadstone.render.slides.charts import paint, solid
from loadstone.render.slides.plots import HeatMap
from loadstone.render.slides.text import LINE_HEIGHT, SMALLEST, Box, count_lines, ems, one_line

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_SIDE, _ABOVE = 4, 1.5  # a cell's margins, in points
_WIDEST_WORD = 16  # ems; a longer one is broken


@dataclass(frozen=True)
class SlideTable:
    """A table's text and looks. Row 0 holds the headings."""

    cells: list[list[str]]
    alignments: list[PP_ALIGN]
    bold: set[tuple[int, int]] = field(default_factory=set)
    fills: dict[tuple[int, int], str] = field(default_factory=dict)

    def gutter(self, column: int) -> int:
        """Points between figures and the words to their right."""
        return 14 if column and self.alignments[column - 1 : column + 1] == [PP_ALIGN.RIGHT, PP_ALIGN.LEFT] else 0


@dataclass(frozen=True)
class TableSizes:
    """The size of a grid's type, columns and rows, in points."""

    size: int
    widths: list[float]
    heights: list[float]


def table_grid(table: ReportTable) -> SlideTable:
    figures = [False, *figure_columns(table)[1:]]
    alignments = [PP_ALIGN.RIGHT if is_figure else PP_ALIGN.LEFT for is_figure in figures]
    return SlideTable([table.columns, *table.shown], alignments, {(row + 1, column) for row, column in table.stressed})


def heat_grid(heat: HeatMap, most_rows: int) -> SlideTable:
    """The rows with the deepest colours, in their own order."""
    kept = sorted(sorted(range(len(heat.rows)), key=lambda i: -max(map(abs, heat.values[i])))[:most_rows])
    names, columns = heat.rows, heat.columns
    if names == columns:  # the numbers of the rows leave the columns narrow
        names, columns = [f"{i + 1}. {name}" for i, name in enumerate(names)], [str(i + 1) for i in range(len(names))]
    return SlideTable(
        [["", *columns], *([names[i], *heat.texts[i]] for i in kept)],
        [PP_ALIGN.LEFT] + [PP_ALIGN.CENTER] * len(columns),
        fills={(row, column): fill for row, i in enumerate(kept, 1) for column, fill in enumerate(heat.fills[i], 1)},
    )


def lay_out(grid: SlideTable, box: Box, largest: float, smallest: float = SMALLEST) -> TableSizes | None:
    """None if the grid is too large for the box."""
    cells = [[one_line(cell) for cell in row] for row in grid.cells]
    gutters = [grid.gutter(column) for column in range(len(grid.alignments))]
    spans = [_span(column) for column in zip(*cells, strict=True)]
    if grid.fills:  # shaded cells are all as wide
        spans[1:] = [(max(least for least, _ in spans[1:]), max(most for _, most in spans[1:]))] * len(spans[1:])
    for size in range(round(max(largest, smallest)), round(smallest) - 1, -1):
        bounds = [
            (size * least + 2 * _SIDE + gutter, min(size * most, box.width) + 2 * _SIDE + gutter)
            for (least, most), gutter in zip(spans, gutters, strict=True)
        ]
        if sum(least for least, _ in bounds) > box.width:
            continue
        widths = column_widths(bounds, box.width)
        rooms = [width - 2 * _SIDE - gutter for width, gutter in zip(widths, gutters, strict=True)]
        lines = [max(count_lines(cell, room, size) for cell, room in zip(row, rooms, strict=True)) for row in cells]
        heights = [count * size * LINE_HEIGHT + 2 * _ABOVE for count in lines]
        if (spare := box.height - sum(heights)) >= 0:
            return TableSizes(size, widths, [height + min(spare / len(heights), 0.8 * size) for height in heights])
    return None


def _span(column: tuple[str, ...]) -> tuple[float, float]:
    """In ems: the least width that breaks no word, and the most that a column could use."""
    least = min(_WIDEST_WORD, max((1.05 * ems(word) for cell in column for word in cell.split()), default=1))
    return least, max(least, min(1.05 * ems(column[0]), 12), *(1.05 * ems(cell) for cell in column[1:]))


def add_table(slide: Any, grid: SlideTable, layout: TableSizes, box: Box) -> Any:
    place = box._replace(height=sum(layout.heights))
    shape = slide.shapes.add_table(len(layout.heights), len(layout.widths), *place.lengths)
    table = shape.table
    table.horz_banding = False
    shape.element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    for column, width in zip(table.columns, layout.widths, strict=True):
        column.width = Pt(width)
    for i, (row, height) in enumerate(zip(table.rows, layout.heights, strict=True)):
        row.height = Pt(height)
        for j, cell in enumerate(row.cells):
            _write_cell(cell, grid, (i, j), layout.size)
    return shape


def _write_cell(cell: Any, grid: SlideTable, place: tuple[int, int], size: int) -> None:
    row, column = place
    cell.margin_left, cell.margin_right = Pt(_SIDE + grid.gutter(column)), Pt(_SIDE)
    cell.margin_top = cell.margin_bottom = Pt(_ABOVE)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE if row else MSO_ANCHOR.BOTTOM
    paragraph = cell.text_frame.paragraphs[0]
    paragraph.alignment = grid.alignments[column]
    run = paragraph.add_run()
    # An empty cell would be as tall as the template's type.
    run.text = one_line(grid.cells[row][column]) or "\u00a0"
    run.font.size, run.font.bold = Pt(size), row == 0 or place in grid.bold
    if fill := grid.fills.get(place):
        solid(cell.fill, fill)
        red, green, blue = bytes.fromhex(fill[1:])
        paint(run.font.color, INK if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff")
    shade = f'<a:solidFill><a:srgbClr val="{"FFFFFF" if fill else FAINT[1:].upper()}"/></a:solidFill>'
    cell._tc.get_or_add_tcPr().insert(0, parse_xml(f'<a:lnB {nsdecls("a")} w="6350">{shade}</a:lnB>'))
