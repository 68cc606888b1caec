"""`StructuralEquationModel` and `alignment` against lavaan and sirt."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import DATA, answers, expected

import loadstone as ls

NAMES = {
    "npar": "n_parameters",
    "chisq": "chi_square",
    "pvalue": "p",
    "rmsea.ci.lower": "rmsea_low",
    "rmsea.ci.upper": "rmsea_high",
    "baseline.chisq": "baseline_chi_square",
    "logl": "log_likelihood",
    "chisq.scaled": "chi_square_scaled",
    "df.scaled": "df",
    "pvalue.scaled": "p_scaled",
    "chisq.scaling.factor": "scaling_factor",
    "chisq.shift": "shift",
    "baseline.chisq.scaled": "baseline_chi_square_scaled",
}
TWO = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"


def key(row):
    sides = sorted([row["lhs"], row["rhs"]]) if row["op"] == "~~" else [row["lhs"], row["rhs"]]
    return *sides, row["op"], row["group"]


def assert_matches(model, reference):
    theirs = {NAMES.get(name, name.replace(".", "_")): value for name, value in reference["fit"].items()}
    theirs.pop("unrestricted_logl", None)
    if model.estimator_ == "wlsmv" and model.groups_:
        theirs = {name: value for name, value in theirs.items() if not name.endswith("_robust")}
    assert {name: model.fit_indices_[name] for name in theirs} == pytest.approx(theirs, rel=1e-3, abs=1e-3)
    ours = {key(row): row for row in model.parameters_.to_dicts()}
    assert set(ours) == set(map(key, reference["parameters"]))
    for column in ("est", "se", "std_all", "free"):
        wanted = {key(row): float(row[column]) for row in reference["parameters"]}
        assert {name: float(row[column]) for name, row in ours.items()} == pytest.approx(wanted, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", list(expected("sem")))
def test_models_match_lavaan(name):
    case = expected("sem")[name]
    options = case["options"]
    model = ls.StructuralEquationModel(
        case["model"],
        estimator=options["estimator"].lower(),
        missing=options.get("missing", "listwise"),
        group_equal=options.get("group.equal"),
    ).fit(pd.read_csv(DATA / case["data"]), options.get("group"), options.get("cluster"))
    assert_matches(model, case)
    assert model.n_samples_ == sum(case["n"])
    for ours, theirs in zip(model.r_squared_, case["r2"], strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "step"), [(name, step) for name, case in expected("invariance").items() for step in case["steps"]]
)
def test_each_rung_of_a_ladder_matches_lavaan(name, step):
    case = expected("invariance")[name]
    options, rung = case["options"], case["steps"][step]
    frame = pd.read_csv(DATA / case["data"])
    model = ls.StructuralEquationModel(
        case["model"], estimator=options["estimator"].lower(), group_equal=options["group.equal"][step]
    ).fit(frame, groups=frame[options["group"]])
    assert model.fit_indices_["chi_square_scaled"] == pytest.approx(rung["fit"]["chisq.scaled"], rel=1e-3)
    if "syntax" in rung:
        model.set_params(model=rung["syntax"], group_equal=None).fit(frame, groups=options["group"])
    assert_matches(model, rung)


def test_alignment_matches_sirt():
    case = expected("alignment")["groups15_fixed"]
    found = ls.alignment(case["loadings"], case["intercepts"], case["n"])
    assert_allclose([found.means, found.sds], [case["means"], case["sds"]], atol=1e-4)
    assert found.loss == pytest.approx(case["loss"])
    with pytest.raises(ls.DataError, match="groups by items"):
        ls.alignment(case["loadings"], case["intercepts"], case["n"][1:])


@pytest.mark.parametrize(
    ("levels", "options", "chosen"), [(4, {}, "wlsmv"), (5, {}, "mlr"), (4, {"missing": "fiml"}, "mlr")]
)
def test_auto_follows_the_number_of_levels(levels, options, chosen):
    assert ls.StructuralEquationModel(TWO, **options).fit(pl.from_pandas(answers(levels=levels))).estimator_ == chosen


@pytest.mark.parametrize("missing", ["listwise", "fiml"])
def test_units_and_offsets_change_no_test(missing):
    frame = answers(gaps=0.02)
    text = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7; g ~ f; f ~ q8"
    moved = frame.assign(q1=frame.q1 * 1e5, q6=frame.q6 / 1e4, q3=frame.q3 + 1e7, q8=frame.q8 + 2000)
    plain, awkward = (ls.StructuralEquationModel(text, missing=missing).fit(each) for each in (frame, moved))
    assert awkward.fit_indices_["chi_square_scaled"] == pytest.approx(plain.fit_indices_["chi_square_scaled"], rel=1e-3)
    assert_allclose(*(each.parameters_.filter(op="~")["z"] for each in (plain, awkward)), rtol=1e-3)


def test_ordered_items_with_continuous_controls_have_honest_errors():
    paths = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        age, sex = random.normal(40, 10, 400), np.arange(400) % 2
        factor = 0.04 * (age - 40) + random.normal(0, np.sqrt(0.84), 400)
        items = np.digitize(0.8 * factor[:, None] + random.normal(0, 0.6, (400, 4)), [-0.7, 0.4])
        frame = pd.DataFrame(items, columns=list("abcd")).assign(age=age, sex=sex)
        model = ls.StructuralEquationModel("f =~ a + b + c + d; f ~ age + sex").fit(frame)
        paths.append(model.parameters_.filter(op="~", rhs="age").row(0, named=True))
    paths = pd.DataFrame(paths)
    assert model.estimator_ == "wlsmv"
    assert paths.est.mean() == pytest.approx(0.032, abs=0.002)
    assert paths.se.mean() == pytest.approx(paths.est.std(), rel=0.25)


def test_a_product_is_the_regression_on_it():
    frame = answers()
    rows = ls.StructuralEquationModel("q1 ~ q2 + q5 + q2:q5", estimator="ml").fit(frame).parameters_
    design = np.column_stack([frame.q2, frame.q5, frame.q2 * frame.q5, np.ones(len(frame))])
    assert_allclose(rows["est"][:3], np.linalg.lstsq(design, frame.q1, rcond=None)[0][:3], atol=1e-6)


def test_an_equality_is_a_shared_label():
    tied, equated = (
        ls.StructuralEquationModel(text).fit(answers()).parameters_["est"]
        for text in ("f =~ q1 + a*q2 + a*q3 + q4; d := 2*a^2", "f =~ q1 + a*q2 + b*q3 + q4; a == b; d := 2*a*b")
    )
    assert_allclose(tied, equated)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("f =~ NA*q1 + q2 + q3 + q4", {}, "not identified.*Nothing sets the scale of 'f'"),
        ("q1 ~ q2; q2 ~ q1", {}, "not identified.*path 'q. ~ q.'.*loop"),
        (f"{TWO}; top =~ f + g", {}, "not identified.*'top' has only 2 indicators"),
        (f"{TWO}; g ~ f; g ~~ f", {}, "not identified.*path 'g ~ f'"),
        (f"{TWO}; g ~ a*f; x := a*b", {}, "Line 1 .* 'b', which labels no parameter"),
        (f"{TWO}; g ~ a*f; x := open(a)", {}, "cannot be read"),
        (f"{TWO}; g ~ a*f; a > 0", {}, "cannot be read"),
        (f"{TWO}; q1 ~ f:g", {}, "multiplies the factor"),
        (f"{TWO}; g ~ c(a, b)*f", {}, "2 values in c.* for 1 group"),
        (TWO, {"estimator": "wlsmv", "missing": "fiml"}, "WLSMV takes neither"),
        (TWO, {"ordered": ["q9"]}, "does not use"),
        (TWO, {"group_equal": ["loadings"]}, "needs groups"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_with_the_cause(text, options, message):
    with pytest.raises(ls.DataError, match=message):
        ls.StructuralEquationModel(text, **options).fit(answers())
