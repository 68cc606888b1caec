"""The diagram of a structural model: causes on the left, outcomes on the right, and an arrow for each path."""

import textwrap
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.findings.charts import INK, MUTED, Spec, category, chart, colour, data, number

_HEIGHT, _ROW, _NODE, _COLUMN, _LEAST_WIDTH = 58, 104, 132, 215, 700
_BENDS = (0, -70, 70, -130, 130, -200, 200, -280, 280)
_ALONG = np.linspace(0, 1, 121)[:, None]


class Arrow(NamedTuple):
    cause: str
    outcome: str
    text: str
    is_solid: bool


def _depths(arrows: list[Arrow]) -> dict[str, int]:
    """The longest chain of causes behind each variable. A path that closes a loop does not count."""
    depths: dict[str, int] = {}

    def depth(name: str, trail: tuple[str, ...]) -> int:
        if name not in depths:
            causes = (a.cause for a in arrows if a.outcome == name and a.cause not in trail)
            depths[name] = max((depth(cause, (*trail, name)) + 1 for cause in causes), default=0)
        return depths[name]

    return {name: depth(name, ()) for arrow in arrows for name in arrow[:2]}


def _positions(arrows: list[Arrow]) -> tuple[dict[str, Array], int]:
    depths = _depths(arrows)
    columns = [[name for name in depths if depths[name] == depth] for depth in range(max(depths.values()) + 1)]
    width = max(_LEAST_WIDTH, _COLUMN * len(columns))
    xs, places = np.linspace(_NODE / 2 + 4, width - _NODE / 2 - 4, len(columns)), dict[str, Array]()
    for depth, names in enumerate(columns):
        # A lone mediator is lifted off the line of the direct path.
        lift = _ROW * (depth % 2) if len(names) == 1 and 0 < depth < len(columns) - 1 else 0
        places |= {
            name: np.array([xs[depth], _ROW * (k - (len(names) - 1) / 2) - lift]) for k, name in enumerate(names)
        }
    return places, width


def _is_inside(points: Array, centre: Array, margin: float) -> Array:
    return (np.abs(points - centre) < [_NODE / 2 + margin, _HEIGHT / 2 + margin]).all(axis=1)


def _route(arrow: Arrow, places: dict[str, Array], is_returned: bool) -> Array:
    """The least bent curve between two nodes that misses the others."""
    start, end = places[arrow.cause], places[arrow.outcome]
    normal = np.array([start[1] - end[1], end[0] - start[0]]) / np.linalg.norm(end - start)
    others = [place for name, place in places.items() if name not in arrow[:2]]
    curves = (
        start + (end - start) * _ALONG + 2 * _ALONG * (1 - _ALONG) * bend * normal for bend in _BENDS[is_returned:]
    )
    best = min(curves, key=lambda curve: sum(_is_inside(curve, other, 8).any() for other in others))
    return best[~(_is_inside(best, start, 0) | _is_inside(best, end, 3))]


def structure_diagram(arrows: list[Arrow], titles: dict[str, str], factors: Collection[str]) -> tuple[Spec, int]:
    """The chart, and its width in pixels."""
    places, width = _positions(arrows)
    pairs = {arrow[:2] for arrow in arrows}
    routes = [_route(arrow, places, (arrow.outcome, arrow.cause) in pairs) for arrow in arrows]
    lines, spots = [], list[Array]()
    for k, (arrow, route) in enumerate(zip(arrows, routes, strict=True)):
        back = 10 * (route[-2] - route[-1]) / np.linalg.norm(route[-2] - route[-1])
        side = 0.45 * np.array([-back[1], back[0]])
        head = route[-1] + np.array([back + side, [0, 0], back - side])
        for part, points in (("line", np.vstack([route[::4], route[-1]])), ("head", head)):
            style = {"path": f"{k} {part}", "solid": arrow.is_solid, "dashed": part == "line" and not arrow.is_solid}
            lines += [{"x": x, "y": y, "step": i, **style} for i, (x, y) in enumerate(points.round(1).tolist())]
        near = np.vstack([*(other for j, other in enumerate(routes) if j != k), *spots, [[1e6, 1e6]]])
        choices = route[(np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2]) * len(route)).astype(int)]
        spots.append(max(choices, key=lambda spot: min(np.linalg.norm((near - spot) / [2, 1], axis=1).min(), 14)))
    centres, labels = np.array(list(places.values())), np.array(spots)
    ys = np.concatenate([centres[:, 1] - _HEIGHT / 2, centres[:, 1] + _HEIGHT / 2, np.vstack(routes)[:, 1]])
    top, bottom = float(ys.min() - 14), float(ys.max() + 14)
    text = {"text": category("text")}
    layers: list[Spec] = [
        {
            "data": {"values": lines},
            "mark": {"type": "line", "strokeWidth": 1.8},
            "encoding": {
                "detail": category("path"),
                "order": number("step"),
                "color": {"condition": {"test": "datum.solid", "value": INK}, "value": MUTED},
                "strokeDash": {"condition": {"test": "datum.dashed", "value": [5, 4]}, "value": [1, 0]},
            },
        },
        {
            "data": data(x=labels[:, 0], y=labels[:, 1], text=(arrow.text for arrow in arrows)),
            "encoding": text,
            "layer": [
                {"mark": {"type": "text", "stroke": "white", "strokeWidth": 9, "strokeJoin": "round", "aria": False}},
                {"mark": {"type": "text", "fontSize": 12, "color": INK}},
            ],
        },
    ]
    for is_factor in (True, False):
        x, y = centres[[(name in factors) == is_factor for name in places]].T
        outline = {"stroke": colour(0) if is_factor else MUTED, "cornerRadius": _HEIGHT / 2 if is_factor else 0}
        layers.append(
            {
                "data": data(x=x - _NODE / 2, x2=x + _NODE / 2, y=y - _HEIGHT / 2, y2=y + _HEIGHT / 2),
                "mark": {"type": "rect", "fill": "white", "strokeWidth": 2, **outline},
                "encoding": {"x2": {"field": "x2"}, "y2": {"field": "y2"}},
            }
        )
    wrapped = [textwrap.wrap(titles[name], 17, max_lines=3, placeholder="…") for name in places]
    words = [
        (x, y + 15 * (k - (len(parts) - 1) / 2), part)
        for (x, y), parts in zip(centres, wrapped, strict=True)
        for k, part in enumerate(parts)
    ]
    layers.append(
        {
            "data": data(**dict(zip(("x", "y", "text"), zip(*words, strict=True), strict=True))),
            "mark": {"type": "text", "fontSize": 12, "fontWeight": 600, "color": INK},
            "encoding": text,
        }
    )
    position = {
        "x": number("x", scale={"domain": [0, width], "nice": False}, axis=None),
        "y": number("y", scale={"domain": [bottom, top], "nice": False}, axis=None),
    }
    return chart(int(bottom - top), encoding=position, layer=layers), width
