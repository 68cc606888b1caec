import altair
import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from studies.predict.simulated import campaign
from support import DATA, warning_text

import loadstone as ls
from loadstone.prepare import fit
from loadstone.studies.predict import training


@pytest.fixture(scope="module")
def rare():
    return ls.predict(campaign(800, rate=0.13), target="bought", method="neighbours")


def test_rare_responders_are_tuned_on_auc_and_still_predicted(rare):
    rows, summary = rare.rows, rare.summary
    assert (summary["score_name"], summary["baseline"]) == ("auc", 0.5)
    assert (
        summary["interval"][0]
        < summary["score"]
        == pytest.approx(metrics.roc_auc_score(rows["bought"].to_numpy() == "Yes", rows["p_Yes"]))
    )
    assert metrics.recall_score(rows["bought"], rows["prediction"], pos_label="Yes") > 0.75
    assert set(rare.tables["importance"]["Column"][:2]) == {"a", "b"}


def test_the_score_holds_on_fresh_rows_and_neighbours_are_named(rare, tmp_path):
    fresh = campaign(3000, rate=0.13, seed=1)
    rows = ls.load(rare.save(tmp_path) / "model.loadstone").apply(fresh.drop("bought"), neighbours=True).rows
    assert metrics.roc_auc_score(fresh["bought"].to_numpy() == "Yes", rows["p_Yes"]) == pytest.approx(
        rare.summary["score"], abs=0.04
    )
    if rare.summary["weighting"] == "uniform":
        behind = rare.rows.filter(pl.col("id").is_in(rows["neighbours"][0].split("; ")))
        assert (behind["bought"] == "Yes").mean() == pytest.approx(rows["p_Yes"][0])
    assert len(rows["neighbours"][0].split("; ")) == rare.summary["k"]


def test_shuffled_labels_show_no_skill_even_among_many_columns():
    found = [
        ls.predict(campaign(120, noise=30, seed=s).with_columns(pl.col("bought").shuffle(s)), target="bought").summary
        for s in range(4)
    ]
    assert abs(np.mean([summary["score"] for summary in found]) - 0.5) < 0.07
    assert sum(summary["skill"] == "none" for summary in found) >= 3


def test_no_recipe_sees_the_rows_that_it_is_tested_on(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        training,
        "fit_recipe",
        lambda variables, records, *rest: sizes.append(len(records)) or fit.fit_recipe(variables, records, *rest),
    )
    ls.predict(campaign(100), target="bought", scale="z", method="neighbours")
    # The final model, then five inner folds for it, and five outer folds with five inner ones each.
    assert sorted(sizes) == [64] * 25 + [80] * 10 + [100]


def test_columns_that_matter_only_together_are_found():
    values = np.random.default_rng(0).uniform(-1, 1, (600, 10))
    result = ls.predict(
        pl.DataFrame(values).with_columns(y=values[:, 3] * values[:, 7] > 0), target="y", method="neighbours"
    )
    assert set(result.summary["columns_kept"]) == {"column_3", "column_7"}
    assert result.rows["prediction"].dtype == pl.Boolean


def test_smarket_flags_today_and_has_no_skill_without_it():
    assert "'Today'" in warning_text(ls.predict(DATA / "smarket.csv", target="Direction", scale="z"), "leak")
    later = ls.predict(DATA / "smarket.csv", target="Direction", exclude="Today", split_date="Year")
    assert later.summary["skill"] in ("none", "little")
    assert later.tables["confusion"][:, 1:].to_numpy().sum() == 252  # the rows of 2005


def test_a_linear_baseline_that_wins_is_named(open_report):
    result = ls.predict(DATA / "credit.csv", target="Balance", method="neighbours")
    assert (result.summary["score_name"], result.summary["baseline"]) == ("rmse", pytest.approx(459.5, rel=0.01))
    assert "Linear regression does better" in warning_text(result, "baseline_wins")
    open_report(result)


