"""Each warning about reading a file."""

import pytest
from support import triggered

import loadstone as ls
from loadstone.tables.check_types import STRAY_VALUES
from loadstone.tables.table import Note

BODY = "Ann,1,2.5\nBob,2,3.5\nCy,4,1.5\n"
TABLE = "name,a,b\n" + BODY


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


def test_unreadable_characters(saved):
    table = ls.read_table(saved((TABLE + "Zoë,3,4.5\n").encode("cp1252")), encoding="utf-8")
    note = triggered(table, "unreadable_characters")
    assert "not valid utf-8 (1, from line 5)" in note.text
    assert "`encoding`" in note.advice


def test_no_header(saved):
    table = ls.read_table(saved(BODY))
    assert "Row 1 looks like data" in triggered(table, "no_header").text
    assert len(table) == 3


def test_units_row(saved):
    table = ls.read_table(saved("name,a,b\n,kg,cm\n" + BODY))
    assert "row 2 describes the columns, and is not data: 'kg' and 'cm'" in triggered(table, "units_row").text
    assert len(table) == 3


def test_long_rows(saved):
    note = triggered(ls.read_table(saved(TABLE + BODY * 3 + "Lee, Di,5,6\n")), "long_rows")
    assert "in row 14. They were kept in 1 extra column" in note.text


def test_possible_total(saved):
    table = ls.read_table(saved(TABLE + "Total,90,12\n"))
    assert "Row 5 is labelled 'Total'" in triggered(table, "possible_total").text
    assert len(table) == 4


def test_stray_cell(workbook):
    table = ls.read_table(workbook(data=[["a", "b", "c"], [1, 2, 4], [3, 5, 9], *[[]] * 200, ["x"]]))
    assert "row 204" in triggered(table, "stray_cell").text
    assert len(table) == 2


def test_stray_values(saved):
    note = triggered(ls.read_table(saved(TABLE + BODY + "Di,ask Jo,2\n")), "stray_values")
    assert "'ask Jo' had to be left as gaps (row 8)" in note.text
    assert note.column == "a"


def test_mixed_units(saved):
    note = triggered(ls.read_table(saved("a,price\n1,$1\n2,€1\n"), numeric="price"), "mixed_units")
    assert (note.text, note.column) == ("'price' mixes '$' and '€'.", "price")


def test_unknown_scale(saved):
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Hell yes"] * 2
    table = ls.read_table(saved("id,q\n" + "".join(f"{i},{word}\n" for i, word in enumerate(words))))
    note = triggered(table, "unknown_scale")
    assert "'q' looks like a rating" in note.text
    assert table.columns["q"].kind == "text"


def test_a_warning_becomes_a_check_in_a_report(saved):
    assert "Row 5" in triggered(ls.inspect(saved(TABLE + "Total,90,12\n")), "possible_total").text


def test_a_caution_has_the_usual_advice_unless_given_other():
    usual = Note("stray_values", "Text.", warning=True, advice=STRAY_VALUES.advice, column="a")
    assert Note.caution(STRAY_VALUES, "Text.", column="a") == usual
    assert Note.caution(STRAY_VALUES, "Text.", advice="").advice == ""
