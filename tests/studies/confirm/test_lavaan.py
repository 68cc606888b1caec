import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from support import DATA, expected, warning_text

import loadstone as ls

INDICES = ("chi_square", "df", "cfi", "tli", "rmsea", "srmr")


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
    result = ls.confirm(
        DATA / case["input"]["data"], model=case["input"]["model"], group=case["input"]["group"], estimator="ml"
    )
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
