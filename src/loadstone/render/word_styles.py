"""The page and styles of the Word report. Every look is a named style, so that one edit changes them all."""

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

# name: size, space before, space after, bold, italic, kept with the next paragraph
_STYLES = {
    "Normal": (11, 0, 7, False, False, False),
    "Title": (20, 0, 10, True, False, True),
    "Subtitle": (11, 0, 6, False, False, True),
    "Heading 1": (14, 20, 6, True, False, True),
    "Heading 2": (11.5, 14, 3, True, False, True),
    "Caption": (11, 14, 2, True, False, True),
    "Caption Title": (11, 0, 5, False, True, True),
    "Card Subtitle": (10, 0, 4, False, True, True),
    "Figure": (11, 0, 0, False, False, True),
    "Note": (9.5, 4, 8, False, False, False),
    "Table Text": (10, 1.5, 1.5, False, False, False),
    "Table Text Small": (8.5, 1, 1, False, False, False),
    "Footer": (9, 0, 0, False, False, False),
}


def blank_report() -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(72)
    for name, look in _STYLES.items():
        _define(document, name, *look)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")  # or Word opens it in compatibility mode
    return document


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """A number that Word keeps up to date."""
    field = f'<w:fldSimple {nsdecls("w")} w:instr="{instruction}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'
    paragraph._p.append(parse_xml(field))


def _define(
    document: Document, name: str, size: float, before: float, after: float, bold: bool, italic: bool, kept: bool
) -> None:
    styles: Any = document.styles
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    # The template's theme fonts would win over ours.
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        inherited.getparent().remove(inherited)
    font, layout = style.font, style.paragraph_format
    font.name, font.size, font.bold, font.italic, font.color.rgb = _FONT, Pt(size), bold, italic, RGBColor(0, 0, 0)
    layout.space_before, layout.space_after, layout.keep_with_next = Pt(before), Pt(after), kept
    layout.line_spacing = 1.1 if name == "Normal" else 1.0
