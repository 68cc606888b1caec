import gzip
import zipfile

import pytest

from loadstone.base.errors import DataError
from loadstone.tables.read import read_table
from loadstone.tables.readers import limits


def test_a_workbook_may_not_unpack_without_end(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = 3 * 1024**3
    with pytest.raises(DataError, match="unpacks to more"):
        read_table(tmp_path / "t.xlsx")


def test_cell_length_is_limited(read):
    with pytest.raises(DataError, match=r"Row 3 .* longer than"):
        read(f"a,b\n1,x\n2,{'x' * 1_000_001}\n")


BODY = "Ann,1,2.5\nBob,2,3.5\nCy,4,1.5\n"
TABLE = "name,a,b\n" + BODY


def test_unpacked_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 10)
    with pytest.raises(DataError, match="limit"):
        read(gzip.compress(TABLE.encode()))
