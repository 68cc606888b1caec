import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from support import expected, frame_of, standardised

from loadstone import silhouette_samples, silhouette_score
from loadstone.numerics.cluster_indices import calinski_harabasz
from loadstone.numerics.silhouette import silhouettes


@pytest.mark.parametrize("name", list(expected("kmeans")))
@pytest.mark.parametrize("offset", [0, 1e5])
def test_indices_match_r(name, offset):
    case = expected("kmeans")[name]
    X = standardised(frame_of(case)) + offset
    for k, r in case["by_k"].items():
        assert silhouette_score(X, r["labels"]) == pytest.approx(r["silhouette"], abs=1e-9)
        assert_allclose(silhouette_samples(X, r["labels"])[:5], r["silhouette_first5"], atol=1e-9)
        assert calinski_harabasz(r["inertia"], case["total_ss"], len(X), int(k)) == pytest.approx(
            r["calinski_harabasz"]
        )


@pytest.mark.kernel
@pytest.mark.parametrize("seed", range(4))
def test_several_labellings_with_ties_singletons_and_weights(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 3, (45, seed + 1)).astype(float)
    labellings = np.array([np.append(random.permutation(44) % k, k) for k in (1, 2, 7)])
    weights = np.append(random.integers(1, 4, 44), 1)
    for ours, labels in zip(silhouettes(X, labellings, weights.astype(float)), labellings, strict=True):
        theirs = metrics.silhouette_samples(X.repeat(weights, axis=0), labels.repeat(weights))
        assert_allclose(ours.repeat(weights), theirs, atol=1e-12)


def test_scikit_learns_parameters():
    X = np.random.default_rng(0).normal(size=(90, 3)).astype(np.float32)
    labels = np.array(list("abc"))[np.arange(90) % 3]
    assert silhouette_samples(X, labels).dtype == np.float32
    for options in ({"metric": "manhattan"}, {"sample_size": 40, "random_state": 3}):
        assert silhouette_score(X, labels, **options) == pytest.approx(
            metrics.silhouette_score(X, labels, **options), abs=1e-6
        )
    with pytest.raises(ValueError, match="Number of labels is 1"):
        silhouette_score(X, np.zeros(90))


def test_there_is_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(8000, 3))
    silhouette_score(X[:50], X[:50, 0] > 0)
    tracemalloc.start()
    silhouette_score(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 * 8 / 100