def test_three_classes_and_the_order_of_the_file(open_report):
    frame = pl.read_csv(DATA / "iris.csv")
    result, flipped = (
        ls.predict(each, target="Species", plot="components")
        for each in (frame, frame.reverse().select(frame.columns[::-1]))
    )
    assert result.summary["score_name"] == "balanced_accuracy"
    assert result.summary["score"] == flipped.summary["score"] > 0.9
    assert sorted(result.rows["p_virginica"]) == sorted(flipped.rows["p_virginica"])
    open_report(result, 375)


def test_copies_and_groups_do_not_leak_across_folds():
    people = campaign(80).with_columns(pl.col("bought").shuffle(1))
    copies = pl.concat([people, people])
    visits = pl.concat([people.with_columns(pl.col("a") + 1e-3 * visit) for visit in range(4)])
    assert ls.predict(copies, target="bought").summary["score"] < 0.7
    assert ls.predict(visits, target="bought", split_group="id").summary["score"] < 0.7
    assert ls.predict(visits, target="bought").summary["score"] < 0.7
    assert "repeated_ids" in ls.predict(visits, target="bought", split_group="none").summary["warnings"]


def test_a_test_file_and_a_large_table(tmp_path):
    fresh = campaign(300, seed=5)
    fresh.write_csv(tmp_path / "test.csv")
    result = ls.predict(
        campaign(), target="bought", test=tmp_path / "test.csv", score="accuracy", k=7, metric="manhattan"
    )
    assert result.summary["k"] == 7
    assert result.summary["score"] == (result.model.apply(fresh).rows["prediction"] == fresh["bought"]).mean()
    large = ls.predict(campaign(9000, noise=0), target="bought", scale="z")
    assert "2,250 rows that were set aside" in large.to_html()
    assert large.rows["prediction"].null_count() == 0


def test_the_example_predicts_blanks_and_draws_the_bayes_rule(open_report):
    result = ls.predict(example=True, method="neighbours")
    assert result.rows.filter(pl.col("responded").is_null())["prediction"].count() == 60
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()
    page = open_report(result)
    page.locator("#boundary input").fill("0")
    assert page.inner_text("#boundary output") == "k = 1"
    assert "The Bayes rule gets 7%" in page.inner_text("header")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "`target`"),
        ({"target": "id"}, "is an ID"),
        ({"target": "same"}, "only one value"),
        ({"target": "bought", "score": "rmse"}, "holds classes"),
        ({"target": "bought", "positive": "Yess"}, "Did you mean 'Yes'"),
        ({"target": "bought", "k": 500}, "`k=500`"),
        ({"target": "a", "weight": "same"}, "`weight`"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(ls.LoadstoneError, match=message):
        ls.predict(campaign().with_columns(same=1), **options)


def test_slips_and_codes_in_the_target_are_not_classes():
    frame = campaign().with_columns((pl.col("bought") == "Yes").cast(pl.Int64))
    result = ls.predict(frame.with_columns(frame["bought"].clone().scatter(range(10), -99)), target="bought")
    assert (result.summary["score_name"], set(result.rows["prediction"])) == ("auc", {0, 1})
    typed = campaign()
    assert "'Yse'" in warning_text(
        ls.predict(typed.with_columns(typed["bought"].clone().scatter(0, "Yse")), target="bought"), "ignored_classes"
    )


def test_other_ways_to_a_flattering_score_are_closed(tmp_path):
    random = np.random.default_rng(0)
    noise = pl.DataFrame(random.integers(1, 6, (150, 8))).with_columns(t=random.random(150) < 0.3)
    assert ls.predict(pl.concat([noise, noise]), target="t").summary["score"] < 0.7
    assert ls.predict(noise, target="t", score="f1").summary["skill"] == "none"
    assert ls.predict(noise.with_columns(refund=pl.when("t").then(random.random(150))), target="t").summary[
        "gives_away"
    ] == ["refund"]
    noise.write_csv(tmp_path / "same.csv")
    with pytest.raises(ls.DataError, match="also training rows"):
        ls.predict(noise, target="t", test=tmp_path / "same.csv")
