from pathlib import Path

import polars as pl
import pyreadstat
import pytest

import loadstone as ls
from loadstone.base.errors import OptionError

DATA = Path(__file__).parents[1] / "reference" / "data"
AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def as_csv(**columns):
    return pl.DataFrame(columns).write_csv()


def test_spss_stata_and_csv_give_the_same_factors(tmp_path):
    plain, spss = ls.read_table(DATA / "bfi.csv"), ls.read_table(DATA / "bfi.sav")
    pyreadstat.write_dta(plain.data, tmp_path / "bfi.dta")
    assert spss.data.equals(plain.data) and ls.read_table(tmp_path / "bfi.dta").data.equals(plain.data)
    item = spss.columns["A1"]
    assert (item.label, item.missing_ranges) == ("Am indifferent to the feelings of others.", ((99, 99),))
    assert (spss.cells["A1"] == 99).sum() == plain.data["A1"].null_count()
    assert [name for name, column in spss.columns.items() if column.is_nominal] == ["gender"]
    first, *others = (ls.factors(path) for path in (DATA / "bfi.csv", DATA / "bfi.sav", tmp_path / "bfi.dta"))
    assert all(other.rows["F1"].equals(first.rows["F1"]) for other in others)


def test_spss_ranges_strings_and_categories(tmp_path, read):
    path = tmp_path / "t.zsav"
    pyreadstat.write_sav(
        pl.DataFrame({"q": [1.0, -8.0, 2.0], "region": [1.0, 2.0, 3.0], "s": ["a", "x", "b"]}),
        path,
        compress=True,
        missing_ranges={"q": [{"lo": -9, "hi": -1}], "s": ["x"]},
        variable_value_labels={"q": {1: "Disagree", 2: "Agree"}, "region": {1: "Wales", 2: "Kent", 3: "Fife"}},
        variable_measure={"q": "nominal"},
    )
    table = ls.read_table(path)
    assert table.data.rows() == [(1, 1, "a"), (None, 2, None), (2, 3, "b")]
    assert table.cells.row(1) == (-8, 2, "x")
    assert [column.is_nominal for column in table.columns.values()] == [False, True, False]
    assert ls.read_table(path, categorical="region").data["region"].to_list() == ["Wales", "Kent", "Fife"]
    assert not ls.read_table(path, numeric="region").columns["region"].is_nominal
    assert read("q,region,s\n-9,Kent,a\n", table.columns).data.rows() == [(None, 2, "a")]


def test_stata_letters_are_gaps(tmp_path):
    frame = pl.DataFrame([pl.Series("q", [1.0, "a", 3.0], pl.Object)])
    pyreadstat.write_dta(frame, tmp_path / "t.dta", missing_user_values={"q": ["a"]})
    table = ls.read_table(tmp_path / "t.dta")
    assert (table.data["q"].to_list(), table.cells["q"].to_list()) == ([1, None, 3], ["1", ".a", "3"])


@pytest.mark.parametrize(
    "scale",
    [
        "STRONGLY DISAGREE|disagree|Agree|Agree strongly",
        "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neither satisfied nor dissatisfied|Somewhat satisfied|Very satisfied",
        "Never|Rarely|Sometimes|Often|Always",
        "Extremely unlikely|Moderately unlikely|Slightly unlikely|Slightly likely|Moderately likely|Extremely likely",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Poor|Fair|Good|Very good|Excellent",
        "1 - Strongly disagree|2|3|4|5 - Strongly agree",
        "Never (1)|Now and then (2)|A lot (3)|Always (4)",
    ],
)
def test_rating_words_become_codes(scale, read):
    words = scale.split("|")
    table = read(as_csv(id=range(len(words) + 2), q=[*words[::-1], "Don’t know", "Prefer not to say"]))
    assert table.data["q"].to_list() == [*range(len(words), 0, -1), None, None]
    assert table.columns["q"].value_labels and not any(note.warning for note in table.notes)
    assert read(as_csv(id=[1], q=[words[-1]]), table.columns).data["q"].to_list() == [len(words)]


def test_items_share_codes_but_scales_stay_apart(read):
    seven = [*AGREEMENT[:2], "Somewhat disagree", AGREEMENT[2], "Somewhat agree", *AGREEMENT[3:]]
    gappy = [word for word in AGREEMENT if "nor" not in word]
    table = read(as_csv(a=AGREEMENT * 28, b=gappy * 35, c=AGREEMENT[3:] * 70))
    assert table.data.max().row(0) == (5, 5, 5)
    assert read(as_csv(a=AGREEMENT * 7, b=seven * 5)).data.max().row(0) == (5, 7)


def test_scales_can_be_declared_or_declined(read):
    text = as_csv(pain=["None", "Severe", "mild"], size=["S", "L", "L"], q=AGREEMENT[:3])
    table = read(text, rating_scale=("None", "Mild", "Severe; S", "M", "L"), categorical=("q",))
    assert table.data.rows() == [(1, 1, AGREEMENT[0]), (3, 3, AGREEMENT[1]), (2, 3, AGREEMENT[2])]
    with pytest.raises(OptionError, match="two or more"):
        read(text, rating_scale=("Low",))


def test_an_unknown_scale_is_reported(read):
    table = read(as_csv(id=range(10), q=[*AGREEMENT[:4], "Hell yes"] * 2))
    assert (table.columns["q"].kind, [note.code for note in table.notes]) == ("text", ["unknown_scale"])


def test_other_categories_stay_words(read):
    table = read(as_csv(a=["1 - North", "2 - South", "3 - East"], b=["Good", "Bad", "Good"], c=["Good", "Fair", "New"]))
    assert {column.kind for column in table.columns.values()} == {"text"}


@pytest.mark.parametrize("third", ["", '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}",\n'])
def test_question_text_becomes_labels(third, read):
    rows = "".join(f"R_{i},{word},{30 + i}\n" for i, word in enumerate(AGREEMENT))
    table = read(f"ResponseId,Q1,Q2\nResponse ID,I like my job,How old are you?\n{third}{rows}")
    assert [column.label for column in table.columns.values()] == ["Response ID", "I like my job", "How old are you?"]
    assert table.data.rows() == [(f"R_{i}", i + 1, 30 + i) for i in range(5)]


def test_surveymonkey_grids(read):
    table = read(
        "Respondent ID,Your age?,Rate us,,,,,\n,Response,Price,Speed,Range,Staff,Site,App\n" + "7,31,1,2,3,4,5,1\n" * 4
    )
    assert table.data.columns[:4] == ["Respondent ID", "Your age?", "Price", "Speed"]
    assert (len(table), table.columns["Speed"].label) == (4, "Speed")


def test_units_join_the_label(read):
    table = read("id,weight\n,kg\na,70\nb,81\nc,64\n")
    assert (len(table), table.columns["weight"].label) == (3, "weight (kg)")
