import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import cluster
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import expected, frame_of, standardised

from loadstone.base.errors import DataError, OptionError
from loadstone.base.progress import Cancelled, Watcher, watched_by
from loadstone.estimators.agglomerative import AgglomerativeClustering, linkage
from loadstone.numerics.hierarchy import ward
from loadstone.numerics.hierarchy.build import METHODS, linkage_matrix, tree_of_distances
from loadstone.numerics.hierarchy.cut import cut_at_height, cut_tree, has_tied_cut

each_method = pytest.mark.parametrize("method", METHODS)
REDUCE = {"average": np.mean, "complete": np.max, "single": np.min}


def cloud(n, columns, separation=0, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, columns)) + separation * random.normal(size=(5, columns))[random.integers(5, size=n)]


def ratings(n, columns, levels=5):
    return np.random.default_rng(0).integers(1, levels + 1, (n, columns)).astype(float)


def same_partition(a, b):
    return np.array_equal(pd.factorize(np.asarray(a))[0], pd.factorize(np.asarray(b))[0])


def height_between(a, b, method):
    """The definition of each linkage."""
    if method == "ward":
        return np.sqrt(2 * len(a) * len(b) / (len(a) + len(b))) * np.linalg.norm(a.mean(axis=0) - b.mean(axis=0))
    return REDUCE[method](cdist(a, b))


def assert_each_merge_is_a_nearest_pair(X, tree, method):
    members = {row: X[[row]] for row in range(len(X))}
    between = np.full((2 * len(X), 2 * len(X)), np.inf)
    between[: len(X), : len(X)] = cdist(X, X)
    np.fill_diagonal(between, np.inf)
    for node, (a, b, height, size) in enumerate(tree, len(X)):
        a, b = int(a), int(b)
        assert abs(between[a, b] - height) < 1e-9
        assert height < between.min() + 1e-9
        merged = np.vstack([members.pop(a), members.pop(b)])
        assert len(merged) == size
        between[[a, b]] = between[:, [a, b]] = np.inf
        for other, rows in members.items():
            between[node, other] = between[other, node] = height_between(merged, rows, method)
        members[node] = merged


@pytest.fixture
def rounds_on_few_rows(monkeypatch):
    monkeypatch.setattr(ward, "_FEW_CLUSTERS", 8)


