import numpy as np
import pandas as pd
import polars as pl
from support import answers, triggered

import loadstone as ls

MODEL = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"


def three_items(n, seed=0):
    """x correlates with y and z so much more than they do with each other that its loading exceeds 1."""
    correlations = [[1, 0.8, 0.8], [0.8, 1, 0.4], [0.8, 0.4, 1]]
    return pd.DataFrame(
        np.random.default_rng(seed).multivariate_normal(np.zeros(3), correlations, n), columns=list("xyz")
    )


def test_a_negative_variance_names_its_item():
    values = np.random.default_rng(0).multivariate_normal(
        np.zeros(3), [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], 500
    )
    assert (
        "'x' (line 1)"
        in triggered(ls.confirm(pl.DataFrame(values, list("xyz")), model="f =~ x + y + z"), "heywood").text
    )


def test_a_reversed_first_item_is_warned_of():
    table = answers(600)
    assert "'q1'" in triggered(ls.confirm(table.assign(q1=8 - table.q1), model=MODEL), "runs_backwards").text


def test_one_factor_for_two_fits_poorly():
    result = ls.confirm(answers(), model="f =~ " + " + ".join(f"q{i}" for i in range(1, 9)))
    assert triggered(result, "poor_fit").text == "The fit is poor."


def test_a_saturated_model_cannot_be_tested():
    assert "no degrees of freedom" in triggered(ls.confirm(answers(), model="f =~ q1 + q2 + q3"), "poor_fit").text


def test_an_item_of_noise_is_weak():
    result = ls.confirm(answers().assign(q4=answers(seed=1).q4), model=MODEL)
    assert triggered(result, "weak_items", "note").text == "Loadings are under .40 for q4."


def test_small_loadings_are_unreliable():
    result = ls.confirm(answers(loading=0.5), model=MODEL)
    assert "under .70 for f (" in triggered(result, "low_reliability").text


def test_factors_that_nearly_coincide_overlap():
    result = ls.confirm(answers(between=0.95), model=MODEL)
    assert triggered(result, "overlapping_scales").text == "These can hardly be told apart: f and g."


def test_small_and_improper_groups_are_named():
    table = pd.concat([three_items(80, seed).assign(country=name) for seed, name in enumerate("AB")])
    result = ls.confirm(table, model="f =~ x + y + z", group="country")
    assert "A (80) and B (80)" in triggered(result, "small_groups").text
    assert "x in A and x in B" in triggered(result, "group_heywood").text


def test_many_shifted_items_leave_only_metric_invariance():
    table = answers(800).assign(country=["A", "B"] * 400).astype({f"q{i}": float for i in range(1, 9)})
    table.loc[table.country == "B", [f"q{i}" for i in range(1, 9)]] += [1.5, 0.5, -0.5, -1.5] * 2
    result = ls.confirm(table, model=MODEL, group="country")
    assert "metric invariance only" in triggered(result, "not_invariant").text


def test_a_model_is_not_confirmed_by_the_rows_that_found_it():
    table = answers()
    found_here = ls.confirm(table, model=ls.factors(table, bootstrap=0).structure)
    assert "these same rows" in triggered(found_here, "same_rows").text
    assert triggered(ls.confirm(table, model=MODEL), "same_rows", "note").text.startswith("If any of these rows")
