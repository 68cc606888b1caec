import numpy as np
import pytest
from sklearn import metrics

from loadstone.numerics.scoring import scorer


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_match_scikit_learn(classes):
    random = np.random.default_rng(classes)
    truth, weights, means = (
        random.integers(classes, size=200),
        random.integers(1, 4, 200),
        random.multinomial(5, [1 / classes] * classes, 200) / 5,
    )
    called, kind = means.argmax(axis=1), "binary" if classes == 2 else "macro"
    wanted = {
        "auc": metrics.roc_auc_score(
            truth, means[:, 1] if classes == 2 else means, sample_weight=weights, multi_class="ovr"
        ),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called, sample_weight=weights),
        "accuracy": metrics.accuracy_score(truth, called, sample_weight=weights),
        "f1": metrics.f1_score(truth, called, sample_weight=weights, average=kind),
        "rmse": metrics.root_mean_squared_error(truth, means[:, 0], sample_weight=weights),
        "mae": metrics.mean_absolute_error(truth, means[:, 0], sample_weight=weights),
        "r2": metrics.r2_score(truth, means[:, 0], sample_weight=weights),
    }
    assert {name: scorer(name, truth, means, called)(weights) for name in wanted} == pytest.approx(wanted)
