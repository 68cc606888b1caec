"""Headings, notes, footnote marks, merged cells and stacked tables."""

import pytest
import xlsxwriter
from support import triggered

from loadstone.tables.read import read_table

HEADER = "country,life,income\n"
A, B = "Aa,81.5,410\nAb,79.2,377\nAc,80.4,392\nAd,78.8,365\n", "Ba,61.5,41\nBb,59.2,37\nBc,60.4,39\nBd,58.8,36\n"


@pytest.mark.parametrize(
    "body",
    [
        f"Rich countries\n{A}Poor countries\n{B}",
        f"{A}POOR,,\n{B}",
        f"{A}\nPoor,,\n{B}",
        f"{A}\nPoor\n{HEADER}{B}",
        f"{A}{B}\nNotes\n" + "a. The figure for this country is an estimate.\n" * 40 + "\nSources\nUN (2022).\n",
        f"{A}{B}1) Provisional figures only\n2) Break in series\n",
    ],
)
def test_headings_and_notes_are_skipped(read, body):
    assert read(HEADER + body).data.equals(read(HEADER + A + B).data)
    assert len(read(HEADER + body, plain_layout=True)) > 8


@pytest.mark.parametrize("body", [f"{A}Ax,,\n{B}", f"Ax,,\n{A}{B}", f"{A}{B}Ax,,\n"])
def test_a_country_without_figures_is_no_heading(read, body):
    assert len(read(HEADER + body)) == 9


def test_headings_that_tell_rows_apart_become_a_column(read):
    table = read(f"Men\n{HEADER}{A}\nWomen\n{HEADER}{A}")
    assert table.data["section"].to_list() == ["Men"] * 4 + ["Women"] * 4


def test_footnote_marks(read):
    text = 'country,life,,income,\nAa,81.5,a,410,\nAb,79.2,,377,"b,c"\nAc,80.4,*,392,\nAd,78.8,,365,\n'
    assert read(text).data.equals(read(HEADER + A).data)
    assert read("id,age,,pay\n1,30,m,5\n2,41,f,6\n3,52,f,9\n").data.width == 4


@pytest.mark.parametrize("between", ["\nBy region\n", "\n\n", "Ca,70.1,99\nBy region\n"])
def test_stacked_tables(read, between):
    text = f"{HEADER}{A}{B}{between}region,staff,sites,cost\nNorth,5,2,9.5\nSouth,7,3,8.5\nEast,4,1,2.5\n"
    table = read(text)
    assert table.data[:8].equals(read(HEADER + A + B).data) and len(table) == 8 + between.count("Ca")
    assert "row 12" in triggered(table, "stacked_tables").text
    assert read(text, header_row=12).data["region"].to_list() == ["North", "South", "East"]


def test_pairs_of_label_and_value_are_a_title(read):
    table = read(f"Report,Sales\nYear,2025\nRegion,All\nRun,2026-01-01\n\n{HEADER}{A}")
    assert table.data.equals(read(HEADER + A).data) and not any(note.warning for note in table.notes)


def test_a_summary_above_the_table_is_not_the_table(read):
    assert len(read(f"figure,value\nCountries,16\nMean,70.1\n\n{HEADER}{A}{B}{A}{B}")) == 16


def test_cells_merged_down_a_group(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["store", "region", "sales"])
        sheet.write_column("B3", list("abcdef"))
        sheet.write_column("D3", [5, 9, 2, 8, 3, 7])
        sheet.merge_range("C3:C5", "North")
        sheet.merge_range("C7:C8", "South")
    assert read_table(path).data["region"].to_list() == ["North"] * 3 + [None] + ["South"] * 2


def test_a_label_given_once_for_its_group(read):
    table = read("region,store,sales\nNorth,a,5\n,b,9\n,c,2\nSouth,d,8\n,e,3\n,f,7\n")
    assert table.data["region"].to_list() == ["North"] * 3 + ["South"] * 3
    sparse = read("coupon,store,sales\nSave,a,5\n,b,9\n,c,2\nSave,d,8\n,e,3\n,f,7\n")
    assert sparse.data["coupon"].null_count() == 4


def test_eurostats_packed_column(read):
    table = read("freq,unit,geo\\TIME_PERIOD\t2019 \t2020 \nA,PC,AT\t84.1 \t83.9 \nA,PC,BE\t74.7 \t74.2 \n")
    assert table.data.columns == ["freq", "unit", "geo", "2019", "2020"]
    assert table.data.row(1) == ("A", "PC", "BE", 74.7, 74.2)
