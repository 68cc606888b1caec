import polars as pl
import pytest

from loadstone.base.errors import OptionError

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def as_csv(**columns):
    return pl.DataFrame(columns).write_csv()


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
