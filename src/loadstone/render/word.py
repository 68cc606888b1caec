"""Findings as an editable Word report, with tables and figures numbered in APA style."""

import io
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from docx.shared import Pt
from docx.text.paragraph import Paragraph

from loadstone.base.checks import Check
from loadstone.findings.model import (
    FOLDED_TITLE,
    Block,
    Bullets,
    Card,
    Cards,
    Chart,
    CheckList,
    Findings,
    ReportTable,
    Section,
    Text,
)
from loadstone.render.office import STATUS_WORDS, save_document, xml_safe
from loadstone.render.pictures import Picture, still_caption
from loadstone.render.word_styles import TEXT_WIDTH, add_colour_bar, add_field, blank_report
from loadstone.render.word_tables import add_panel, panels

_TALLEST_FIGURE = 560  # points, which leaves room on the page for its title and note
_FIGURE_SCALE = 0.65  # points to a chart's pixel, where the page has room


def write_word(findings: Findings, pictures: Mapping[str, Picture], path: Path) -> None:
    report = _WordReport(findings, pictures)
    report.answer()
    for section in findings.main_sections:
        report.section(section)
    if findings.folded_sections:
        report.paragraph(f"Appendix: {FOLDED_TITLE}", "Appendix Title")
    for section in findings.folded_sections:
        report.section(section)
    save_document(report.document, findings, path)


class _WordReport:
    """A Word document that is built block by block, and numbers its tables and figures."""

    def __init__(self, findings: Findings, pictures: Mapping[str, Picture]) -> None:
        self.document = blank_report()
        self._findings, self._pictures = findings, pictures
        self._numbers = Counter[str]()

    def paragraph(self, text: str, style: str | None = None, opening: str = "") -> Paragraph:
        paragraph = self.document.add_paragraph(style=style)
        if opening:
            paragraph.add_run(xml_safe(opening) + " ", "Emphasis" if opening == "Note." else "Strong")
        paragraph.add_run(xml_safe(text))
        return paragraph

    def answer(self) -> None:
        findings = self._findings
        self.paragraph(f"{findings.title}: {findings.source}", "Subtitle")
        self.paragraph(findings.headline, "Title")
        for text in findings.lead:
            self.paragraph(text)
        for value, meaning in findings.highlights:
            self.paragraph(meaning, "List Bullet", value)
        self._checks(findings.leading_warnings)

    def section(self, section: Section) -> None:
        self.paragraph(section.title, "Heading 1")
        for block in section.blocks:
            self.block(block)

    def block(self, block: Block) -> None:
        if isinstance(block, Text | Bullets) and block.heading:
            self.paragraph(block.heading, "Heading 2")
        match block:
            case Text():
                self.paragraph(block.text).paragraph_format.keep_with_next = block.text.endswith(":") or None
            case Bullets():
                for item in block.items:
                    self.paragraph(item, "List Bullet")
            case Cards():
                for card in block.cards:
                    self._card(card, block)
                self._note(block.note)
            case CheckList():
                self._checks(self._findings.checks)
            case ReportTable():
                self._table(block)
            case Chart():
                self._figure(block)

    def _checks(self, checks: list[Check]) -> None:
        for check in checks:
            self.paragraph(f"{check.text} {check.advice}".rstrip(), opening=f"{STATUS_WORDS[check.status]}.")

    def _note(self, text: str) -> None:
        if text:
            self.paragraph(text, "Note", "Note.")

    def _label(self, kind: str, title: str) -> None:
        self._numbers[kind] += 1
        add_field(self.paragraph(f"{kind} ", "Caption"), f"SEQ {kind} \\* ARABIC", str(self._numbers[kind]))
        self.paragraph(title, "Caption Title")

    def _table(self, table: ReportTable) -> None:
        self._label("Table", table.title)
        parts = panels(table)
        for panel in parts:
            if panel is not parts[0]:
                self.paragraph(f"Table {self._numbers['Table']} (continued)", "Caption")
            add_panel(self.document, panel, has_note=bool(table.note) and panel is parts[-1])
        self._note(table.note)

    def _card(self, card: Card, cards: Cards) -> None:
        """A card, all on one page."""
        add_colour_bar(self.paragraph(f"{card.badge}. {card.title}", "Heading 2"), card.colour)
        last = self.paragraph(card.subtitle, "Card Subtitle")
        add_colour_bar(last, card.colour)
        if card.action:
            last = self.paragraph(card.action, "Card Line", "Action:")
        if card.traits:
            headings = ["", cards.value_heading, cards.reference_heading][: 3 if cards.reference_heading else 2]
            shown = [[trait.label, trait.value, trait.reference][: len(headings)] for trait in card.traits]
            # Zeros stand in for the values, which a card has only as text, so that they line up as figures.
            table = ReportTable("", "", headings, [[0] * len(headings) for _ in shown], shown)
            # The same widths on every card, so that they can be compared down the page.
            points = [TEXT_WIDTH - 100.0 * (len(headings) - 1)] + [100.0] * (len(headings) - 1)
            for panel in panels(table):
                add_panel(self.document, panel, bool(card.lines), points if len(panel.columns) == len(points) else None)
        for line in card.lines:
            last = self.paragraph(line.text, "Card Line", f"{line.heading}:")
        if card.lines or not card.traits:
            last.paragraph_format.keep_with_next = False

    def _figure(self, chart: Chart) -> None:
        self._label("Figure", chart.title)
        caption = still_caption(chart)
        holder = self.paragraph("", "Figure")
        holder.paragraph_format.keep_with_next = bool(caption)
        shape = holder.add_run().add_picture(io.BytesIO(self._pictures[chart.key].png))
        width, height = shape.width.pt, shape.height.pt
        scale = min(_FIGURE_SCALE, TEXT_WIDTH / width, _TALLEST_FIGURE / height)
        shape.width, shape.height = Pt(width * scale), Pt(height * scale)
        shape._inline.docPr.set("descr", xml_safe(f"{chart.title}. {caption}"))
        for side in "TBLR":  # or LibreOffice pushes the picture into the margin
            shape._inline.set(f"dist{side}", "0")
        self._note(caption)
