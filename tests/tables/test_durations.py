"""Durations, months and 1904 serials, read and then written back in each format."""

from datetime import date, timedelta

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import loadstone as ls

HOURS = [25, 0.5, 100, 3, 7.25, 48]
SECONDS = [3600 * hours for hours in HOURS]
QUARTERS = [date(2020 + i, 4, 1) for i in range(6)]
X = [1.5, 4, 2, 8, 3, 7]


def written_back(path, folder):
    """The study of a file, and its rows as they read from each format."""
    result = ls.components(path, components=1)
    out = result.save(folder / "out", format="xlsx,sav")
    tables = [ls.read_table(out / "rows.csv"), ls.read_table(out / "rows.sav")]
    return result, [ls.read_table(path), *tables, ls.read_table(out / "results.xlsx", sheet="Rows")]


def test_spss_durations_and_quarters(tmp_path):
    quarters = [(day - date(1582, 10, 14)).total_seconds() for day in QUARTERS]
    frame = pl.DataFrame({"took": SECONDS, "quarter": quarters, "x": X}, strict=False)
    formats = {"took": "TIME9", "quarter": "QYR8"}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format=formats)
    result, tables = written_back(tmp_path / "a.sav", tmp_path)
    for table in tables:
        assert (table.data["took"].to_list(), table.data["quarter"].to_list()) == (SECONDS, QUARTERS)
    assert result.rows["took"][0] == timedelta(hours=25)
    assert formats.items() <= pyreadstat.read_sav(tmp_path / "out" / "rows.sav")[1].original_variable_types.items()
    new = pl.DataFrame({"took": ["0:30:00"], "quarter": [QUARTERS[1]], "x": [X[1]]})
    assert result.model.apply(new).rows["PC1"][0] == pytest.approx(result.rows["PC1"][1])


def test_stata_months_and_quarters(tmp_path):
    frame = pl.DataFrame({"m": [723.0, -1], "q": [241.0, -1], "n": [723.0, -1]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_format={"m": "%tm", "q": "%tq"})
    rows = ls.read_table(tmp_path / "a.dta").data.rows()
    assert rows == [(date(2020, 4, 1), date(2020, 4, 1), 723), (date(1959, 12, 1), date(1959, 10, 1), -1)]


@pytest.mark.parametrize(("is_1904", "day_zero"), [(True, date(1904, 1, 1)), (False, date(1899, 12, 30))])
def test_excel_durations_and_serials(tmp_path, is_1904, day_zero):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"date_1904": is_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["took", "OrderDate", "x"])
        sheet.write_column(1, 0, [hours / 24 for hours in HOURS], book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(1, 1, [(day - day_zero).days for day in QUARTERS])
        sheet.write_column(1, 2, X)
    for table in written_back(tmp_path / "a.xlsx", tmp_path)[1]:
        assert (table.data["took"].to_list(), table.data["OrderDate"].to_list()) == (SECONDS, QUARTERS)
