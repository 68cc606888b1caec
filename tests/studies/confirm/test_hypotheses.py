"""`confirm` with structural models."""

import altair
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose
from support import DATA, answers, expected, triggered

import loadstone as ls

SCALES = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"
PATH = f"{SCALES}; g ~ f"


def reference(name, **options):
    case = expected("sem")[name]
    given = case["options"]
    result = ls.confirm(
        DATA / case["data"],
        model=case["model"],
        estimator=given["estimator"].lower(),
        missing=given.get("missing", "listwise"),
        group=given.get("group"),
        cluster=given.get("cluster"),
        equal=given.get("group.equal", ()),
        **options,
    )
    return case, result


@pytest.mark.parametrize("name", list(expected("sem")))
def test_the_parameters_table_matches_lavaan(name):
    case, result = reference(name, bootstrap=0)
    assert result.summary["fit"]["chi_square"] == pytest.approx(case["fit"]["chisq"], rel=1e-3)
    theirs = pd.DataFrame(case["parameters"]).query("op in ('=~', '~', ':=')")
    both = theirs.merge(result.tables["parameters"].to_pandas(), on=["lhs", "op", "rhs", "group"])
    assert len(both) == len(theirs)
    assert_allclose(both[["est_x", "se_x", "std_all_x"]], both[["est_y", "se_y", "std_all_y"]], atol=1e-3, rtol=1e-3)


def test_the_report_leads_with_the_paths_and_the_model_is_stored(tmp_path):
    _, result = reference("poldem_labels")
    assert result.findings.headline == "3 of 3 paths are supported, in a model that fits well"
    assert next(result.findings.blocks()).key == "paths"
    assert result.tables["paths"].row(1, named=True)["z"] == pytest.approx(2.66, abs=0.01)
    low, high = result.tables["indirect_effects"].select("Lower", "Upper").row(0)
    assert (low, high) == pytest.approx((0.6, 2.0), abs=0.15)  # the delta method gives .57 to 1.97
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()
    scored = ls.load(result.save(tmp_path / "out") / "model.loadstone").apply(DATA / "poldem.csv")
    assert_allclose(scored.rows["dem65"], result.rows["dem65"])


def test_a_path_to_noise_is_not_supported():
    result = ls.confirm(answers().assign(age=np.random.default_rng(5).normal(40, 9, 400)), model=f"{PATH} + age")
    assert result.tables["paths"]["Verdict"].to_list() == ["Supported", "Not supported"]
    assert result.model.apply(answers()).rows["g"].notna().all()  # scoring needs no control


@pytest.mark.parametrize("options", [{}, {"missing": "fiml"}, {"estimator": "wlsmv"}, {"cluster": "firm"}])
def test_bootstrap_intervals_are_near_the_delta_method_s_and_ignore_row_order(options):
    table = answers(600, factors=3, each=3, between=0.5, gaps=0.01).assign(firm=np.arange(600) % 100)
    model = "x =~ q1 + q2 + q3; m =~ q4 + q5 + q6; y =~ q7 + q8 + q9; m ~ a*x; y ~ b*m + x; ab := a*b"
    first, second = (
        ls.confirm(rows, model=model, bootstrap=60, **options).tables["indirect_effects"].row(0, named=True)
        for rows in (table, table[::-1])
    )
    assert first == pytest.approx(second)
    assert first["Upper"] - first["Lower"] == pytest.approx(2 * 1.96 * first["SE"], rel=0.35)


def test_simple_slopes_follow_the_regression():
    random = np.random.default_rng(0)
    x, w = random.normal(4, 1, (2, 500))
    table = pd.DataFrame({"x": x, "w": w, "y": 0.5 * x * (w - 4) + random.normal(size=500)})
    result = ls.confirm(table, model="y ~ x + w + x:w")
    b = np.linalg.lstsq(np.column_stack([x, w, x * w, np.ones(500)]), table.y, rcond=None)[0]
    slopes = b[0] + b[2] * (w.mean() + w.std() * np.array([-1, 0, 1]))
    assert_allclose(result.tables["simple_slopes"]["Estimate"], slopes, atol=1e-5)


@pytest.mark.parametrize(("between", "verdict"), [(0.7, "Differs"), (0.2, "No clear difference")])
def test_whether_a_path_differs_between_groups(between, verdict):
    table = pd.concat([answers(between=0.2).assign(country="A"), answers(between=between, seed=1).assign(country="B")])
    result = ls.confirm(table, model=f"{SCALES}; g ~ b*f", group="country")
    assert result.tables["path_differences"]["Verdict"].to_list() == [verdict]


def test_paths_are_not_compared_where_the_scales_fail():
    table = answers(800).assign(country=["A", "B"] * 400)
    result = ls.confirm(table, model="f =~ q1 + q2 + q5 + q6; g =~ q3 + q4 + q7 + q8; g ~ f", group="country")
    assert "equal loadings" in triggered(result, "paths_not_compared").text


def test_a_control_may_be_two_words_but_not_three():
    table = answers().assign(sex=["man", "woman"] * 200, region=["N", "S", "E", "W"] * 100)
    assert ls.confirm(table, model=f"{PATH} + sex").tables["paths"]["Path"][1] == "sex (woman) → g"
    with pytest.raises(ls.DataError, match="'region' is neither"):
        ls.confirm(table, model=f"{PATH} + region")


