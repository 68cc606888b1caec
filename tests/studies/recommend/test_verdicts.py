import numpy as np
import pytest

from loadstone.numerics.completion.fit import Hyperparameters
from loadstone.studies.recommend.evaluation import RatingEvaluation
from loadstone.studies.recommend.report.verdicts import rating_verdict

ONES = np.ones(20)


@pytest.mark.parametrize(
    ("errors", "verdict"),
    [
        (ONES * (1 - 1e-9), "no better than by their mean"),  # a gain that is steady, and too small to show
        (np.r_[np.zeros(18), 2.5, 2.5], "beat the mean, but it could be chance"),
        (ONES / 2, "Personal tastes improve"),
    ],
)
def test_the_verdict_follows_the_size_and_the_certainty_of_the_gain(errors, verdict):
    evaluation = RatingEvaluation(Hyperparameters(1, 1, 1, 1), {"model": errors, "offsets": ONES, "mean": ONES})
    assert verdict in rating_verdict(evaluation)
