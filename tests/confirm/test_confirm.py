import altair
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from support import DATA, answers, expected, implied, warning_text

import loadstone as ls
from benchmarks.invariance import survey

INDICES = ("chi_square", "df", "cfi", "tli", "rmsea", "srmr")
TWO = "a =~ q1 + q2 + q3 + q4\nb =~ q5 + q6 + q7 + q8"


def assert_fit(ours, theirs):
    assert_allclose([ours[key] for key in INDICES], [theirs[key] for key in INDICES], atol=1e-3)


@pytest.mark.parametrize("name", list(expected("cfa")))
def test_pooled_fits_match_lavaan(name):
    given, r = expected("cfa")[name]["input"], expected("cfa")[name]["pooled"]
    frame = pd.read_csv(DATA / given["data"]).dropna(subset=given["group"] or [])
    model = ls.ConfirmatoryFactorAnalysis(given["model"], missing=given["missing"]).fit(frame)
    assert_fit(model.fit_indices_, r)
    free = model.loadings_ != 0
    assert_allclose(
        [model.loadings_[free], model.standard_errors_[free]],
        [r["standardised_loadings"], r["standard_errors"]],
        atol=1e-4,
    )
    assert_allclose(model.factor_correlation_, r["phi"], atol=1e-4)
    # lavaan stops just short of the optimum (its chi-square is the higher), which moves this by a part in a million.
    assert_allclose(model.fit_indices_["satorra_bentler"], r.get("satorra_bentler", np.nan), atol=1e-3, rtol=1e-6)


@pytest.mark.parametrize("name", ["holzinger_school", "bfi_gender", "bfi_education"])
def test_invariance_matches_lavaan(name):
    case = expected("cfa")[name]
    result = ls.confirm(DATA / case["input"]["data"], model=case["input"]["model"], group=case["input"]["group"])
    assert_fit(result.summary["fit"], case["pooled"])
    for step, r in case["invariance"].items():
        assert_fit(result.summary["invariance"][step], r)
    if name == "holzinger_school":
        assert (result.summary["invariance_level"], result.summary["freed_intercepts"]) == ("partial", ["x3", "x7"])
        assert_allclose(
            result.tables["latent_means"]["Mean"],
            np.transpose(case["latent_means_in_first_group_sds"]).ravel(),
            atol=1e-3,
        )
    else:
        assert "latent_means" not in result.tables
        assert "fits poorly" in warning_text(result, "not_invariant")


def test_modification_indices_predict_the_gain_of_cross_loadings_and_covariances():
    frame, text = pd.read_csv(DATA / "holzinger.csv"), expected("cfa")["holzinger_school"]["input"]["model"]
    model = ls.ConfirmatoryFactorAnalysis(text).fit(frame)
    assert [line for line, _ in model.modification_indices_[:2]] == ["visual =~ x9", "x7 ~~ x8"]
    for line, index in model.modification_indices_[:2]:
        freed = clone(model).set_params(model=f"{text}\n{line}").fit(frame).fit_indices_
        assert model.fit_indices_["chi_square"] - freed["chi_square"] == pytest.approx(index, rel=0.12)
        assert freed["df"] == 23


def test_a_matrix_an_array_and_a_polars_frame():
    pattern = np.kron(np.eye(2), np.full((3, 1), 0.7))
    exact = ls.ConfirmatoryFactorAnalysis("f =~ x0 + x1 +\n x2 # first\ng =~ X3 + x4 + x5; f ~~ g").fit_correlation(
        implied(pattern, [[1, 0.4], [0.4, 1]]), 300
    )
    assert_allclose(exact.loadings_, pattern, atol=1e-5)
    frame = answers()
    scores = ls.ConfirmatoryFactorAnalysis(TWO).set_output(transform="pandas").fit_transform(frame + 1e8)
    assert list(scores) == ["a", "b"]
    assert_allclose(ls.ConfirmatoryFactorAnalysis(TWO).fit_transform(pl.from_pandas(frame)), scores, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("a =~ q1 + q2 + q3\nb =~ q5 + q66", "Line 2 .* 'q66'.*Did you mean 'q6'"),
        ("a =~ q1 + q2 + q3\nq4 ~ a", "Line 2 .* regression path"),
        ("a =~ 1*q1 + q2 + q3", "Line 1 .* fixed value"),
        ("a =~ q1 + q2 + q3\n\nb =~ q5", "Line 3 .* only one item"),
        ("a =~ q1 + q2", "Line 1 .* not identified"),
        ("a =~ q1 + q2 + q3\nq1 ~~ q2", "not identified.*'a' \\(line 1\\)"),
        (f"{TWO}\nb =~ q1 + q2 + q3 + q4", "not identified"),
        ("absent.txt", "no file absent.txt"),
    ],
)
def test_a_faulty_model_is_pointed_at(model, message):
    with pytest.raises(ls.LoadstoneError, match=message):
        ls.confirm(answers(), model=model)


