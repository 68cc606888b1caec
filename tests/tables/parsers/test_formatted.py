from datetime import date, datetime

import pytest

from loadstone.base.errors import DataError
from loadstone.base.mentions import as_flag, spell
from loadstone.tables.table import Column

APRIL = date(2026, 4, 3)


def test_amounts_stay_numbers_however_often_one_word_stands_in(read):
    table = read("income,x\n" + "".join(f"{'refused' if i % 3 == 0 else 1000 + 7 * i},1\n" for i in range(90)))
    assert table.data["income"].to_list() == [None if i % 3 == 0 else 1000 + 7 * i for i in range(90)]


def column_file(values, separator=";"):
    return f"id{separator}x\n" + "".join(f'r{i}{separator}"{value}"\n' for i, value in enumerate(values))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "1,250"], [0.435, 1.25]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["$1,234", "($20)", "-$5", "$-6"], [1234, -20, -5, -6]),
        (["12,50 €", "−3,00 €", "4,10-"], [12.5, -3, -4.1]),
        (["7.1%", "45 %"], [0.071, 0.45]),
        (["1e-3", " 2 ", "+3", "１２"], [0.001, 2, 3, 12]),
        (["1", "NA", "#N/A", "inf", "NaN", "None", "-", ""], [1, *[None] * 7]),
        (["007", "12"], ["007", "12"]),
        (['=""007""', "'012"], ["007", "012"]),
        (["12345678901234567", "1"], ["12345678901234567", "1"]),
        (["Yes", "no ", "TRUE", "NA"], [True, False, True, None]),
        (["Y", "N"], [True, False]),
        (["F", "F"], ["F", "F"]),
        (["0", "1"], [0, 1]),
        (["Gold", "None", "NA", "n/a"], ["Gold", "None", None, None]),
        (["US", "NA", "DE"], ["US", "NA", "DE"]),
        (["EUR", "NA", "APAC", "SAM"], ["EUR", "NA", "APAC", "SAM"]),
        (["LOW", "NA", "HIGH"], ["LOW", None, "HIGH"]),
        (["25:00:00", "0:30:01.5", "-1:00:00"], [90_000, 1801.5, -3600]),
        (["09:30:00", "23:59:00"], ["09:30:00", "23:59:00"]),
        ([" Gold", "gold", "Gold "], ["Gold"] * 3),
        (["gold", "Gold"], ["Gold"] * 2),
        (["Gold", "gold"], ["Gold"] * 2),
        (["03/04/2026", "25/04/2026"], [APRIL, date(2026, 4, 25)]),
        (["4/3/26", "4/25/26"], [APRIL, date(2026, 4, 25)]),
        (["3 April 2026", "Apr 3rd, 2026", "03-Apr-26", "2026/04/03", "3. April 2026"], [APRIL] * 5),
        (["2026-04-03 00:00:00"], [APRIL]),
        (["2026-04-03T15:30:00+02:00", "3 Apr 2026 1:30 PM"], [datetime(2026, 4, 3, 13, 30)] * 2),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["NA", ""], [None, None]),
    ],
)
def test_spellings(read, cells, values):
    table = read(column_file(cells))
    assert [repr(v) if isinstance(v, bool) else v for v in table.data["x"]] == [
        repr(v) if isinstance(v, bool) else v for v in values
    ]
    assert not table.problems
    assert not any(note.warning for note in table.notes)


@pytest.mark.parametrize(
    ("cells", "option", "value"),
    [
        (["03/04/2026", "05/06/2026"], {"date_order": "dmy"}, APRIL),
        (["03/04/2026", "05/06/2026"], {"date_order": "mdy"}, date(2026, 3, 4)),
        (["1,234", "5"], {"decimal": ","}, 1.234),
        (["1.234", "5"], {"decimal": ","}, 1234),
    ],
)
def test_ambiguity_is_recorded_until_an_option_settles_it(read, cells, option, value):
    table = read(column_file(cells))
    assert table.data["x"].to_list() == cells
    flag = "--" + next(iter(option)).replace("_", "-")
    assert all(part in spell(table.problems["x"], as_flag) for part in ("'x'", cells[0], "row 2", flag))
    assert read(column_file(cells), **option).data["x"][0] == value


