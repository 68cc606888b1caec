"""Charts of the evidence for the segments: the gap, how they split as K grows, and the tree."""

import numpy as np

from loadstone.base.formatting import percent
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, Spec, category, chart, data, number
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.groups.valleys import FLOOR_PLACES, PEAK_PLACES, window_counts

MOST_LEAVES = 60
_SMALLEST_FLOW = 0.01


def gap_bars(positions: Array) -> Spec:
    """The counts that the test compares, with the two that decide picked out and labelled."""
    places = np.arange(-6, 17) / 10
    counts = window_counts(positions, places)
    peak, floor = (
        min(np.flatnonzero(np.isin(places, own)), key=counts.__getitem__) for own in (PEAK_PLACES, FLOOR_PLACES)
    )
    roles, labels = (
        np.where(np.isin(places, PEAK_PLACES + FLOOR_PLACES), "tested", "other").tolist(),
        [""] * len(places),
    )
    roles[peak] = roles[floor] = "decides"
    labels[peak], labels[floor] = f"{counts[peak]:,}", f"{counts[floor]:,}"
    axis = {"values": [0, 1], "labelExpr": "datum.value ? 'Centre of the other' : 'Centre of one'", "grid": False}
    scale = {"domain": [-0.66, 1.66], "nice": False}
    shades = {"domain": ["decides", "tested", "other"], "range": [ACCENT, "#9cc3dc", FAINT]}
    return chart(
        200,
        data=data(place=places, start=places - 0.045, end=places + 0.045, rows=counts, role=roles, label=labels),
        encoding={"y": number("rows", "Rows", axis={"tickCount": 4})},
        layer=[
            {
                "mark": "bar",
                "encoding": {
                    "x": number("start", bin={"binned": True}, axis=axis, scale=scale),
                    "x2": {"field": "end"},
                    "color": category("role", scale=shades, legend=None),
                },
            },
            {
                "mark": {"type": "text", "dy": -7, "color": INK},
                "encoding": {"x": number("place"), "text": {"field": "label"}},
            },
        ],
    )


def splits(labellings: dict[int, Array], chosen: int) -> Spec:
    """A row of discs for each K, joined where they share rows. Children sit under their parents."""
    n = len(labellings[chosen])
    above, places, last_k = np.zeros(n, int), np.array([0.5]), 1
    nodes: list[Spec] = [{"x": 0.5, "k": 1, "share": 1.0, "shade": FAINT, "text": "100%"}]
    links: list[Spec] = []
    for k, labels in labellings.items():
        flows = contingency_table(above, labels, (last_k, k)) / n
        shares = flows.sum(axis=0)
        own = (np.argsort(np.argsort(places @ flows / np.maximum(shares, 1e-12), kind="stable")) + 0.5) / k
        for c, (x, share) in enumerate(zip(own.tolist(), shares.tolist(), strict=True)):
            nodes.append(
                {
                    "x": x,
                    "k": k,
                    "share": share,
                    "shade": charts.colour(c) if k == chosen else FAINT,
                    "text": percent(share),
                }
            )
        for a, b in np.argwhere(flows >= _SMALLEST_FLOW).tolist():
            links.append(
                {
                    "x": float(places[a]),
                    "k": last_k,
                    "to_x": float(own[b]),
                    "to_k": k,
                    "size": 1 + 26 * float(flows[a, b]),
                }
            )
        above, places, last_k = labels, own, k
    ks = [1, *labellings]
    rows = {"ticks": False, "domain": False, "labelExpr": "'K = ' + datum.value"}
    position = {
        "x": number("x", scale={"domain": [0, 1]}, axis=None),
        "y": {
            "field": "k",
            "type": "ordinal",
            "title": None,
            "scale": {"type": "point", "domain": ks, "padding": 0.5},
            "axis": rows,
        },
    }
    lines = {"x2": {"field": "to_x"}, "y2": {"field": "to_k"}, "strokeWidth": number("size", scale=None)}
    disc = {"type": "circle", "size": 1150, "fill": "white", "opacity": 1, "strokeWidth": 3.5}
    layers = [
        {"data": {"values": links}, "mark": {"type": "rule", "color": "#d5dde5"}, "encoding": lines},
        {"data": {"values": nodes}, "mark": disc, "encoding": {"stroke": category("shade", scale=None)}},
        {
            "data": {"values": nodes},
            "mark": {"type": "text", "fontSize": 10.5, "color": INK},
            "encoding": {"text": category("text")},
        },
    ]
    return chart(58 * len(ks), encoding=position, layer=layers)
