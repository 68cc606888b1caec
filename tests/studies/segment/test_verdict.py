"""The verdict on whether segments are real."""

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from support import warning_text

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
