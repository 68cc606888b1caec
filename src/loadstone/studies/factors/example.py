"""A simulated product survey: twenty questions on four factors, answered from 1 to 5."""

import numpy as np
import polars as pl

NAME = "simulated_survey"
_ROWS = 600
_LOADINGS = {
    "economic_value": {
        "fair_price": 0.8,
        "worth_the_money": 0.78,
        "cheap_to_run": 0.66,
        "overpriced": -0.72,
        "holds_value": 0.58,
    },
    "functional_benefits": {
        "works_well": 0.8,
        "easy_to_use": 0.7,
        "saves_time": 0.68,
        "often_fails": -0.62,
        "fits_my_needs": 0.74,
    },
    "credibility": {
        "honest_claims": 0.78,
        "trusted_brand": 0.74,
        "keeps_promises": 0.76,
        "expert_maker": 0.56,
        "good_reviews": 0.6,
    },
    "aesthetics": {
        "looks_good": 0.82,
        "stylish": 0.76,
        "pleasant_feel": 0.6,
        "dated_design": -0.64,
        "nice_colours": 0.62,
    },
}
_FACTOR_CORRELATIONS = [[1, 0.4, 0.3, 0.15], [0.4, 1, 0.35, 0.2], [0.3, 0.35, 1, 0.25], [0.15, 0.2, 0.25, 1]]


def table() -> pl.DataFrame:
    random = np.random.default_rng(3)
    factors = np.linalg.cholesky(_FACTOR_CORRELATIONS) @ random.standard_normal((4, _ROWS))
    columns = [
        pl.Series("respondent_id", [f"R{number:04}" for number in range(1, _ROWS + 1)]),
        pl.Series("age", random.integers(18, 75, _ROWS)),
    ]
    for factor, (theme, items) in zip(factors, _LOADINGS.items(), strict=True):
        for item, loading in items.items():
            opinion = loading * factor + np.sqrt(1 - loading**2) * random.standard_normal(_ROWS)
            answers = pl.Series(
                f"{theme}_{item}", 1 + np.digitize(opinion + random.normal(0, 0.25), [-1.5, -0.7, 0.1, 1])
            )
            columns.append(answers.scatter(np.flatnonzero(random.random(_ROWS) < 0.015), None))
    return pl.DataFrame(columns)
