"""Charts as still pictures, drawn with no browser and no network."""

import functools
import itertools
import json
import re
from pathlib import Path
from typing import Any

import vl_convert

from loadstone.findings.model import Chart
from loadstone.render.office import xml_safe

_PIXELS_PER_INCH = 216  # three dots to a chart's pixel, which is over 300 dpi on a page
# These two have the same letter widths, so labels fit on a computer other than the one that measured them.
_FONT = "Arial, Liberation Sans, sans-serif"
_TEXT = re.compile(r"<tspan>.*?</text>")
_LINE_STEP = re.compile(r'(?<=<tspan x="0" )dy="([\d.]+)"')
_INVITATION = re.compile(r"(?:^|(?<=\. ))(?:Point at|Click|Drag|Move the slider|Press Play)\b.*?(?:; (\w)|\.(?: |$))")


class Picture:
    """One chart, at the width that suits it and on the frame that the report opens with."""

    def __init__(self, chart: Chart) -> None:
        spec = _xml_safe_spec(chart.at_fixed_width())
        spec["config"] = {**spec.get("config", {}), "font": _FONT}
        self.svg = _TEXT.sub(_place_lines, _to_svg(json.dumps(spec, ensure_ascii=False)))

    @functools.cached_property
    def png(self) -> bytes:
        return vl_convert.svg_to_png(self.svg, ppi=_PIXELS_PER_INCH)

    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.png if path.suffix == ".png" else self.svg.encode())


def still_caption(chart: Chart) -> str:
    """The caption with no invitation to click or drag, and with the frame that is shown."""
    caption = _INVITATION.sub(lambda match: (match[1] or "").upper(), chart.caption).strip()
    return f"{caption} Shown: {chart.frames[chart.first_frame].rstrip('.')}." if chart.frames else caption


def _to_svg(spec: str) -> str:
    """A spec as SVG. Private-use characters stand in for emoji, since Vega crashes if it cuts a label within one."""
    used = set(spec)
    spare = (char for char in map(chr, range(0xE000, 0xF900)) if char not in used)
    stand_ins = {ord(char): next(spare, "\ufffd") for char in sorted(used) if char > "\uffff"}
    svg = vl_convert.vegalite_to_svg(spec.translate(stand_ins), allowed_base_urls=[])
    return svg.translate({ord(char): code for code, char in stand_ins.items() if char != "\ufffd"})


def _place_lines(lines: re.Match[str]) -> str:
    """Give each line of a label its own y. The PNG renderer moves only one letter of right-to-left text by a dy."""
    places = itertools.accumulate(map(float, _LINE_STEP.findall(lines[0])))
    return _LINE_STEP.sub(lambda _: f'y="{next(places):g}"', lines[0])


def _xml_safe_spec(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _xml_safe_spec(value) for key, value in part.items()}
    if isinstance(part, list | tuple):
        return [_xml_safe_spec(value) for value in part]
    return xml_safe(part) if isinstance(part, str) else part
