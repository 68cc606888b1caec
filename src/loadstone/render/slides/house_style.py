"""The template that is used when the user gives none: python-pptx's own, made wide and restyled."""

import re
from typing import Any

import pptx
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from loadstone.findings.charts import ACCENT, INK, PALETTE
from loadstone.render.slides.text import Box

_PLACES = {
    PP_PLACEHOLDER.TITLE: Box(41, 20, 878, 70),
    PP_PLACEHOLDER.BODY: Box(41, 100, 878, 406),
    PP_PLACEHOLDER.DATE: Box(41, 510, 150, 22),
    PP_PLACEHOLDER.FOOTER: Box(280, 510, 400, 22),
    PP_PLACEHOLDER.SLIDE_NUMBER: Box(819, 510, 100, 22),
    PP_PLACEHOLDER.CENTER_TITLE: Box(70, 130, 820, 190),
    PP_PLACEHOLDER.SUBTITLE: Box(70, 330, 820, 70),
}
_COLOURS = {"dk1": INK, "dk2": ACCENT, "accent1": ACCENT} | {f"accent{i + 1}": PALETTE[i] for i in range(1, 6)}


def house_style() -> Any:
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    del deck.element.sldSz.attrib["type"]
    master = deck.slide_master
    cover, _, *unused = deck.slide_layouts
    for layout in unused:
        deck.slide_layouts.remove(layout)
    for shape in (*master.placeholders, *list(cover.placeholders)[:2]):
        shape.left, shape.top, shape.width, shape.height = _PLACES[shape.placeholder_format.type].lengths

    (title,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    title.set("algn", "l")
    master.element.xpath("p:txStyles/p:titleStyle//a:defRPr")[0].set("sz", "2600")
    master.element.xpath("p:txStyles/p:titleStyle//a:schemeClr")[0].set("val", "tx2")

    cover.background.fill.solid()
    cover.background.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
    for shape, size, anchor in zip(cover.placeholders, (4000, 2000), "bt", strict=False):
        shape.element.txBody.bodyPr.set("anchor", anchor)
        shape.element.xpath(".//a:lstStyle")[0][:] = [
            parse_xml(
                f'<a:lvl1pPr {nsdecls("a")} marL="0" indent="0" algn="l"><a:buNone/><a:defRPr sz="{size}">'
                '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill></a:defRPr></a:lvl1pPr>'
            )
        ]

    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('<a:latin typeface="Calibri"', '<a:latin typeface="Arial"')
    for name, colour in _COLOURS.items():
        xml = re.sub(f"(?s)(?<=<a:{name}>).*?(?=</a:{name}>)", f'<a:srgbClr val="{colour[1:]}"/>', xml)
    theme.blob = xml.encode()
    return deck
