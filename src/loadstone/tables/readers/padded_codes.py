"""Numbers that a workbook shows with leading zeros, such as the postal code 02134 under the format 00000."""

import io
import re
import zipfile
from html import unescape

_FORMAT_CODE = re.compile(rb'formatCode="([^"]*)"')
_TOKEN = re.compile(r'\\(.)|"([^"]*)"|(0)|([-/ ()])')
_SECTIONS = re.compile(r"\[<=(\d+)\]([^;]+);(.+)")  # as in Excel's format for codes of five or nine digits


def padded_codes(content: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """Such cells of an xlsx file as they are shown, by row number and column position.

    calamine gives no formats, and openpyxl is slow, so it reads only workbooks that define such a format.
    """
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    formats = {code for found in _FORMAT_CODE.findall(styles) if shown_as(1, code := unescape(found.decode()))}
    if not formats:
        return {}
    import openpyxl

    cells = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet]
    cells.reset_dimensions()  # some programs state them wrongly
    return {
        (cell.row, cell.column - 1): text
        for row in cells.iter_rows()
        for cell in row
        if type(cell.value) in (int, float) and cell.number_format in formats
        if (text := shown_as(cell.value, cell.number_format))
    }


def shown_as(number: float, code: str) -> str | None:
    """A whole number under a format that has only fixed text and two or more zeros."""
    if sections := _SECTIONS.fullmatch(code):
        code = sections[2] if number <= int(sections[1]) else sections[3]
    tokens = _TOKEN.findall(code := code.removesuffix(";@"))
    width = sum(bool(zero) for _, _, zero, _ in tokens)
    if _TOKEN.sub("", code) or width < 2 or number < 0 or number % 1:
        return None
    digits = f"{int(number):0{width}}"
    places = iter([digits[: len(digits) - width + 1], *digits[len(digits) - width + 1 :]])
    return "".join(next(places) if token[2] else "".join(token) for token in tokens)
