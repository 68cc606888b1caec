"""The charts of a prediction report."""

import itertools

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, MUTED, Spec, category, chart, data, number

ORANGE = "#D55E00"
_AT_FRAME = [{"filter": "datum.frame == frame"}]


def roc_and_confusion(confusions: Array, first: int, curve: tuple[Array, Array], names: tuple[str, str]) -> Spec:
    """`confusions` is thresholds x truth x prediction, with the class of interest second."""
    x = number("x", scale={"domain": [0, 2.45], "nice": False})
    marks = {"values": [0, 0.25, 0.5, 0.75, 1], "format": "%", "domain": False}
    x["axis"] = marks | {"title": "False alarms: share of the others that are picked", "titleAnchor": "start"}
    y = number("y", "Recall", scale={"domain": [0, 1]}, axis=marks | {"grid": False})
    rates = confusions[:, :, 1] / np.maximum(confusions.sum(axis=2), 1)
    cells = [
        {
            "frame": frame,
            "x": 1.62 + 0.41 * called,
            "to_x": 2.02 + 0.41 * called,
            "y": 0.82 - 0.41 * true,
            "to_y": 0.42 - 0.41 * true,
            "text": f"{int(counts[1 - true, 1 - called]):,}",
            "shade": "#d9eaf5" if true == called else "#fbe7dc",
        }
        for frame, counts in enumerate(confusions)
        for true in (0, 1)
        for called in (0, 1)
    ]
    no, yes = (shortened(charts.plain(name), 11) for name in names)
    labels = data(
        x=[1.82, 2.23, 1.38, 1.38],
        y=[0.88, 0.88, 0.62, 0.21],
        text=[f"Called {yes}", f"Called {no}", f"Really {yes}", f"Really {no}"],
    )
    middles = [*_AT_FRAME, {"calculate": "datum.x + 0.2", "as": "x"}, {"calculate": "datum.y - 0.2", "as": "y"}]
    layers = [
        {"data": data(x=[0, 1], y=[0, 1]), "mark": {"type": "line", "color": FAINT, "strokeDash": [4, 4]}},
        {
            "data": data(x=curve[0], y=curve[1], step=range(len(curve[0]))),
            "mark": {"type": "line", "color": ACCENT},
            "encoding": {"order": number("step")},
        },
        {
            "data": data(x=rates[:, 0], y=rates[:, 1], frame=range(len(rates))),
            "transform": _AT_FRAME,
            "mark": {"type": "circle", "size": 160, "color": ORANGE, "opacity": 1},
        },
        {
            "data": {"values": cells},
            "transform": _AT_FRAME,
            "mark": {"type": "rect", "cornerRadius": 6},
            "encoding": {"x2": {"field": "to_x"}, "y2": {"field": "to_y"}, "color": category("shade", scale=None)},
        },
        {
            "data": {"values": cells},
            "transform": middles,
            "mark": {"type": "text", "fontSize": 20, "fontWeight": 600, "color": INK},
            "encoding": {"text": category("text")},
        },
        {
            "data": labels,
            "mark": {"type": "text", "fontSize": 12, "color": MUTED},
            "encoding": {"text": category("text")},
        },
    ]
    return chart(320, params=[{"name": "frame", "value": first}], encoding={"x": x, "y": y}, layer=layers)


def lift(lifts: Array) -> Spec:
    tips = [category("part", "Tenth"), number("lift", "Lift", format=".1f")]
    bars = {
        "data": data(part=range(1, len(lifts) + 1), lift=lifts),
        "mark": {"type": "bar", "color": ACCENT},
        "encoding": {
            "x": {
                "field": "part",
                "type": "ordinal",
                "title": "Tenths of the rows, the likeliest first",
                "axis": {"labelAngle": 0},
            },
            "tooltip": tips,
        },
    }
    average = {"data": data(lift=[1]), "mark": {"type": "rule", "strokeDash": [5, 4], "color": INK}}
    return chart(220, encoding={"y": number("lift", "Lift", axis={"tickCount": 5})}, layer=[bars, average])


