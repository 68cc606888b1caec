from datetime import date, datetime

import polars as pl
import pyreadstat
import pytest

from loadstone.tables.read import read_table
from loadstone.tables.writers.spss import spss_names, write_spss
from loadstone.tables.writers.typed import typed_columns


@pytest.fixture
def round_trip(tmp_path):
    def write_and_read(table):
        results = pl.DataFrame({"score": [-0.5] * len(table), "unusual": [True] * len(table)})
        write_spss(typed_columns(table, results), tmp_path / "rows.sav")
        return pyreadstat.read_sav(tmp_path / "rows.sav", output_format="polars", user_missing=True)

    return write_and_read


def test_labels_and_missing_codes_survive(round_trip, tmp_path):
    frame = pl.DataFrame({"q1": [1.0, 5.0, 99.0, None], "age": [30.5, -8.0, 999.0, 41.0], "id": ["007", "é", "x", "y"]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "in.sav",
        column_labels={"q1": "Ça va?"},
        variable_value_labels={"q1": {1: "Never", 5: "Always", 99: "Refused"}},
        missing_ranges={"q1": [99], "age": [{"lo": -9, "hi": -1}, 999]},
    )
    _, given = pyreadstat.read_sav(tmp_path / "in.sav", output_format="polars", user_missing=True)
    rows, about = round_trip(read_table(tmp_path / "in.sav"))
    assert rows.select(frame.columns).equals(frame)
    assert about.column_names_to_labels["q1"] == "Ça va?"
    assert about.variable_value_labels == given.variable_value_labels | {"unusual": {0: "No", 1: "Yes"}}
    assert about.missing_ranges == given.missing_ranges


def test_text_input_gets_types_codes_and_labels(round_trip, read):
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    lines = [f"00{i};-{i},5 €;2024-03-0{i};{word}" for i, word in enumerate(words, 1)]
    rows, about = round_trip(read("\n".join(["id;Spend (€);day;q", *lines])))
    assert rows.row(0) == ("001", -1.5, date(2024, 3, 1), 1, -0.5, 1)
    assert about.column_names_to_labels["Spend"] == "Spend (€)"
    assert list(about.variable_value_labels["q"].values()) == words


def test_awkward_values_are_stored(round_trip):
    frame = pl.DataFrame(
        {"text": ["a\x00b", "é" * 20_000], "id": [2**60 + 1, 1], "none": [None, None], "list": [[1], [2]],
         "when": pl.Series([datetime(2024, 1, 1, 9), None]).dt.replace_time_zone("Asia/Tokyo")}
    )  # fmt: skip
    rows, _ = round_trip(read_table(frame))
    assert rows.row(0)[:5] == ("a b", str(2**60 + 1), "", "[1]", "2024-01-01 09:00:00.000000+09:00")
    assert rows["text"][1] == "é" * 16_383


def test_names_are_valid_and_unique():
    names = ["a b", "a_b", "A-B", "2nd", "with", "?", "größe.", "é" * 40, "é" * 41]
    expected = ["a_b_2", "a_b", "A_B_3", "v_2nd", "v_with", "v", "größe", "é" * 32, "é" * 31 + "_2"]
    assert spss_names(names) == expected
