import json

import pytest

from loadstone.base.errors import DataError

RECORDS = [{"id": "007", "pay": 1.234, "home": {"city": "Köln"}}, {"id": "008", "pay": None, "tags": ["a"]}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "\n".join(map(json.dumps, RECORDS)),
        "\ufeff" + json.dumps({"count": 2, "links": [{"next": None}], "result": {"rows": RECORDS}}),
        json.dumps([{"page": 1}, RECORDS]),
    ],
)
def test_records(read, text):
    table = read(text, name="t.json")
    assert table.data.columns == ["id", "pay", "home.city", "tags"]
    assert table.data.rows() == [("007", 1.234, "Köln", None), ("008", None, None, '["a"]')]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"a": 1},\n{"a": ', "line 2"),
        ('{"a": [1, 2]}', "no list of records"),
        ("[]", "no rows"),
        ("[" * 10**5, "valid"),
    ],
    ids=range(4),
)
def test_other_json(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_names_in_brackets_are_not_json(read):
    assert read("[id],[pay]\n1,2\n").data.columns == ["[id]", "[pay]"]
