import datetime

import polars as pl
import pytest
from support import customers, triggered

import loadstone as ls

FRAME = customers()[0].with_columns(last_order=(20_000 - pl.int_range(300) % 97).cast(pl.Date))
ROW = pl.int_range(pl.len())


def with_first(n_rows, **values):
    """The table with these values in its first rows."""
    return FRAME.with_columns(
        pl.when(n_rows > ROW).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
    )


@pytest.fixture(scope="module")
def model():
    return ls.components(FRAME).model


def test_rows_left_out_are_a_warning_only_if_they_are_many():
    many, few = (ls.components(with_first(n, age=None), fill="drop") for n in (30, 3))
    assert triggered(many, "rows_left_out").text == "Left out 30 rows (has a gap)."
    assert triggered(few, "rows_left_out", "note").text == "Left out 3 rows (has a gap)."


def test_many_gaps_suggest_excluding_the_column_only_in_training(model):
    frame = with_first(120, age=None)
    trained, applied = triggered(ls.components(frame), "many_gaps"), triggered(model.apply(frame), "many_gaps")
    assert trained.text == applied.text == triggered(ls.inspect(frame), "many_gaps").text
    assert "age (40%)" in trained.text
    assert ("`exclude`" in trained.advice, "`exclude`" in applied.advice) == (True, False)


def test_thin_rows_are_named():
    result = ls.components(with_first(2, age=None, income=None, spend=None, visits=None))
    assert "2 rows (00000 and 00001)" in triggered(result, "thin_rows", "note").text


def test_missing_codes_are_counted():
    check = triggered(ls.components(with_first(4, income=-999)), "missing_codes")
    assert check.text.startswith("-999 in 'income'")
    assert check.text.endswith("4 values became gaps.")
    assert check.advice == "If they are real, add `keep_codes=True`."


def test_repeated_rows_are_counted():
    assert triggered(ls.inspect(pl.concat([FRAME, FRAME[:7]])), "repeated_rows").text.endswith(": 7.")


def test_one_huge_value_is_wild_and_skews_its_column():
    result = ls.components(with_first(1, spend=90_000))
    assert "over 2 in spend" in triggered(result, "skew").text
    assert "spend (90,000" in triggered(result, "wild_values").text


def test_an_unseen_level_is_named(model):
    text = triggered(model.apply(with_first(6, channel="Kiosk")), "unseen_category").text
    assert text == "'channel' holds 'Kiosk', new to the model, in 6 rows."


def test_a_few_mistyped_dates_are_counted(model):
    text = triggered(model.apply(with_first(3, last_order=datetime.date(2042, 10, 20))), "later_dates").text
    assert text == "'last_order' is after 2024-10-04, from which days are counted, in 3 rows."


def test_changed_units_need_confirming(model):
    in_cents = FRAME.with_columns(pl.col("spend") * 100)
    with pytest.raises(ls.DataError, match="`confirm_units=True`"):
        model.apply(in_cents)
    assert "100 times what it was" in triggered(model.apply(in_cents, confirm_units=True), "changed_units").text


def test_a_shifted_column_is_named(model):
    result = model.apply(FRAME.with_columns(pl.col("age") + 15))
    assert triggered(result, "column_shift").text == "The values have shifted a long way in age."
