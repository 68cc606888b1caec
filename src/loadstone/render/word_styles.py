"""The page and styles of the Word report. Every look is a named style, so that one edit changes them all."""

from dataclasses import dataclass
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

TEXT_WIDTH = 451  # points, on A4 with margins of an inch; it also fits US Letter
_FONT = "Times New Roman"


@dataclass(frozen=True, kw_only=True)
class _Style:
    """A paragraph style. Sizes are in points."""

    size: float
    space_before: float
    space_after: float
    bold: bool = False
    italic: bool = False
    keep_with_next: bool = False
    starts_page: bool = False


_STYLES = {
    "Normal": _Style(size=11, space_before=0, space_after=7),
    "Title": _Style(size=20, space_before=0, space_after=10, bold=True, keep_with_next=True),
    "Subtitle": _Style(size=11, space_before=0, space_after=6, keep_with_next=True),
    "Appendix Title": _Style(size=18, space_before=0, space_after=0, bold=True, keep_with_next=True, starts_page=True),
    "Heading 1": _Style(size=14, space_before=20, space_after=6, bold=True, keep_with_next=True),
    "Heading 2": _Style(size=11.5, space_before=14, space_after=3, bold=True, keep_with_next=True),
    "Caption": _Style(size=11, space_before=14, space_after=2, bold=True, keep_with_next=True),
    "Caption Title": _Style(size=11, space_before=0, space_after=5, italic=True, keep_with_next=True),
    "Card Subtitle": _Style(size=10, space_before=0, space_after=4, italic=True, keep_with_next=True),
    "Card Line": _Style(size=9.5, space_before=4, space_after=0, keep_with_next=True),
    "Figure": _Style(size=11, space_before=0, space_after=0, keep_with_next=True),
    "Note": _Style(size=9.5, space_before=4, space_after=8),
    "Table Text": _Style(size=10, space_before=1.5, space_after=1.5),
    "Table Text Small": _Style(size=8.5, space_before=1, space_after=1),
    "Footer": _Style(size=9, space_before=0, space_after=0),
}


def blank_report() -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(72)
    for name, settings in _STYLES.items():
        _define(document, name, settings)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")  # or Word opens it in compatibility mode
    # A copy of the styles for Word 2010, which would lack ours.
    for key in [key for key, link in document.part.rels.items() if link.reltype.endswith("/stylesWithEffects")]:
        document.part.drop_rel(key)
    return document


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """Append a number that Word keeps up to date."""
    field = f'<w:fldSimple {nsdecls("w")} w:instr="{instruction}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'
    paragraph._p.append(parse_xml(field))


def add_colour_bar(paragraph: Paragraph, colour: str) -> None:
    """Draw a bar down the left of a paragraph that has a style and no other formatting."""
    bar = f'<w:left w:val="single" w:sz="36" w:space="6" w:color="{colour.lstrip("#")}"/>'
    paragraph._p.get_or_add_pPr().append(parse_xml(f"<w:pBdr {nsdecls('w')}>{bar}</w:pBdr>"))
    paragraph.paragraph_format.left_indent = Pt(10)


def _define(document: Document, name: str, settings: _Style) -> None:
    styles: Any = document.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    # The template's theme fonts would win over ours.
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        inherited.getparent().remove(inherited)
    font, layout = style.font, style.paragraph_format
    font.name, font.size = _FONT, Pt(settings.size)
    font.bold, font.italic, font.color.rgb = settings.bold, settings.italic, RGBColor(0, 0, 0)
    layout.space_before, layout.space_after = Pt(settings.space_before), Pt(settings.space_after)
    layout.keep_with_next = settings.keep_with_next
    layout.page_break_before, layout.widow_control = settings.starts_page, True
    layout.line_spacing = 1.1 if name == "Normal" else 1.0
