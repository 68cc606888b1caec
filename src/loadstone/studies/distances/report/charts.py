"""The charts of a report on distances."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, Spec, category, chart, data, number
from loadstone.findings.labels import MapFrame, MapLabel, label_layers, naming_caption, place_labels, row_labels

_MOST_PARTS = 8
_NAMES = {"ticks": False, "domain": False, "labelColor": INK, "labelLimit": 130, "labelOverlap": False}


def cell_size(n: int) -> int:
    return int(np.clip(640 // n, 10, 36))


def distance_heat_map(matrix: Array, names: list[str]) -> Spec:
    labels, n, size = charts.distinct_labels(names), len(names), cell_size(len(names))
    axis = _NAMES | {"labelFontSize": min(size - 1, 12)}
    # A few far units would leave all other cells one colour.
    top = float(np.quantile(matrix[matrix > 0], 0.95)) if matrix.any() else 1.0
    scale = {"domain": [0, top], "range": ["#08306b", "#4292c6", "#f7fbff"], "clamp": True, "interpolate": "lab"}
    spec = chart(
        size * n,
        data=data(row=np.repeat(labels, n), column=np.tile(labels, n), value=matrix.ravel()),
        mark={"type": "rect", "aria": False},
        encoding={
            "y": category("row", sort=None, axis=axis),
            "x": category("column", sort=None, axis=axis | {"orient": "top", "labelAngle": -90}),
            "color": number("value", "Distance", scale=scale, legend={"orient": "bottom", "gradientThickness": 10}),
            "tooltip": charts.tooltips(row="From", column="To", value="Distance"),
        },
    )
    return spec | {"width": size * n, "autosize": {"type": "pad"}}


def scaling_map(
    points: Array, names: list[str], titles: list[str], origin: int | None, is_named: bool
) -> tuple[Spec, str]:
    """The map, and what its caption must say about the names."""
    dots = points.tolist()
    frame = MapFrame.around(dots, one_scale=True)
    labels = row_labels(frame, dots, names) if is_named else []
    if origin is not None:
        others = [label for label in labels if label.text != names[origin]]
        labels = [
            MapLabel(dots[origin][0], dots[origin][1], names[origin], charts.PALETTE[5], is_key=True, is_bold=True),
            *others,
        ]
    boxes = place_labels(frame, labels, dots)
    shades = [charts.PALETTE[5] if place == origin else ACCENT for place in range(len(dots))]
    marks = {
        "data": data(x=points[:, 0], y=points[:, 1], name=names, shade=shades),
        "mark": {"type": "circle", "size": 45, "opacity": 0.8},
        "encoding": frame.axes(titles)
        | {"color": category("shade", scale=None), "tooltip": charts.tooltips(name="Unit")},
    }
    spec = frame.chart(layer=[marks, *label_layers(frame, labels, boxes)])
    return spec, naming_caption(boxes, len(dots)) if is_named else ""


def stacked_parts(names: list[str], parts: Array, columns: list[str]) -> Spec:
    """A bar for each unit, split among the columns. The lesser columns are taken together."""
    order = np.argsort(-np.abs(parts).sum(axis=0).round(9), kind="stable")
    columns, parts = [columns[i] for i in order], parts[:, order]
    colours = list(map(charts.colour, range(len(columns))))
    if len(columns) > _MOST_PARTS + 1:
        columns, colours = [*columns[:_MOST_PARTS], "All others"], [*colours[:_MOST_PARTS], FAINT]
        parts = np.column_stack([parts[:, :_MOST_PARTS], parts[:, _MOST_PARTS:].sum(axis=1)])
    units, columns, p = charts.distinct_labels(names), charts.distinct_labels(columns, 30), len(columns)
    return chart(
        16 * len(units),
        data=data(
            unit=np.repeat(units, p), column=columns * len(units), place=list(range(p)) * len(units), part=parts.ravel()
        ),
        mark={"type": "bar"},
        encoding={
            "y": category("unit", sort=units, axis=_NAMES | {"labelFontSize": 11}),
            "x": number("part", "Distance", axis={"orient": "top", "tickCount": 6}),
            "color": category(
                "column", scale={"domain": columns, "range": colours}, legend={"orient": "top", "columns": 3}
            ),
            "order": {"field": "place", "type": "quantitative"},
            "tooltip": charts.tooltips(unit="Unit", column="Column", part="Part of the distance"),
        },
    )
