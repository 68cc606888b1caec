"""Charts drawn as SVG, for tests to read."""

from xml.etree import ElementTree

import vl_convert


def drawn(chart):
    spec = chart if isinstance(chart, dict) else chart.to_dict()
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def texts(svg):
    return ["".join(text.itertext()) for text in svg.findall(".//{*}text")]
