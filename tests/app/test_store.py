import pytest
from support import customers


def test_the_last_good_result_outlasts_mistakes_and_unreadable_files(visitor):
    table = visitor.open(customers()[0])
    good = visitor.run(table, "components")
    bad = visitor.run(table, "components", where="agee > 3")
    for _ in range(9):
        visitor.open(b"", "empty.csv")
    start = visitor.text("/")
    assert "empty.csv" not in start
    for page in (start, visitor.text(table)):
        assert f"{good}/report" in page
        assert bad not in page


def test_column_choices_wait_for_their_columns_to_come_back(visitor):
    frame = customers()[0]
    table = visitor.open(frame)
    visitor.set_role(table, frame.columns.index("income"), "left_out")
    visitor.set_role(table, frame.columns.index("age"), "weight")
    assert "you excluded it" not in visitor.client.post(table, data={"header_row": 0}).text
    back = visitor.client.post(table).text
    assert "you excluded it" in back
    assert 'value="weight" selected' in back
    visitor.set_role(table, frame.columns.index("income"), "used")
    assert "you excluded it" not in visitor.client.post(table).text


@pytest.mark.parametrize("header", ["X-Requested-With", "HX-Request"])
@pytest.mark.parametrize("address", ["/run/gone/rename", "/table/gone/column"])
def test_a_script_from_before_a_restart_gets_a_plain_sentence(client, header, address):
    assert client.post(address, headers={header: "true"}).text.startswith("There is no such page.")
    assert client.post(address).text.startswith("<!doctype html>")
