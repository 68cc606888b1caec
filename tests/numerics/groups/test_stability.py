"""Bootstrap stability."""

import numpy as np
import pytest

from loadstone.numerics.groups.stability import bootstrap_stability


def test_stability_is_the_jaccard_similarity_to_the_best_match():
    labels = np.repeat([0, 1, 2], [2000, 1000, 1000])
    merged = bootstrap_stability([labels], [3], lambda rows, *_: [np.minimum(labels[rows], 1)], 20, 0)[0]
    assert merged == pytest.approx([1, 0.5, 0.5], abs=0.02)
