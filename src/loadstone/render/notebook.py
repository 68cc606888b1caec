"""Findings as a notebook shows them: the report in a frame, and each chart as an Altair object."""

import html
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from loadstone.findings.charts import INK, Spec, category, data, plain
from loadstone.findings.model import Chart, Findings
from loadstone.render.html import render_html

# Altair will not combine charts that have any of these. Without `config`, a chart follows the user's Altair theme.
_PAGE_SETTINGS = ("$schema", "autosize", "config", "padding")
_AXIS_WIDTH = 45
_EXPRESSIONS = ("calculate", "expr", "filter", "param", "test")
_SERIAL = itertools.count(1)


def framed_report(findings: Findings) -> str:
    """The report in an iframe, which isolates its styles and scripts from the notebook's."""
    # A bare "#section" would be read against the notebook's address, and load the notebook into the frame.
    page = html.escape(render_html(findings).replace('<a href="#', '<a href="about:srcdoc#'))
    style = "width:100%;height:800px;border:0"
    return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _for_altair(chart: Chart) -> Spec:
    """A copy of the spec that Altair can draw alone or beside others."""
    spec = {key: value for key, value in chart.at_fixed_width().items() if key not in _PAGE_SETTINGS}
    spec |= {"title": {"text": plain(chart.title), "anchor": "start"}, "view": {"stroke": None}}
    # The report's width is that of the whole picture, and Altair's that of the plot alone.
    if padding := chart.spec.get("padding"):  # it holds a legend
        spec["width"] = (chart.most_width or spec["width"]) - padding["left"] - padding["right"]
    if chart.spec.get("width") == "container":
        spec["width"] -= _AXIS_WIDTH
    if "layer" in spec:
        # Combined charts pool their colour scales, which would repaint one chart's segments in the other's colours.
        # One level down, a chart's own layers still share theirs.
        spec["layer"] = [{key: spec.pop(key) for key in ("encoding", "layer", "resolve") if key in spec}]
        spec["resolve"] = {"scale": dict.fromkeys(("color", "fill", "stroke", "shape", "size"), "independent")}
    if chart.frames:
        _add_slider(spec, chart.frames)
    # Altair writes a spec into a script as it is, where users' text could end the script. The joiner is invisible.
    spec = json.loads(re.sub(r"(?i)<(?=/script|!--)", "<\u2060", json.dumps(spec)))
    _name_parameters(spec)
    for part in _objects_in(spec):
        if part.get("legend"):  # segments' names are longer than Altair's legends allow for
            part["legend"].setdefault("labelLimit", chart.spec["config"]["legend"]["labelLimit"])
        if isinstance(value := part.get("value"), dict) and "expr" in value:
            # In a combined chart, `width` is not this plot's.
            value["expr"] = _renamed(value["expr"], "width", "item.mark.group.width")
    return spec


def _add_slider(spec: Spec, captions: list[str]) -> None:
    """Add a slider and a caption, in place of the report's player."""
    slider = {"input": "range", "min": 0, "max": len(captions) - 1, "step": 1, "name": "Step "}
    spec["params"] = [{**p, "bind": slider} if p["name"] == "frame" else p for p in spec["params"]]
    caption = {
        "data": data(step=range(len(captions)), text=(plain(text, 120) for text in captions)),
        "transform": [{"filter": "datum.step == frame"}],
        "mark": {"type": "text", "align": "left", "baseline": "bottom", "fontSize": 12, "color": INK},
        "encoding": {"x": {"value": 0}, "y": {"value": -8}, "text": category("text")},
    }
    spec["layer"].append(caption)


def _name_parameters(spec: Spec) -> None:
    """Give each slider, menu and selection a unique name, since combined charts pool them."""
    parts, parameters, names = list(_objects_in(spec)), [], {}
    for part in parts:
        for parameter in part.pop("params", ()):
            name = parameter["name"]
            names[name] = parameter["name"] = f"{name}_{next(_SERIAL)}"
            # Altair keeps a selection at the top, where it would apply to every layer unless it named its own.
            if "select" in parameter and part is not spec:
                parameter["views"] = [part.setdefault("name", f"{names[name]}_view")]
            parameters.append(parameter)
    if parameters:
        spec["params"] = parameters
    for part, key, (old, new) in itertools.product(parts, _EXPRESSIONS, names.items()):
        if isinstance(part.get(key), str):
            part[key] = _renamed(part[key], old, new)


def _renamed(expression: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.]){old}\b", new, expression)


def _objects_in(part: Any) -> Iterator[Spec]:
    """Every object in a spec, other than its data."""
    if isinstance(part, dict):
        yield part
        part = [value for key, value in part.items() if key != "data"]
    if isinstance(part, list):
        for item in part:
            yield from _objects_in(item)


class AltairCharts(Mapping[str, Any]):
    """The report's charts by key. Each is built when it is asked for."""

    def __init__(self, findings: Findings) -> None:
        self._charts = findings.charts

    def __getitem__(self, key: str) -> Any:
        if key not in self._charts:
            raise KeyError(f"This report has no chart {key!r}. It has: {', '.join(self._charts)}.")
        import altair

        return altair.Chart.from_dict(_for_altair(self._charts[key]))

    def __contains__(self, key: object) -> bool:
        return key in self._charts

    def __iter__(self) -> Iterator[str]:
        return iter(self._charts)

    def __len__(self) -> int:
        return len(self._charts)

    def __repr__(self) -> str:
        return "\n".join(f"{key}: {chart.title}" for key, chart in self._charts.items())
