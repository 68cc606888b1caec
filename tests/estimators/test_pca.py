import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import DATA, expected, frame_of, standardised
from threadpoolctl import threadpool_info

from loadstone import DataError, OptionError
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Rows
from loadstone.estimators.pca import PCA
from loadstone.numerics.pca.moments import Moments

EXACT = ["auto", "full", "covariance_eigh", "gram", "arpack"]
SOLVERS = [*EXACT, "randomized"]


def table(n_rows, n_columns, seed=0):
    """Three strong components and noise."""
    random = np.random.default_rng(seed)
    signal = random.normal(size=(n_rows, 3)) * [9, 6, 3] @ random.normal(size=(3, n_columns))
    return signal + random.normal(size=(n_rows, n_columns)) + random.normal(size=n_columns)


def svd_of(X):
    centred = X - X.mean(axis=0)
    _, lengths, axes = np.linalg.svd(centred - centred.mean(axis=0), full_matrices=False)
    return lengths**2 / (len(X) - 1), axes * np.sign(axes.sum(axis=1))[:, None]


@parametrize_with_checks([PCA(), PCA(2, scale=True, rotation="varimax"), PCA(1, whiten=True, svd_solver="randomized")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_frames_come_back_with_named_components():
    frame = pd.DataFrame(table(30, 4), columns=list("abcd"), index=range(100, 130))
    model = PCA(2).set_output(transform="pandas")
    for scores in (model.fit_transform(frame), model.transform(frame)):
        assert list(scores.columns) == ["PC1", "PC2"] and scores.index.equals(frame.index)
    with pytest.raises(ValueError, match="feature names"):
        model.transform(frame[list("dcba")])
    with pytest.raises(ValueError, match="input_features"):
        model.get_feature_names_out(list("wxyz"))


@pytest.mark.parametrize("solver", ["auto", "full", "covariance_eigh"])
@pytest.mark.parametrize("name", list(expected("pca")))
def test_matches_prcomp(name, solver):
    case = expected("pca")[name]
    model = PCA(scale=case["scaled"], svd_solver=solver)
    scores = model.fit_transform(frame_of(case))
    assert_allclose(model.explained_variance_, case["eigenvalues"], rtol=1e-8)
    assert_allclose(model.explained_variance_ratio_, case["proportion"], rtol=1e-8)
    assert_allclose(model.components_.T, case["vectors"], atol=1e-8)
    assert_allclose(scores[:5], case["scores_first5"], rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("name", list(expected("principal")))
def test_matches_psych_principal(name):
    case = expected("principal")[name]
    if case["input"]["correlation"] == "given":  # rows that have exactly these correlations
        root = np.linalg.cholesky(pd.read_csv(DATA / case["input"]["data"])[case["input"]["columns"]])
        X = PCA(whiten=True).fit_transform(table(case["input"]["n"], len(root))) @ root.T
    else:
        X = frame_of(case)
    plain, rotated = (PCA(case["k"], scale=True, rotation=method).fit(X) for method in (None, "varimax"))
    assert_allclose(plain.loadings_, case["unrotated"], atol=1e-8)
    assert_allclose(rotated.loadings_, case["pattern"], atol=1e-5)
    assert_array_equal(rotated.components_, plain.components_)
    if case["scores_first5"]:
        assert_allclose(rotated.transform(X)[:5], case["scores_first5"], atol=1e-5)


@pytest.mark.parametrize("options", [{"whiten": True}, {"rotation": "varimax"}, {"rotation": "oblimin"}])
def test_unit_scores_invert(options):
    X = np.c_[table(200, 8), np.full(200, 0.1)]
    plain, model = PCA(3, scale=True), PCA(3, scale=True, **options)
    scores = model.fit_transform(X)
    assert_allclose(scores.std(axis=0, ddof=1), 1)
    assert_allclose(model.inverse_transform(scores), plain.fit(X).inverse_transform(plain.transform(X)), atol=1e-9)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(12, 7), (7, 12), (40, 40), (3000, 20), (400, 130), (110, 1100)])
def test_every_solver_matches_svd(solver, shape):
    X = table(*shape)
    if solver == "covariance_eigh":
        X = X[:, :200]
    for given, scale in ((X, False), (np.asfortranarray(X), True), (sparse.csr_array(X), True)):
        variances, axes = svd_of(X / X.std(axis=0, ddof=1) if scale else X)
        model = PCA(3, scale=scale, svd_solver=solver).fit(given)
        assert_allclose(model.explained_variance_, variances[:3], rtol=1e-9)
        assert_allclose(model.components_, axes[:3], atol=1e-7)
        assert_allclose(model.noise_variance_, variances[3:].mean(), rtol=1e-8)


@pytest.mark.parametrize("shape", [(2, 1), (2, 5), (30, 30), (30, 200), (500, 9)])
def test_all_components_are_orthonormal_and_rebuild_the_table(shape):
    X = table(*shape)
    model = PCA().fit(X)
    assert_allclose(model.components_ @ model.components_.T, np.eye(min(shape)), atol=1e-9)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-9)
    assert np.count_nonzero(model.explained_variance_) == min(shape[0] - 1, shape[1])


