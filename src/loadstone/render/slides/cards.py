"""Cards side by side on a slide."""

from collections.abc import Sequence
from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import PP_ALIGN

from loadstone.findings.model import Card, Cards
from loadstone.render.slides.charts import solid
from loadstone.render.slides.tables import SlideTable, TableSizes, add_table, lay_out
from loadstone.render.slides.text import BOLD, Box, Paragraph, add_text, height_of


def add_cards(slide: Any, cards: Sequence[Card], block: Cards, area: Box, scale: float) -> None:
    boxes = area.columns(max(2, len(cards)))
    names = [[Paragraph(f"{card.badge}. {card.title}")] for card in cards]
    width = BOLD * boxes[0].width
    name_height = min(area.height / 5, max(height_of(name, width, 16 * scale) for name in names))
    subtitles = max(height_of([Paragraph(card.subtitle)], width, 12 * scale) for card in cards)
    size, share = 14 * scale, 0.58 if any(_lines(card) for card in cards) else 1
    places = []
    for card, name, box in zip(cards, names, boxes, strict=False):
        bar, box = box.split(5, gap=7)
        shape = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *bar.lengths)
        solid(shape.fill, card.colour)
        shape.line.fill.background()
        shape.shadow.inherit = False
        head, box = box.split(name_height, gap=2)
        add_text(slide, name, head, 16 * scale, is_bold=True)
        head, box = box.split(min(subtitles, area.height / 8), gap=4)
        add_text(slide, [Paragraph(card.subtitle)], head, 12 * scale)
        places.append(box)
        if table := _traits(card, block, box.split(share * box.height)[0], size):
            size = table[1].size  # so that all end in the same size
    for card, box in zip(cards, places, strict=True):
        if table := _traits(card, block, box.split(share * box.height)[0], size):
            add_table(slide, *table, box)
            box = box.split(sum(table[1].heights), gap=8)[1]
        add_text(slide, _lines(card), box, min(size, 12 * scale))


def card_notes(card: Card) -> str:
    """All that a card says, since its slide may have no room for some."""
    traits = (f"{t.label}: {t.value}" + (f" against {t.reference}" if t.reference else "") for t in card.traits)
    lines = (f"{line.opening} {line.text}" for line in _lines(card))
    return "\n".join([f"{card.badge}. {card.title} ({card.subtitle})", *traits, *lines])


def _lines(card: Card) -> list[Paragraph]:
    action = [Paragraph(card.action, "Action:")] if card.action else []
    return [*action, *(Paragraph(line.text, f"{line.heading}:") for line in card.lines)]


def _traits(card: Card, block: Cards, box: Box, size: float) -> tuple[SlideTable, TableSizes] | None:
    """A table of as many traits as fit."""
    columns = 3 if block.reference_heading else 2
    rows = [["", block.value_heading, block.reference_heading], *([t.label, t.value, t.reference] for t in card.traits)]
    for end in range(len(rows), 1, -1):
        cells = [row[:columns] for row in rows[:end]]
        grid = SlideTable(cells, [PP_ALIGN.LEFT] + [PP_ALIGN.RIGHT] * (columns - 1), {(row, 1) for row in range(end)})
        if layout := lay_out(grid, box, size):
            return grid, layout
    return None
