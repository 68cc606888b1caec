import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def lines():
    """Simulated order lines of 90 customers."""
    random = np.random.default_rng(0)
    order = random.integers(0, 600, 1000)
    return pd.DataFrame(
        {
            "order_id": order,
            "customer": [f"c{number % 90}" for number in order],
            "date": pd.Timestamp("2026-01-01") + pd.to_timedelta(order // 2, "D"),
            "amount": random.gamma(2, 20, 1000).round(2),
            "channel": np.where(order % 7 < 4, "Web", "Shop"),
        }
    )
