"""Charts of the evidence for the segments: the gap, how they split as K grows, and the tree."""

import numpy as np

from loadstone.base.formatting import percent
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, FAINT, INK, Spec, category, chart, data, number
from loadstone.numerics.groups.stability import contingency_table

MOST_LEAVES = 60
_SMALLEST_FLOW = 0.01


def gap_histogram(positions: Array) -> Spec:
    counts, edges = np.histogram(positions, np.linspace(-0.75, 1.75, 21 if len(positions) < 400 else 41))
    axis = {"values": [0, 1], "labelExpr": "datum.value ? 'Centre of the other' : 'Centre of one'", "grid": False}
    return chart(
        200,
        data=data(start=edges[:-1], end=edges[1:], rows=counts),
        mark={"type": "bar", "color": ACCENT, "binSpacing": 1},
        encoding={
            "x": number("start", bin={"binned": True}, axis=axis),
            "x2": {"field": "end"},
            "y": number("rows", "Rows", axis={"tickCount": 4}),
        },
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
