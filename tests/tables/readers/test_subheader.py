import pytest

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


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