@pytest.mark.filterwarnings("ignore:The cut into")
@parametrize_with_checks([AgglomerativeClustering(), AgglomerativeClustering(linkage="average", metric="manhattan")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_method
@pytest.mark.parametrize("name", list(expected("hclust")))
def test_matches_r(name, method):
    case = expected("hclust")[name]
    known = case["ward.D2" if method == "ward" else method]
    tree = linkage(standardised(frame_of(case)), method)
    merge = np.array(known["merge"])
    assert_array_equal(tree[:, :2], np.sort(np.where(merge < 0, -merge - 1, merge + len(tree)), axis=1))
    assert_allclose(tree[:, 2], known["heights"], rtol=1e-9)
    for k, labels in known["labels"].items():
        assert same_partition(cut_tree(tree, int(k)), labels)


@each_method
@pytest.mark.parametrize(
    "X",
    [cloud(2, 1), cloud(33, 2), cloud(2500, 3), cloud(1500, 8, 6), cloud(700, 60), np.arange(1500.0)[:, None] ** 1.7],
    ids=["two rows", "tiny", "structureless", "clustered", "wide", "chained"],
)
def test_matches_scipy(X, method):
    known = hierarchy.linkage(X, method)
    assert_allclose(linkage(X, method), known, rtol=1e-9)
    assert_allclose(linkage(pdist(X), method), known, rtol=1e-9)


@pytest.mark.parametrize("method", ["ward", "single"])
def test_a_table_of_many_branches(method):
    X = cloud(40_000, 1)
    heights = linkage(X, method)[:, 2]
    if method == "ward":
        assert_allclose((heights**2).sum() / 2, X.var() * len(X))
    else:
        assert_allclose(heights, np.sort(np.diff(np.sort(X[:, 0]))))


@pytest.mark.kernel
@each_method
def test_kernels_on_a_small_table(method, rounds_on_few_rows):
    X = cloud(70, 2, 3)
    known = hierarchy.linkage(X, method)
    assert_allclose(linkage_matrix(X, method), known, rtol=1e-9)
    assert_allclose(tree_of_distances(pdist(X), method), known, rtol=1e-9)
    tied = ratings(45, 3, 3)
    assert_each_merge_is_a_nearest_pair(tied, linkage_matrix(tied, method), method)


@each_method
@pytest.mark.parametrize(
    "X", [ratings(130, 4, 3), ratings(100, 2, 9) / 10, np.eye(40)], ids=["whole", "tenths", "all equally far"]
)
def test_every_merge_of_tied_rows_is_a_nearest_pair(X, method, rounds_on_few_rows):
    assert_each_merge_is_a_nearest_pair(X, linkage(X, method), method)
    assert_each_merge_is_a_nearest_pair(X, linkage(pdist(X), method), method)


@each_method
@pytest.mark.parametrize("form", ["rows", "distances", "cityblock"])
def test_row_order_changes_no_cut(method, form):
    def tree_of(X):
        if form == "cityblock" and method != "ward":
            return linkage(X, method, form)
        return linkage(pdist(X) if form == "distances" else X, method)

    X, order = ratings(200, 4), np.random.default_rng(1).permutation(200)
    tree, shuffled = tree_of(X), tree_of(X[order])
    assert_array_equal(tree[:, 2:], shuffled[:, 2:])
    for k in range(1, len(np.unique(X, axis=0)) + 1):
        labels, others = cut_tree(tree, k)[order], cut_tree(shuffled, k)
        assert same_partition(labels, others)
        is_alone = np.bincount(labels)[labels] == 1  # the tree cannot tell two lone siblings apart
        assert_array_equal(labels[~is_alone], others[~is_alone])


@pytest.mark.parametrize("method", ["ward", "single"])
def test_the_same_bits_on_any_thread_count(method, monkeypatch):
    X, trees = ratings(8000, 5, 9), []
    for threads in "125":
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        trees.append(linkage(X, method).tobytes())
    assert len(set(trees)) == 1


@each_method
def test_offsets_and_units_change_nothing(method):
    X = np.round(cloud(600, 3) * 1024) / 1024  # so that the offsets round nothing
    tree = linkage(X, method)
    assert_array_equal(linkage(X + 1e8, method), tree)
    assert_array_equal(linkage((X + 2000).astype(np.float32), method), tree)
    for unit in (2.0**-700, 2.0**700):
        assert_array_equal(linkage(X * unit, method), tree * [1, 1, unit, 1])


@each_method
def test_weights_count_as_repeated_rows(method):
    X, counts = cloud(600, 3), np.random.default_rng(0).integers(1, 4, 600)
    tree, repeated = linkage_matrix(X, method, counts), hierarchy.linkage(X.repeat(counts, axis=0), method)
    assert_allclose(tree[:, 2], repeated[-599:, 2], rtol=1e-9)
    assert same_partition(cut_tree(tree, 7).repeat(counts), cut_tree(repeated, 7))
    assert tree[-1, 3] == 600


@each_method
def test_repeated_rows_cost_little(method):
    tree = linkage(np.ones((1500, 2)), method)
    assert hierarchy.is_valid_linkage(tree)
    assert not tree[:, 2].any()
    assert set(cut_tree(tree, 3)) == {0, 1, 2}
    assert np.count_nonzero(linkage(ratings(100_000, 2), method)[:, 2]) == 24


def test_cuts():
    tree = linkage(cloud(300, 2))
    for k in (1, 2, 17, 300):
        sizes = np.bincount(cut_tree(tree, k))
        assert len(sizes) == k
        assert (np.diff(sizes) <= 0).all()
        assert not has_tied_cut(tree, k)
    for height in (0, tree[250, 2], 3.0, np.inf):
        assert same_partition(cut_at_height(tree, height), hierarchy.fcluster(tree, height, "distance"))
    with pytest.raises(OptionError, match="301 clusters"):
        cut_tree(tree, 301)


def test_a_cut_between_tied_heights_gives_k_clusters_and_a_warning():
    with pytest.warns(UserWarning, match="tied at height 1"):
        model = AgglomerativeClustering(2, linkage="single").fit([[0], [1], [2], [3]])
    assert set(model.labels_) == {0, 1}


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 4},
        {"n_clusters": None, "distance_threshold": 6.0},
        {"linkage": "average", "metric": "cosine"},
        {"linkage": "complete", "metric": "l1"},
        {"linkage": "single", "metric": pairwise_distances},
        {"linkage": "average", "metric": "precomputed"},
        {"n_clusters": 4, "connectivity": lambda X: kneighbors_graph(X, 20)},
    ],
)
def test_attributes_match_scikit_learn(options):
    X = cloud(150, 3, 1)
    X = cdist(X, X) if options.get("metric") == "precomputed" else X
    ours = AgglomerativeClustering(**options).fit(X)
    theirs = cluster.AgglomerativeClustering(compute_distances=True, **options).fit(X)
    assert same_partition(ours.labels_, theirs.labels_)
    assert_array_equal(np.sort(ours.children_), np.sort(theirs.children_))
    assert_allclose(ours.distances_, theirs.distances_, atol=1e-12)
    for name in ("n_clusters_", "n_leaves_", "n_connected_components_", "n_features_in_"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.linkage_matrix_[-1, 3] == 150


@each_method
def test_new_rows_join_the_cluster_that_the_linkage_would(method):
    X, new = cloud(80, 2), cloud(60, 2, seed=1)
    model = AgglomerativeClustering(5, linkage=method).fit(X + 1e8)
    heights = [[height_between(row[None], X[model.labels_ == k], method) for k in range(5)] for row in new]
    assert_array_equal(model.predict(new + 1e8), np.argmin(heights, axis=1))


@pytest.mark.parametrize(("method", "metric"), list(itertools.product(REDUCE, ["cityblock", "seuclidean"])))
def test_new_rows_under_other_metrics(method, metric):
    X, new = cloud(80, 2), cloud(60, 2, seed=1) * [1, 9]
    scale = {"V": X.var(axis=0, ddof=1)} if metric == "seuclidean" else {}

    def distances(rows, others=X):
        return cdist(rows, others, metric, **scale)

    given = AgglomerativeClustering(4, linkage=method, metric="precomputed").fit(squareform(pdist(X, metric)))
    for form in (metric, distances):
        model = AgglomerativeClustering(4, linkage=method, metric=form).fit(X)
        assert_array_equal(model.predict(new), given.predict(distances(new)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: linkage(X, "median"), "method cannot be"),
        (lambda X: linkage(X, "ward", "cosine"), "only with Euclidean"),
        (lambda X: linkage(X * 0, "average", "cosine"), "undefined"),
        (lambda X: linkage(X[:1]), "1 sample"),
        (lambda X: linkage(np.ones(4)), "Condensed"),
        (lambda X: linkage(-np.ones(3)), "Negative"),
        (lambda X: linkage_matrix(X * np.nan, "ward"), "NaN"),
        (lambda X: linkage_matrix(X, "ward", np.arange(10)), "weight above 0"),
        (lambda X: AgglomerativeClustering(11).fit(X), "11 clusters"),
        (lambda X: AgglomerativeClustering(distance_threshold=1).fit(X), "Exactly one"),
        (lambda X: AgglomerativeClustering(linkage="single", metric="precomputed").fit(X), "square"),
        (lambda X: AgglomerativeClustering(linkage="single", metric="cosine").fit(X).predict(X * 0), "undefined"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises((DataError, OptionError), match=message):
        call(cloud(10, 2))


def test_too_little_memory_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**6))
    X = cloud(5000, 2)
    for method, metric in (("average", "euclidean"), ("complete", "euclidean"), ("single", "cosine")):
        with pytest.raises(DataError, match="Use Ward or single"):
            linkage(X, method, metric)
    assert len(linkage(X, "ward")) == len(linkage(X, "single")) == 4999


@each_method
def test_a_run_can_be_cancelled(method):
    watcher = Watcher()
    watcher.cancelled = True
    with watched_by(watcher), pytest.raises(Cancelled):
        linkage(cloud(100, 2), method)
