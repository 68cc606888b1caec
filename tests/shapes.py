"""Simulated tables whose groups are not round, or not in numbers. Each comes with its rows' true groups."""

import numpy as np
import polars as pl
from sklearn.datasets import make_moons


def moons(n=600, seed=0):
    points, truth = make_moons(n, noise=0.06, random_state=seed)
    return pl.DataFrame(points, schema=["x", "y"]), truth


def strips(n=600, seed=0):
    """Two long strips side by side, which k-means cuts across."""
    random = np.random.default_rng(seed)
    truth, along = random.integers(2, size=n), random.normal(size=n)
    across = 0.4 * truth + 0.05 * random.normal(size=n)
    return pl.DataFrame({"x": along + across, "y": along - across}), truth


def grid_of_blobs(side, each=60, seed=0):
    truth = np.repeat(np.arange(side * side), each)
    points = np.column_stack(divmod(truth, side)) + 0.1 * np.random.default_rng(seed).normal(size=(len(truth), 2))
    return pl.DataFrame(points, schema=["x", "y"]), truth


def as_answers(is_yes):
    return pl.DataFrame({f"q{j + 1}": np.where(column, "Yes", "No") for j, column in enumerate(is_yes.T)})


def latent_classes(n=900, seed=0):
    """Three kinds of respondent, each of which says yes to its own four of twelve questions."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, n, p=[0.45, 0.35, 0.2])
    return as_answers(random.random((n, 12)) < np.where(np.arange(12) // 4 == truth[:, None], 0.88, 0.12)), truth


def smooth_trait(n=900, seed=0):
    """Twelve yes/no answers that all follow one normal trait."""
    random = np.random.default_rng(seed)
    return as_answers(random.normal(size=(n, 1)) + 0.7 * random.normal(size=(n, 12)) > np.linspace(-0.8, 0.8, 12))


def shuffled(frame, seed=0):
    return frame.select(frame[name].shuffle(seed * 100 + place) for place, name in enumerate(frame.columns))
