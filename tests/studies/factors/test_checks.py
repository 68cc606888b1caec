import numpy as np
import pandas as pd
from support import answers, triggered

import loadstone as ls


def matrix_of(*rows):
    names = [f"v{i + 1}" for i in range(len(rows))]
    return pd.DataFrame(rows, columns=names).assign(variable=names)[["variable", *names]]


def factors(table, **options):
    return ls.factors(table, bootstrap=0, **options)


def test_an_impossible_matrix_is_smoothed():
    check = triggered(factors(matrix_of([1, 0.8, 0.8], [0.8, 1, 0.2], [0.8, 0.2, 1]), n=200), "smoothed")
    assert "not positive definite" in check.text
    assert check.advice == "Check it for typing errors."


def test_principal_axes_run_away_from_a_heywood_case():
    matrix = matrix_of([1, 0.6, 0.6], [0.6, 1, 0.1], [0.6, 0.1, 1])
    result = factors(matrix, n=200, factors=1, method="paf")
    assert "all the variance of 'v1'" in triggered(result, "heywood").text
    assert "held at .005" in triggered(result, "not_converged").text


def test_an_item_asked_twice_is_a_near_copy():
    table = answers().assign(q9=lambda frame: frame.q1.where(frame.index >= 10, 4))
    assert "q1 with q9" in triggered(factors(table), "near_copies").text


def test_one_factor_for_two_fits_poorly():
    assert "falls short" in triggered(factors(answers(), factors=1), "poor_fit").text


def test_a_factor_of_two_items_is_thin():
    result = factors(answers().drop(columns=["q7", "q8"]), factors=2)
    assert triggered(result, "thin_factor").text == "Fewer than three items belong to F2."


def test_small_loadings_are_unreliable():
    result = factors(answers(loading=0.5), factors=2)
    assert "under .70 for F1" in triggered(result, "low_reliability").text


def test_factors_that_nearly_coincide_overlap():
    result = factors(answers(600, loading=0.8, between=0.92), factors=2)
    assert "F1 with F2" in triggered(result, "overlapping_scales").text
    share = result.tables["eigenvalues"]["Eigenvalue"][0] / 8
    assert f"{share:.0%} of the variance" in triggered(result, "single_factor", "note").text


def test_a_few_random_answers_suit_no_factor_analysis():
    result = factors(answers(60, loading=0))
    assert "which is poor" in triggered(result, "kmo").text
    assert "p = .809" in triggered(result, "bartlett").text
    assert triggered(result, "sample_size").text == "There are 60 rows, or 7.5 per item."


def test_centring_is_noted():
    assert "costs one factor" in triggered(factors(answers(), centre_respondents=True), "centred", "note").text


def test_one_resample_gives_no_intervals():
    result = ls.factors(answers(), bootstrap=1)
    assert "no intervals" in triggered(result, "intervals", "note").text
    assert "loading_intervals" not in result.tables


def test_columns_that_were_passed_over_are_named():
    result = factors(answers().assign(q9=4, mood=np.random.default_rng(1).integers(1, 5, 400)))
    assert triggered(result, "constant_items").text.startswith("'q9' never varies")
    assert triggered(result, "items_left_out").text.startswith("'mood' could be ratings")


def test_measurements_are_all_used_and_better_suit_components():
    random = np.random.default_rng(1)
    result = factors((answers() + random.normal(0, 0.1, (400, 8))).assign(age=random.integers(18, 80, 400)))
    assert "including 'age'" in triggered(result, "background_columns").text
    assert "loadstone components" in triggered(result, "better_tool", "note").text


def test_straight_liners_are_counted():
    table = answers()
    table.iloc[:20] = 4
    assert triggered(factors(table), "one_answer").text.startswith(f"{(table.nunique(axis=1) == 1).sum()} respondents")


def test_items_swapped_in_one_group_make_it_differ():
    table = answers(800).assign(country=["A", "B"] * 400)
    table.loc[table.country == "B", ["q1", "q5"]] = table.loc[table.country == "B", ["q5", "q1"]].to_numpy()
    assert "F1 in B" in triggered(factors(table, group="country"), "groups_differ").text
