import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from loadstone.numerics.groups.density import density_clusters, density_peaks, intrinsic_dimension


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_dimension_of_a_flat_shape_in_a_larger_space(dimension):
    random = np.random.default_rng(dimension)
    points = random.random((3000, dimension)) @ np.linalg.qr(random.normal(size=(6, dimension)))[0].T
    assert intrinsic_dimension(points) == pytest.approx(dimension, rel=0.15)


def test_rings_are_told_apart():
    points, truth = make_circles(800, noise=0.05, factor=0.4, random_state=0)
    tree = density_peaks(points)
    assert adjusted_rand_score(tree.labels(tree.gaps()), truth) > 0.98


@pytest.mark.parametrize("seed", range(5))
def test_any_cloud_is_cut_into_exactly_k_clusters(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(random.integers(30, 400), random.integers(1, 5))) ** 3
    for k, labels in zip([2, 5, 9], density_clusters(points, [2, 5, 9], seed), strict=True):
        assert np.unique(labels).tolist() == list(range(k))
