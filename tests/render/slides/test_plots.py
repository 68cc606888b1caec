import pytest

from loadstone.findings.charts import bars, category, chart, data, heat_map, number
from loadstone.render.slides.plots import read_plot

POINTS = data(x=[3, 1, 2], y=[5, 6, 7], group=["b", "a", "b"])
AXES = {"x": number("x"), "y": number("y")}


def test_bars_keep_their_order():
    plot = read_plot(bars(["z", "a"], [2, -1], "Size", "d"))
    assert (plot.categories, plot.series[0].y, plot.is_horizontal) == (["z", "a"], [2, -1], True)


@pytest.mark.parametrize(("offset", "is_stacked"), [({}, True), ({"xOffset": category("group")}, False)])
def test_coloured_bars_are_series(offset, is_stacked):
    encoding = {"x": category("x"), "y": number("y"), "color": category("group"), **offset}
    plot = read_plot(chart(100, data=POINTS, mark="bar", encoding=encoding))
    assert [(series.name, series.y) for series in plot.series] == [("a", [6, None, None]), ("b", [None, 7, 5])]
    assert plot.is_stacked == is_stacked


def test_layers_inherit_and_are_filtered():
    fill = {"condition": {"test": "datum.x <= 2", "value": "#000000"}, "value": "white"}
    dots = {"transform": [{"filter": "datum.group == 'b'"}], "mark": "point", "encoding": {"fill": fill}}
    line, filled, hollow = read_plot(chart(100, data=POINTS, encoding=AXES, layer=[{"mark": "line"}, dots])).series
    assert (line.x, line.y) == ([1, 2, 3], [6, 7, 5])
    assert [(filled.x, filled.is_hollow), (hollow.x, hollow.is_hollow)] == [([2], False), ([3], True)]


def test_a_heat_map_has_the_colours_of_its_scale():
    heat = read_plot(heat_map(["age"], ["1\nOld", "b", "c"], [[-9, 0, 2]], [["x", "y", "z"]], limit=2, legend=None))
    assert (heat.columns, heat.texts) == (["1 Old", "b", "c"], [["x", "y", "z"]])
    assert heat.fills == [["#2166ac", "#f7f7f7", "#b2182b"]]


@pytest.mark.parametrize(
    "change",
    [
        {"mark": "area"},
        {"transform": [{"calculate": "datum.x * 2", "as": "x"}]},
        {"transform": [{"filter": "datum.x == frame"}]},
        {"transform": [{"fold": ["x"]}]},
        {"encoding": AXES | {"size": number("y")}},
        {"encoding": AXES | {"color": number("y")}},
        {"encoding": AXES | {"x": number("x", scale={"type": "log"})}},
        {"encoding": AXES | {"x": category("group")}},
        {"mark": "bar", "encoding": {"x": category("group"), "y": number("y")}},
        {"data": {"values": []}},
    ],
)
def test_what_powerpoint_would_draw_otherwise_is_not_read(change):
    spec = chart(100, data=POINTS, mark="point", encoding=AXES)
    assert read_plot(spec).series[0].x == [3, 1, 2]
    assert read_plot(spec | change) is None
