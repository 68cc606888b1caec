"""The verdict on whether segments are real."""

import re

import numpy as np
import polars as pl
import pytest
from shapes import latent_classes, shuffled, smooth_trait
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from support import answers, customers, triggered, warning_text

import loadstone as ls
from benchmarks.simulated_tables import NO_GROUPS, planted, without_groups


@pytest.mark.parametrize("family", list(NO_GROUPS))
def test_a_cloud_has_no_groups_but_still_gets_segments(family):
    result = ls.segment(without_groups(family, 500, 1))
    assert result.summary["natural_groups"] is False
    assert result.rows["segment"].drop_nulls().n_unique() == result.summary["segments"] >= 2


@pytest.mark.parametrize("seed", range(4))
def test_planted_groups_are_counted_and_delivered(seed):
    frame, truth = planted(6, 1500, seed)
    result = ls.segment(frame)
    assert result.findings.headline == f"There are {3 + seed} distinct groups"
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.85


@pytest.mark.parametrize("mean", [2, 5])
def test_a_product_with_a_count_makes_no_groups(mean):
    random = np.random.default_rng(mean)
    orders, basket = 1 + random.poisson(mean, 2000), random.lognormal(3, 0.4, 2000)
    assert not ls.segment(pl.DataFrame({"orders": orders, "basket": basket, "spend": orders * basket})).summary[
        "natural_groups"
    ]


def test_the_other_two_verdicts():
    random = np.random.default_rng(0)
    noise = random.normal(size=(600, 8))
    assert ls.segment(pl.DataFrame(noise)).summary["verdict"] == "arbitrary"
    assert ls.segment(pl.DataFrame(noise + 3 * random.normal(size=(600, 1)))).summary["verdict"] == "reproducible"


def test_a_split_in_one_column_is_found_and_named():
    random = np.random.default_rng(0)
    truth, values = random.random(600) < 0.35, random.normal(size=(600, 10))
    values[:, 4] += 6 * truth
    result = ls.segment(pl.DataFrame(values))
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.9
    assert "'column_4' alone" in warning_text(result, "one_column")
    assert result.tables["drivers"]["Role"].to_list() == ["Drives them"] + ["Only adds noise"] * 9


def test_a_wide_group_beside_tight_ones_stays_whole():
    values = make_blobs(900, centers=[[0, 0, 0], [12, 0, 0], [0, 14, 3]], cluster_std=[0.4, 2.5, 1], random_state=1)[0]
    assert ls.segment(pl.DataFrame(values)).summary["segments"] == 3


@pytest.mark.parametrize("repeat_rate", [0.05, 0.15])
def test_spend_of_mostly_single_orders_is_no_group_but_a_flagged_gap_is(repeat_rate):
    random, n = np.random.default_rng(1), 1500
    orders, basket = 1 + random.poisson(repeat_rate, n), random.lognormal(3, 0.5, n).round(2)
    frame = pl.DataFrame({"orders": orders, "basket": basket, "spend": orders * basket})
    assert not ls.segment(frame, k=2).summary["natural_groups"]
    is_firm = (random.random(n) < 0.3).astype(int)
    frame = pl.DataFrame({"firm": is_firm, "basket": basket * 30.0**is_firm, "age": random.normal(40, 9, n)})
    assert ls.segment(frame, k=2).summary["natural_groups"]


def test_yes_or_no_answers_can_have_distinct_groups():
    frame, truth = latent_classes()
    result = ls.segment(frame)
    assert (result.findings.headline, result.summary["method"]) == ("There are 3 distinct groups", "mixture")
    assert adjusted_rand_score(result.rows["segment"], truth) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_answers_that_follow_a_smooth_trait_are_not_classes(seed):
    assert ls.segment(smooth_trait(seed=seed)).summary["verdict"] == "reproducible"


@pytest.mark.parametrize("seed", range(3))
def test_columns_shuffled_apart_give_an_arbitrary_cut(seed):
    skewed = pl.DataFrame(np.random.default_rng(seed).lognormal(size=(800, 2)))
    for frame in (latent_classes()[0], pl.from_pandas(answers()), skewed):
        assert ls.segment(shuffled(frame, seed)).summary["verdict"] == "arbitrary"


def test_the_seed_does_not_change_the_headline():
    frame = planted(4, 200, 1)[0]
    assert len({ls.segment(frame, seed=seed).findings.headline for seed in range(3)}) == 1


def test_a_close_call_is_called_close():
    random = np.random.default_rng(0)
    noise, side = random.normal(size=(400, 2)), random.integers(2, size=(400, 1))
    near_miss = ls.segment(pl.DataFrame(noise + side * 2.65))
    assert "only just falls short" in triggered(near_miss, "close_call", "note").text
    assert near_miss.findings.lead[0].startswith("This is a close call")
    assert "close_call" not in [check.code for check in ls.segment(pl.DataFrame(noise + side * 6)).checks]


def test_firmness_means_the_same_in_every_method():
    frame = customers()[0]
    firmness = [ls.segment(frame, method=method).rows["firmness"] for method in ("kmeans", "ward", "average")]
    np.testing.assert_allclose(firmness[1:], [firmness[0]] * 2, atol=2e-3)
    cloud = pl.DataFrame(np.random.default_rng(0).normal(size=(600, 4)))
    kmeans, ward = ((ls.segment(cloud, method=m, k=4).rows["firmness"] < 0.1).mean() for m in ("kmeans", "ward"))
    assert ward > kmeans


def test_a_response_is_judged_as_a_rate():
    frame, kinds = customers(3000)
    responded = np.random.default_rng(1).random(len(kinds)) < np.array([0.08, 0.15, 0.29])[kinds]
    result = ls.segment(frame.with_columns(responded=responded.astype(int)))
    roles = dict(result.tables["drivers"].select(pl.first(), "Role").rows())
    assert roles["responded"] != "Only adds noise" == roles["channel"]
    assert "responded" not in triggered(result, "noise_columns", "note").text


def test_the_gap_chart_shows_the_figure_in_its_caption():
    chart = ls.segment(planted(4, 2000, 2)[0]).findings.charts["gap"]
    stated = int(re.search(r"holds (\d+)%", chart.caption)[1])
    deciding = sorted(bar["rows"] for bar in chart.spec["data"]["values"] if bar["role"] == "decides")
    assert stated == round(100 * deciding[0] / deciding[1])


def test_agreeing_with_everything_is_cautioned_and_can_be_taken_away(tmp_path):
    random = np.random.default_rng(0)
    taste = random.integers(2, size=800)
    leaning = np.where(np.arange(8) % 2 == taste[:, None], 0.6, -0.6)
    ratings = 5 + random.normal(0, 1.8, (800, 1)) + leaning + random.normal(0, 0.5, (800, 8))
    frame = pl.DataFrame(ratings.round().clip(1, 9).astype(int), schema=[f"q{j}" for j in range(1, 9)])
    assert "centre_respondents" in triggered(ls.segment(frame, k=2, method="kmeans"), "response_style").advice
    centred = ls.segment(frame, centre_respondents=True)
    assert adjusted_rand_score(centred.rows["segment"], taste) > 0.8
    assert "response_style" not in centred.summary["warnings"]
    model = ls.load(centred.save(tmp_path) / "model.loadstone")
    assert model.apply(frame).rows["segment"].equals(centred.rows["segment"])