def test_other_columns_settle_ambiguity(read):
    table = read("a;b;c;d\n03/04/2026;25/04/2026;1.234;0,5\n")
    assert table.data.row(0) == (APRIL, date(2026, 4, 25), 1234, 0.5)
    assert read("a,b\nx,1.234\n").data["b"][0] == 1.234


def test_contradictions_are_not_guessed(read):
    assert "x" in read(column_file(["25/04/2026", "26/04/2026", "04/27/2026", "03/04/2026"])).problems
    assert "x" in read(column_file(["1,5", "2.5", "1,234"])).problems
    assert "x" in read(column_file(["1.5", "2.5"]), decimal=",").problems


def test_stray_words_become_gaps_with_their_rows(read):
    table = read(column_file([*range(1, 20), "ask Jo"]))
    assert table.data["x"].to_list() == [*range(1, 20), None]
    (note,) = [note for note in table.notes if note.warning]
    assert note.column == "x"
    assert "'ask Jo'" in note.text
    assert "row 21" in note.text


def test_units(read):
    table = read("a,b,c\n$5,5%,$1\n$6,6%,€1\n")
    assert [column.unit for column in table.columns.values()] == ["$", "%", ""]
    assert "mixes '$' and '€'" in table.problems["c"]
    forced = read("a,c\n1,$1\n2,€1\n", numeric="c")
    assert [note.column for note in forced.notes if note.code == "mixed_units"] == ["c"]


@pytest.mark.parametrize("kind", ["number", "date", "boolean"])
def test_a_column_of_the_wrong_kind_is_refused(read, kind):
    with pytest.raises(DataError, match=r"'x'.*'red'"):
        read(column_file(["red", "blue"]), {"x": Column("x", kind)})


@pytest.mark.parametrize("cells", [["46115", "NA"], ["20260403", ""], ["46115", "3 Apr 2026"]])
def test_numbers_are_dates_under_the_name_of_one(cells, read):
    text = column_file(cells).replace(";x", ";OrderDate")
    table = read(text)
    assert table.data["OrderDate"][0] == APRIL
    assert read("id;OrderDate\nr;46115\n", table.columns).data["OrderDate"][0] == APRIL
    assert read(text, numeric=("OrderDate",)).data["OrderDate"][0] == int(cells[0])
    assert read(text.replace("OrderDate", "spend_to_date")).columns["spend_to_date"].kind != "date"


def test_months_are_dates_but_seasons_are_not(read):
    assert read(column_file(["2026-04", "2026-05"])).data["x"].to_list() == [date(2026, 4, 1), date(2026, 5, 1)]
    assert read(column_file(["2009-10", "2010-11"])).columns["x"].kind == "text"


@pytest.mark.parametrize(
    "cells",
    [
        [*range(536_000, 536_100), "C536050"],
        [*range(1, 200), "A7", "B-12"],
        [*range(22_000, 22_100), "85099B", "84997c", "POST"],
    ],
)
def test_whole_numbers_beside_codes_with_letters_are_codes(read, cells):
    table = read(column_file(cells))
    assert table.data["x"].to_list() == list(map(str, cells))
    assert not any(note.warning for note in table.notes)
    assert read(column_file(cells[:1]), table.columns).data["x"].to_list() == [str(cells[0])]


@pytest.mark.parametrize(
    "cells",
    [
        [*range(18, 80), "25yrs", "30ish"],
        [*range(1000, 1100), "1200kg", "1500K"],
        [*range(900, 1100), "R5000"],
        [*range(100, 200), 7.5, "A12", "B13"],
    ],
)
def test_a_slip_among_amounts_does_not_make_them_codes(read, cells):
    assert read(column_file(cells)).data["x"].to_list() == [None if isinstance(c, str) else c for c in cells]