def scatter(x: Array, y: Array, titles: tuple[str, str], line: tuple[list[float], list[float]]) -> Spec:
    looks = {"scale": {"zero": False}, "axis": {"tickCount": 5}}
    layers = [
        {
            "data": data(x=x, y=y),
            "mark": {"type": "circle", "size": 22, "opacity": 0.45, "color": ACCENT, "aria": False},
        },
        {
            "data": data(x=line[0], y=line[1]),
            "mark": {"type": "line", "strokeDash": [5, 4], "color": INK, "strokeWidth": 1},
        },
    ]
    return chart(
        300, encoding={"x": number("x", titles[0], **looks), "y": number("y", titles[1], **looks)}, layer=layers
    )


def errors_by_k(ks: list[int], curves: dict[str, Array], chosen: int, title: str, floor: float | None) -> Spec:
    """`floor` is the Bayes error, where it is known."""
    curves = curves | ({"Best possible (Bayes)": np.full(len(ks), floor)} if floor is not None else {})
    points = data(
        k=ks * len(curves), error=np.concatenate(list(curves.values())), line=(name for name in curves for _ in ks)
    )
    scale = {"domain": list(curves), "range": [ACCENT, ORANGE, MUTED]}
    lines = {
        "mark": {"type": "line", "point": True},
        "encoding": {
            "y": number("error", title, axis={"tickCount": 5}),
            "color": category("line", scale=scale, legend={"orient": "bottom", "columns": 2}),
            "tooltip": charts.tooltips(line="Rows", k="k", error=title),
        },
    }
    band = {"transform": [{"filter": f"datum.k == {chosen}"}], "mark": {"type": "rect", "color": "#e6f0f7"}}
    return chart(
        240,
        data=points,
        encoding={
            "x": {
                "field": "k",
                "type": "ordinal",
                "title": "Neighbours (k)",
                "axis": {"labelAngle": 0, "labelOverlap": True},
            }
        },
        layer=[band, lines],
    )


def boundary(
    edges: tuple[Array, Array],
    cells: Array,
    first: int,
    points: Array,
    shades: Array,
    key: dict[str, str],
    titles: list[str],
    truth: Array | None,
) -> Spec:
    """`cells` is frames x rows x columns of the grid; it and `shades` hold positions in `key`. `truth` is a curve."""
    colours = list(key.values())
    stretches = [
        {
            "frame": frame,
            "x": float(edges[0][start]),
            "to_x": float(edges[0][end]),
            "y": float(edges[1][row]),
            "to_y": float(edges[1][row + 1]),
            "shade": colours[line[start]],
        }
        for frame, lines in enumerate(cells)
        for row, line in enumerate(lines)
        for start, end in itertools.pairwise([0, *(np.flatnonzero(np.diff(line)) + 1), len(line)])
    ]
    names = charts.distinct_labels(key)
    position = {
        axis: number(
            axis,
            title,
            scale={"domain": [float(ends[0]), float(ends[-1])], "nice": False, "zero": False},
            axis={"grid": False, "tickCount": 6},
        )
        for axis, title, ends in zip("xy", titles, edges, strict=True)
    }
    layers: list[Spec] = [
        {
            "data": {"values": stretches},
            "transform": _AT_FRAME,
            "mark": {"type": "rect", "opacity": 0.22, "aria": False},
            "encoding": {"x2": {"field": "to_x"}, "y2": {"field": "to_y"}, "fill": category("shade", scale=None)},
        },
        {
            "data": data(x=points[:, 0], y=points[:, 1], name=(names[shade] for shade in shades)),
            "mark": {"type": "point", "size": 14, "opacity": 0.85, "clip": True, "aria": False},
            "encoding": {
                "stroke": category(
                    "name", scale={"domain": names, "range": colours}, legend={"orient": "bottom", "columns": 5}
                )
            },
        },
    ]
    if truth is not None:
        layers.append(
            {
                "data": data(x=truth[0], y=truth[1]),
                "mark": {"type": "line", "color": INK, "strokeDash": [7, 5], "clip": True},
            }
        )
    return chart(420, params=[{"name": "frame", "value": first}], encoding=position, layer=layers)
