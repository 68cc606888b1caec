"""Lays out the slides: the answer, the topics of the outline, the cautions and the method."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from loadstone.base.checks import Check
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import count
from loadstone.findings.model import Bullets, Chart, Findings, ReportTable, Section, Text
from loadstone.render.office import STATUS_WORDS, save_document, xml_safe
from loadstone.render.pictures import Picture, still_caption
from loadstone.render.slides.cards import add_cards, card_notes
from loadstone.render.slides.charts import add_chart
from loadstone.render.slides.outline import Topic, outline
from loadstone.render.slides.plots import HeatMap, Plot, read_plot
from loadstone.render.slides.tables import add_table, heat_grid, lay_out, table_grid
from loadstone.render.slides.template import Template, remove_empty_placeholders
from loadstone.render.slides.text import Box, Paragraph, add_text, height_of, one_line
from loadstone.render.slides.titles import sentences

_BODY, _LEAST_BODY, _TABLE, _LABEL, _CAPTION = 20, 13, 16, 12, 12  # sizes of type, in points
_HEAT_ROWS = range(30, 7, -1)
_HEAT_COLUMNS = 24
_USUAL_CHECKS = 6


def write_slides(findings: Findings, picture_of: Callable[[Chart], Picture], template: Template, path: Path) -> None:
    deck = _Deck(findings, picture_of, template)
    template.add_cover(findings.headline, f"{findings.title}: {findings.source}")
    deck.answer()
    for topic in outline(findings, deck.fits, across=4 if template.area.width > 760 * template.scale else 3):
        stop_if_cancelled()
        deck.topic(topic)
    deck.checks()
    deck.methods()
    for slide in template.presentation.slides:
        remove_empty_placeholders(slide)
    template.presentation.core_properties.last_modified_by = ""
    _declare_notes_master(template.presentation)
    save_document(template.presentation, findings, path)


class _Deck:
    """Slides added one by one. Each has its whole text in its notes, since its boxes may cut some short."""

    def __init__(self, findings: Findings, picture_of: Callable[[Chart], Picture], template: Template) -> None:
        self._findings, self._picture_of, self._template = findings, picture_of, template
        self._area, self._scale = template.area, template.scale

    def answer(self) -> None:
        findings, area, scale = self._findings, self._area, self._scale
        if not findings.lead and not findings.highlights:
            return
        slide = self._slide(f"In short: {findings.headline}", findings.lead)
        if findings.highlights:
            band, area = area.split(84 * scale, gap=12)
            for (value, meaning), box in zip(findings.highlights, band.columns(len(findings.highlights)), strict=True):
                above, below = box.split(48 * scale)
                add_text(slide, [Paragraph(value)], above, 36 * scale, is_bold=True)
                add_text(slide, [Paragraph(meaning)], below, 14 * scale)
        self._body(slide, _points(findings.lead), area)

    def topic(self, topic: Topic) -> None:
        captions = [_caption(exhibit, topic.title) for exhibit in topic.exhibits]
        note = [Paragraph(topic.block.note)] if topic.block and topic.block.note else []
        told = [f"{p.opening} {p.text}".strip() for p in (*captions, *note)]
        slide = self._slide(topic.title, [*map(card_notes, topic.cards), *told, *_prose(topic.section)])
        if topic.block:
            area, foot = self._above(note, self._area)
            add_cards(slide, topic.cards, topic.block, area, self._scale)
            add_text(slide, note, foot, _CAPTION * self._scale)
            return
        boxes = self._area.columns(len(captions))
        longest = max(captions, key=lambda caption: len(caption.opening + caption.text))
        for exhibit, caption, box in zip(topic.exhibits, captions, boxes, strict=True):
            area, foot = self._above([longest], box)
            shape, remark = self._exhibit(slide, exhibit, area)
            about = shape.element.xpath(".//p:cNvPr")[0]
            about.set("descr", one_line(f"{exhibit.title}. {caption.text}"))
            add_text(slide, [Paragraph(f"{remark} {caption.text}", caption.opening)], foot, _CAPTION * self._scale)

    def fits(self, table: ReportTable) -> bool:
        box, _ = self._above([_caption(table, "")], self._area)
        return lay_out(table_grid(table), box, _TABLE * self._scale) is not None

    def checks(self) -> None:
        """Every warning, on as many slides as they take, and then the first other checks as far as there is room."""
        checks, warnings = self._findings.checks, self._findings.warnings
        title = f"{count(len(warnings), 'check')} raised a caution" if warnings else "What the checks found"
        others = [check for status in ("note", "passed") for check in checks if check.status == status]
        lines = [_check_line(check) for check in (*warnings, *others)[: max(len(warnings), _USUAL_CHECKS)]]
        pages = self._pages(lines)[: max(1, len(self._pages(lines[: len(warnings)])))]
        notes = [f"{line.opening} {line.text}" for line in map(_check_line, checks)]
        for i, page in enumerate(pages):
            self._body(self._slide(f"{title} (continued)" if i else title, notes), page, self._area)

    def methods(self) -> None:
        for section in self._findings.sections:
            if section.key == "methods" and (texts := _prose(section)):
                slide = self._slide("How the results were reached", texts)
                self._body(slide, _points(texts[:1]), self._area)

    def _slide(self, title: str, notes: Iterable[str]) -> Any:
        slide = self._template.add_slide(title)
        # A template's notes page may have no place for text.
        if (text := xml_safe("\n\n".join(notes))) and (frame := slide.notes_slide.notes_text_frame) is not None:
            frame.text = text
        return slide

    def _body(self, slide: Any, paragraphs: Sequence[Paragraph], box: Box) -> None:
        self._template.write_body(slide, paragraphs, box, _BODY * self._scale, (_LEAST_BODY - 2) * self._scale)

    def _pages(self, paragraphs: Iterable[Paragraph]) -> list[list[Paragraph]]:
        room = self._template.text_room(self._area)
        pages: list[list[Paragraph]] = []
        for paragraph in paragraphs:
            if pages and height_of([*pages[-1], paragraph], room.width, _LEAST_BODY * self._scale) <= room.height:
                pages[-1].append(paragraph)
            else:
                pages.append([paragraph])
        return pages

    def _above(self, caption: Sequence[Paragraph], box: Box) -> tuple[Box, Box]:
        """A box parted into the room for an exhibit, and that for its caption."""
        size = _CAPTION * self._scale
        height = min(box.height / 5, max(2.5 * size, height_of(caption, box.width, size) + 1)) if caption else 0
        return box.split(box.height - height - 6, gap=6)

    def _exhibit(self, slide: Any, exhibit: Chart | ReportTable, box: Box) -> tuple[Any, str]:
        """The new shape, and anything that its caption must add."""
        if isinstance(exhibit, ReportTable):
            grid = table_grid(exhibit)
            layout = lay_out(grid, box, _TABLE * self._scale)
            assert layout is not None  # the outline holds only tables that fit
            return add_table(slide, grid, layout, box), ""
        plot = read_plot(exhibit.spec)
        if isinstance(plot, Plot):
            return add_chart(slide, plot, box, round(_LABEL * self._scale)), ""
        if isinstance(plot, HeatMap) and len(plot.columns) <= _HEAT_COLUMNS:
            # A matrix of correlations is shown whole or as a picture.
            for rows in [len(plot.rows)] if plot.rows == plot.columns else _HEAT_ROWS:
                grid = heat_grid(plot, rows)
                if layout := lay_out(grid, box, _TABLE * self._scale):
                    cut = f"The {rows} rows with the deepest colours, of {len(plot.rows)}."
                    return add_table(slide, grid, layout, box), cut if rows < len(plot.rows) else ""
        return _add_picture(slide, self._picture_of(_for_slide(exhibit)), box), ""


def _for_slide(chart: Chart) -> Chart:
    """A tall chart of named rows with the rows closer together, so that its type need not shrink as much."""
    layers = [chart.spec, *chart.spec.get("layer", ())]
    has_rows = any(layer.get("encoding", {}).get("y", {}).get("type") == "nominal" for layer in layers)
    if not has_rows or "x" in chart.spec.get("encoding", {}) or chart.spec.get("height", 0) < 450:
        return chart
    return replace(chart, key=f"{chart.key} on a slide", spec=chart.spec | {"height": 2 * chart.spec["height"] // 3})


def _add_picture(slide: Any, picture: Picture, box: Box) -> Any:
    shape = slide.shapes.add_picture(io.BytesIO(picture.png), 0, 0)
    scale = min(box.width / shape.width, box.height / shape.height)
    width, height = shape.width * scale, shape.height * scale
    place = Box(box.left + (box.width - width) / 2, box.top + (box.height - height) / 2, width, height)
    shape.left, shape.top, shape.width, shape.height = place.lengths
    return shape


def _caption(exhibit: Chart | ReportTable, slide_title: str) -> Paragraph:
    """The caption or note, after the exhibit's title unless the slide's has it."""
    text = still_caption(exhibit) if isinstance(exhibit, Chart) else exhibit.note
    title = exhibit.title if exhibit.title.endswith(("?", ".")) else f"{exhibit.title}."
    text = "" if text.removesuffix(".") == slide_title else text
    return Paragraph(text, "" if exhibit.title in slide_title else title)


def _points(texts: Iterable[str]) -> list[Paragraph]:
    return [Paragraph(sentence) for text in texts for sentence in sentences(text)]


def _check_line(check: Check) -> Paragraph:
    return Paragraph(f"{check.text} {check.advice}".rstrip(), f"{STATUS_WORDS[check.status]}.")


def _prose(section: Section) -> list[str]:
    texts = (block for block in section.blocks if isinstance(block, Text | Bullets))
    return [block.text if isinstance(block, Text) else "\n".join(block.items) for block in texts]


def _declare_notes_master(deck: Any) -> None:
    """List the notes master in the presentation. python-pptx only links to it."""
    for key, link in deck.part.rels.items():
        if link.reltype == RELATIONSHIP_TYPE.NOTES_MASTER and not deck.element.xpath("p:notesMasterIdLst"):
            entry = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{key}"/></p:notesMasterIdLst>'
            deck.element.xpath("p:sldMasterIdLst")[0].addnext(parse_xml(entry))