@pytest.mark.parametrize("wanted", [None, 2, 0.95, "mle"])
def test_agrees_with_scikit_learn(wanted):
    X = table(300, 9)
    ours, theirs = PCA(wanted).fit(X), decomposition.PCA(wanted, svd_solver="full").fit(X)
    for name in vars(theirs):
        if name.endswith("_") and name != "components_":
            assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9, err_msg=name)
    assert_allclose(abs(ours.transform(X)), abs(theirs.transform(X)), atol=1e-8)
    assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-9)
    assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-9)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X))


def test_minkas_rule_agrees_with_scikit_learn_on_close_calls():
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(40, 8)) * np.linspace(1, 3, 8)
        assert PCA("mle").fit(X).n_components_ == decomposition.PCA("mle").fit(X).n_components_


def test_scaled_model_is_in_the_original_units():
    X = table(100, 4) * [1, 10, 100, 1000]
    model = PCA(scale=True).fit(X)
    assert_allclose(model.get_covariance(), np.cov(X.T))
    assert_allclose(model.score(X), PCA().fit(X).score(X))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(5000, 6), (20, 60)])
@pytest.mark.parametrize(("dtype", "offset", "tolerance"), [(np.float64, 1e8, 1e-7), (np.float32, 2000, 1e-3)])
def test_an_offset_changes_nothing(solver, shape, dtype, offset, tolerance):
    moved = (table(*shape) + offset).astype(dtype)
    near, far = PCA(3, svd_solver=solver), PCA(3, svd_solver=solver)
    scores = far.fit_transform(moved)
    assert scores.dtype == far.components_.dtype == far.inverse_transform(scores).dtype == dtype
    assert_allclose(scores, near.fit_transform(moved - dtype(offset)), atol=tolerance)
    assert_allclose(far.explained_variance_, near.explained_variance_, rtol=tolerance / 1000)


def test_standardised_eigenvalues_sum_to_the_number_of_columns():
    assert PCA(scale=True).fit(table(10, 4)).explained_variance_.sum() == pytest.approx(4)


def test_signs_do_not_depend_on_row_order():
    X = standardised(pd.DataFrame(table(50, 2)))
    for seed in range(10):
        assert_allclose(PCA().fit(np.random.default_rng(seed).permutation(X)).components_, PCA().fit(X).components_)


@pytest.mark.parametrize("solver", ["auto", "full", "covariance_eigh"])
@pytest.mark.parametrize("units", [[1, 1, 1, 1], [1e3, 1, 0.1, 1], [1e-4, 1e9, 1, 1e-3]])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_whitening_detects_rank_in_any_units(solver, units, dtype):
    X = table(500, 4) * units
    for extra in (X[:, 0], X[:, 2] + X[:, 3], np.full(500, 0.1), np.zeros(500)):
        scores = PCA(whiten=True, svd_solver=solver).fit_transform(np.c_[X, extra].astype(dtype))
        assert_allclose(scores.std(axis=0, ddof=1), [1, 1, 1, 1, 0], atol=1e-4)


@pytest.mark.parametrize("solver", ["auto", "full", "covariance_eigh"])
def test_units_far_apart_keep_every_component(solver):
    X = table(300, 40) * np.random.default_rng(0).permutation(np.logspace(-6, 16, 40))
    assert_allclose(np.cov(PCA(whiten=True, svd_solver=solver).fit_transform(X).T), np.eye(40), atol=1e-7)


