"""The charts of a components report."""

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, MUTED, Spec, category, chart, data, number
from loadstone.studies.components.report.colouring import Colouring

MOST_ARROWS = 14
LEAST_WIDTH, MOST_WIDTH = 700, 940
_HEIGHT, _LEGEND_WIDTH, _WIDE = 540, 160, 1.35  # the plot is _WIDE times as wide as it is high
_LABEL_HEIGHT, _LETTER_WIDTH = 0.058, 0.026  # in half-heights of the plot
_PADDING = {"left": 5, "top": 5, "bottom": 5, "right": _LEGEND_WIDTH}


def cumulative(shares: Array, kept: int) -> Spec:
    """A line of the variance that the first components hold."""
    n = min(len(shares), max(25, min(kept + 5, 200)))
    x = number(
        "place",
        "Components kept",
        scale={"domain": [0.5, n + 0.5], "nice": False},
        axis={"tickMinStep": 1, "format": "d", "grid": False},
    )
    y = number(
        "share",
        "Variance kept",
        scale={"domain": [0, 1]},
        axis={"format": "%", "values": [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1]},
    )
    fill = {"condition": {"test": f"datum.place <= {kept}", "value": ACCENT}, "value": "white"}
    tips = [category("place", "Components"), number("share", "Variance kept", format=".1%")]
    return chart(
        260,
        data=data(place=range(1, n + 1), share=np.minimum(np.cumsum(shares)[:n], 1)),
        encoding={"x": x, "y": y},
        layer=[
            {"mark": {"type": "line", "color": ACCENT}},
            {
                "mark": {"type": "point", "size": 55, "opacity": 1, "color": ACCENT},
                "encoding": {"fill": fill, "tooltip": tips},
            },
        ],
    )


def _label_positions(tips: Array, labels: list[str]) -> Array:
    """A place for each label: beside its arrow's tip, moved up or down until it is clear of earlier ones."""
    places = tips.copy()
    boxes: list[tuple[float, float, float]] = []
    for i, (x, y) in enumerate(tips.tolist()):
        left, right = sorted([x, x + np.copysign(_LETTER_WIDTH * len(labels[i]), x)])
        offsets = sorted(np.arange(-24, 25) * _LABEL_HEIGHT / 2, key=lambda offset: (abs(offset), -offset * y))
        clear = (
            y + o
            for o in offsets
            if not any(
                left < end and start < right and abs(y + o - level) < _LABEL_HEIGHT * 0.99
                for start, end, level in boxes
            )
        )
        places[i, 1] = next(clear, y)
        boxes.append((left, right, places[i, 1]))
    return places