def test_a_shared_method_is_found_by_a_marker():
    table, style = answers(600, between=0.0).astype(float), np.random.default_rng(5).normal(size=(600, 1))
    noise = np.random.default_rng(6).normal(size=600)
    biased = (table + 0.8 * style).assign(colour=style[:, 0] + 0.5 * noise)
    assert "marker colour" in triggered(ls.confirm(biased, model=PATH, marker="colour"), "common_method").text
    clean = ls.confirm(answers(600).assign(colour=noise), model=PATH, marker="colour")
    assert "3 conclusive" in triggered(clean, "common_method", "passed").text
    r = np.corrcoef(clean.rows["f_mean"], clean.rows["g_mean"])[0, 1]
    assert_allclose(clean.tables["vif"]["VIF"], 1 / (1 - r * r))


def test_few_clusters_are_warned_of():
    assert (
        "8 clusters"
        in triggered(
            ls.confirm(answers().assign(firm=np.arange(400) % 8), model=PATH, cluster="firm"), "few_clusters"
        ).text
    )


def test_resamples_that_lose_an_answer_are_counted():
    table = answers(200, levels=3)
    table.loc[0, "q1"] = 4
    result = ls.confirm(table, model=f"{SCALES}; g ~ b*f; twice := 2*b", bootstrap=20, keep_codes=True)
    assert result.summary["estimator"] == "wlsmv"
    assert "of 20 resamples" in triggered(result, "failed_resamples").text


def test_a_correlation_over_one_is_in_the_headline():
    result = ls.confirm(DATA / "factors_over_one.csv", model="a =~ x1 + x2 + x3; b =~ x4 + x5 + x6")
    assert "improper" in result.findings.headline
    assert "correlate 1.05" in triggered(result, "heywood").text


def test_weak_convergent_and_discriminant_validity_are_warned_of():
    weak = ls.confirm(answers(loading=0.6, between=0.8), model=SCALES)
    assert "under .50 for f" in triggered(weak, "low_ave").text
    assert "f correlates" in triggered(weak, "fornell_larcker").text
    sound = ls.confirm(answers(loading=0.85), model=SCALES)
    assert sound.summary["warnings"] == []
    assert sound.tables["constructs"]["Mean"][0] == pytest.approx(sound.rows["f_mean"].mean())
    assert sound.tables["constructs"]["SD"][0] == pytest.approx(sound.rows["f_mean"].std())


def test_names_pass_from_factors_to_confirm_and_to_spss(tmp_path):
    explored = ls.factors(answers(), names=["Trust", "Value"], bootstrap=0)
    assert "F1: Trust" in explored.tables["loadings"].columns
    result = ls.confirm(answers(), model=f"{explored.structure}\nF2 ~ F1", format=["sav"])
    assert result.tables["paths"]["Path"].to_list() == ["Trust → Value"]
    labels = pyreadstat.read_sav(next(result.save(tmp_path / "out").glob("*.sav")))[1].column_names_to_labels
    assert labels["F1"].startswith("Trust: factor score (test paths in the model")
    for each in (explored, result):
        methods = next(section for section in each.findings.sections if section.key == "methods")
        assert len(methods.blocks[2].items) >= 4
    unnamed = ls.confirm(answers(), model=ls.factors(answers(), bootstrap=0).structure)
    assert unnamed.tables["reliability"]["Factor"].to_list() == ["F1", "F2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"equal": ["loadings"]}, "about groups"),
        ({"equal": ["loading"], "group": "country"}, "Did you mean 'loadings'"),
        ({"partial": ["q1~1 in Mars"], "group": "country"}, "not a parameter"),
        ({"estimator": "wlsmv", "missing": "fiml"}, "WLSMV cannot"),
        ({"cluster": "q1"}, "is in the model"),
        ({"marker": "country"}, "column of numbers"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.confirm(answers().assign(country=["A", "B"] * 200), model=PATH, **options)


def test_paths_and_chains_hold_at_the_moderators_mean():
    random = np.random.default_rng(1)
    x, w, z = random.normal([[20], [4], [40]], [[4], [1], [10]], (3, 800))
    m = 0.5 * x + 0.3 * (x - 20) * (w - 4) + random.normal(0, 2, 800)
    y = 0.4 * m + 0.02 * (m - 10) * (z - 40) + random.normal(size=800)
    result = ls.confirm(
        pd.DataFrame({"x": x, "w": w, "z": z, "m": m, "y": y}), model="m ~ x + w + x:w; y ~ m + z + m:z", bootstrap=0
    )

    def centred_regression(outcome, a, b):
        a, b = a - a.mean(), b - b.mean()
        return np.linalg.lstsq(np.column_stack([a, b, a * b, np.ones(800)]), outcome, rcond=None)[0][:3]

    first, second, paths = centred_regression(m, x, w), centred_regression(y, m, z), result.tables["paths"]
    assert_allclose(paths["Estimate"], [*first, *second], atol=1e-4)
    assert paths["Standardised"][2] == pytest.approx(first[2] * x.std() * w.std() / m.std(), rel=0.01)
    assert result.tables["indirect_effects"]["Estimate"][0] == pytest.approx(first[0] * second[0], abs=1e-4)
    assert result.tables["simple_slopes"]["Estimate"][4] == pytest.approx(second[0], abs=1e-4)
    assert "poor_fit" not in result.summary["warnings"]


def test_a_factor_whose_items_run_both_ways_says_what_high_means():
    table = answers()
    result = ls.confirm(table.assign(q2=8 - table.q2, q3=8 - table.q3), model=PATH)
    assert "a high 'q1' and a low 'q2' and 'q3'" in triggered(result, "mixed_directions").text
