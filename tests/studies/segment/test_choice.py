"""The method that `auto` picks, and what each of its methods must do."""

import numpy as np
import polars as pl
import pytest
from shapes import grid_of_blobs, latent_classes, moons, strips
from sklearn.metrics import adjusted_rand_score
from support import customers

import loadstone as ls

TABLES = {"kmeans": customers, "mixture": strips, "density": moons}
EACH_METHOD = pytest.mark.parametrize("method", TABLES)


@EACH_METHOD
def test_the_simplest_method_that_follows_the_groups_is_delivered_and_scores_new_rows(method, tmp_path):
    (frame, truth), (new, new_truth) = TABLES[method](), TABLES[method](seed=1)
    result = ls.segment(frame)
    assert (result.summary["method"], result.summary["verdict"]) == (method, "distinct")
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.97
    assert "because" in result.findings.lead[-1]
    assert ("probability" in result.rows.columns) == (method == "mixture")
    assert {"elbow", "silhouette"} <= result.summary["picks"].keys()

    model = ls.load(result.save(tmp_path) / "model.loadstone")
    assert model.apply(frame).rows.select("segment", "firmness").equals(result.rows.select("segment", "firmness"))
    scored = model.apply(new).rows
    assert adjusted_rand_score(scored["segment"], new_truth) > 0.97
    assert model.apply(new[7]).rows.select("segment", "firmness").equals(scored[7].select("segment", "firmness"))


@EACH_METHOD
def test_a_refit_keeps_the_method_and_the_numbers(method, tmp_path):
    frame, truth = TABLES[method]()
    earlier = ls.segment(frame.filter((truth != 0) | (np.arange(len(truth)) % 3 == 0))).save(tmp_path)
    result = ls.segment(TABLES[method](seed=1)[0], like=earlier / "model.loadstone")
    assert result.summary["method"] == method
    assert (result.rows["segment"] == result.rows["previous_segment"]).mean() > 0.95


@EACH_METHOD
def test_weights_decide_which_segment_is_the_largest(method):
    frame, truth = TABLES[method]()
    for heavy in (0, 1):
        rows = ls.segment(frame.with_columns(w=np.where(truth == heavy, 3, 1)), weight="w", method=method).rows
        assert (rows["segment"].filter(truth == heavy) == 1).mean() > 0.95


@EACH_METHOD
def test_components_first(method):
    frame, truth = TABLES[method]()
    assert adjusted_rand_score(ls.segment(frame, method=method, pca=2).rows["segment"], truth) > 0.95


@EACH_METHOD
def test_the_order_of_rows_and_columns_changes_nothing(method):
    frame, _ = TABLES[method]()
    backwards = ls.segment(frame.reverse().select(reversed(frame.columns))).rows["segment"].reverse()
    assert adjusted_rand_score(ls.segment(frame).rows["segment"], backwards) == 1


def test_a_given_k_gets_the_best_method_and_a_rule_gets_k_means():
    frame, truth = moons()
    assert adjusted_rand_score(ls.segment(frame, k=2).rows["segment"], truth) > 0.97
    assert ls.segment(frame, k="elbow").summary["method"] == "kmeans"


@pytest.mark.parametrize("side", [4, 8])
def test_more_than_ten_groups_are_counted(side):
    frame, truth = grid_of_blobs(side)
    result = ls.segment(frame)
    assert result.findings.headline == f"There are {side * side} distinct groups"
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.97


def test_numbers_do_not_drown_yes_or_no_answers():
    frame, truth = latent_classes()
    age = np.random.default_rng(5).uniform(18, 70, len(frame))
    result = ls.segment(frame.with_columns(age=age.round(), liking=(age / 10 + np.sin(np.arange(len(age)))).round()))
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.85


def test_a_mixture_is_less_sure_of_rows_with_gaps():
    frame, truth = latent_classes()
    is_thin = pl.int_range(pl.len()) < 100
    result = ls.segment(frame.with_columns(pl.when(~is_thin).then(pl.exclude("q1", "q5", "q9")).name.keep()))
    assert adjusted_rand_score(result.rows["segment"][100:], truth[100:]) > 0.9
    assert result.rows["probability"][:100].mean() < result.rows["probability"][100:].mean() - 0.05
    assert result.rows["firmness"][:100].max() <= 0.25
    assert 0.8 < result.summary["entropy"] < 1


def test_the_mixtures_bic_is_that_of_latent_classes():
    frame, _ = latent_classes()
    bic = ls.LatentClasses(3).fit(frame).bic(frame)
    assert ls.segment(frame).summary["bic"] == pytest.approx(bic, rel=1e-3)


def test_density_needs_numbers():
    with pytest.raises(ls.DataError, match="method='mixture'"):
        ls.segment(latent_classes(100)[0], method="density")


def test_a_spec_of_the_first_format_means_k_means(tmp_path):
    moons()[0].write_csv(tmp_path / "moons.csv")
    for version, method in ((1, "kmeans"), (2, "density")):
        (tmp_path / "study.toml").write_text(f'format_version = {version}\nstudy = "segment"\nfile = "moons.csv"\n')
        assert ls.run(tmp_path / "study.toml").summary["method"] == method
