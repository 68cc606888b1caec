"""`confirm` across many groups."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import DATA, answers, expected, triggered

import loadstone as ls
from benchmarks.invariance import survey

SCALES = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"


@pytest.mark.parametrize("name", list(expected("invariance")))
def test_ladders_and_their_difference_tests_match_lavaan(name):
    case = expected("invariance")[name]
    options = case["options"]
    result = ls.confirm(
        DATA / case["data"], model=case["model"], group=options["group"], estimator=options["estimator"].lower()
    )
    rows = {row["Model"].lower(): row for row in result.tables["invariance"].to_dicts()}
    for test in case["differences"]:
        row = rows[test["to"].replace("loadings", "metric")]
        assert row["χ²"] == pytest.approx(case["steps"][test["to"]]["fit"]["chisq.scaled"], rel=1e-3)
        assert (row["Δχ²"], row["Δdf"]) == pytest.approx((test["chisq_diff"], test["df_diff"]), rel=1e-3)
        assert row["p"] == pytest.approx(test["pvalue"], abs=1e-3)


def test_no_step_holds_above_a_model_that_fails():
    given = expected("cfa")["bfi_gender"]["input"]
    steps = ls.confirm(DATA / given["data"], model=given["model"], group="gender").tables["invariance"]["Step"]
    assert steps.to_list() == ["Fails", "Not reached", "Not reached", "Not reached"]


def test_trivial_differences_in_many_large_groups_are_scalar_invariance():
    frame, model = survey(25, 1000, 4, 0, jitter=0.1)
    result = ls.confirm(frame, model=model, group="country")
    assert result.summary["invariance_level"] == "scalar"
    assert (len(result.tables["group_fit"]), len(result.tables["group_loadings"])) == (25, 25 * 12)
    mean = result.tables["latent_means"].row(1, named=True)
    assert mean["Upper"] - mean["Mean"] > 0.13  # 1.96 standard errors would be .10


def test_the_group_that_deviates_is_named_and_freed_alone():
    result = ls.confirm(example=True)
    assert result.summary["freed"] == [{"parameter": "value_3 ~1", "group": "Japan"}]
    assert result.summary["invariance"]["partial"]["df"] == result.summary["invariance"]["scalar"]["df"] - 1
    assert result.tables["invariance"]["Step"].to_list()[2:] == ["Fails", "Holds", "Not reached", "Holds"]
    assert "value_3 in Japan" in result.findings.lead[-1]


def test_the_user_s_own_partial_model_is_tested_as_given():
    right, wrong = (ls.confirm(example=True, partial=[entry]).summary for entry in ("value_3 ~ 1 in japan", "trust_2"))
    assert (right["invariance_level"], wrong["invariance_level"]) == ("partial", "metric")
    assert wrong["invariance"]["partial"]["df"] == wrong["invariance"]["scalar"]["df"] - 2


def test_a_freed_loading_still_lets_relationships_be_compared():
    table = answers(1600).assign(country=["A", "B"] * 800).astype({f"q{i}": float for i in range(1, 9)})
    table.loc[table.country == "B", "q2"] = np.random.default_rng(0).normal(4, 1.5, 800)
    table.loc[table.country == "B", ["q5", "q6", "q7", "q8"]] += [1.5, 0.5, -0.5, -1.5]
    result = ls.confirm(table, model=SCALES, group="country")
    assert (result.summary["invariance_level"], result.summary["freed_loadings"]) == ("partial_metric", ["q2"])
    assert "Relationships can be compared, and means cannot" in triggered(result, "not_invariant").text


def test_aligned_means_match_sirt_and_their_intervals_hold_the_truth():
    case = expected("alignment")["groups15_fixed"]
    result = ls.confirm(DATA / case["data"], model=case["model"], group="group", reference=str(case["groups"][0]))
    table = result.tables["aligned_means"].to_pandas().set_index("Group").loc[list(map(str, case["groups"]))]
    assert_allclose(table["Mean"], case["means"], atol=1e-3)
    assert ((table["Lower"] <= case["true_means"]) & (table["Upper"] >= case["true_means"])).all()
    assert 10 <= len(result.tables["non_invariant"]) <= 22  # 18 were moved


@pytest.mark.parametrize(
    ("levels", "steps"), [(2, ["Configural", "Scalar"]), (3, ["Configural", "Thresholds", "Metric", "Scalar"])]
)
def test_items_with_few_levels_climb_the_ordinal_ladder(levels, steps):
    result = ls.confirm(
        answers(1200, levels=levels).assign(country=list("ABC") * 400), model=f"{SCALES}; g ~ f", group="country"
    )
    assert (result.summary["estimator"], result.summary["invariance_level"]) == ("wlsmv", "scalar")
    assert result.tables["invariance"]["Model"].to_list() == steps
    assert np.abs(result.tables["latent_means"]["Mean"].to_numpy()).max() < 0.3


def test_a_shifted_ordered_item_is_freed():
    frame, model = survey(4, 800, 4, 1, shift=0.7)
    items = frame.drop("country").to_pandas()
    table = pd.DataFrame(np.digitize(items, [3.5, 4.5, 5.5]), columns=items.columns).assign(
        country=frame["country"].to_list()
    )
    result = ls.confirm(table, model=model, group="country")
    assert result.summary["freed"] == [{"parameter": "q1 ~1", "group": "C3"}]


def test_an_answer_that_one_group_never_gave_is_merged():
    table = pl.from_pandas(answers(800, levels=4).assign(country=["A", "B"] * 400))
    table = table.with_columns(q1=pl.when(pl.col("country") == "B").then(pl.col("q1").clip(2)).otherwise("q1"))
    assert "q1" in triggered(ls.confirm(table, model=SCALES, group="country"), "merged_answers", "note").text
