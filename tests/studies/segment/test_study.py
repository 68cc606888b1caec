import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from support import DATA, customers

import loadstone as ls


def agreement(result, kinds):
    return adjusted_rand_score(result.rows["segment"], kinds)


def test_it_finds_names_and_profiles_planted_segments():
    frame, kinds = customers()
    result = ls.segment(frame)
    assert (result.summary["segments"], result.summary["natural_groups"]) == (3, True)
    assert result.summary["columns_used"] == ["age", "income", "spend", "visits", "channel"]
    assert result.rows["segment"].to_list() == (kinds + 1).tolist()  # the kinds are in order of size
    names = result.tables["segments"]["Name"].str.to_lowercase()
    assert ("buys often" in names[0] or "younger" in names[0]) and "high income" in names[2]
    mean_income = result.tables["profiles"].filter(Column="income", Figure="mean").row(0)[2:]
    assert mean_income == pytest.approx(
        [*(frame["income"].filter(kinds == k).mean() for k in range(3)), frame["income"].mean()]
    )


def test_wine_gives_its_cultivars():
    result = ls.segment(DATA / "wine.csv", exclude="cultivar")
    assert result.summary["segments"] == 3
    assert agreement(result, result.rows["cultivar"]) > 0.85


def test_k_follows_the_user_or_a_rule():
    file = DATA / "credit.csv"
    table = ls.segment(file).tables["choice_of_k"]
    assert table["K"].to_list() == list(range(2, 11))
    assert ls.segment(file, k="silhouette").summary["segments"] == table["K"][table["Silhouette"].arg_max()]
    assert (
        ls.segment(file, k="Elbow").summary["segments"]
        == table.filter(pl.col("Picked by").str.contains("elbow"))["K"].item()
    )
    assert ls.segment(file, k=12).rows["segment"].n_unique() == 12


@pytest.mark.parametrize("file", ["un98.csv", "creditcard.csv"])
def test_the_order_of_rows_and_columns_changes_nothing(file):
    frame = pl.read_csv(DATA / file)
    order = np.random.default_rng(0).permutation(len(frame))
    plain, shuffled = ls.segment(frame), ls.segment(frame[order].select(frame.columns[::-1]))
    assert shuffled.rows.select("segment", "segment_name").equals(plain.rows[order].select("segment", "segment_name"))
    assert shuffled.tables["choice_of_k"].equals(plain.tables["choice_of_k"])


def test_a_tier_counts_as_one_column():
    frame, kinds = customers()
    tiers = np.random.default_rng(1).choice(["None", "Bronze", "Silver", "Gold"], len(frame))
    assert agreement(ls.segment(frame.with_columns(tier=tiers), k=3), kinds) == 1


@pytest.mark.parametrize("n", [150, 1200])
def test_six_wild_values_do_not_become_segments(n):
    frame, kinds = customers(n)
    spend = frame["spend"].to_numpy() * np.where(np.arange(n) < 6, 10.0 ** (3 + np.arange(n) % 3), 1)
    assert agreement(ls.segment(frame.with_columns(spend=spend), k=3), kinds) > 0.9


def test_results_stay_on_their_rows_when_some_are_left_out():
    frame, kinds = customers()
    given = frame.to_pandas().set_axis(np.arange(len(frame))[::-1] // 2)
    given.iloc[[3, 50], 2] = np.nan
    rows = ls.segment(given, fill="drop", k=3).rows
    pd.testing.assert_frame_equal(rows[list(given)], given)
    assert np.flatnonzero(rows["segment"].isna()).tolist() == [3, 50]
    assert rows["left_out"].dropna().tolist() == ["has a gap"] * 2
    assert rows["segment"].dropna().tolist() == np.delete(kinds + 1, [3, 50]).tolist()


def test_whole_weights_are_repeated_rows():
    frame = customers(120)[0].drop("customer_id")
    weights = np.random.default_rng(0).integers(1, 4, len(frame))
    weighted = ls.segment(frame.with_columns(w=weights), weight="w", k=3)
    repeated = ls.segment(frame[np.arange(len(frame)).repeat(weights)], k=3)
    for key in ("inertia", "silhouette"):
        assert weighted.summary[key] == pytest.approx(repeated.summary[key])
    np.testing.assert_allclose(weighted.tables["profiles"][:, 2:], repeated.tables["profiles"][:, 2:])


@pytest.mark.parametrize("seed", range(12))
def test_small_odd_tables_give_segments_that_the_model_repeats(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([4, 7, 30, 90]))
    makers = [
        lambda: random.normal(size=n) * 1e-9,
        lambda: random.normal(size=n) + 1.7e9,
        lambda: np.where(random.random(n) < 0.4, np.nan, random.lognormal(size=n)),
        lambda: random.permutation(n) % 2,
        lambda: np.array(["x", "y", "z"])[random.permutation(n) % 3],
        lambda: random.permutation(n) % 2 > 0,
    ]
    frame = pl.DataFrame({f"c{i}": makers[(seed + 2 * i) % 6]() for i in range(1 + seed % 3)})
    result = ls.segment(frame)
    assert result.rows["segment"].drop_nulls().n_unique() == result.summary["segments"]
    assert result.model.apply(frame).rows["segment"].equals(result.rows["segment"])
    assert json.loads(result.findings.to_json())["summary"]["rows_read"] == n
    assert "nan" not in result.to_html().split("<body>")[1].split("<footer>")[0].lower()


def test_a_large_table_uses_every_row_and_says_what_is_sampled():
    frame, kinds = customers(45_000)
    result = ls.segment(frame)
    page = result.to_html()
    assert agreement(result, kinds) > 0.999
    assert "random sample of 20,000 rows" in page
    assert len(page.encode()) < 2_500_000


def test_an_earlier_answer_is_not_clustered_again(tmp_path):
    first = ls.segment(customers()[0].rename({"channel": "^a.*$"}), k=5)
    assert ls.segment(first.save(tmp_path) / "rows.csv", k=5).summary == first.summary
