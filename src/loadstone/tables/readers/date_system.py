"""Whether a workbook counts its days from 1904, as old Macs did. Calamine allows for that, but does not tell."""

import io
import zipfile
from xml.etree import ElementTree

_WORKBOOK_PART = "xl/workbook.xml"
# In an xls file: the record Date1904, set to 1, and then the start of CalcPrecision, which follows it.
_XLS_RECORDS = bytes.fromhex("2200 0200 0100 0e00 0200")


def counts_from_1904(content: bytes) -> bool:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return _XLS_RECORDS in content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _WORKBOOK_PART not in archive.namelist():
            return False
        properties = ElementTree.fromstring(archive.read(_WORKBOOK_PART)).find("{*}workbookPr")
    return properties is not None and properties.get("date1904") in ("1", "true")
