"""Reads a Vega-Lite spec as bars, points and lines, or a heat map. Whatever would lose its meaning is not read."""

import itertools
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from loadstone.findings.charts import ACCENT, Spec, colour

_COMPARISON = re.compile(r"datum\.(\w+) (==|<=|>=|<|>) (?:'([^']*)'|(-?\d+(?:\.\d+)?))")
_OPERATORS = {"==": operator.eq, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_CHANNELS = {"x", "y", "color", "fill", "stroke", "shape", "opacity", "order", "text", "tooltip", "xOffset", "yOffset"}
_DOTS = ("point", "circle")


class _UnsupportedError(Exception):
    """The spec uses something that a PowerPoint chart does not have."""


@dataclass(frozen=True, kw_only=True)
class Series:
    name: str  # empty if it has no place in the legend
    colour: str
    x: list[Any]  # a bar's category is its x, whichever way it lies
    y: list[Any]
    line_width: float = 0
    is_dashed: bool = False
    marker_size: float = 0  # across, in pixels
    shape: str = "circle"
    opacity: float = 1
    is_hollow: bool = False
    labels: list[str] = field(default_factory=list)
    labels_above: bool = False


@dataclass(frozen=True, kw_only=True)
class Plot:
    """Bars if it has categories, and otherwise points and lines. `x` and `y` are Vega-Lite's encodings."""

    x: Spec
    y: Spec
    series: list[Series]
    categories: list[Any] = field(default_factory=list)
    is_horizontal: bool = False
    is_stacked: bool = False
    reference: float | None = None  # a level drawn across upright bars


@dataclass(frozen=True, kw_only=True)
class HeatMap:
    rows: list[str]
    columns: list[str]
    values: list[list[float]]
    texts: list[list[str]]
    fills: list[list[str]]
    legend: str


@dataclass(frozen=True)
class _Layer:
    mark: Spec
    encoding: Spec
    rows: list[Spec]

    @property
    def kind(self) -> str:
        return self.mark["type"]

    def values(self, channel: str, rows: list[Spec] | None = None) -> list[Any]:
        name = self.encoding[channel]["field"]
        return [row[name] for row in (self.rows if rows is None else rows)]


def read_plot(spec: Spec) -> Plot | HeatMap | None:
    """The chart as plain series or cells, or None if only a picture can show it."""
    try:
        layers = list(_layers(spec, {}, [], []))
        if any(set(layer.encoding) - _CHANNELS for layer in layers):
            return None
        if layers[0].kind == "rect" and "color" in layers[0].encoding:
            return _heat_map(layers)
        for layer, channel in itertools.product(layers, "xy"):
            _require_plain_axis(layer.encoding.get(channel, {}))
        return _bars(layers) if layers[0].kind == "bar" else _points(layers)
    except (_UnsupportedError, KeyError):  # a missing field is one that a transform would have made
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _UnsupportedError


def _require_plain_axis(encoding: Spec) -> None:
    axis = encoding.get("axis", {})
    _require(axis is not None and "labelExpr" not in axis and encoding.get("stack") != "normalize")
    _require(not {"aggregate", "bin", "timeUnit"} & set(encoding))
    _require(not {"type", "reverse"} & set(encoding.get("scale", {})))


def _layers(spec: Spec, encoding: Spec, rows: list[Spec], transforms: list[Spec]) -> Iterator[_Layer]:
    """Each mark, with the data and encodings that it inherits."""
    own = spec.get("encoding", {})
    encoding = encoding | {
        name: encoding.get(name, {}) | value if name in ("x", "y") else value for name, value in own.items()
    }
    if "data" in spec:
        rows, transforms = spec["data"]["values"], []
    transforms = [*transforms, *spec.get("transform", [])]
    _require("resolve" not in spec)
    if "layer" in spec:
        for layer in spec["layer"]:
            yield from _layers(layer, encoding, rows, transforms)
        return
    for transform in transforms:
        if "calculate" in transform:
            _require(not rows or transform["as"] not in rows[0])
        else:
            rows = [row for row in rows if _holds(transform["filter"], row)]
    yield _Layer(spec["mark"] if isinstance(spec["mark"], dict) else {"type": spec["mark"]}, encoding, rows)


def _holds(test: Any, row: Spec) -> bool:
    if not (match := _COMPARISON.fullmatch(str(test))):
        raise _UnsupportedError
    name, sign, text, number = match.groups()
    return row[name] is not None and _OPERATORS[sign](row[name], float(number) if number else text)


def _levels(encoding: Spec, values: list[Any]) -> list[Any]:
    """A category's values, in the order that Vega-Lite gives them."""
    levels, order = list(dict.fromkeys(values)), encoding.get("sort", "ascending")
    if order is None:
        return levels
    if order == "ascending":
        return sorted(levels)
    _require(isinstance(order, list))
    return [level for level in dict.fromkeys([*order, *levels]) if level in levels]


def _hex(name: Any) -> str:
    _require(re.fullmatch("#[0-9a-fA-F]{6}", str(name)))
    return name


def _scaled(encoding: Spec, level: Any, usual: str) -> str:
    scale = encoding.get("scale", {})
    if scale is None:
        return level
    if level in scale.get("domain", ()) and "range" in scale:
        return scale["range"][scale["domain"].index(level) % len(scale["range"])]
    return usual


def _groups(layer: _Layer) -> Iterator[tuple[Any, str, list[Spec]]]:
    """The layer's rows by colour: the level, its colour, and the rows."""
    shading = layer.encoding.get("color") or layer.encoding.get("stroke") or {}
    if "field" not in shading:
        _require("condition" not in shading)
        yield None, _hex(shading.get("value") or layer.mark.get("color", ACCENT)), layer.rows
        return
    _require(shading["type"] != "quantitative")
    values = [row[shading["field"]] for row in layer.rows]
    domain = (shading.get("scale") or {}).get("domain")
    for i, level in enumerate(_levels({"sort": domain or shading.get("sort", "ascending")}, values)):
        rows = [row for row, value in zip(layer.rows, values, strict=True) if value == level]
        yield level, _hex(_scaled(shading, level, colour(i))), rows


def _legend_name(layer: _Layer, level: Any) -> str:
    has_legend = layer.encoding.get("color", {"legend": None}).get("legend", {}) is not None
    return str(level) if has_legend and level is not None else ""


def _bars(layers: list[_Layer]) -> Plot:
    bars, *others = layers
    is_horizontal = bars.encoding["x"]["type"] == "quantitative"
    along, up = "yx" if is_horizontal else "xy"
    _require(bars.rows and bars.encoding[along]["type"] in ("nominal", "ordinal"))
    _require(bars.encoding[up]["type"] == "quantitative")
    categories, series = _levels(bars.encoding[along], bars.values(along)), []
    for level, shade, rows in _groups(bars):
        heights = dict(zip(bars.values(along, rows), bars.values(up, rows), strict=True))
        _require(len(heights) == len(rows))
        y = [heights.get(category) for category in categories]
        series.append(Series(name=_legend_name(bars, level), colour=shade, x=categories, y=y))
    reference = None
    for layer in others:
        _require(layer.kind == "rule" and len(layer.rows) == 1 and not is_horizontal and reference is None)
        _require(along not in layer.encoding)
        (reference,) = layer.values(up)
    return Plot(
        x=bars.encoding[along],
        y=bars.encoding[up],
        series=series,
        categories=categories,
        is_horizontal=is_horizontal,
        is_stacked=len(series) > 1 and f"{along}Offset" not in bars.encoding,
        reference=reference,
    )


def _points(layers: list[_Layer]) -> Plot:
    drawn = [layer for layer in layers if layer.kind != "rect"]
    _require(drawn and all(layer.kind in ("line", "text", *_DOTS) for layer in drawn))
    series = [one for layer in drawn if layer.rows for one in _series(layer)]
    _require(series and all(isinstance(value, int | float) for one in series for value in (*one.x, *one.y)))
    heights = [y for one in series for y in one.y]
    for band in (layer for layer in layers if layer.kind == "rect"):  # it marks a place along x
        _require("y" not in band.encoding)
        ends = [min(heights), max(heights)]
        series[:0] = [
            Series(name="", colour=ACCENT, x=[x, x], y=ends, line_width=20, opacity=0.12) for x in band.values("x")
        ]
    return Plot(x=drawn[0].encoding["x"], y=drawn[0].encoding["y"], series=series)


def _series(layer: _Layer) -> Iterator[Series]:
    mark, encoding = layer.mark, layer.encoding
    parts = (
        (level, shade, is_hollow, part)
        for level, shade, rows in _groups(layer)
        for is_hollow in (False, True)
        if (part := [row for row in rows if _is_hollow(layer, row) == is_hollow])
    )
    for level, shade, is_hollow, rows in parts:
        if layer.kind == "line":
            rows = sorted(rows, key=operator.itemgetter(encoding["order" if "order" in encoding else "x"]["field"]))
        looks: dict[str, Any]
        if layer.kind == "line":
            looks = {"line_width": mark.get("strokeWidth", 2), "is_dashed": "strokeDash" in mark}
            looks["marker_size"] = 6 if mark.get("point") else 0
        elif layer.kind == "text":
            texts = layer.values("text", rows) if "text" in encoding else [mark["text"]] * len(rows)
            looks = {"labels": list(map(str, texts)), "labels_above": mark.get("dy", 0) < -5}
        else:
            opacity = encoding.get("opacity", {}).get("condition", {}).get("value", mark.get("opacity", 0.7))
            looks = {"marker_size": mark.get("size", 30) ** 0.5, "opacity": opacity}
            looks["shape"] = _scaled(encoding.get("shape", {}), level, "circle")
        x, y = layer.values("x", rows), layer.values("y", rows)
        yield Series(name=_legend_name(layer, level), colour=shade, is_hollow=is_hollow, x=x, y=y, **looks)


def _is_hollow(layer: _Layer, row: Spec) -> bool:
    if rule := layer.encoding.get("fill"):
        return (rule["condition"] if _holds(rule["condition"]["test"], row) else rule)["value"] == "white"
    return layer.mark.get("fill") == "white" or (layer.kind == "point" and not layer.mark.get("filled"))


def _heat_map(layers: list[_Layer]) -> HeatMap:
    cells, *others = layers
    shading = cells.encoding["color"]
    stops, shades = shading["scale"]["domain"], list(map(_hex, shading["scale"]["range"]))
    _require(cells.rows and shading["type"] == "quantitative" and len(stops) == len(shades))
    _require(all(cells.encoding[channel]["type"] in ("nominal", "ordinal") for channel in "xy"))
    _require(len(others) <= 1 and all(layer.kind == "text" and layer.rows is cells.rows for layer in others))
    rows, columns = (_levels(cells.encoding[channel], cells.values(channel)) for channel in "yx")
    places = list(zip(cells.values("y"), cells.values("x"), strict=True))
    value_at = dict(zip(places, cells.values("color"), strict=True))
    text_at = dict(zip(places, others[0].values("text"), strict=True)) if others else {}
    values = [[value_at.get((row, column)) or 0.0 for column in columns] for row in rows]
    return HeatMap(
        rows=[_heading(row) for row in rows],
        columns=[_heading(column) for column in columns],
        values=values,
        texts=[[str(text_at.get((row, column), "")) for column in columns] for row in rows],
        fills=[[_blend(value, stops, shades) for value in line] for line in values],
        legend=shading.get("title") or "",
    )


def _heading(label: Any) -> str:
    return " ".join(str(label).replace("¶", " ").split())


def _blend(value: float, stops: list[float], shades: list[str]) -> str:
    i = sum(value > stop for stop in stops[1:-1])
    part = min(1, max(0, (value - stops[i]) / ((stops[i + 1] - stops[i]) or 1)))
    low, high = (bytes.fromhex(shade[1:]) for shade in shades[i : i + 2])
    return "#" + bytes(round(a + part * (b - a)) for a, b in zip(low, high, strict=True)).hex()
