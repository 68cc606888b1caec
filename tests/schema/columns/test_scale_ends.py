import numpy as np
import polars as pl
import pyreadstat
import pytest
from support import DATA, answers, triggered

import loadstone as ls
from loadstone.schema.columns.scale_ends import without_end_codes

STUDIES = [
    ls.components,
    lambda frame: ls.factors(frame, bootstrap=0),
    lambda frame: ls.segment(frame, k=2, method="kmeans"),
]


@pytest.mark.parametrize("study", STUDIES)
def test_zeros_for_no_answer_are_gaps_though_they_come_in_runs(study):
    frame = answers(1500, levels=5, gaps=0.004).fillna(0)
    frame.iloc[:12, 1:] = 0
    result = study(frame)
    assert f"so {(frame == 0).sum().sum()} values became gaps" in triggered(result, "missing_codes").text
    assert "so 1 value" in triggered(result.model.apply(frame.tail(1).assign(q1=0).clip(lower=0)), "missing_codes").text


@pytest.mark.parametrize("study", STUDIES[:2])
@pytest.mark.parametrize("floor", [1, 3])
def test_zeros_on_a_scale_from_zero_are_answers(study, floor):
    frame = (answers(1500, levels=5 + floor) - floor).clip(lower=0)
    assert "missing_codes" not in study(frame).summary["warnings"]


@pytest.fixture
def inner_points():
    """Simulated answers of 2 to 5, with the last item reversed."""
    frame = answers(300, factors=1, levels=4) + 1
    return frame.assign(q4=7 - frame["q4"])


def test_items_are_reversed_by_their_labelled_ends(inner_points, tmp_path):
    labels = {name: {1: "Never", 6: "Always", 8: "Don't know"} for name in inner_points}
    inner_points.loc[1, "q1"] = 8
    pyreadstat.write_sav(inner_points, tmp_path / "a.sav", variable_value_labels=labels)
    result = ls.factors(tmp_path / "a.sav", bootstrap=0)
    keyed = inner_points.replace(8, np.nan).assign(q4=7 - inner_points["q4"]).mean(axis=1)
    np.testing.assert_allclose(result.rows["F1_mean"], keyed)
    assert "assumed_ends" not in [check.code for check in result.checks]
    new = pl.DataFrame({"q1": [6], "q2": [6], "q3": [6], "q4": [1]})
    assert result.model.apply(new).rows["F1_mean"][0] == 6


def test_without_labels_the_assumed_ends_are_stated(inner_points):
    assert "'q4' as 6 - x" in triggered(ls.factors(inner_points, bootstrap=0), "assumed_ends").text
    confirmed = ls.confirm(inner_points - 1, model="f =~ q1 + q2 + q3 + q4")
    assert "from 1 to 4" in triggered(confirmed, "assumed_ends", "note").text


def test_common_ends_of_items_keyed_both_ways_are_answers():
    assert "missing_codes" not in ls.factors(DATA / "bfi.csv", bootstrap=0).summary["warnings"]


def test_a_floor_on_some_items_and_a_ceiling_on_others_are_answers():
    frame = (answers(5000, factors=1, each=3, loading=0.4, levels=8) - 4).clip(lower=0)
    frame[["q1", "q3"]] = 4 - frame[["q1", "q3"]]
    assert without_end_codes(frame.to_numpy(), (0, 4)) == (0, 4)


def test_a_zero_for_no_answer_is_not_a_value_to_predict():
    frame = answers(1500, levels=5, gaps=0.01).fillna(0)
    learnt = f"all {(frame['q1'] > 0).sum():,} training rows"
    assert any(learnt in check.text for check in ls.predict(frame, target="q1", k=20).checks)
