import contextlib
import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster, decomposition
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from support import answers

import loadstone as ls


@pytest.fixture(params=["cluster", "threads"])
def scheduler(request):
    import dask

    with (
        dask.config.set(scheduler=request.getfixturevalue("client"))
        if request.param == "cluster"
        else contextlib.nullcontext()
    ):
        yield


def uneven(X):
    """With an empty block, and the columns cut too."""
    return da.from_array(X, chunks=((7, 0, len(X) // 2, len(X) - len(X) // 2 - 7), 3))


@pytest.mark.parametrize("n", [900, 45_000])
def test_kmeans_finds_the_same_clusters(scheduler, n):
    X = make_blobs(n, 5, centers=6, cluster_std=3, random_state=0)[0]
    on_dask, whole = ls.KMeans(6).fit(uneven(X)), ls.KMeans(6).fit(X)
    assert_allclose(on_dask.cluster_centers_, whole.cluster_centers_, rtol=1e-9)
    assert_array_equal(on_dask.labels_.compute(), whole.labels_)
    assert on_dask.score(uneven(X)) == pytest.approx(-whole.inertia_)
    assert_allclose(on_dask.transform(uneven(X)).compute(), whole.transform(X), rtol=1e-8)


def test_kmeans_matches_scikit_learn_and_fills_an_empty_cluster(scheduler):
    X = make_blobs(3000, 4, centers=5, cluster_std=4, random_state=1)[0]
    theirs = cluster.KMeans(5, init=X[:5], n_init=1, tol=0).fit(X)
    assert_allclose(ls.KMeans(5, init=X[:5], tol=0).fit(uneven(X)).cluster_centers_, theirs.cluster_centers_)
    start = np.vstack([X[:4], np.full(4, 1e4)])
    assert_array_equal(
        ls.KMeans(5, init=start).fit_predict(uneven(X)).compute(), ls.KMeans(5, init=start).fit_predict(X)
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_pca_matches_an_exact_svd(scheduler, dtype):
    X = (np.random.default_rng(0).normal(size=(2000, 5)) * [5, 4, 3, 2, 1] + 1e3).astype(dtype)
    on_dask, exact = ls.PCA(3).fit(uneven(X)), decomposition.PCA(3, svd_solver="full").fit(X.astype(float))
    assert_allclose(on_dask.explained_variance_, exact.explained_variance_, rtol=1e-5)
    scores = on_dask.transform(uneven(X))
    assert (isinstance(scores, da.Array), scores.dtype, scores.shape) == (True, dtype, (2000, 3))
    assert_allclose(np.abs(scores.compute()), np.abs(exact.transform(X)), atol=1e-3)
    assert_allclose(on_dask.inverse_transform(scores).compute(), exact.inverse_transform(exact.transform(X)), rtol=1e-5)
    labels = make_pipeline(ls.PCA(2), ls.KMeans(2)).fit_predict(uneven(X))
    assert isinstance(labels, da.Array)


@pytest.mark.parametrize("options", [{}, {"correlation": "polychoric"}, {"missing": "fiml"}, {"missing": "listwise"}])
def test_factors_with_gaps_agree(scheduler, options):
    X = answers(levels=5, gaps=0.05).to_numpy()
    on_dask, whole = ls.FactorAnalysis(2, **options).fit(uneven(X)), ls.FactorAnalysis(2, **options).fit(X)
    assert_allclose(on_dask.loadings_, whole.loadings_, atol=1e-6)
    assert_allclose(on_dask.transform(uneven(X)).compute(), whole.transform(X), atol=1e-5)


@pytest.mark.parametrize("estimator", [ls.KMeans(2), ls.PCA()])
def test_a_gap_is_refused(estimator):
    X = np.random.default_rng(0).normal(size=(100, 4))
    X[90, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        estimator.fit(uneven(X))


@pytest.mark.parametrize("estimator", [ls.KMeans(2), ls.PCA(2), ls.FactorAnalysis(2)])
def test_a_dask_frame_keeps_its_names_and_a_pickle_keeps_no_rows(estimator):
    frame = answers(n=4000).astype("Int64")
    on_dask = dd.from_pandas(frame, 3)
    fitted = pickle.loads(pickled := pickle.dumps(estimator.fit(on_dask)))
    assert len(pickled) < 20_000
    assert_allclose(fitted.transform(on_dask).compute(), fitted.transform(frame), atol=1e-9)
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(on_dask[list(frame.columns[::-1])])
