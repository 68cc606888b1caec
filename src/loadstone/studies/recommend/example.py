"""Simulated film ratings, driven by two dimensions of taste."""

import numpy as np
import polars as pl

NAME = "simulated_ratings"
_USERS, _PER_GENRE = 500, 20
_GENRES = {"Action": (1, 0.1), "Romance": (-1, -0.1), "Comedy": (-0.1, 0.75), "Drama": (0.1, -0.75)}


def table() -> pl.DataFrame:
    random = np.random.default_rng(4)
    films = [f"{genre} {number}" for genre in _GENRES for number in range(1, _PER_GENRE + 1)]
    styles = np.repeat(list(_GENRES.values()), _PER_GENRE, axis=0) + random.normal(0, 0.2, (len(films), 2))
    liking = (
        3.3
        + random.normal(0, 0.4, (_USERS, 1))
        + random.normal(0, 0.4, len(films))
        + random.normal(0, 0.8, (_USERS, 2)) @ styles.T
    )
    users, rated = np.nonzero(random.random(liking.shape) < 0.25)
    stars = np.clip(np.round(liking[users, rated] + random.normal(0, 0.5, len(users))), 1, 5).astype(int)
    return pl.DataFrame(
        {"user": [f"U{user + 1:03}" for user in users], "film": np.array(films)[rated], "rating": stars}
    )
