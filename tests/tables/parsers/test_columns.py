from datetime import date, datetime

import polars as pl
import pytest

from loadstone.base.errors import OptionError
from loadstone.tables.options import ReadOptions
from loadstone.tables.read import read_table
from loadstone.tables.table import Column


def test_codes_are_alike_from_any_type():
    frame = pl.DataFrame({"a": [3.0, float("nan")], "b": [3, None], "c": ["3.0", ""]})
    table = read_table(frame, ReadOptions(categorical=("a", "b", "c")))
    assert table.data.rows() == [("3", "3", "3"), (None, None, None)]


APRIL = date(2026, 4, 3)


def test_options_override_guesses(read):
    text = "a,b,c\n007,3.0,99\n010,3,refused\n011,99.0,4\n"
    table = read(text, numeric=("A",), categorical=("b",), missing_values=("99", "Refused"))
    assert table.data.rows() == [(7, "3", None), (10, "3", None), (11, None, 4)]
    with pytest.raises(OptionError, match="no such column"):
        read(text, numeric=("z",))


def test_one_row_reads_like_the_training_file(read):
    header = "code;country;tier;member;spend;joined;visits\n"
    trained = read(header + "A1;US;Gold;yes;1,5;25/04/2026;1\n12;DE;Silver;no;2;01/01/2026;2\n")
    table = read(header.upper() + "12;NA;NA;1;1.234;03/04/2026;\n", trained.columns)
    assert table.data.row(0) == ("12", "NA", None, True, 1234, APRIL, None)
    assert table.data["VISITS"].dtype == pl.Float64


def test_the_new_file_outranks_the_stored_reading(read):
    expected = {"a": Column("a", "number", decimal=","), "b": Column("b", "date", date_order="dmy")}
    assert read("a;b\n1.5;04/25/2026\n", expected).data.row(0) == (1.5, date(2026, 4, 25))


def test_long_columns_are_decided_from_all_rows(read):
    rows = [f"C{i},{i + 1},{i + 1},{i + 1},2026-04-03 10:00:{i % 60:02}" for i in range(12_000)]
    table = read("\n".join(["id,a,b,c,at", *rows, 'C,007,"1,000.5",0.5,2026-04-03 10:00:00']))
    assert table.data.row(-1) == ("C", "007", 1000.5, 0.5, datetime(2026, 4, 3, 10))
    assert read("\n".join(["id,a,b,c,at", *rows])).data.row(7)[:2] == ("C7", 8)
