"""Each of segment's checks is triggered by a table that deserves it."""

import numpy as np
import polars as pl
import pytest
from support import customers, triggered

import loadstone as ls


def noise(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return ls.segment(customers()[0]).save(tmp_path_factory.mktemp("first")) / "model.loadstone"


def test_wide_noise_is_unstable_and_has_too_many_directions():
    result = ls.segment(pl.DataFrame(noise(200, 60)))
    assert "segments 1 (" in triggered(result, "unstable_segments").text
    assert "unrelated directions" in triggered(result, "many_columns").text


def test_a_tree_that_only_cuts_off_a_stray_row_misses_the_groups():
    values = noise(400, 2)
    values[:200, 0] += 5
    values[0] = 2.5, 9
    result = ls.segment(pl.DataFrame(values), method="single", k=2, clip=0, log="none")
    assert "only 5" in triggered(result, "segments_miss_groups").text
    small = triggered(result, "small_segments")
    assert (small.text.endswith("in segment 2."), "`method='ward'`" in small.advice) == (True, True)
    assert "agrees with the tree" in triggered(result, "tree_rule", "note").text


def test_equal_heights():
    result = ls.segment(pl.DataFrame({"x": [0.0] * 30 + [1, 2, 3]}), method="single", k=2, scale="none")
    assert "equal height" in triggered(result, "tied_heights").text


def test_one_column_forms_the_segments_and_the_rest_are_noise():
    values = noise(300, 3)
    values[:100, 1] += 8
    result = ls.segment(pl.DataFrame(values))
    assert "'column_1' alone" in triggered(result, "one_column").text
    text = triggered(result, "noise_columns", "note").text
    assert ("column_0" in text, "column_1" in text, "column_2" in text) == (True, False, True)


def test_unscaled_columns_in_small_units_are_named():
    assert "age" in triggered(ls.segment(customers()[0], scale="none"), "drowned_columns").text


def test_a_value_that_is_often_blank():
    frame, kinds = customers()
    result = ls.segment(
        frame.with_columns(profit=np.where(kinds == 2, np.nan, kinds + frame["age"])), describe="profit", value="profit"
    )
    assert triggered(result, "patchy_value").text == "'profit' is blank for 100% of segment 3."


def test_a_refit_with_another_k_changes_members(model):
    assert "4" in triggered(ls.segment(customers(seed=1)[0], like=model, k=4), "segments_changed").text


def test_new_rows_of_one_kind_shift_the_sizes(model):
    frame, kinds = customers(seed=1)
    assert "to 100%" in triggered(ls.load(model).apply(frame.filter(kinds == 2)), "segment_shift").text


def test_too_few_new_rows_are_not_said_to_have_kept_their_sizes(model):
    frame, kinds = customers(seed=1)
    scored = ls.load(model).apply(frame.filter(kinds == 2).head(19))
    assert "not tested" in triggered(scored, "segment_shift", "note").text
