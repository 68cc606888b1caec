import pytest
import xlsxwriter

from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, expected=None, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options), expected)

    return read


@pytest.fixture
def workbook(tmp_path):
    """Writes sheets, each a list of rows, and gives the path."""

    def workbook(**sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return path

    return workbook
