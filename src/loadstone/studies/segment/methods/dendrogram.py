"""The top of a tree of merges, as a chart."""

from loadstone.base.words import count, shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import INK, MUTED, Spec, category, chart, data, number

MOST_LEAVES, MOST_NAMED_LEAVES = 60, 300


def _first_row(tree: Array, node: int) -> int:
    while node > len(tree):
        node = int(tree[node - len(tree) - 1, 0])
    return node


def top_of_tree(tree: Array, is_named: bool) -> list[int]:
    """The nodes left as leaves when only the last merges are drawn, in drawing order.

    A few hundred rows that have names are all drawn.
    """
    n = len(tree) + 1
    first_drawn, leaves, waiting = (
        n if is_named and n <= MOST_NAMED_LEAVES else 2 * n - min(MOST_LEAVES, n),
        [],
        [2 * n - 2],
    )
    while waiting:
        node = waiting.pop()
        if node >= first_drawn:
            waiting += tree[node - n, 1::-1].astype(int).tolist()
        else:
            leaves.append(node)
    return leaves


def _branch_names(segments: list[int], names: list[str], y: Spec) -> list[Spec]:
    """Layers that name each segment beside a bar along its leaves. `segments` are those of the leaves, in order."""
    drawn = list(dict.fromkeys(segments))
    firsts = [segments.index(segment) for segment in drawn]
    branches = data(
        y=(first - 0.3 for first in firsts),
        to_y=(end - 0.7 for end in [*firsts[1:], len(segments)]),
        text=(shortened(f"{segment + 1}  {names[segment]}", 36) for segment in drawn),
        shade=map(charts.colour, drawn),
    )
    at = {"x": {"value": {"expr": "width + 12"}}, "y": y}
    bar = at | {"y2": {"field": "to_y"}, "color": category("shade", scale=None)}
    name = {"type": "text", "align": "left", "dx": 8, "dy": 4, "fontWeight": 700, "color": INK}
    return [
        {"data": branches, "mark": {"type": "rule", "strokeWidth": 4}, "encoding": bar},
        {"data": branches, "mark": name, "encoding": at | {"text": category("text")}},
    ]


def dendrogram(
    tree: Array, labels: Array, segment_names: list[str], leaves: list[int], row_names: dict[int, str], cut: float
) -> Spec:
    """`row_names` names the leaves that are single rows."""
    n, k = len(tree) + 1, len(segment_names)
    place = {node: float(i) for i, node in enumerate(leaves)}
    height = dict.fromkeys(leaves, 0.0)
    shade = {node: charts.colour(int(labels[_first_row(tree, node)])) for node in leaves}
    strokes: list[Spec] = []
    for node in range(2 * n - len(leaves), 2 * n - 1):
        a, b, level = int(tree[node - n, 0]), int(tree[node - n, 1]), float(tree[node - n, 2])
        place[node], height[node], shade[node] = (
            (place[a] + place[b]) / 2,
            level,
            shade[a] if node < 2 * n - k else MUTED,
        )
        strokes += [{"x": height[c], "to_x": level, "y": place[c], "to_y": place[c], "shade": shade[c]} for c in (a, b)]
        strokes.append({"x": level, "to_x": level, "y": place[a], "to_y": place[b], "shade": shade[node]})
    texts = [shortened(row_names[node], 24) if node < n else count(tree[node - n, 3], "row") for node in leaves]
    x = number("x", "Height of the merge", axis={"tickCount": 6, "grid": False})
    y = number("y", axis=None, scale={"domain": [len(leaves), -1.5], "nice": False})
    lines = {"x": x, "y": y, "x2": {"field": "to_x"}, "y2": {"field": "to_y"}, "color": category("shade", scale=None)}
    at_cut = data(x=[cut], y=[-1], text=[f"cut into {k}"])
    words = {"x": x, "y": y, "text": category("text")}
    layers = [
        {
            "data": {"values": strokes},
            "mark": {"type": "rule", "strokeWidth": 1.8, "strokeCap": "square"},
            "encoding": lines,
        },
        {
            "data": data(x=[0] * len(leaves), y=range(len(leaves)), text=texts),
            "mark": {"type": "text", "align": "right", "dx": -6, "color": INK},
            "encoding": words,
        },
        {"data": at_cut, "mark": {"type": "rule", "strokeDash": [5, 4], "color": INK}, "encoding": {"x": x}},
        {"data": at_cut, "mark": {"type": "text", "align": "left", "dx": 6, "color": INK}, "encoding": words},
    ]
    layers += _branch_names([int(labels[_first_row(tree, node)]) for node in leaves], segment_names, y)
    merges = tree[-(len(leaves) - 1) :, 2].tolist()  # with which the app turns a click into a number of segments
    return chart(13 * len(leaves) + 30, layer=layers, usermeta={"merges": merges})
