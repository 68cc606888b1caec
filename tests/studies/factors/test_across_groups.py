import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import DATA, answers, expected

import loadstone as ls


@pytest.mark.parametrize("name", list(expected("congruence")))
def test_congruence_matches_r(name):
    case = expected("congruence")[name]
    given = case["input"]
    result = ls.factors(
        DATA / given["data"],
        columns=given["columns"],
        group=given["group"],
        factors=case["k"],
        method="ml",
        missing="listwise",
        bootstrap=0,
    )
    assert_allclose(result.tables["congruence"]["Congruence"].sort(), sorted(case["congruence"]), atol=1e-4)


def test_differing_means_do_not_invent_a_factor(open_report):
    frame = answers(900, each=6, loading=0.6).assign(country=np.arange(900) % 3) * 1.01
    frame[["q1", "q2", "q7", "q8"]] += 2.5 * frame[["country"]].to_numpy()
    assert ls.factors(frame, exclude="country", bootstrap=0).summary["factors"] == 3
    result = ls.factors(frame, group="country", bootstrap=0)
    assert (result.summary["factors"], "groups_differ" in result.summary["warnings"]) == (2, False)
    open_report(result)


def test_random_subgroups_of_100_do_not_differ_but_a_swapped_item_does():
    frame = pl.read_csv(DATA / "bfi.csv")[:400].with_columns(part=pl.int_range(400) % 4)
    alike = ls.factors(frame, group="part", factors=5, bootstrap=0)
    assert (alike.tables["congruence"]["Congruence"] < 0.95).any()
    assert "groups_differ" not in alike.summary["warnings"]
    frame = answers(800).assign(country=["A", "B"] * 400)
    frame.loc[frame.country == "B", ["q1", "q5"]] = frame.loc[frame.country == "B", ["q5", "q1"]].to_numpy()
    check = ls.factors(frame, group="country", bootstrap=0).checks[0]
    assert (check.status, "q1 in B and q5 in B" in check.advice) == ("warning", True)


def test_centring_respondents_removes_a_response_style():
    frame = (answers(800, each=6) - 4) * ([1, -1] * 6) + 1.1 * np.random.default_rng(5).normal(size=(800, 1))
    assert ls.factors(frame, bootstrap=0).summary["factors"] == 3
    centred = ls.factors(frame, centre_respondents=True, bootstrap=0)
    assert (centred.summary["factors"], centred.summary["fit"]["rmsea"] < 0.05) == (2, True)
