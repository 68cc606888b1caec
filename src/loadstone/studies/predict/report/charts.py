"""The charts of a prediction report."""

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, MUTED, Spec, category, chart, data, number

ORANGE = "#D55E00"
AT_FRAME = [{"filter": "datum.frame == frame"}]


def roc_and_confusion(confusions: Array, first: int, curve: tuple[Array, Array], names: tuple[str, str]) -> Spec:
    """The ROC curve, beside the confusion matrix at each threshold.

    `confusions` is thresholds x truth x prediction, with the class of interest second.
    """
    x = number("x", scale={"domain": [0, 2.45], "nice": False})
    marks = {"values": [0, 0.25, 0.5, 0.75, 1], "format": "%", "domain": False}
    x["axis"] = marks | {"title": "False alarms: share of the others that are picked", "titleAnchor": "start"}
    y = number("y", "Recall", scale={"domain": [0, 1]}, axis=marks | {"grid": False})
    rates = confusions[:, :, 1] / np.maximum(confusions.sum(axis=2), 1)
    cells = [
        {
            "frame": frame,
            "x": 1.62 + 0.41 * predicted,
            "to_x": 2.02 + 0.41 * predicted,
            "y": 0.82 - 0.41 * true,
            "to_y": 0.42 - 0.41 * true,
            "text": f"{int(counts[1 - true, 1 - predicted]):,}",
            "shade": "#d9eaf5" if true == predicted else "#fbe7dc",
        }
        for frame, counts in enumerate(confusions)
        for true in (0, 1)
        for predicted in (0, 1)
    ]
    no, yes = (shortened(charts.plain(name), 11) for name in names)
    labels = data(
        x=[1.82, 2.23, 1.38, 1.38],
        y=[0.88, 0.88, 0.62, 0.21],
        text=[f"Called {yes}", f"Called {no}", f"Really {yes}", f"Really {no}"],
    )
    middles = [*AT_FRAME, {"calculate": "datum.x + 0.2", "as": "x"}, {"calculate": "datum.y - 0.2", "as": "y"}]
    layers = [
        {"data": data(x=[0, 1], y=[0, 1]), "mark": {"type": "line", "color": FAINT, "strokeDash": [4, 4]}},
        {
            "data": data(x=curve[0], y=curve[1], step=range(len(curve[0]))),
            "mark": {"type": "line", "color": ACCENT},
            "encoding": {"order": number("step")},
        },
        {
            "data": data(x=rates[:, 0], y=rates[:, 1], frame=range(len(rates))),
            "transform": AT_FRAME,
            "mark": {"type": "circle", "size": 160, "color": ORANGE, "opacity": 1},
        },
        {
            "data": {"values": cells},
            "transform": AT_FRAME,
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
    """A bar for the lift in each tenth of the rows."""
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
    """A scatter plot with a reference line, given as its xs and its ys."""
    style = {"scale": {"zero": False}, "axis": {"tickCount": 5}}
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
        300, encoding={"x": number("x", titles[0], **style), "y": number("y", titles[1], **style)}, layer=layers
    )


def calibration(stated: Array, observed: Array) -> Spec:
    """How often the outcome happens, against its stated probability."""
    top = min(1.0, 1.1 * float(max(stated.max(), observed.max())))
    style = {"scale": {"domain": [0, top], "nice": False}, "axis": {"format": "%", "tickCount": 5}}
    layers = [
        {"data": data(x=[0, top], y=[0, top]), "mark": {"type": "line", "color": FAINT, "strokeDash": [4, 4]}},
        {"data": data(x=stated, y=observed), "mark": {"type": "line", "color": ACCENT, "point": {"color": ACCENT}}},
    ]
    encoding = {"x": number("x", "Stated probability", **style), "y": number("y", "Share that are so", **style)}
    return chart(300, encoding=encoding, layer=layers)


def effect_curve(x: Array | list[str], y: Array, titles: tuple[str, str], ends: list[float], form: str) -> Spec:
    """The mean prediction along a number, or at each level. Curves that are to be compared share their `ends`."""
    effect = number("y", titles[1], scale={"domain": ends, "zero": False}, axis={"format": form, "tickCount": 4})
    if isinstance(x, list):
        levels = category("x", titles[0], sort=None, axis={"labelLimit": 150, "grid": True})
        dots = {"type": "circle", "color": ACCENT, "size": 80, "opacity": 1}
        values = data(x=charts.distinct_labels(x, 30), y=y)
        return chart(
            max(190, 20 * len(x)), data=values, mark=dots, encoding={"x": effect, "y": levels | {"title": None}}
        )
    along = number("x", titles[0], scale={"zero": False, "nice": False}, axis={"tickCount": 5})
    line = {"type": "line", "color": ACCENT, "point": {"color": ACCENT}}
    return chart(190, data=data(x=x, y=y), mark=line, encoding={"x": along, "y": effect})
