import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import answers, implied

import loadstone as ls


@pytest.mark.filterwarnings("ignore:Heywood")
@parametrize_with_checks([ls.FactorAnalysis()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def blocks(*loadings):
    return np.kron(np.diag(loadings), np.ones((3, 1)))


def fitted(pattern, phi, **parameters):
    return ls.FactorAnalysis(len(phi), **parameters).fit_correlation(implied(pattern, phi), 500)


def test_rotation_does_not_stall_on_a_symmetric_solution():
    phi = [[1, 0.5], [0.5, 1]]
    oblique = fitted(blocks(0.7, 0.7), phi)
    assert_allclose(oblique.loadings_, blocks(0.7, 0.7), atol=1e-6)
    assert_allclose(oblique.factor_correlation_, phi, atol=1e-6)
    assert_allclose(fitted(blocks(0.7, 0.7), phi, rotation="varimax").loadings_[0], [0.676, 0.181], atol=1e-3)


def test_correlations_are_sorted_with_their_factors():
    model = fitted(blocks(0.6, 0.7, 0.8), [[1, 0.6, 0.1], [0.6, 1, 0.3], [0.1, 0.3, 1]])
    assert_allclose(model.loadings_.max(axis=0), [0.8, 0.7, 0.6], atol=1e-6)
    assert_allclose(model.factor_correlation_[0], [1, 0.3, 0.1], atol=1e-6)


@pytest.mark.parametrize("rotation", [None, "varimax", "quartimax", "equamax", "oblimin", "geomin", "promax"])
def test_communalities_do_not_depend_on_the_rotation(rotation):
    model = fitted(np.vstack([blocks(0.8, 0.6), [0.4, 0.4]]), [[1, 0.5], [0.5, 1]], rotation=rotation)
    assert model.communalities_[-1] == pytest.approx(0.48)
    assert_allclose((model.loadings_ * model.structure_).sum(axis=1), model.communalities_)


def test_principal_axes_are_not_components():
    assert_allclose(fitted(np.full((4, 1), 0.5), [[1]], method="paf").loadings_, 0.5)


def triple(r12, r23):
    return pd.DataFrame([[1, r12, r12], [r12, 1, r23], [r12, r23, 1]], columns=["first", "second", "third"])


@pytest.mark.parametrize("method", ["minres", "ml", "paf"])
def test_a_heywood_case_is_named(method):
    with pytest.warns(UserWarning, match="Heywood case.*'first'"):
        model = ls.FactorAnalysis(1, method=method).fit_correlation(triple(0.8, 0.5), 200)
    assert model.heywood_.tolist() == [True, False, False]


@pytest.mark.filterwarnings("ignore:Heywood")
def test_an_invalid_matrix_is_smoothed_and_says_by_how_much():
    with pytest.warns(UserWarning, match=r"smoothed.*0\.\d+"):
        model = ls.FactorAnalysis(1).fit_correlation(triple(0.9, 0.2), 200)
    assert model.smoothing_ == pytest.approx(np.abs(model.correlation_ - triple(0.9, 0.2).to_numpy()).max())
    assert np.linalg.eigvalsh(model.correlation_).min() > 0


@pytest.mark.parametrize(
    ("change", "k", "message"),
    [
        (lambda f: f.assign(total=f.q1 + f.q2 + f.q3), 2, "'total' is a total.*'q1', 'q2' and 'q3'"),
        (lambda f: f.assign(again=f.q4), 2, "'again' repeats 'q4'"),
        (lambda f: f.assign(q2=3), 2, "'q2' is 3 in every row"),
        (lambda f: f.iloc[:, :4], 3, "The most is 1"),
        (lambda f: f.assign(q1=f.q1[:100], q2=f.q2[100:]), 2, "'q1' and 'q2' are both present in 0 rows"),
    ],
)
@pytest.mark.parametrize("correlation", ["pearson", "polychoric"])
def test_what_cannot_be_fitted_is_named(change, k, message, correlation):
    with pytest.raises(ls.DataError, match=message):
        ls.FactorAnalysis(k, correlation=correlation).fit(change(answers(gaps=0.03)))


def test_uncorrelated_items_have_no_factors():
    assert ls.FactorAnalysis().fit_correlation(np.eye(6), 300).loadings_.shape == (6, 0)
    assert not ls.FactorAnalysis(2).fit_correlation(np.eye(6), 300).factor_correlation_[0, 1]


def test_a_row_with_gaps_gets_the_regression_score_of_what_it_has():
    frame = answers()
    model = ls.FactorAnalysis(2).set_output(transform="pandas").fit(frame)
    scores = model.transform(frame[:1].assign(q1=np.nan))
    rest = ((frame.to_numpy()[0] - model.mean_) / model.scale_)[1:]
    assert list(scores) == ["F1", "F2"]
    assert_allclose(scores.iloc[0], rest @ np.linalg.solve(model.correlation_[1:, 1:], model.structure_[1:]))
    assert model.transform(frame[:1] * np.nan).isna().all(axis=None)
