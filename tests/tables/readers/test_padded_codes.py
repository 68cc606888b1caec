import pytest
import xlsxwriter

from loadstone.tables.read import read_table
from loadstone.tables.readers.padded_codes import shown_as


def test_a_postal_code_keeps_its_zeros(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C3", ["zip", "spend"])
        sheet.write_column("C4", [2134, 10001, 501], book.add_format({"num_format": "00000"}))
        sheet.write_column("D4", [2134, 7, 501], book.add_format({"num_format": "#,##0.00"}))
    table = read_table(path)
    assert table.data.rows() == [("02134", 2134), ("10001", 7), ("00501", 501)]
    assert table.cells["zip"][0] == "02134"


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (21340001, r"[<=99999]00000;00000\-0000", "02134-0001"),
        (1067, '"D-"00000', "D-01067"),
        (1234, "00", "1234"),
        (2.5, "00", None),
        (2, "0.00", None),
        (2, "00%", None),
    ],
)
def test_formats(number, code, shown):
    assert shown_as(number, code) == shown