def _haloed(mark: Spec, encoding: Spec) -> list[Spec]:
    """Layers that draw a text mark over a white outline of itself."""
    halo = {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round", "opacity": 0.85, "aria": False}
    return [{"mark": mark | halo, "encoding": encoding}, {"mark": mark, "encoding": encoding}]


def _rows(ids: list[str], colouring: Colouring, **coordinates: Array) -> Spec:
    """The layer with a dot for each row."""
    return {
        "data": data(id_text=ids, classes=colouring.classes, **coordinates),
        "transform": colouring.transforms,
        "mark": {
            "type": "circle",
            "size": 46 if len(ids) < 400 else 22,
            "opacity": 0.65 if len(ids) < 400 else 0.5,
            "aria": False,
        },
        "encoding": {
            "color": category("shade", scale=None),
            "tooltip": charts.tooltips(
                id_text="Row", label="Colour", **{name: f"PC{i + 1}" for i, name in enumerate(coordinates)}
            ),
        },
    }


def biplot(
    scores: Array, loadings: Array, *, names: list[str], titles: list[str], ids: list[str], colouring: Colouring
) -> Spec:
    """Rows as dots and columns as arrows, from the two columns of `scores` and of `loadings`.

    Both axes have one scale, so that angles mean something.
    """
    reach = float(max(np.abs(scores[:, 0]).max() / _WIDE, np.abs(scores[:, 1]).max(), 1e-9)) * 1.06
    lengths = np.linalg.norm(loadings, axis=1)
    shown = np.argsort(-lengths.round(9), kind="stable")[:MOST_ARROWS]
    tips, labels = 0.72 * loadings[shown] / lengths.max(), [shortened(names[i], 26) for i in shown]
    places = _label_positions(tips, labels)
    places[:, 0] += np.copysign(0.04, places[:, 0])
    angles = 90 - np.degrees(np.arctan2(tips[:, 1], tips[:, 0]))
    arrows = data(
        a=reach * tips[:, 0],
        b=reach * tips[:, 1],
        label_a=reach * places[:, 0],
        label_b=reach * places[:, 1],
        angle=angles,
        text=labels,
    )
    x = number("a", titles[0], scale={"domain": [-reach * _WIDE, reach * _WIDE], "nice": False}, axis={"tickCount": 7})
    y = number("b", titles[1], scale={"domain": [-reach, reach], "nice": False}, axis={"tickCount": 5})
    at_label = {"x": x | {"field": "label_a"}, "y": y | {"field": "label_b"}, "text": category("text")}
    label = {
        "type": "text",
        "fontSize": 12,
        "fontWeight": 500,
        "color": INK,
        "align": {"expr": "datum.label_a < 0 ? 'right' : 'left'"},
    }
    return chart(
        _HEIGHT,
        params=[colouring.parameter],
        padding=_PADDING,
        layer=[
            {
                "encoding": {"x": x, "y": y},
                "layer": [
                    _rows(ids, colouring, a=scores[:, 0], b=scores[:, 1]),
                    {
                        "data": arrows,
                        "layer": [
                            {
                                "mark": {"type": "rule", "color": FAINT},
                                "encoding": {"x2": {"field": "label_a"}, "y2": {"field": "label_b"}},
                            },
                            {
                                "mark": {"type": "rule", "color": INK, "strokeWidth": 1.2},
                                "encoding": {"x2": {"datum": 0}, "y2": {"datum": 0}},
                            },
                            {
                                "mark": {
                                    "type": "point",
                                    "shape": "triangle",
                                    "filled": True,
                                    "color": INK,
                                    "opacity": 1,
                                    "size": 50,
                                },
                                "encoding": {"angle": number("angle", scale=None)},
                            },
                        ],
                    },
                ],
            },
            {"data": arrows, "layer": _haloed(label, at_label)},
            colouring.legend,
        ],
    )


def rotatable_scatter(scores: Array, ids: list[str], colouring: Colouring) -> Spec:
    """A scatter plot of three components, projected by its `turn` and `tilt` parameters."""
    reach = float(np.linalg.norm(scores, axis=1).max()) or 1.0
    across, up = "(turn * PI / 180)", "(tilt * PI / 180)"
    projection = [
        {"calculate": f"datum.c * cos{across} - datum.a * sin{across}", "as": "back"},
        {"calculate": f"datum.a * cos{across} + datum.c * sin{across}", "as": "x"},
        {"calculate": f"datum.b * cos{up} - datum.back * sin{up}", "as": "y"},
        {"calculate": f"datum.b * sin{up} + datum.back * cos{up}", "as": "depth"},
    ]
    rows = _rows(ids, colouring, a=scores[:, 0], b=scores[:, 1], c=scores[:, 2])
    size = rows["mark"].pop("size")
    rows["transform"] += projection
    rows["encoding"]["size"] = number(
        "depth", scale={"domain": [-reach, reach], "range": [size / 4, size * 2], "zero": False}, legend=None
    )
    ends = 0.92 * reach * np.eye(3)
    lines = [
        {"mark": {"type": "rule", "color": MUTED}, "encoding": {"x2": {"datum": 0}, "y2": {"datum": 0}}},
        *_haloed({"type": "text", "fontSize": 13, "fontWeight": 700, "color": INK}, {"text": category("text")}),
    ]
    axes = {
        "data": data(a=ends[0], b=ends[1], c=ends[2], text=["PC1", "PC2", "PC3"]),
        "transform": projection,
        "layer": lines,
    }
    position = {
        "x": number("x", scale={"domain": [-reach * 1.5, reach * 1.5], "nice": False}, axis=None),
        "y": number("y", scale={"domain": [-reach, reach], "nice": False}, axis=None),
    }
    sliders = [
        {"name": name, "value": value, "bind": {"input": "range", "name": name.capitalize(), "min": low, "max": high}}
        for name, value, low, high in (("turn", 325, 0, 360), ("tilt", 20, -90, 90))
    ]
    return chart(
        500,
        params=[colouring.parameter, *sliders],
        padding=_PADDING,
        layer=[{"encoding": position, "layer": [rows, axes]}, colouring.legend],
    )
