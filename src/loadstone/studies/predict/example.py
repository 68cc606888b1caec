"""A simulated campaign whose true rule is known, so that the best possible error is known too."""

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.scoring import scorer
from loadstone.tables.table import Table

NAME = "simulated_campaign"
TARGET, AXES = "responded", ("age", "engagement")
_ROWS, _BLANK = 1200, 60
_SHARPNESS = 0.25


def boundary(age: Array) -> Array:
    """The engagement above which a customer of this age is more likely to respond than not."""
    return 52 + 14 * np.sin((age - 20) / 8)


def _draw(n: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Ages, engagements, and the true probability of a response."""
    age, engagement = random.uniform(20, 75, n).round(1), random.uniform(10, 90, n).round(1)
    return age, engagement, 1 / (1 + np.exp(-_SHARPNESS * (engagement - boundary(age))))


def bayes_score(name: str) -> float:
    """What the true rule itself scores, which no model can beat."""
    random = np.random.default_rng(0)
    y_proba = _draw(100_000, random)[2]
    y_true, y_pred = (random.random(len(y_proba)) < y_proba).astype(np.intp), (y_proba > 0.5).astype(np.intp)
    return scorer(name, y_true, np.column_stack([1 - y_proba, y_proba]), y_pred)(None)


def table() -> pl.DataFrame:
    random = np.random.default_rng(11)
    age, engagement, y_proba = _draw(_ROWS, random)
    responded = pl.Series(np.where(random.random(_ROWS) < y_proba, "yes", "no"))
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(1, _ROWS + 1)],
            "age": age,
            "engagement": engagement,
            "distance_to_store": random.lognormal(1.5, 0.6, _ROWS).round(1),
            "months_as_customer": random.integers(1, 120, _ROWS),
            "channel": random.choice(["App", "Store", "Web"], _ROWS),
            TARGET: responded.scatter(range(_ROWS - _BLANK, _ROWS), None),
        }
    )


def is_example(given: Table) -> bool:
    return (
        given.origin.name == f"{NAME}.csv"
        and all(name in given.columns for name in AXES)
        and given.data.select(AXES).equals(table().select(AXES))
    )
