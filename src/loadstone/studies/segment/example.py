"""A simulated customer export: four kinds of shopper, with a few gaps and typing errors."""

import numpy as np
import polars as pl

NAME = "simulated_customers"
_ROWS = 1200
_TIERS, _CHANNELS = ("None", "Bronze", "Silver", "Gold"), ("App", "Store", "Web")
_SHARES = (0.34, 0.27, 0.22, 0.17)
# Typical age, income, basket, purchases, days since the last, and share of emails opened.
_TYPICAL = np.array(
    [
        (27, 34_000, 31, 21, 13, 0.62),
        (58, 47_000, 48, 3, 190, 0.12),
        (45, 82_000, 92, 38, 9, 0.48),
        (51, 128_000, 215, 5, 75, 0.24),
    ]
)
_TIER_CHANCES = np.array([(0.2, 0.5, 0.25, 0.05), (0.7, 0.2, 0.1, 0), (0, 0.05, 0.25, 0.7), (0.35, 0.3, 0.25, 0.1)])
_CHANNEL_CHANCES = np.array([(0.7, 0.1, 0.2), (0.05, 0.7, 0.25), (0.3, 0.35, 0.35), (0.1, 0.25, 0.65)])


def table() -> pl.DataFrame:
    random = np.random.default_rng(7)
    kinds = random.choice(len(_SHARES), _ROWS, p=_SHARES)
    age, income, basket, purchases, days, opened = _TYPICAL[kinds].T

    def around(typical: np.ndarray, spread: float) -> np.ndarray:
        return typical * random.lognormal(0, spread, _ROWS)

    def pick(levels: tuple[str, ...], chances: np.ndarray) -> np.ndarray:
        return np.array(levels)[(random.random((_ROWS, 1)) > chances[kinds].cumsum(axis=1)[:, :-1]).sum(axis=1)]

    income, basket = around(income, 0.22).round(-2), around(basket, 0.25).round(2)
    income[random.random(_ROWS) < 0.04] = np.nan
    basket[random.choice(_ROWS, 3, replace=False)] *= 100  # typed in cents
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(1, _ROWS + 1)],
            "age": np.maximum(random.normal(age, 6.5), 18).astype(int),
            "income": pl.Series(income, nan_to_null=True).cast(pl.Int64),
            "avg_transaction_value": basket.round(2),
            "previous_purchases": 1 + random.poisson(around(purchases, 0.22)),
            "days_since_last_purchase": np.ceil(around(days, 0.45)).astype(int),
            "email_open_rate": random.beta(18 * opened, 18 * (1 - opened)).round(2),
            "loyalty_status": pick(_TIERS, _TIER_CHANCES),
            "preferred_channel": pick(_CHANNELS, _CHANNEL_CHANCES),
        }
    )
