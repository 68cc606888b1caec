"""Plots as PowerPoint's own charts, each with a workbook of its data."""

import io
import math
import re
from collections.abc import Iterable
from typing import Any

import openpyxl
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE, MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from loadstone.findings.charts import ACCENT, FAINT, INK, Spec
from loadstone.render.slides.plots import Plot, Series
from loadstone.render.slides.text import Box, one_line

_MARKERS = {
    "square": XL_MARKER_STYLE.SQUARE,
    "diamond": XL_MARKER_STYLE.DIAMOND,
    "triangle-up": XL_MARKER_STYLE.TRIANGLE,
}
_BAR_TYPES = {  # by whether they are horizontal, and stacked
    (True, True): XL_CHART_TYPE.BAR_STACKED,
    (True, False): XL_CHART_TYPE.BAR_CLUSTERED,
    (False, True): XL_CHART_TYPE.COLUMN_STACKED,
    (False, False): XL_CHART_TYPE.COLUMN_CLUSTERED,
}


def _workbook(ranges: Iterable[tuple[str, Iterable[Any]]]) -> bytes:
    """Values by their range, a column each. python-pptx's own workbook would make a formula of a label."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sheet1"
    for reference, values in ranges:
        _, column, first = reference.partition(":")[0].split("$")
        for row, value in enumerate(values, int(first)):
            sheet[f"{column}{row}"] = value
            if isinstance(value, str):
                sheet[f"{column}{row}"].data_type = "s"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


class _BarData(CategoryChartData):  # type: ignore[misc]
    @property
    def xlsx_blob(self) -> bytes:
        labels = (self.categories_ref, [category.label for category in self.categories])
        return _workbook([labels, *(r for s in self for r in ((s.name_ref, [s.name]), (s.values_ref, s.values)))])


class _PointData(XyChartData):  # type: ignore[misc]
    @property
    def xlsx_blob(self) -> bytes:
        ranges = (((s.name_ref, [s.name]), (s.x_values_ref, s.x_values), (s.y_values_ref, s.y_values)) for s in self)
        return _workbook(one for three in ranges for one in three)


def add_chart(slide: Any, plot: Plot, box: Box, size: float) -> Any:
    """Add a chart with type of `size` points, and return its shape."""
    if plot.is_horizontal:  # or PowerPoint skips labels
        size = max(6, min(size, round(0.6 * (box.height - 50) / len(plot.categories))))
        box = box._replace(height=min(box.height, 60 + 55 * len(plot.categories)))
    shape = (_add_bars if plot.categories else _add_points)(slide, plot, box)
    chart = shape.chart
    chart.has_title, chart.font.size = False, Pt(size)
    chart.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    for axis, encoding in ((chart.category_axis, plot.x), (chart.value_axis, plot.y)):
        axis.major_tick_mark, axis.has_major_gridlines = XL_TICK_MARK.NONE, False
        paint(axis.format.line.color, FAINT)
        if title := encoding.get("title"):
            _set_text(axis.axis_title.text_frame, title, size)
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW  # clear of negative bars
    _add_legend(chart, plot)
    for element in chart.part._element.xpath("//c:axId | //c:crossAx"):
        element.set("val", element.get("val").lstrip("-"))  # python-pptx's are negative, against the schema
    return shape


def paint(target: Any, colour: str) -> None:
    """Set a colour. Our accent gives way to the template's."""
    if colour == ACCENT:
        target.theme_color = MSO_THEME_COLOR.ACCENT_1
    else:
        target.rgb = RGBColor.from_string(colour[1:].upper())


def solid(fill: Any, colour: str) -> None:
    fill.solid()
    paint(fill.fore_color, colour)


def _set_text(frame: Any, text: str, size: float, is_bold: bool = False) -> Any:
    run = frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold = one_line(text), Pt(size), is_bold
    run.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    return run


def _name(series: Series, plot: Plot) -> str:
    return one_line(series.name or plot.y.get("title") or "Value")


