"""Names the points of a map, so that no two names overlap.

Places are worked out here, in pixels, for a plot of a fixed size. The page, Word and pictures therefore agree.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from loadstone.base.words import printable, shortened
from loadstone.findings.charts import INK, MUTED, Spec, category, chart, data, number

Point = tuple[float, float]

FONT_SIZE = 11
MAP_WIDTH = 700  # of a map with its axis; a narrower screen scrolls it
MOST_TRIED, EXTREMES = 300, 25  # of more rows than the first, only that many extremes are named
_FONT = "Arial, Liberation Sans, sans-serif"  # on every system, with the widths below
_WIDTHS = {**dict.fromkeys("ijl'|", 0.24), **dict.fromkeys(" .,:;!ftIr()-/", 0.33), **dict.fromkeys("mwMW%@…&", 0.95)}
_LONGEST, _DOT, _MARGIN = 26, 4, 28
_NEAR, _FAR = (6, 13, 22, 33), (46, 62, 80, 100, 125, 155)  # gaps between a point and its label
_ANGLES = tuple(math.radians(d) for d in (0, 180, 90, 270, 35, 145, 325, 215, 65, 115, 295, 245))


class LabelBox(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, point: Point, width: float, height: float) -> "LabelBox":
        return cls(point[0] - width / 2, point[1] - height / 2, point[0] + width / 2, point[1] + height / 2)

    def overlaps(self, other: "LabelBox") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def nearest(self, point: Point) -> Point:
        return min(max(point[0], self.left), self.right), min(max(point[1], self.bottom), self.top)


class MapLabel(NamedTuple):
    """A name for a point, in the data's coordinates."""

    x: float
    y: float
    text: str
    colour: str = INK
    is_key: bool = False  # it is placed even if that takes a long line or covers a dot
    is_bold: bool = False

    @property
    def shown(self) -> str:
        return shortened(printable(self.text), _LONGEST)

    @property
    def width(self) -> float:
        """In pixels, erring on the wide side."""
        ems = sum(
            _WIDTHS.get(char, 1.0 if unicodedata.east_asian_width(char) in "WF" else 0.75 if char.isupper() else 0.57)
            for char in self.shown
        )
        return ems * FONT_SIZE * (1.12 if self.is_bold else 1) + 4


def _padded(values: Sequence[float], pixels: int, is_log: bool) -> Point:
    if is_log:
        low, high = _padded([math.log(value) for value in values], pixels, False)
        return math.exp(low), math.exp(high)
    low, high = min(values), max(values)
    margin = (high - low) * _MARGIN / (pixels - 2 * _MARGIN) or abs(low) / 10 or 1.0
    return low - margin, high + margin


def _share(value: float, ends: Point, is_log: bool) -> float:
    value, low, high = map(math.log, (value, *ends)) if is_log else (value, *ends)
    return (value - low) / (high - low)


@dataclass(frozen=True)
class MapFrame:
    """The domains and the size of a plot."""

    across: Point
    up: Point
    log_axes: str = ""  # "x", "y" or both
    width: int = 680
    height: int = 500

    @classmethod
    def around(cls, points: Sequence[Sequence[float]], *, one_scale: bool, log_axes: str = "") -> Self:
        """A frame that holds the points. With `one_scale`, distances and angles are true."""
        across = _padded([point[0] for point in points], cls.width, "x" in log_axes)
        up = _padded([point[1] for point in points], cls.height, "y" in log_axes)
        if not one_scale:
            return cls(across, up, log_axes)
        half = max((across[1] - across[0]) / cls.width, (up[1] - up[0]) / cls.height) / 2
        x, y = sum(across) / 2, sum(up) / 2
        return cls((x - half * cls.width, x + half * cls.width), (y - half * cls.height, y + half * cls.height))

    def to_pixels(self, x: float, y: float) -> Point:
        across, up = _share(x, self.across, "x" in self.log_axes), _share(y, self.up, "y" in self.log_axes)
        return across * self.width, up * self.height

    def axes(self, titles: Sequence[str], fields: Sequence[str] = "xy") -> Spec:
        """The encoding of positions."""
        encoding = {}
        for channel, field, title, ends in zip("xy", fields, titles, (self.across, self.up), strict=True):
            kind = {"type": "log"} if channel in self.log_axes else {"zero": False}
            scale = {"domain": list(ends), "nice": False, **kind}
            encoding[channel] = number(field, title, scale=scale, axis={"tickCount": 6})
        return encoding

    def chart(self, **spec: Any) -> Spec:
        """A whole chart whose plot has exactly this size."""
        return chart(self.height, **spec) | {"width": self.width, "autosize": {"type": "pad"}}


def _candidates(label: MapLabel, point: Point) -> Iterator[LabelBox]:
    width, height = label.width, FONT_SIZE + 2
    for gap in _NEAR + _FAR if label.is_key else _NEAR:
        for angle in _ANGLES:
            dx, dy = math.cos(angle), math.sin(angle)
            # The box is pushed out by up to half its size, so that its edge or corner faces the point.
            x = point[0] + gap * dx + width / 2 * max(-1, min(1, 1.5 * dx))
            y = point[1] + gap * dy + height / 2 * max(-1, min(1, 2 * dy))
            yield LabelBox.around((x, y), width, height)


