"""Every figure beside R's, to the tolerances that the reference was solved to."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import DATA, expected, frame_of

import loadstone as ls
from loadstone.numerics.factors.reliability import htmt
from loadstone.numerics.factors.retention import average_partials, kaiser, parallel_analysis

pytestmark = pytest.mark.filterwarnings("ignore:Heywood", "ignore:The solution did not converge")


def each(name):
    return pytest.mark.parametrize("case", expected(name).values(), ids=list(expected(name)))


def matrix_of(case):
    frame, given = frame_of(case), case["input"]
    if given["correlation"] == "given":
        return frame.to_numpy()
    return ls.correlation(frame, given["correlation"], given["missing"])


@each("correlations")
def test_correlations(case):
    is_direct = case["input"]["correlation"] == "pearson" and case["input"]["missing"] != "fiml"
    assert_allclose(matrix_of(case), case["matrix"], atol=1e-10 if is_direct else 1e-5, rtol=0)


@each("adequacy")
def test_adequacy_and_counts(case):
    matrix, n = matrix_of(case), case["input"]["n"]
    found = ls.adequacy(matrix, n)
    assert_allclose(
        [found.kmo, *found.kmo_items, *found.smc], [case["kmo"], *case["kmo_items"], *case["smc"]], atol=1e-8
    )
    assert_allclose(
        [found.bartlett_chi_square, found.bartlett_df, found.bartlett_p], list(case["bartlett"].values()), rtol=1e-8
    )
    assert_allclose(average_partials(matrix), case["map"]["squared"], atol=1e-8)
    assert kaiser(np.array(case["eigenvalues"])) == case["kaiser_count"]
    horn, theirs = parallel_analysis(np.array(case["eigenvalues"]), n), case["parallel_pca"]
    assert theirs["count_p95_range"][0] <= horn.n_factors <= theirs["count_p95_range"][1]
    assert (np.abs(horn.thresholds - theirs["p95"]) < 0.6 * np.array(theirs["sd"])).all()


@each("efa")
@pytest.mark.parametrize("method", ["ml", "minres", "paf"])
def test_extraction_and_fit(case, method):
    r, given = case[method], case["input"]
    model = ls.FactorAnalysis(case["k"], method=method, rotation=None)
    if given["correlation"] == "given":
        model.fit_correlation(frame_of(case), given["n"])
    else:
        model.set_params(correlation=given["correlation"], missing=given["missing"]).fit(frame_of(case))
    assert list(np.array(given["columns"])[model.heywood_]) == r["heywood"]
    assert model.converged_ == ("loadings" in r)
    if model.converged_:
        for name in ("loadings", "communalities", "uniquenesses"):
            assert_allclose(getattr(model, f"{name}_"), r[name], atol=1e-4)
        fit = model.fit_indices_ | {"rmsea_ci90": [model.fit_indices_["rmsea_low"], model.fit_indices_["rmsea_high"]]}
        for name in set(r["fit"]) - {"rmsea_psych", "tli_psych"}:
            assert_allclose(fit[name], r["fit"][name], atol=1e-4, rtol=1e-7, err_msg=name)


@each("rotation")
def test_rotations(case):
    for name, r in case["rotations"].items():
        method, variant = name.split("_")
        found = ls.rotate(
            case["unrotated"], method, variant != "raw", promax=variant if variant in ("spss", "psych") else "r"
        )
        for part in ("pattern", "phi", "variance"):
            assert_allclose(getattr(found, part), r[part], atol=1e-4, err_msg=name)


@each("scores")
@pytest.mark.parametrize("scores", ["regression", "bartlett", "ten_berge"])
def test_scores(case, scores):
    method, rotation = case["source"]["rotation_case"].split("_")[-1], case["source"]["rotation"].split("_")[0]
    model = ls.FactorAnalysis(len(case["phi"]), method=method, rotation=rotation, scores=scores)
    assert_allclose(model.fit_transform(frame_of(case))[:5], case[scores]["scores_first5"], atol=1e-4)
    assert_allclose(model.score_weights_, case[scores]["weights"], atol=1e-4)
    if scores == "regression":
        assert_allclose(model.determinacy_, case["determinacy"], atol=1e-4)


def test_reliability_finds_the_reversed_items():
    case = expected("reliability")["bfi"]
    frame = frame_of(case)
    for r in case["scales"].values():
        found, model = ls.reliability(frame[r["items"]]), r["one_factor_ml"]
        assert found.reversed == [item for item in r["items"] if item in case["reversed"]]
        assert_allclose(
            [found.alpha, found.alpha_standardised, found.omega, found.composite_reliability, found.ave],
            [r["alpha"], r["alpha_standardised"], model["omega_total"], model["composite_reliability"], model["ave"]],
            atol=1e-4,
        )
        assert_allclose(
            [found.alpha_if_dropped, found.item_rest_correlation], [r["alpha_if_deleted"], r["item_rest_correlation"]]
        )
        assert ls.reliability(frame[r["items"]], reverse=False).alpha == pytest.approx(r["alpha_without_reversing"])
    assert_allclose(htmt(ls.correlation(frame), list(np.arange(25).reshape(5, 5))), case["htmt"])


def test_spearman_ranks_each_pair_afresh():
    frame = pd.read_csv(DATA / "un98.csv").select_dtypes("number")
    assert_allclose(ls.correlation(frame, "spearman"), frame.corr("spearman"), atol=1e-12)
    assert_allclose(ls.correlation(frame + 1e8), frame.corr(), atol=1e-7)


def test_the_psych_preset_uses_its_fit_formulas():
    case = expected("efa")["bfi_pairwise_5"]["minres"]["fit"]
    fit = ls.factors(DATA / "bfi.csv", preset="psych", bootstrap=0).summary["fit"]
    assert_allclose([fit["rmsea"], fit["tli"]], [case["rmsea_psych"], case["tli_psych"]], atol=1e-7)
