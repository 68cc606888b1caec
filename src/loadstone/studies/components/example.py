"""A simulated table of countries: ten indicators that follow three themes."""

import numpy as np
import polars as pl

NAME = "simulated_countries"
_ROWS = 140
# Mean, standard deviation, and loadings on wealth, openness and the strength of institutions.
_INDICATORS = {
    "income_per_head": (24_000, 7_000, (0.9, 0.1, 0.2)),
    "life_expectancy": (73, 5, (0.85, 0, 0.2)),
    "years_of_schooling": (10, 2.2, (0.8, 0.1, 0.3)),
    "internet_users": (62, 12, (0.85, 0.25, 0.1)),
    "trade_share": (80, 22, (0.1, 0.9, 0)),
    "foreign_investment": (4.5, 1.4, (0, 0.85, 0.1)),
    "average_tariff": (8, 2.4, (-0.2, -0.8, -0.1)),
    "rule_of_law": (55, 14, (0.25, 0.05, 0.88)),
    "corruption": (48, 15, (-0.2, 0, -0.88)),
    "days_to_start_a_firm": (22, 6, (0, -0.15, -0.8)),
}


def table() -> pl.DataFrame:
    random = np.random.default_rng(5)
    themes = random.standard_normal((_ROWS, 3))
    columns = [pl.Series("country", [f"Country {number:03}" for number in range(1, _ROWS + 1)])]
    for name, (mean, sd, loadings) in _INDICATORS.items():
        score = themes @ loadings + np.sqrt(1 - np.dot(loadings, loadings)) * random.standard_normal(_ROWS)
        values = pl.Series(name, np.maximum(mean + sd * score, 0).round(0 if mean > 1000 else 1))
        columns.append(values.scatter(np.flatnonzero(random.random(_ROWS) < 0.02), None))
    return pl.DataFrame(columns)
