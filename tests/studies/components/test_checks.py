from support import answers, triggered

import loadstone as ls


def test_unrelated_columns_have_no_structure():
    assert "nearly unrelated" in triggered(ls.components(answers(loading=0)), "no_structure").text


def test_a_column_in_small_units_dominates_unless_scaled():
    table = answers().assign(q3=lambda frame: frame.q3 * 1000)
    assert triggered(ls.components(table, scale="none"), "dominant_column").text.startswith("'q3' alone has")
    assert "dominant_column" not in ls.components(table).summary["warnings"]


def test_rating_items_better_suit_factors():
    check = triggered(ls.components(answers()), "better_tool", "note")
    assert check.text == "Most of these columns are rating items."
    assert "loadstone factors" in check.advice
