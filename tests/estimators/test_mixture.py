"""`GaussianMixture` beside scikit-learn and R's mclust."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture as reference
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import DATA

from loadstone import DataError, GaussianMixture, OptionError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CASES = json.loads((DATA.parent / "expected" / "mixtures.json").read_text())
MCLUST_TYPES = {"EEI": "tied_diag", "VVI": "diag", "EEE": "tied", "VVV": "full"}
SHARED_TYPES = ["full", "tied", "diag", "spherical"]


@pytest.fixture
def X():
    random = np.random.default_rng(0)
    return random.normal(size=(300, 4)) @ (np.eye(4) + 0.3) + 3 * random.normal(size=(3, 4))[np.arange(300) % 6 % 4 % 3]


def start_for(X, covariance):
    precisions = {"full": [np.eye(4)] * 3, "tied": np.eye(4), "diag": np.ones((3, 4)), "spherical": np.ones(3)}
    return {
        "covariance_type": covariance,
        "weights_init": [0.2, 0.3, 0.5],
        "means_init": X[:3],
        "precisions_init": 0.5 * np.array(precisions[covariance]),
    }


@parametrize_with_checks([GaussianMixture(), GaussianMixture(2, covariance_type="diag", n_init=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["iris_gaussian", "wine_gaussian"])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_reach_the_best_known_likelihoods(name, seed):
    frame = pd.read_csv(DATA / CASES[name]["data"])[CASES[name]["options"]["columns"]]
    for fit in CASES[name]["fits"]:
        model = GaussianMixture(fit["k"], covariance_type=MCLUST_TYPES[fit["model"]], random_state=seed).fit(frame)
        log_likelihood = model.score(frame) * len(frame)
        assert log_likelihood > fit["best"]["loglik"] - 0.01, fit["model"]
        assert model.aic(frame) == pytest.approx(2 * fit["npar"] - 2 * log_likelihood)
        assert model.weights_.min() * len(frame) >= 2 * (frame.shape[1] + 1)
        assert (np.diff(model.weights_) <= 0).all()


@pytest.mark.parametrize("covariance", SHARED_TYPES)
@pytest.mark.parametrize(("max_iter", "tol"), [(1, 0), (7, 0), (100, 1e-3)])
def test_the_same_start_gives_scikit_learn_s_answer(X, covariance, max_iter, tol):
    options = start_for(X, covariance) | {"max_iter": max_iter, "tol": tol}
    ours, theirs = GaussianMixture(3, **options).fit(X), reference.GaussianMixture(3, **options).fit(X)
    for name in (name for name in vars(theirs) if name.endswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-8, atol=1e-11, strict=False, err_msg=name)
        assert np.shape(getattr(ours, name)) == np.shape(getattr(theirs, name))
    for method in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), rtol=1e-7, err_msg=method)


@pytest.mark.parametrize("covariance", SHARED_TYPES)
def test_a_warm_start_goes_on_as_scikit_learn_s_does(X, covariance):
    options = start_for(X, covariance) | {"max_iter": 1, "tol": 1e-3, "warm_start": True}
    ours, theirs = GaussianMixture(3, **options), reference.GaussianMixture(3, **options)
    for _ in range(15):
        assert (ours.fit(X).converged_, ours.n_iter_) == (theirs.fit(X).converged_, theirs.n_iter_)
    assert_allclose(ours.means_, theirs.means_)
    with pytest.raises(OptionError, match="n_components has changed"):
        ours.set_params(n_components=2).fit(X)


@pytest.mark.parametrize("init_params", ["kmeans", "k-means++", "random", "random_from_data"])
def test_plain_starts_reach_the_searched_solution(X, init_params):
    plain = GaussianMixture(3, n_init=8, init_params=init_params).fit(X)
    assert_allclose(plain.means_, GaussianMixture(3).fit(X).means_, atol=0.02)


def test_given_means_keep_their_order(X):
    means = GaussianMixture(3).fit(X).means_[::-1]
    assert_allclose(GaussianMixture(3, means_init=means).fit(X).means_, means, atol=0.02)


@pytest.mark.parametrize("covariance", [*SHARED_TYPES, "tied_diag"])
def test_samples_follow_the_model(X, covariance):
    model = GaussianMixture(3, covariance_type=covariance, n_init=1).fit(X)
    drawn, labels = model.sample(30_000)
    again = GaussianMixture(3, covariance_type=covariance, means_init=model.means_, tol=1e-4).fit(drawn)
    assert_allclose(np.bincount(labels) / 30_000, model.weights_, atol=0.01)
    assert_allclose(again.covariances_, model.covariances_, rtol=0.1, atol=0.1)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag"])
def test_an_offset_a_constant_and_a_copied_table_change_no_label(X, covariance):
    expected = GaussianMixture(3, covariance_type=covariance).fit_predict(X)
    awkward = np.tile(np.column_stack([X + 1e8, np.full(300, 0.1)]), (2, 1))
    assert_array_equal(GaussianMixture(3, covariance_type=covariance).fit_predict(awkward)[:300], expected)


def test_one_component_with_gaps_has_the_closed_form():
    """With gaps in the second column only, its mean is the regression estimate (Anderson, 1957)."""
    X = np.random.default_rng(0).normal(size=(200, 2)) @ [[1, 0.8], [0, 0.6]]
    seen = X[:, 0] < 0.5
    expected = np.polyval(np.polyfit(*X[seen].T, 1), X[:, 0].mean())
    X[~seen, 1] = np.nan
    assert GaussianMixture(tol=1e-14, reg_covar=0).fit(X).means_[0, 1] == pytest.approx(expected, abs=1e-6)


def test_weights_are_repeated_rows(X):
    weights = np.arange(300) % 3
    repeated = X.repeat(weights, axis=0)
    weighted, plain = GaussianMixture(2).fit(X, sample_weight=weights), GaussianMixture(2).fit(repeated)
    assert_allclose(weighted.covariances_, plain.covariances_)
    assert weighted.bic(X, weights) == pytest.approx(plain.bic(repeated))


def test_doubtful_fits_warn(X):
    with pytest.warns(ConvergenceWarning, match="did not converge in 1 round"):
        GaussianMixture(3, n_init=1, max_iter=1).fit(X)
    with pytest.warns(ConvergenceWarning, match="too few or too alike"):
        GaussianMixture(2).fit(X[:7])


@pytest.mark.parametrize(
    "options",
    [
        {"n_components": 0},
        {"covariance_type": "round"},
        {"tol": -1},
        {"reg_covar": np.inf},
        {"n_init": 0},
        {"init_params": "best"},
        {"weights_init": [0.5]},
        {"means_init": [[0, 0]]},
        {"means_init": "middle"},
        {"means_init": [[np.nan] * 4]},
        {"precisions_init": [-np.eye(4)]},
    ],
)
def test_a_bad_parameter_is_named(X, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        GaussianMixture(**options).fit(X)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1.0], [np.inf]], {}, "infinity"),
        ([[1.0], [1e200]], {}, "too large"),
        ([[1.0, np.nan], [2.0, np.nan]], {}, "Column 1 of X has no values"),
        ([[1.0], [2.0]], {"n_components": 3}, "2 samples"),
        ([[1.0]] * 5, {"n_components": 2}, "only 1 distinct row"),
        ([[1.0, 1.0], [2.0, 2.0], [4.0, 4.0]], {"reg_covar": 0}, "Raise reg_covar"),
    ],
)
def test_unusable_rows_are_refused(rows, options, message):
    with pytest.raises(DataError, match=message):
        GaussianMixture(**options).fit(rows)
