import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose

from loadstone.numerics.learning.boosting import Booster, BoostingSettings


def grown(n_classes, n=300):
    random = np.random.default_rng(n_classes)
    X = random.normal(size=(n, 4))
    signal = X[:, 0] * X[:, 1] + X[:, 2]
    y = np.searchsorted(np.quantile(signal, np.arange(1, n_classes) / n_classes), signal) if n_classes else signal
    X[random.random(n) < 0.2, 2], X[:, 3] = np.nan, 7
    booster = Booster(X, y, n_classes, BoostingSettings(6, 0.1, 12), 0)
    return X, booster, booster.grown()


@pytest.mark.kernel
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_arrays_score_as_lightgbm_does_and_contributions_add_up(n_classes):
    X, booster, trees = grown(n_classes)
    scores = trees.scores(X)
    assert_allclose(scores, booster.scores(X, 12), atol=1e-12)
    contributions = trees.contributions(X, np.array([0, 0, 1, 2]))
    assert np.ptp(scores - contributions.sum(axis=1), axis=0).max() < 1e-9
    assert not contributions[:, 2].any()


def test_a_tree_that_loops_is_refused():
    trees = grown(2)[2]
    nodes = trees.nodes.copy()
    nodes[0, 1] = 0
    with pytest.raises(ValueError, match="malformed"):
        msgspec.structs.replace(trees, nodes=nodes).__post_init__()
