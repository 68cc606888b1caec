import polars as pl
import pytest

import loadstone as ls


@pytest.mark.parametrize(
    ("name", "tick"), [("Radio", "Radio"), ("Heard of us on [Radio]", "Radio"), ("q", "X"), ("q", "✓"), ("q", "Ja")]
)
def test_a_label_or_mark_is_a_tick(read, name, tick):
    table = read(f"id,{name}\n1,{tick}\n2,\n3,{tick}\n")
    assert table.data[name].to_list() == [True, None, True]
    assert read(f"id,{name}\n1,{tick}\n", table.columns).data[name].to_list() == [True]


def test_the_boxes_of_one_question_need_no_names(read):
    table = read("id,Q5_1,Q5_2,Q5_3\n1,Bus,,Car\n2,,Train,0\n3,Bus,,\n")
    assert table.data.drop("id").rows() == [(True, None, True), (None, True, False), (True, None, None)]


def test_a_constant_with_blanks_is_no_tick_box(read):
    table = read("id,country,Radio,c1,c2,c3\n1,UK,Radio,UK,UK,UK\n2,,TV,,,\n3,UK,,UK,UK,UK\n")
    assert {column.kind for column in table.columns.values()} == {"number", "text"}


def test_files_agree_on_a_box_that_is_always_ticked_in_one(tmp_path):
    (tmp_path / "a.csv").write_text("id,Radio\n1,Radio\n2,\n")
    (tmp_path / "b.csv").write_text("id,Radio\n3,Radio\n4,Radio\n")
    assert ls.read_table(tmp_path).data["Radio"].to_list() == [True, None, True, True]


def test_a_model_takes_a_blank_for_no_in_one_row_too():
    frame = pl.DataFrame({"Radio": ["Radio", None] * 30, "Poster": [None, "Poster", None] * 20, "age": range(20, 80)})
    result = ls.components(frame, columns="Radio,Poster,age")
    for row in (0, 1):
        assert result.model.apply(frame[row]).rows["PC1"][0] == pytest.approx(result.rows["PC1"][row])
