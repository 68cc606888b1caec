import datetime
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import expected, frame_of

from loadstone import DataError
from loadstone.estimators.medoids import KMedoids, gower
from loadstone.numerics.medoids import search
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.medoids.search import kmedoids, medoids_of

SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}
MIXED = {
    "spend": [0.0, 10.0, None, 5.0],
    "joined": [datetime.date(2020, 1, day) for day in (1, 5, 3, 2)],
    "plan": ["a", "b", "a", None],
    "member": [True, None, False, False],
    "constant": [7, 7, 7, 7],
    "blank": [None] * 4,
}


def three_groups(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 3)) + 6 * np.eye(3)[np.arange(n) % 3]


def assert_well_formed(found, square, weights):
    to_medoids = square[:, found.indices]
    sizes = np.bincount(found.labels, weights, minlength=len(found.indices))
    assert_array_equal(found.labels, to_medoids.argmin(axis=1))
    assert found.cost == pytest.approx(weights @ to_medoids.min(axis=1))
    assert sizes.min() > 0
    assert (np.diff(sizes) <= 0).all()


@parametrize_with_checks([KMedoids(3, n_init=3), KMedoids(3, metric="gower", n_init=3)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", list(expected("mixed")))
def test_gower_and_pam_match_r(name):
    case = expected("mixed")[name]
    frame = frame_of(case)
    square = gower(frame)
    assert_allclose(square[:10, :10], case["gower"]["first10"], rtol=0, atol=1e-9)
    assert_allclose(square.sum(axis=1) / (len(square) - 1), case["gower"]["row_means"], rtol=0, atol=1e-9)
    for k, best in case["pam"].items():
        costs = [medoids_of(square, int(k), seed=seed).cost for seed in (1, 2)]
        costs.append(KMedoids(int(k), metric="gower").fit(frame).inertia_)
        assert max(costs) <= 1.005 * best["best_known_total_distance"]


@pytest.mark.kernel
@pytest.mark.parametrize("offset", [0.0, 1e8])
@pytest.mark.parametrize("name", SCIPY_NAMES)
def test_distances_match_scipy(name, offset):
    a, b = three_groups(18) + offset, three_groups(37, seed=1) + offset
    assert_allclose(distances(a, b, Metric(name)), cdist(a, b, SCIPY_NAMES[name]), rtol=1e-12, atol=1e-14)


@pytest.mark.kernel
def test_cosine_of_zero_and_parallel_rows():
    X = np.array([[0, 0], [0.1, 0.7], [0.3, 2.1]])
    assert_allclose(distances(X, X, Metric("cosine")), [[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    with pytest.raises(DataError, match="only 2 distinct rows"):
        kmedoids(X, 3, Metric("cosine"))


@pytest.mark.kernel
@pytest.mark.parametrize(
    "make",
    [
        pl.DataFrame,
        pd.DataFrame,
        lambda data: pd.DataFrame(data).convert_dtypes().astype({"plan": "category", "joined": "datetime64[s]"}),
        lambda data: pd.DataFrame(data).convert_dtypes().to_numpy(),
        lambda data: list(zip(*data.values(), strict=True)),
    ],
)
def test_gower_uses_types_and_skips_gaps(make):
    assert_allclose(gower(make(MIXED))[0], [0, 3 / 4, 1.5 / 4, 1.75 / 4])
    assert_allclose(gower(make(MIXED), pl.DataFrame(MIXED)), gower(pd.DataFrame(MIXED)))


@pytest.mark.kernel
def test_rows_with_nothing_in_common():
    X = np.array([[1, np.nan], [np.nan, 2], [np.nan, np.nan]])
    assert_array_equal(gower(X), np.where(np.eye(3), 0, np.nan))
    assert_array_equal(np.sort(KMedoids(3, metric="gower", n_init=1).fit(X).labels_), [0, 1, 2])


def test_durations_and_zoned_times_are_used_by_range():
    waits = pd.to_timedelta([0, 1, 4], unit="h")
    frame = pd.DataFrame({"wait": waits, "at": pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + waits})
    assert_allclose(gower(frame)[0], [0, 0.25, 1])
    assert_allclose(gower(pl.DataFrame({"at": [datetime.time(hour) for hour in (0, 1, 4)]}))[0], [0, 0.25, 1])


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
def test_new_rows_use_the_fitted_ranges_and_levels(make):
    frame, new = make({"x": [0, 1, 2, 10], "plan": list("aaab")}), make({"x": [20], "plan": ["unseen"]})
    model = KMedoids(2, metric="gower").fit(frame)
    assert list(model.cluster_centers_["plan"]) == ["a", "b"]
    assert_allclose(model.transform(new), [[1.45, 1]])
    assert_allclose(gower(frame, new[["plan", "x"]])[:, 0], [1.5, 1.45, 1.4, 1])
    for wrong, problem in [({"x": [1]}, "no column 'plan'"), ({"x": ["1"], "plan": ["a"]}, "held numbers")]:
        with pytest.raises(DataError, match=problem):
            gower(frame, make(wrong))
    with pytest.raises(DataError, match="infinity"):
        gower(make({"x": [1.0, np.inf]}))


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.kernel), *range(1, 12)])
def test_tiny_tables_with_ties_reach_the_optimum(seed):
    random = np.random.default_rng(seed)
    X, weights, k = random.integers(4, size=(12, 2)).astype(float), random.integers(4, size=12), 1 + (seed + 2) % 4
    square = cdist(X, X, "cityblock")
    choices = itertools.combinations(np.flatnonzero(weights), k)
    best = min(weights @ square[:, choice].min(axis=1) for choice in choices)
    for found in (medoids_of(square, k, weights), kmedoids(X, k, Metric("manhattan"), weights)):
        assert found.cost == best
        assert_well_formed(found, square, weights)


def test_outliers_do_not_move_medoids():
    X = three_groups(300)
    wild = np.vstack([X, [[60, 0, 0], [-60, 0, 0]]])
    centres = [np.sort(KMedoids(3).fit(table).cluster_centers_, axis=0) for table in (X, wild)]
    assert_allclose(*centres)


@pytest.mark.kernel
def test_samples_come_close_to_the_exact_search(monkeypatch):
    X, weights = three_groups(90), np.ones(90)
    exact = kmedoids(X, 3, Metric(), starts=2)
    monkeypatch.setattr(search, "EXACT_ROWS", 20)
    monkeypatch.setattr(search, "_SAMPLE_ROWS", 20)
    sampled = kmedoids(X, 3, Metric(), starts=1)
    assert (exact.sample_size, sampled.sample_size) == (None, 20)
    assert sampled.cost <= 1.005 * exact.cost
    assert_well_formed(sampled, cdist(X, X), weights)


def test_a_long_table_warns_and_ignores_threads_and_row_order(monkeypatch):
    X, centres = three_groups(12_000), []
    for threads, table in [("1", X), ("3", X[::-1])]:
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        with pytest.warns(UserWarning, match="samples of 2,000"):
            model = KMedoids(5, n_init=1).fit(table)
        assert_array_equal(model.predict(table), model.labels_)
        centres.append(model.cluster_centers_)
    assert_array_equal(*centres)


def test_repeated_rows_need_no_sample():
    assert KMedoids(3).fit(np.tile(three_groups(30), (400, 1))).sample_size_ is None


@pytest.mark.parametrize("name", SCIPY_NAMES)
def test_precomputed_agrees_with_the_named_metric(name):
    X, new = three_groups(90), three_groups(9, seed=1)
    direct = KMedoids(3, metric=name).fit(X)
    given = KMedoids(3, metric="precomputed").fit(cdist(X, X, SCIPY_NAMES[name]))
    assert set(given.medoid_indices_) == set(direct.medoid_indices_)
    assert given.score(cdist(new, X, SCIPY_NAMES[name])) == pytest.approx(direct.score(new))


@pytest.mark.parametrize(
    ("matrix", "problem"),
    [
        ([[0, 1, 2], [1, 0, 2]], "square"),
        ([[1, 0], [0, 1]], "diagonal"),
        ([[0, 1], [2, 0]], "symmetric"),
        ([[0, -1], [-1, 0]], "Negative"),
        ([[0, 0], [0, 0]], "only 1 distinct row"),
    ],
)
def test_unusable_precomputed_distances_are_refused(matrix, problem):
    with pytest.raises(ValueError, match=problem):
        KMedoids(2, metric="precomputed").fit(matrix)
