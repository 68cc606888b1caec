"""Text that fits its box. PowerPoint shrinks text only once it is edited, so sizes are settled here."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pptx.enum.text import MSO_AUTO_SIZE
from pptx.util import Length, Pt

from loadstone.render.office import xml_safe

LINE_HEIGHT = 1.2  # in ems
SMALLEST = 9  # points
BOLD = 0.92  # the share of a line's letters that it holds in bold
_GAP = 0.5  # ems between paragraphs


class Box(NamedTuple):
    """A rectangle on a slide, in points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> tuple[Length, ...]:
        return tuple(map(Pt, self))

    def split(self, height: float, gap: float = 0) -> tuple["Box", "Box"]:
        """The top `height` points, and what is left below a gap."""
        rest = self._replace(top=self.top + height + gap, height=max(0, self.height - height - gap))
        return self._replace(height=height), rest

    def columns(self, number: int, gap: float = 18) -> list["Box"]:
        width = (self.width - gap * (number - 1)) / number
        return [self._replace(left=self.left + i * (width + gap), width=width) for i in range(number)]


@dataclass(frozen=True)
class Paragraph:
    text: str
    opening: str = ""  # in bold


def one_line(text: str) -> str:
    return " ".join(xml_safe(text).split())


def ems(text: str) -> float:
    """A generous guess at the width of text in a sans-serif face, since the reader's fonts cannot be measured."""
    return sum(map(_character_ems, text))


def _character_ems(char: str) -> float:
    if char in " .,:;'!ijltfrI()-":
        return 0.33
    if char in "%@mwMW…—" or unicodedata.east_asian_width(char) in "WF":
        return 1 if char < "\u2e80" else 1.15
    return 0.75 if char.isupper() else 0.6


def count_lines(text: str, width: float, size: float) -> int:
    room, space = max(1, width / size), ems(" ")
    lines, used = 1, -space
    for word in map(ems, text.split()):
        if used + space + word <= room + 1e-6:
            used += space + word
        else:
            broken = math.ceil(word / room) - 1
            lines += broken + (used > 0)
            used = word - broken * room
    return lines


def height_of(paragraphs: Sequence[Paragraph], width: float, size: float) -> float:
    lines = sum(count_lines(f"{p.opening} {p.text}", width, size) for p in paragraphs)
    return size * (LINE_HEIGHT * lines + _GAP * max(0, len(paragraphs) - 1))


def fitted(paragraphs: Sequence[Paragraph], box: Box, largest: float, smallest: float) -> tuple[list[Paragraph], int]:
    """The paragraphs, and the largest size at which they fit. What the smallest cannot hold gives way to "…"."""
    kept = [Paragraph(one_line(p.text), one_line(p.opening)) for p in paragraphs]
    size = round(largest)
    while size > smallest and height_of(kept, box.width, size) > box.height + 0.01:
        size -= 1
    while kept and height_of(kept, box.width, size) > box.height + 0.01:
        last = kept.pop()
        if len(last.text) > 8:
            start = last.text[: int(0.9 * len(last.text)) - 2]
            kept.append(replace(last, text=(start.rpartition(" ")[0] or start) + "…"))
    return kept, size


def fill(frame: Any, paragraphs: Sequence[Paragraph], size: float, is_bold: bool = False) -> None:
    """Write into an empty text frame. Font and colour are left to the template."""
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
    for i, paragraph in enumerate(paragraphs):
        line = frame.add_paragraph() if i else frame.paragraphs[0]
        line.line_spacing, line.space_before, line.space_after = 1.0, Pt(_GAP * size if i else 0), Pt(0)
        opening = f"{paragraph.opening} " if paragraph.opening and paragraph.text else paragraph.opening
        for text, bold in ((opening, True), (paragraph.text, is_bold or None)):
            if text:
                run = line.add_run()
                run.text, run.font.bold, run.font.size = text, bold, Pt(size)


def add_text(slide: Any, paragraphs: Sequence[Paragraph], box: Box, largest: float, is_bold: bool = False) -> None:
    room = box._replace(width=BOLD * box.width) if is_bold else box
    kept, size = fitted(paragraphs, room, max(largest, SMALLEST), SMALLEST)
    if kept:
        frame = slide.shapes.add_textbox(*box.lengths).text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        fill(frame, kept, size, is_bold)