def test_nearly_dependent_columns_keep_their_small_variance():
    X = table(40_000, 4)
    X = np.c_[X, X[:, 0] + 1e-6 * np.random.default_rng(1).normal(size=len(X))]
    assert_allclose(PCA().fit(X).explained_variance_, svd_of(X)[0], rtol=1e-6)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_constant_table_scores_zero(solver):
    for shape in ((200, 5), (5, 200)):
        model = PCA(2, scale=True, whiten=True, svd_solver=solver)
        assert not model.fit_transform(np.full(shape, 0.1)).any()
        assert_array_equal(model.scale_, 1)


def test_a_large_sparse_table_is_solved_exactly():
    X = sparse.random_array((700, 520), density=0.02, rng=0)
    model = PCA(4).fit(X)
    assert_allclose(model.explained_variance_, svd_of(X.toarray())[0][:4])
    assert_allclose(model.transform(X), model.transform(X.toarray()), atol=1e-12)


@pytest.mark.parametrize("scale", [False, True])
def test_parallel_analysis_finds_the_planted_count(scale):
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(size=(300, 3)), 4, axis=1) + random.normal(size=(300, 12))
    assert PCA("parallel", scale=scale).fit(np.c_[X * np.arange(1, 13), np.ones(300)]).n_components_ == 3


def test_rules_for_the_count_work_on_a_wide_table():
    X = table(40, 120)
    assert PCA("parallel", scale=True).fit(X).n_components_ == PCA(0.98).fit(X).n_components_ == 3


def test_partial_fit_equals_one_fit():
    X = table(400, 6) + 1e6
    whole, model = PCA(3, scale=True).fit(X), PCA(3, scale=True).partial_fit(X[:1])
    with pytest.raises(NotFittedError):
        model.transform(X)
    for batch in np.split(X[1:], [1, 50]):
        model = pickle.loads(pickle.dumps(model.partial_fit(batch)))
    for pieced in (model, PCA(3, scale=True).fit(X[:90]).partial_fit(X[90:])):
        assert pieced.n_samples_ == 400
        assert_allclose(pieced.transform(X), whole.transform(X), atol=1e-8)
    with pytest.raises(DataError, match="every batch"):
        PCA().fit(X.T).partial_fit(X.T)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("cell", "words"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e200, "too large")])
def test_bad_cells_are_refused(solver, cell, words):
    for X in (table(100, 6), table(6, 100)):
        X[3, 2] = cell
        with pytest.raises(ValueError, match=words):
            PCA(2, svd_solver=solver).fit(X)


@pytest.mark.parametrize(
    "options",
    [{"n_components": value} for value in (0, 5, 1.0, "all")]
    + [{"rotation": "x"}, {"svd_solver": "x"}, {"scale": "no"}],
)
def test_bad_options_are_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        PCA(**options).fit(table(20, 4))


@pytest.mark.parametrize("shape", [(70_000, 50), (60, 9000)])
def test_the_thread_count_changes_no_bit(shape, monkeypatch):
    X, results = table(*shape), []
    for threads in ("1", "3"):
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        results.append(PCA(3).fit_transform(X))
    assert_array_equal(*results)


@pytest.mark.parametrize("shape", [(150_000, 30), (100, 45_000)])
def test_a_column_major_table_is_not_copied(shape, monkeypatch):
    monkeypatch.setenv("LOADSTONE_THREADS", "2")
    X = np.random.default_rng(0).random(shape[::-1]).T
    PCA(2).fit(X)  # imports and compiles
    tracemalloc.start()
    PCA(2).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_weighted_moments_equal_repeated_rows(form):
    X, weights = table(40_000, 40) + 1e6, np.random.default_rng(0).integers(4, size=40_000)
    weights[:21_000] = 0
    moments = Moments.of(Rows(form(X), weights))
    assert moments.weight == weights.sum()
    assert_allclose(moments.covariance, np.cov(X.T, fweights=weights), atol=1e-8)


def test_blas_gets_its_threads_back():
    def hold(_):
        with one_blas_thread():
            Moments.of(Rows(table(500, 5)))

    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hold, range(40)))
    assert threadpool_info() == before
