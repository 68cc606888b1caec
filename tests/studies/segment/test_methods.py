"""Trees, medoids, and clustering on components."""

import altair
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from support import customers, expected, frame_of, warning_text

import loadstone as ls

RAW = {"clip": 0, "log": "none"}


def test_firmness_is_lowest_on_the_border():
    rows = ls.segment(pl.DataFrame({"x": np.linspace(0, 1, 101) ** 1.01}), k=2, **RAW).rows
    assert rows["firmness"].arg_min() in (50, 51)
    assert rows["firmness"][25] > 0.95


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single"])
def test_trees_match_r(method):
    case = expected("hclust")["usarrests"]
    r = case["ward.D2" if method == "ward" else method]
    by_count = ls.segment(frame_of(case), method=method, k=4, **RAW)
    by_height = ls.segment(frame_of(case), method=method, height=np.mean(r["heights"][-4:-2]), **RAW)
    assert adjusted_rand_score(by_count.rows["segment"], r["labels"]["4"]) == 1
    assert by_height.rows["segment"].equals(by_count.rows["segment"])


def test_a_tree_scores_new_rows_without_storing_its_own(tmp_path, open_report):
    frame, _ = customers(600)
    result = ls.segment(frame, method="ward", k=5)
    again = ls.load(result.save(tmp_path) / "model.loadstone").apply(frame)
    assert (again.rows["segment"] == result.rows["segment"]).mean() > 0.9
    assert "cut into 5" in open_report(result).locator("[data-chart=dendrogram]").text_content()
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()


def test_a_dendrogram_of_identical_rows_draws_and_ties_are_noted(open_report):
    result = ls.segment(pl.DataFrame({"x": [0.0] * 1500 + [1, 2, 3]}), method="single", k=2, scale="none")
    assert "equal height" in warning_text(result, "tied_heights")
    open_report(result)


def test_medoids_match_r():
    case = expected("mixed")["credit"]
    result = ls.segment(frame_of(case), method="medoids", k=3, **RAW)
    assert adjusted_rand_score(result.rows["segment"], case["pam"]["3"]["labels"]) == 1
    assert result.summary["silhouette"] == pytest.approx(case["pam"]["3"]["silhouette"], abs=1e-9)


@pytest.mark.parametrize(
    "options", [{"pca": 0.8}, {"pca": 2, "method": "ward"}, {"method": "medoids", "metric": "cosine"}]
)
def test_other_spaces_find_the_groups_and_score_alike(options, tmp_path):
    frame, kinds = customers()
    result = ls.segment(frame, **options)
    assert adjusted_rand_score(result.rows["segment"], kinds) > 0.95
    assert (
        ls.load(result.save(tmp_path) / "model.loadstone").apply(frame).rows["segment"].equals(result.rows["segment"])
    )
