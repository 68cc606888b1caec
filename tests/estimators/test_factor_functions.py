import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from support import answers

import loadstone as ls


@pytest.mark.parametrize(("method", "gaps", "levels"), [("pearson", 0, 5), ("pearson", 0.4, 5), ("polychoric", 0, 2)])
def test_parallel_analysis_is_rarely_fooled_by_noise(method, gaps, levels):
    tables = (answers(loading=0, n=300, gaps=gaps, levels=levels, seed=seed) for seed in range(60))
    assert sum(ls.parallel_analysis(table, 100, method=method).n_factors > 0 for table in tables) <= 8


@pytest.mark.parametrize("seed", range(6))
def test_polychoric_is_the_maximum_of_the_likelihood(seed):
    random = np.random.default_rng(seed)
    rho = [-0.95, -0.4, 0, 0.3, 0.8, 0.97][seed]
    latent = random.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 300)
    a, b = (
        np.digitize(column, np.sort(random.normal(0, 0.6, n)))
        for column, n in zip(latent.T, (1 + seed % 3, 4), strict=True)
    )
    counts = pd.crosstab(a, b).to_numpy()
    cuts = [stats.norm.ppf(np.cumsum([0, *counts.sum(axis=axis)]) / 300).clip(-8, 8) for axis in (1, 0)]

    def deviance(r):
        below = stats.multivariate_normal([0, 0], [[1, r], [r, 1]]).cdf(np.stack(np.meshgrid(*cuts, indexing="ij"), -1))
        return -(counts * np.log(np.maximum(np.diff(np.diff(below, axis=0)), 1e-300))).sum()

    best = optimize.minimize_scalar(deviance, bounds=(-0.999, 0.999), options={"xatol": 1e-8}).x
    assert ls.correlation(np.c_[a, b], "polychoric")[0, 1] == pytest.approx(best, abs=1e-5)
