"""Each check of `recommend`, triggered through the public API."""

import numpy as np
import polars as pl
import pytest
from support import triggered

import loadstone as ls
from loadstone.studies.recommend import example

RATINGS = example.table().head(2000)


def recommend(frame):
    """A fit of offsets alone."""
    return ls.recommend(frame, rank=0, penalty=5)


@pytest.fixture(scope="module")
def plain():
    return recommend(RATINGS)


def test_shuffled_ratings_show_no_skill(plain):
    check = triggered(recommend(RATINGS.with_columns(pl.col("rating").shuffle(0))), "no_skill")
    assert check.text == "The model does no better than always guessing the mean."
    assert check.advice == "Do not act on these recommendations."
    assert plain.summary["warnings"] == []


def test_offsets_alone_are_not_personal(plain):
    assert "much the same list" in triggered(plain, "personal", "note").text


def test_the_model_is_said_to_hold_every_person(plain):
    assert "every person's ID" in triggered(plain, "holds_rows", "note").text


def test_people_with_few_ratings_are_counted():
    result = recommend(RATINGS.group_by("user", maintain_order=True).head(4))
    assert triggered(result, "few_ratings").text == "100% of the people have under 5 ratings."


def test_repeated_pairs_are_counted():
    result = recommend(pl.concat([RATINGS, RATINGS.head(3)]))
    assert triggered(result, "repeated_pairs", "note").text.endswith("were averaged: 3.")


def test_codes_for_a_gap_are_skipped():
    result = recommend(RATINGS.with_columns(RATINGS["rating"].clone().scatter(range(0, 2000, 100), -99)))
    assert triggered(result, "missing_codes").text.endswith("were skipped: 20.")


def test_a_column_off_the_items_scale_is_named():
    wide = RATINGS.pivot("film", index="user").with_columns(age=20 + pl.int_range(pl.len()) % 50)
    assert triggered(recommend(wide), "off_scale").text == "Left out 'age': not on the items' scale."


def test_a_full_table_leaves_nothing_to_recommend():
    result = recommend(pl.DataFrame(np.random.default_rng(0).integers(1, 6, (30, 5)), list("abcde")))
    assert "nothing to recommend" in triggered(result, "nothing_unrated").text
    assert result.recommendations.is_empty()


def test_new_people_and_items_are_counted(plain):
    pairs = pl.DataFrame({"user": ["U001", "nobody", "U001"], "film": ["Action 1", "Action 1", "New"]})
    assert triggered(plain.model.apply(pairs), "unseen_pairs").text == "The person or the item is new in 2 rows."
