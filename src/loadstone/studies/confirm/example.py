"""A simulated questionnaire in three countries. One item is easier to agree with in one of them."""

import numpy as np
import polars as pl

NAME = "simulated_countries_survey"
_SCALES = ("trust", "value", "loyalty")
_MEANS = {"Brazil": (0, 0, 0), "Germany": (-0.3, 0.2, 0), "Japan": (0.1, -0.4, 0.35)}
_LOADINGS = np.array([0.8, 0.75, 0.7, 0.78])
_FACTOR_CORRELATIONS = [[1, 0.4, 0.5], [0.4, 1, 0.45], [0.5, 0.45, 1]]
DEFAULTS = {
    "model": "\n".join(f"{scale} =~ {' + '.join(f'{scale}_{i}' for i in range(1, 5))}" for scale in _SCALES),
    "group": "country",
}


def table() -> pl.DataFrame:
    random, parts = np.random.default_rng(2), []
    for (country, means), n in zip(_MEANS.items(), (360, 320, 300), strict=True):
        factors = means + random.standard_normal((n, 3)) @ np.linalg.cholesky(_FACTOR_CORRELATIONS).T
        opinions = np.kron(factors, _LOADINGS) + np.tile(np.sqrt(1 - _LOADINGS**2), 3) * random.standard_normal((n, 12))
        if country == "Japan":
            opinions[:, 6] += 0.5
        answers = np.clip(np.round(4.2 + 1.2 * opinions), 1, 7).astype(int)
        names = [f"{scale}_{i}" for scale in _SCALES for i in range(1, 5)]
        parts.append(pl.DataFrame(answers, names).select(pl.lit(country).alias("country"), pl.all()))
    return pl.concat(parts).with_row_index("respondent_id", 1)