def place_labels(
    frame: MapFrame, labels: Sequence[MapLabel], dots: Sequence[Sequence[float]], badges: Sequence[Sequence[float]] = ()
) -> list[LabelBox | None]:
    """A box in pixels for each label, or None where there is no room. Earlier labels choose first.

    Each takes the nearest place within the frame that is clear of the other labels, of the `dots`, and of the
    `badges`, which are larger.
    """
    marks = [LabelBox.around(frame.to_pixels(x, y), 2 * _DOT, 2 * _DOT) for x, y in dots]
    taken = [LabelBox.around(frame.to_pixels(x, y), 30, 30) for x, y in badges]
    placed: list[LabelBox | None] = []
    for label in labels:
        point = frame.to_pixels(label.x, label.y)
        inside = [
            box
            for box in _candidates(label, point)
            if box.left >= 0 and box.bottom >= 0 and box.right <= frame.width and box.top <= frame.height
        ]
        reach = 2 * (_FAR if label.is_key else _NEAR)[-1]
        area = LabelBox.around(point, reach + 2 * label.width, reach + 4 * FONT_SIZE)
        near, near_marks = (list(filter(area.overlaps, boxes)) for boxes in (taken, marks))
        free = [box for box in inside if not any(map(box.overlaps, near))]
        clear = (box for box in free if not any(map(box.overlaps, near_marks)))
        found = next(clear, free[0] if free and label.is_key else None)
        if label.is_key and found and math.dist(point, found.nearest(point)) > _FAR[0]:
            found = free[0]  # better over a few dots than far from its point
        placed.append(found)
        if found:
            taken.append(found)
    return placed


def row_labels(frame: MapFrame, points: Sequence[Sequence[float]], names: Sequence[str]) -> list[MapLabel]:
    """Labels for the rows of a map, from the outermost inwards. Of many rows, only the extremes have one."""
    pixels = [frame.to_pixels(x, y) for x, y in points]
    middle = [sum(axis) / len(pixels) for axis in zip(*pixels, strict=True)]
    order = sorted(range(len(pixels)), key=lambda i: (-round(math.dist(pixels[i], middle), 6), names[i]))
    return [
        MapLabel(points[i][0], points[i][1], names[i]) for i in order[: None if len(order) <= MOST_TRIED else EXTREMES]
    ]


def haloed(mark: Spec, encoding: Spec) -> list[Spec]:
    """Layers that draw a text mark over a white outline of itself."""
    halo = {"stroke": "white", "strokeWidth": 3, "strokeJoin": "round", "opacity": 0.85, "aria": False}
    return [{"mark": mark | halo, "encoding": encoding}, {"mark": mark, "encoding": encoding}]


def label_layers(frame: MapFrame, labels: Sequence[MapLabel], boxes: Sequence[LabelBox | None]) -> list[Spec]:
    """Layers with each label that has a box, and a line to its point where that is not right beside it."""
    placed = [(label, box) for label, box in zip(labels, boxes, strict=True) if box]
    if not placed:
        return []
    points = [frame.to_pixels(label.x, label.y) for label, _ in placed]
    ends = [(point, box.nearest(point)) for point, (_, box) in zip(points, placed, strict=True)]
    lines = [(*start, *end) for start, end in ends if math.dist(start, end) > _NEAR[0] + 2]
    at = {"x": number("left", scale=None, axis=None), "y": number("top", scale=None, axis=None)}
    leaders = {
        "data": {"values": [{"left": round(a, 1), "top": round(frame.height - b, 1), "to_left": round(c, 1),
                             "to_top": round(frame.height - d, 1)} for a, b, c, d in lines]},
        "mark": {"type": "rule", "color": MUTED, "strokeWidth": 0.6, "aria": False},
        "encoding": at | {"x2": {"field": "to_left"}, "y2": {"field": "to_top"}},
    }  # fmt: skip
    texts = data(
        left=((box.left + box.right) / 2 for _, box in placed),
        top=(frame.height - (box.bottom + box.top) / 2 for _, box in placed),
        text=(label.shown for label, _ in placed),
        ink=(label.colour for label, _ in placed),
        weight=("bold" if label.is_bold else "normal" for label, _ in placed),
    )
    mark = {"type": "text", "font": _FONT, "fontSize": FONT_SIZE, "fontWeight": {"expr": "datum.weight"}}
    words = haloed(mark | {"fill": {"expr": "datum.ink"}}, at | {"text": category("text")})
    return [*([leaders] if lines else []), {"data": texts, "layer": words}]


def naming_caption(boxes: Sequence[LabelBox | None], n_rows: int) -> str:
    """A sentence for a caption if only some rows are named, from the boxes of their labels."""
    n_named = sum(box is not None for box in boxes)
    if n_named in (0, n_rows):
        return ""
    return f" {n_named:,} of the {n_rows:,} points are named, from the outermost inwards where there is room."
