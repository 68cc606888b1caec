"""A table to predict from."""

import numpy as np
import polars as pl


def campaign(n=400, rate=0.5, noise=3, seed=0):
    """Simulated: the chance of "Yes" rises with a and b, and the other columns are noise."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(n, 2 + noise))
    appeal = values[:, 0] + values[:, 1] + 0.7 * random.normal(size=n)
    frame = pl.DataFrame(values, ["a", "b", *(f"n{i}" for i in range(noise))])
    return frame.with_columns(
        id=pl.format("C{}", pl.int_range(n)), bought=np.where(appeal > np.quantile(appeal, 1 - rate), "Yes", "No")
    )
