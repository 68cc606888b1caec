"""The top of a tree of merges, as a chart."""

from loadstone.base.words import count, shortened
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import INK, MUTED, Spec, category, chart, data, number

MOST_LEAVES = 60
_SMALLEST_FLOW = 0.01


def _first_row(tree: Array, node: int) -> int:
    while node > len(tree):
        node = int(tree[node - len(tree) - 1, 0])
    return node


def top_of_tree(tree: Array) -> list[int]:
    """The nodes left as leaves when only the last merges are drawn, in drawing order."""
    n = len(tree) + 1
    first_drawn, leaves, waiting = 2 * n - min(MOST_LEAVES, n), [], [2 * n - 2]
    while waiting:
        node = waiting.pop()
        if node >= first_drawn:
            waiting += tree[node - n, 1::-1].astype(int).tolist()
        else:
            leaves.append(node)
    return leaves


def dendrogram(tree: Array, labels: Array, k: int, leaves: list[int], row_names: dict[int, str], cut: float) -> Spec:
    """`row_names` names the leaves that are single rows."""
    n = len(tree) + 1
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
    merges = tree[-(len(leaves) - 1) :, 2].tolist()  # with which the app turns a click into a number of segments
    return chart(13 * len(leaves) + 30, layer=layers, usermeta={"merges": merges})
