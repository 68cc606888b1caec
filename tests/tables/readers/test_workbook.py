import pytest
import xlsxwriter

from loadstone.base.errors import DataError, OptionError
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table


def with_stray_cell(path, place):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["a", "b", "c"], [1, 2, 4], [3, 5, 9]], 3):
            sheet.write_row(number, 1, row)
        sheet.write(place, "x")
    return path


def test_a_stray_far_cell_is_skipped_or_refused(tmp_path):
    table = read_table(with_stray_cell(tmp_path / "t.xlsx", "Z50000"))
    assert (table.data.rows(), table.row_numbers.to_list()) == ([(1, 2, 4), (3, 5, 9)], [5, 6])
    assert "row 50000" in table.notes[0].text
    with pytest.raises(DataError, match="stray cell"):
        read_table(with_stray_cell(tmp_path / "t.xlsx", "XFD1048576"))


def test_sheets(workbook):
    rows = [["a", "b", "c"], [1, 2, 4], [4, 5, 7]]
    path = workbook(Cover=[["Report"], ["By", "Jo"]], Blank=[], Data=[[], *rows], More=[["z"], [9]])
    table = read_table(path)
    assert table.row_numbers.to_list() == [3, 4]
    assert "'More'" in table.notes[0].text
    for sheet in ("more", "4"):
        assert read_table(path, ReadOptions(sheet=sheet)).data.rows() == [(9,)]
    with pytest.raises(OptionError, match="Did you mean 'Data'"):
        read_table(path, ReadOptions(sheet="Dta"))


def test_true_numbers_are_safe_among_decimal_commas(workbook):
    path = workbook(data=[["id", "x", "y"], ["a", 1.234, "1.234"], ["b", "2,5", "2.000"]])
    assert read_table(path).data.rows() == [("a", 1.234, 1234), ("b", 2.5, 2000)]