def test_a_negative_variance_names_its_item():
    values = np.random.default_rng(0).multivariate_normal(
        np.zeros(3), [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], 500
    )
    assert "'x' (line 1)" in warning_text(
        ls.confirm(pl.DataFrame(values, list("xyz")), model="f =~ x + y + z"), "heywood"
    )


def test_factors_hands_its_structure_on_and_the_same_rows_are_warned_of(command):
    answers(600).to_csv("s.csv", index=False)
    command("factors", "s.csv", "--out", "all", "--bootstrap", "0")
    command("factors", "s.csv", "--out", "half", "--half", "first", "--bootstrap", "0")
    assert "same rows" in command("confirm", "s.csv", "--model", "all/structure.txt", "--out", "c").stdout
    second = ls.confirm("s.csv", model="half/structure.txt", half="second")
    assert (second.summary["warnings"], second.summary["rows_used"]) == ([], 300)
    assert (second.rows["F1"].is_null() != pl.read_csv("half/rows.csv")["F1"].is_null()).all()
    assert ls.load("c/model.loadstone").apply("s.csv").rows["F1"].equals(ls.run("c/study.toml").rows["F1"])


def test_the_example_finds_its_shifted_item(open_report):
    result = ls.confirm(example=True)
    assert result.summary["freed_intercepts"] == ["value_3"]
    open_report(result, 375)
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()


def test_a_loading_that_differs_is_freed_and_gaps_can_be_kept():
    frame, model = survey(2, 500, 4, 0)
    noise = np.random.default_rng(0).integers(2, 7, 1000)
    frame = frame.with_columns(
        q2=pl.when(pl.col("country") == "C1").then(noise).otherwise("q2"),
        q7=pl.when(pl.int_range(1000) % 9 > 0).then("q7"),
    )
    summary = ls.confirm(frame, model=model, group="country", missing="fiml").summary
    assert (summary["freed_loadings"], summary["invariance_level"], summary["rows_used"]) == (["q2"], "partial", 1000)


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


@pytest.mark.parametrize(
    ("study", "options", "table"),
    [
        (ls.components, {"components": 2}, "loadings"),
        (ls.factors, {"factors": 2, "bootstrap": 0}, "loadings"),
        (ls.factors, {"factors": 2, "bootstrap": 0, "correlation": "polychoric"}, "reliability"),
        (ls.factors, {"factors": 2, "bootstrap": 0, "correlation": "spearman"}, "loadings"),
        (ls.confirm, {"model": TWO}, "reliability"),
    ],
)
def test_whole_weights_give_the_estimates_of_repeated_rows(study, options, table):
    frame, weights = answers(200), np.random.default_rng(0).integers(1, 5, 200)
    weighted, repeated = (
        study(frame.assign(w=weights), weight="w", **options),
        study(frame.loc[frame.index.repeat(weights)], **options),
    )
    assert_allclose(*(result.tables[table].select(pl.col(pl.Float64)) for result in (weighted, repeated)), atol=1e-6)
    score = next(name for name in ("PC1", "F1", "a") if name in weighted.rows)
    assert_allclose(weighted.rows[score].repeat(weights), repeated.rows[score], atol=1e-6)
    if "fit" in weighted.summary:
        assert weighted.summary["fit"]["chi_square"] < 0.45 * repeated.summary["fit"]["chi_square"]


def test_bad_weights_name_their_rows():
    with pytest.raises(ls.DataError, match=r"2 rows \(3 and 5\)"):
        ls.confirm(answers().assign(w=[1, 1, -1, 1, np.nan] + [1] * 395), model=TWO, weight="w")
