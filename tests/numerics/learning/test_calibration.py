import numpy as np
import pytest
from scipy.special import expit

from loadstone.numerics.learning.calibration import Calibration, PredictionInterval


def test_timid_probabilities_are_stretched_back():
    random = np.random.default_rng(0)
    log_odds = random.normal(-1, 1.5, 20_000)
    y, timid = (random.random(20_000) < expit(log_odds)).astype(int), expit(log_odds / 2 - 0.3)
    stated = np.column_stack([1 - timid, timid])
    assert np.abs(Calibration.fit(stated, y).apply(stated)[:, 1] - expit(log_odds)).max() < 0.02


def test_intervals_widen_where_errors_do_and_cover_new_rows():
    random = np.random.default_rng(0)
    mean = random.uniform(1, 10, (2, 6000))
    y = mean * random.lognormal(0, 0.3, mean.shape)
    low, high = PredictionInterval.fit(mean[0], y[0]).apply(mean[1]).T
    for part in (mean[1] < 4, mean[1] > 7):
        assert ((low <= y[1]) & (y[1] <= high))[part].mean() == pytest.approx(0.9, abs=0.025)