def _number_format(encoding: Spec, values: list[float]) -> str:
    """Excel's form of the axis's d3 format, or else one that shows three digits of the largest value."""
    form = re.search(r"(?:\.(\d)~?)?([%fd])$", encoding.get("axis", {}).get("format", ""))
    largest = max(map(abs, values), default=0) or 1
    decimals = int(form[1] or 0) if form else max(0, 2 - math.floor(math.log10(largest)))
    digits = "0." + "0" * decimals if decimals else "0"
    return f"{digits}%" if form and form[2] == "%" else f"#,##{digits}"


def _add_bars(slide: Any, plot: Plot, box: Box) -> Any:
    data: Any = _BarData()
    data.categories = [one_line(str(category)) for category in plot.categories]
    for series in plot.series:
        data.add_series(_name(series, plot), series.y)
    if plot.reference is not None:
        data.add_series("Reference", [plot.reference] * len(plot.categories))
    shape = slide.shapes.add_chart(_BAR_TYPES[plot.is_horizontal, plot.is_stacked], *box.lengths, data)
    chart = shape.chart
    bars = chart.plots[0]
    bars.gap_width, bars.vary_by_categories = 50, False
    form = _number_format(plot.y, [y for series in plot.series for y in series.y if y is not None])
    for drawn, series in zip(bars.series, plot.series, strict=False):
        solid(drawn.format.fill, series.colour)
        drawn.invert_if_negative = False
        labels = drawn.data_labels
        labels.show_value, labels.number_format, labels.number_format_is_linked = not plot.is_stacked, form, False
    if plot.is_horizontal:
        chart.category_axis.reverse_order = True
        _cross_at(chart.value_axis, "max")  # at the foot, now that the order is reversed
    if all(y is None or y >= 0 for series in plot.series for y in series.y):
        chart.value_axis.minimum_scale = 0  # or PowerPoint cuts the foot off bars of much the same length
    _format_ticks(chart.value_axis, plot.y, [])
    if plot.reference is not None:
        _last_series_as_line(bars)
    return shape


def _last_series_as_line(bars: Any) -> None:
    """python-pptx cannot make a chart of two types, so the series is moved in the XML."""
    series = bars.series[len(bars.series) - 1]
    series.format.line.dash_style, series.format.line.width = MSO_LINE.DASH, Pt(1.25)
    series.format.line.color.theme_color = MSO_THEME_COLOR.TEXT_1
    element = series._element
    element._remove_invertIfNegative()
    element.xpath("c:spPr")[0].addnext(parse_xml(f'<c:marker {nsdecls("c")}><c:symbol val="none"/></c:marker>'))
    axes = "".join(f'<c:axId val="{axis}"/>' for axis in bars._element.xpath("c:axId/@val"))
    settings = '<c:grouping val="standard"/><c:varyColors val="0"/>'
    line = parse_xml(f"<c:lineChart {nsdecls('c')}>{settings}{axes}</c:lineChart>")
    line.insert(2, element)
    bars._element.addnext(line)


def _add_points(slide: Any, plot: Plot, box: Box) -> Any:
    data: Any = _PointData()
    for i, series in enumerate(plot.series):
        points = data.add_series(_name(series, plot))
        # LibreOffice loses a series that comes before a longer one, so it is padded with blanks.
        blanks = [None] * (max(len(later.x) for later in plot.series[i:]) - len(series.x))
        for x, y in zip(series.x + blanks, series.y + blanks, strict=True):
            points.add_data_point(x, y)
    shape = slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *box.lengths, data)
    chart = shape.chart
    for drawn, series in zip(chart.plots[0].series, plot.series, strict=True):
        _style(drawn, series)
    for axis, encoding, name in ((chart.category_axis, plot.x, "x"), (chart.value_axis, plot.y, "y")):
        values = [value for series in plot.series for value in getattr(series, name)]
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = _range(encoding, values)
        _cross_at(axis, "min")
        _format_ticks(axis, encoding, values)
    return shape


