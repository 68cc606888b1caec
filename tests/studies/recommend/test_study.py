import numpy as np
import polars as pl
import pytest

import loadstone as ls
from loadstone.studies.recommend import example

RATINGS = example.table()


@pytest.fixture(scope="module")
def result():
    return ls.recommend(RATINGS)


def test_tastes_beat_both_baselines_and_items_are_like_their_genre(result, open_report):
    summary = result.summary
    assert summary["rank"] >= 2
    assert summary["rmse"] < 0.8 * summary["offsets_rmse"] < 0.8 * summary["baseline"]
    assert summary["baseline"] == pytest.approx(RATINGS["rating"].std(), rel=0.05)
    assert (
        np.mean([similar.split()[0] == item.split()[0] for item, similar, _ in result.tables["similar_items"].rows()])
        > 0.9
    )
    open_report(result, 375)


def test_the_top_items_are_the_best_predicted_that_were_not_rated(result):
    unrated = (
        RATINGS.select("film")
        .unique()
        .join(RATINGS.filter(user="U007"), on="film", how="anti")
        .with_columns(user=pl.lit("U007"))
    )
    predicted = result.model.apply(unrated).rows.sort("prediction", descending=True)
    listed = result.recommendations.filter(user="U007")
    assert listed["prediction"].to_list() == pytest.approx(predicted["prediction"][:10].to_list())
    assert set(listed["item"]) <= set(unrated["film"])


def test_wide_long_and_shuffled_tables_agree(result):
    wide = ls.recommend(RATINGS.pivot("film", index="user"))
    shuffled = ls.recommend(
        RATINGS.sample(fraction=1, shuffle=True, seed=0).rename({"user": "a", "film": "b"}), user="a", item="b"
    )
    assert wide.recommendations.equals(result.recommendations) and shuffled.recommendations.equals(
        result.recommendations
    )
    assert wide.rows["top_item"].to_list() == result.recommendations.filter(rank=1)["item"].to_list()


def test_people_and_items_that_are_new_get_averages(result, command):
    pl.DataFrame(
        {"Film": ["Action 1", "action 1", "New", "New", None], "USER": ["U001", "nobody", "U001", "nobody", "U001"]}
    ).write_csv("pairs.csv")
    assert command("apply", result.save("a") / "model.loadstone", "pairs.csv", "--out", "b").exit_code == 0
    rows = pl.read_csv("b/rows.csv")
    assert rows["based_on"].str.split(":").list.last().to_list() == [
        "person and item",
        " new person",
        " new item",
        " both new",
        None,
    ]
    assert rows["prediction"][3] == pytest.approx(RATINGS["rating"].mean(), abs=0.05)
    assert pl.read_csv("a/recommendations.csv").height == 5000


def test_random_ratings_cannot_be_predicted():
    assert "no_skill" in ls.recommend(RATINGS.with_columns(pl.col("rating").shuffle(0))).summary["warnings"]


def test_unclear_columns_are_asked_for():
    with pytest.raises(ls.OptionError, match="`user`, `item` and `rating`"):
        ls.recommend(RATINGS.rename({"user": "a", "film": "b", "rating": "c"}))


def test_a_wide_table_keeps_its_names_and_loses_what_is_not_a_rating():
    person = RATINGS.columns[0]
    wide = RATINGS.pivot("film", index=person, values="rating").rename({person: "name"})
    result = ls.recommend(wide.with_columns(age=20 + pl.int_range(pl.len()) % 50))
    assert result.recommendations.equals(ls.recommend(RATINGS).recommendations)
    assert "off_scale" in result.summary["warnings"]
    with pytest.raises(ls.DataError, match="`missing_values=0`"):
        ls.recommend(wide.fill_null(0))


def test_unclear_long_tables_are_asked_about():
    person = RATINGS.columns[0]
    vague = RATINGS.rename({person: "a", "film": "b"}).with_columns(helpful=pl.int_range(pl.len()) % 7)
    for table in (vague, RATINGS.rename({"rating": "timestamp"})):
        with pytest.raises(ls.OptionError, match="`rating`"):
            ls.recommend(table)


def test_ids_that_differ_only_in_case_are_kept_apart_if_they_are_codes():
    frame = example.table().head(3000)
    person, numbers = frame.columns[0], frame.to_series().rank("dense")
    coded = pl.Series(person, [f"001A{n // 2}Vm9{'rR'[n % 2]}" for n in numbers])
    typed = pl.Series(person, [f"{'cC'[row % 2]}{n}" for row, n in enumerate(numbers)])
    for ids in (coded, typed):
        found = ls.recommend(frame.with_columns(ids), rank=0, penalty=5)
        assert found.recommendations["user"].n_unique() == numbers.n_unique()


@pytest.mark.parametrize("separator", ["\t", "::"])
def test_ratings_without_a_header_are_known_by_their_values(tmp_path, separator):
    codes = RATINGS.select(pl.col("user", "film").rank("dense"), "rating", stamp=900_000_000 + pl.int_range(pl.len()))
    lines = [separator.join(map(str, row)) + "\n" for row in codes.rows()]
    (tmp_path / "all.dat").write_text("".join(lines))
    (tmp_path / "one.dat").write_text(lines[0])
    result, named = ls.recommend(tmp_path / "all.dat"), ls.recommend(codes)
    assert result.summary["rmse"] == named.summary["rmse"]
    assert (
        result.model.apply(tmp_path / "one.dat").rows["prediction"][0] == named.model.apply(codes).rows["prediction"][0]
    )


def test_three_items_rated_by_everyone_are_not_who_what_and_rating():
    scores = pl.DataFrame(
        np.random.default_rng(0).integers(1, 6, (200, 3)), schema=["column_1", "column_2", "column_3"]
    )
    with pytest.raises(ls.OptionError, match="who rated"):
        ls.recommend(scores)
