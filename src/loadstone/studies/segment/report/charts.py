"""The charts of a segment report."""

import textwrap
from collections.abc import Sequence

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, Spec, category, chart, data, number
from loadstone.studies.segment.profiles import Feature

_SILHOUETTE_STEPS = 80


def segment_colours(k: int, field: str = "segment", legend: Spec | None = None) -> Spec:
    """Segments are numbered from 1 in chart data, and 0 is a row not yet assigned."""
    scale = {"domain": list(range(k + 1)), "range": [FAINT, *map(charts.colour, range(k))]}
    return category(field, scale=scale, legend=legend)


def map_axes(titles: list[str], log_axes: str = "") -> Spec:
    encoding = {}
    for channel, title in zip("xy", titles, strict=True):
        scale = {"padding": 12, "nice": False, **({"type": "log"} if channel in log_axes else {"zero": False})}
        encoding[channel] = number(channel, title, scale=scale, axis={"tickCount": 6})
    return encoding


def centre_badges(k: int, radius: int = 13) -> list[Spec]:
    """A numbered disc on each centre, so that colour is never the only cue."""
    disc = {"type": "circle", "size": 4 * radius**2, "opacity": 1, "fill": "white", "strokeWidth": 3}
    text = {"type": "text", "fontWeight": 700, "fontSize": radius, "color": INK, "dy": 1}
    return [
        {"mark": disc, "encoding": {"stroke": segment_colours(k)}},
        {"mark": text, "encoding": {"text": category("segment")}},
    ]


def differences(features: Sequence[Feature], names: list[str]) -> Spec:
    k = len(names)
    headings = [
        "\n".join([str(i + 1), *textwrap.wrap(name, max(12, 84 // k), max_lines=4, placeholder="…")])
        for i, name in enumerate(names)
    ]
    return charts.heat_map(
        [f"{feature.label} (median)" if feature.statistic == "median" else feature.label for feature in features],
        [*headings, "All rows"],
        [[*feature.effects, 0.0] for feature in features],
        [[feature.show(value) for value in feature.figures] for feature in features],
        limit=2,
        legend="Standard deviations from the overall mean",
    )


def segment_marks(
    points: Array, labels: Array, centres: Array, names: list[str], hover: dict[str, list[str]]
) -> list[Spec]:
    """A map's layers: the rows, and a badge on each centre."""
    k = len(names)
    details = {f"d{i}": values for i, values in enumerate(hover.values())}
    headings = charts.distinct_labels(["Segment", *hover])
    shown = charts.distinct_labels(f"{i + 1}  {name}" for i, name in enumerate(names))
    legend = {"orient": "bottom", "columns": {"expr": "max(1, floor(width / 300))"}, "symbolOpacity": 1}
    by_name = {"field": "name", "type": "nominal", "title": None, "legend": legend}
    shapes = [charts.SHAPES[i % len(charts.SHAPES)] for i in range(k)]
    rows = {
        "data": data(x=points[:, 0], y=points[:, 1], name=(shown[label] for label in labels), **details),
        "params": [{"name": "picked", "select": {"type": "point", "fields": ["name"]}, "bind": "legend"}],
        "mark": {"type": "point", "filled": True, "size": 55 if len(points) < 500 else 30, "aria": False},
        "encoding": {
            "color": {**by_name, "scale": {"domain": shown, "range": list(map(charts.colour, range(k)))}},
            "shape": {**by_name, "scale": {"domain": shown, "range": shapes}},
            "opacity": {"condition": {"param": "picked", "value": 0.7}, "value": 0.07},
            "tooltip": charts.tooltips(**dict(zip(["name", *details], headings, strict=True))),
        },
    }
    middles = {"data": data(x=centres[:, 0], y=centres[:, 1], segment=range(1, k + 1)), "layer": centre_badges(k)}
    return [rows, middles]


def by_k(ks: list[int], values: list[float], title: str, pick: int, chosen: int, pick_label: str) -> Spec:
    """One rule's curve, with its own pick ringed and the chosen K shaded."""
    # A perfect fit has an infinite index, which is drawn above the rest.
    highest = max((value for value in values if np.isfinite(value)), default=1.0)
    values = [value if np.isfinite(value) else 2 * highest for value in values]
    at_pick = [{"filter": f"datum.k == {pick}"}]
    return chart(
        190,
        data=data(k=ks, value=values),
        encoding={"x": {"field": "k", "type": "ordinal", "title": "Segments (K)", "axis": {"labelAngle": 0}}},
        layer=[
            {"transform": [{"filter": f"datum.k == {chosen}"}], "mark": {"type": "rect", "color": "#e6f0f7"}},
            {
                "encoding": {"y": number("value", scale={"zero": False, "padding": 26}, axis={"tickCount": 4})},
                "layer": [
                    {
                        "mark": {"type": "line", "color": ACCENT, "point": {"color": ACCENT, "size": 40}},
                        "encoding": {"tooltip": charts.tooltips(k="K", value=title)},
                    },
                    {
                        "transform": at_pick,
                        "mark": {"type": "point", "size": 220, "color": INK, "opacity": 1},
                    },
                    {
                        "transform": at_pick,
                        "mark": {"type": "text", "text": pick_label, "dy": -16, "dx": 14, "color": INK},
                    },
                ],
            },
        ],
    )


def silhouette_plot(widths: Array, labels: Array, k: int, mean: float) -> Spec:
    """Each segment's silhouettes from best to worst, as a wedge whose thickness is its size."""
    top, wedges, middles = 0.0, [], []
    for segment in np.unique(labels).tolist():
        own = np.sort(widths[labels == segment])[::-1]
        steps = np.linspace(0, 1, _SILHOUETTE_STEPS)
        thickness = max(len(own) / len(widths), 0.01)
        sampled = own[np.round(steps * (len(own) - 1)).astype(int)]
        wedges += [(segment + 1, top + step * thickness, width) for step, width in zip(steps, sampled, strict=True)]
        middles.append((top + thickness / 2, f"{segment + 1}", own.mean()))
        top += thickness + 0.02
    segments, places, values = zip(*wedges, strict=True)
    y = number("place", axis=None, scale={"reverse": True, "nice": False})
    left = min(0.0, float(widths.min()))
    x = number("width", "Silhouette", scale={"domain": [left - 0.06, float(widths.max()) + 0.02], "nice": False},
               axis={"tickCount": 6}, stack=None)  # fmt: skip
    return chart(
        int(np.clip(50 * k, 240, 800)),
        layer=[
            {
                "data": data(segment=segments, place=places, width=values),
                "mark": {"type": "area", "orient": "horizontal", "opacity": 0.9},
                "encoding": {"y": y, "x": x, "color": segment_colours(k)},
            },
            {
                "data": data(place=(m[0] for m in middles), label=(m[1] for m in middles)),
                "mark": {"type": "text", "x": 8, "fontWeight": 700, "fontSize": 13, "color": INK},
                "encoding": {"y": y, "text": category("label")},
            },
            {
                "data": data(width=[mean]),
                "mark": {"type": "rule", "strokeDash": [5, 4], "color": INK},
                "encoding": {"x": x},
            },
        ],
    )
