"""A table to rank."""

import numpy as np
import pandas as pd


def countries(n=40):
    """Simulated: three indicators of one trait."""
    random = np.random.default_rng(0)
    values = random.normal(50, 5, (n, 1)) + random.normal(0, 3, (n, 3))
    return pd.DataFrame(values, columns=["trade", "law", "tax"]).assign(country=[f"C{i}" for i in range(n)])
