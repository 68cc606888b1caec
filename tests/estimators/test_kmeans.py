import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import expected, frame_of, standardised

from loadstone import DataError, KMeans


def blobs(n, columns=4, k=4, seed=0, separation=4):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, columns)) + separation * random.normal(size=(k, columns))[random.integers(k, size=n)]


# Not the default of 8: two checks fit a table of 4 distinct rows, where 8 clusters are rightly refused.
@parametrize_with_checks([KMeans(3), KMeans(2, init="random", n_init=20)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", list(expected("kmeans")))
def test_defaults_come_within_half_a_percent_of_the_best_known(name):
    case = expected("kmeans")[name]
    X = standardised(frame_of(case))
    for k, best in case["by_k"].items():
        for seed in (None, 1, 2, 3, 4):
            assert KMeans(int(k), random_state=seed).fit(X).inertia_ <= 1.005 * best["inertia"]


def test_iris_reaches_the_optimum_from_any_seed():
    X = standardised(frame_of(expected("kmeans")["iris"]))
    assert {round(KMeans(3, random_state=seed).fit(X).inertia_, 2) for seed in range(30)} == {138.89}


@pytest.mark.parametrize(("n", "columns", "k"), [(70_000, 10, 8), (3000, 50, 21), (999, 1, 3)])
@pytest.mark.parametrize("max_iter", [1, 4, 300])
def test_the_same_start_gives_scikit_learns_result(n, columns, k, max_iter):
    X = blobs(n, columns, k, separation=1)
    weights = np.random.default_rng(1).uniform(0.5, 2, n)
    ours, theirs = (
        kind(k, init=X[:k], n_init=1, max_iter=max_iter).fit(X, sample_weight=weights)
        for kind in (KMeans, cluster.KMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    assert_allclose(ours.inertia_, theirs.inertia_)
    assert ours.n_iter_ == theirs.n_iter_
    assert_allclose(ours.score(X), theirs.score(X))


@pytest.mark.kernel
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_any_fit_is_a_fixed_point_with_no_empty_cluster(seed, dtype):
    random = np.random.default_rng(seed)
    X = random.integers(1, 6, (random.integers(10, 80), random.integers(1, 6))).astype(dtype)
    k = min(int(random.integers(1, 7)), len(np.unique(X, axis=0)))
    settings = [{}, {"n_init": 2, "init": "random"}, {"init": np.full((k, X.shape[1]), 50.0)}, {"n_init": 1}][seed % 4]
    model = KMeans(k, tol=0, **settings).fit(X)
    distances = cdist(X, model.cluster_centers_)
    assert model.cluster_centers_.dtype == dtype
    assert set(model.labels_) == set(range(k))
    assert_allclose(distances[np.arange(len(X)), model.labels_], distances.min(axis=1), atol=1e-5)
    assert_allclose(model.cluster_centers_, [X[model.labels_ == c].mean(axis=0) for c in range(k)], atol=1e-5)
    assert_allclose(model.inertia_, (distances.min(axis=1) ** 2).sum(), rtol=1e-5, atol=1e-8)
    assert_allclose(model.transform(X), distances, atol=1e-5)
    assert_array_equal(model.predict(X), model.labels_)


def test_worked_examples():
    assert KMeans(1).fit([[1, 0.4, 0.25], [0.8, 0.35, 0.4], [1.1, 0.37, 0.27]]).cluster_centers_.round(2).tolist() == [
        [0.97, 0.37, 0.31]
    ]
    assert KMeans(1).fit([[0.35, 0.45]]).transform([[0.52, 0.48]]).item() == pytest.approx(0.173, abs=5e-4)


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 1e8), (np.float64, [1.7e9, 0, 0, 0]), (np.float32, 2000)])
@pytest.mark.parametrize("n", [600, 50_000])
def test_an_offset_changes_nothing(dtype, offset, n):
    X = (np.round(blobs(n) * 256) / 256).astype(dtype)  # exact at either offset
    shifted = X + np.asarray(offset, dtype)
    plain, moved = KMeans(4).fit(X), KMeans(4).fit(shifted)
    assert (plain.labels_ != moved.labels_).mean() <= (1e-4 if dtype == np.float32 else 0)
    assert_array_equal(moved.predict(shifted), moved.labels_)
    assert moved.inertia_ == pytest.approx(plain.inertia_, rel=1e-6)


def test_more_clusters_than_distinct_rows_is_an_error():
    with pytest.raises(DataError, match="only 2 distinct rows"):
        KMeans(3).fit([[0], [-0.0], [0], [1], [1], [1]])


def test_whole_weights_are_repeated_rows_and_zero_is_absence():
    X, weights = blobs(150), np.random.default_rng(0).integers(0, 4, 150)
    X[weights == 0] += 1000
    weighted, repeated = KMeans(4).fit(X, sample_weight=weights), KMeans(4).fit(X.repeat(weights, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.inertia_ == pytest.approx(repeated.inertia_)


@pytest.mark.parametrize("n", [500, 9000, 300_000])
def test_the_thread_count_changes_no_bit(n, monkeypatch):
    X, fits = blobs(n, separation=1), []
    for threads in ("1", "2", "5"):
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        fits.append(pickle.dumps(KMeans(5).fit(X)))
    assert len(set(fits)) == 1


def test_a_tiny_far_cluster_survives_the_sampling_of_a_large_table():
    X = blobs(200_000, k=3, separation=8)
    X[:4] += 3000
    assert sorted(np.bincount(KMeans(4).fit(X).labels_))[0] == 4


@pytest.mark.parametrize("n", [3000, 30_000])
def test_every_one_of_many_groups_gets_a_centre(n):
    random = np.random.default_rng(0)
    grid = 12.0 * np.indices((7, 7)).reshape(2, -1).T
    groups = random.integers(len(grid), size=n)
    X = grid[groups] + random.normal(size=(n, 2))
    for seed in range(3):
        assert adjusted_rand_score(KMeans(len(grid), random_state=seed).fit(X).labels_, groups) > 0.999


def test_a_small_group_between_large_ones_survives_the_sampling():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    X[20::2, 0] += 2000
    X[21::2, 0] -= 2000
    for seed in range(3):
        assert np.bincount(KMeans(3, random_state=seed).fit(X).labels_)[2] == 20


@pytest.mark.parametrize("separation", [0, 1, 4])
@pytest.mark.parametrize(("n", "columns", "k", "dtype"), [(1500, 20, 12, np.float64), (12_000, 6, 5, np.float32)])
def test_the_default_matches_ten_of_scikit_learns_starts(n, columns, k, dtype, separation):
    X = blobs(n, columns, k, separation=separation).astype(dtype)
    model = KMeans(k).fit(X)
    assert model.inertia_ <= 1.001 * cluster.KMeans(k, n_init=10, random_state=0).fit(X).inertia_
    assert model.cluster_centers_.dtype == dtype
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()
    assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.kernel
@pytest.mark.parametrize("k", [1, 3])
def test_the_search_of_a_longer_table_ends_at_weighted_means(k):
    X, weights = blobs(1001, 2, 3, separation=8), np.random.default_rng(0).uniform(0.1, 3, 1001)
    model = KMeans(k, tol=0).fit(X, sample_weight=weights)
    means = [np.average(X[model.labels_ == c], axis=0, weights=weights[model.labels_ == c]) for c in range(k)]
    assert_allclose(model.cluster_centers_, means)


@pytest.mark.parametrize(("scale", "gap"), [(1e-25, 0), (1e25, 0), (1, 1e10)])
def test_groups_that_single_precision_cannot_resolve_are_found(scale, gap):
    groups = np.arange(2000) % 4
    X = np.random.default_rng(0).normal(size=(2000, 1)) + (20 * groups + gap * (groups // 2))[:, None]
    assert adjusted_rand_score(KMeans(4).fit(X * scale).labels_, groups) == 1


def test_a_long_table_with_as_many_distinct_rows_as_clusters_fits_exactly():
    assert KMeans(9).fit(np.random.default_rng(0).integers(3, size=(12_000, 2))).inertia_ == 0


def test_the_form_of_the_input_does_not_matter():
    X = np.maximum(blobs(400), 0).round()
    labels = KMeans(4).fit(X).labels_
    for form in (sparse.csc_array(X), np.asfortranarray(X), X.astype(int), pd.DataFrame(X), X.tolist()):
        assert_array_equal(KMeans(4).fit(form).labels_, labels)
    assert adjusted_rand_score(KMeans(4).fit(X[::-1]).labels_[::-1], labels) == 1


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_a_value_that_cannot_be_squared_is_refused(value):
    X = blobs(1000)
    X[777, 2] = value
    with pytest.raises(ValueError, match=r"NaN|infinity|too large"):
        KMeans(3).fit(X)


def test_distances_that_overflow_or_vanish_are_refused():
    with pytest.raises(DataError, match="Rescale"):
        KMeans(3).fit(blobs(100) * 1e-170)
    with pytest.raises(ValueError, match="random_state"):
        KMeans(3, random_state=-1).fit(blobs(100))


def test_it_works_in_pipelines_and_searches_with_named_columns():
    frame = pd.DataFrame(blobs(120), columns=list("abcd"))
    pipeline = make_pipeline(StandardScaler(), KMeans(2)).set_output(transform="pandas")
    assert list(pipeline.fit_transform(frame)) == ["kmeans0", "kmeans1"]
    assert GridSearchCV(pipeline, {"kmeans__n_clusters": [2, 4]}, cv=2).fit(frame).best_params_ == {
        "kmeans__n_clusters": 4
    }
    with pytest.raises(ValueError, match="feature names"):
        KMeans(2).fit(frame).predict(frame[list("dcba")])
