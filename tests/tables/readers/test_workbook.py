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


def test_a_small_summary_is_not_the_table(workbook):
    summary = [["region", "stores", "sales"], ["North", 30, 9.5], ["South", 41, 7.5], ["East", 12, 3.5]]
    data = [["id", "age", "spend"], *([f"C{i}", 20 + i % 50, i % 13] for i in range(80))]
    glossary = [
        ["code", "name", "meaning"],
        *([f"V{i}", "A name", "What it is that this one means"] for i in range(80)),
    ]
    assert len(read_table(workbook(Summary=summary, Data=data))) == 80
    assert len(read_table(workbook(Data=summary, Glossary=glossary))) == 3