def _cross_at(axis: Any, end: str) -> None:
    """Put an axis at one end of the other."""
    axis._element.xpath("c:crosses")[0].set("val", end)


def _format_ticks(axis: Any, encoding: Spec, values: list[float]) -> None:
    if "format" in encoding.get("axis", {}):
        axis.tick_labels.number_format = _number_format(encoding, values)
        axis.tick_labels.number_format_is_linked = False


def _range(encoding: Spec, values: list[float]) -> tuple[float, float, float]:
    """An axis's ends and step, in round numbers. PowerPoint counts its ticks from the lower end."""
    scale, is_ordinal = encoding.get("scale", {}), encoding["type"] != "quantitative"
    if scale.get("zero", not is_ordinal):
        values = [*values, 0]
    margin = 0.5 if is_ordinal else 0
    low, high = scale.get("domain") or (min(values) - margin, max(values) + margin)
    rough = ((high - low) or abs(high) or 1) / 8
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    step = max(step, encoding.get("axis", {}).get("tickMinStep", int(is_ordinal)))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return round(first * step, 12), round(max(last, first + 1) * step, 12), step


def _style(drawn: Any, series: Series) -> None:
    line = drawn.format.line
    if series.line_width:
        solid(line.fill, series.colour)
        _fade(drawn._element, "c:spPr/a:ln", series.opacity)
        line.width, line.dash_style = Pt(series.line_width), MSO_LINE.DASH if series.is_dashed else None
    marker = drawn.marker
    marker.style = _MARKERS.get(series.shape, XL_MARKER_STYLE.CIRCLE) if series.marker_size else XL_MARKER_STYLE.NONE
    if series.marker_size:
        _style_marker(marker, series)
    for i, text in enumerate(series.labels):
        label = drawn.points[i].data_label
        run = _set_text(label.text_frame, text, 11, is_bold=True)
        label.position = XL_LABEL_POSITION.ABOVE if series.labels_above else XL_LABEL_POSITION.CENTER
        paint(run.font.color, INK)
        backing = f'<c:spPr {nsdecls("c", "a")}><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill></c:spPr>'
        label._dLbl._remove_spPr()
        label._dLbl.xpath("c:tx")[0].addnext(parse_xml(backing))
    for shown in drawn._element.xpath("c:dLbls/c:showVal | c:dLbls/c:showSerName | c:dLbls/c:showCatName"):
        shown.set("val", "0")


def _style_marker(marker: Any, series: Series) -> None:
    marker.size = max(2, min(72, round(0.85 * series.marker_size)))
    solid(marker.format.fill, series.colour)
    if series.is_hollow:
        marker.format.fill.fore_color.brightness = 0.7  # not white, since LibreOffice draws no outline
        solid(marker.format.line.fill, series.colour)
        marker.format.line.width = Pt(1.5)
    else:
        marker.format.line.fill.background()
        _fade(marker._element, "c:marker/c:spPr", series.opacity)


def _fade(series: Any, part: str, opacity: float) -> None:
    (shade,) = series.xpath(f"{part}/a:solidFill/*")
    shade.append(parse_xml(f'<a:alpha {nsdecls("a")} val="{round(100_000 * opacity)}"/>'))


def _add_legend(chart: Any, plot: Plot) -> None:
    """A legend of the named series, each name once."""
    names = [series.name for series in plot.series] + ([""] if plot.reference is not None else [])
    chart.has_legend = any(names)
    if not chart.has_legend:
        return
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    hidden = [i for i, name in enumerate(names) if not name or name in names[:i]]
    for i in reversed(hidden):
        entry = f'<c:legendEntry {nsdecls("c")}><c:idx val="{i}"/><c:delete val="1"/></c:legendEntry>'
        chart.legend._element.insert(1, parse_xml(entry))
