"""`KMeans` and silhouettes."""

import importlib
from functools import partial

import numpy as np

from benchmarks.case import Case
from benchmarks.inputs import blobs

MODULES = {"scikit-learn": "sklearn.cluster", "intelex": "sklearnex.cluster"}


def _start(n_rows, n_columns, k, spread):
    """The table, its first K rows as the start, and the rounds needed, since faiss has no rule for stopping."""
    from loadstone import KMeans

    values = blobs(n_rows, n_columns, k, spread)
    return values, values[:k].copy(), KMeans(k, init=values[:k]).fit(values).n_iter_


def _from_start(module, given):
    values, start, _ = given
    return importlib.import_module(module).KMeans(len(start), init=start, n_init=1).fit(values).inertia_


def _faiss(given):
    import faiss

    values, start, rounds = given
    single = values.astype(np.float32)
    model = faiss.Kmeans(values.shape[1], len(start), niter=rounds, max_points_per_centroid=len(values))
    model.train(single, init_centroids=start.astype(np.float32))
    return model.assign(single)[0].sum(dtype=np.float64)


def _ten_starts(module, values):
    return importlib.import_module(module).KMeans(4, n_init=10, random_state=0).fit(values).inertia_


def _silhouette(module, values):
    return importlib.import_module(module).silhouette_score(values, np.digitize(values[:, 0], [-2, 0, 2]))


CASES = [
    Case(
        f"k-means, {n_rows:,} x {n_columns}, K = {k}, {kind}",
        partial(_start, n_rows, n_columns, k, spread),
        partial(_from_start, "loadstone"),
        {name: partial(_from_start, module) for name, module in MODULES.items()} | {"faiss": _faiss},
        2,
        partial(np.isclose, rtol=1e-3),
    )
    for n_rows, n_columns, k in ((500_000, 10, 8), (100_000, 50, 50), (2_000_000, 4, 5))
    for kind, spread in (("distinct groups", 5), ("overlapping", 1), ("no groups", 0))
] + [
    Case(
        "k-means, 200 x 8, ten starts",
        partial(blobs, 200, 8, 4, 1),
        partial(_ten_starts, "loadstone"),
        {"scikit-learn": partial(_ten_starts, "sklearn.cluster")},
        2,
        partial(np.isclose, rtol=5e-3),
    ),
    Case(
        "silhouette, 20,000 x 10",
        partial(blobs, 20_000, 10, 5, 2),
        partial(_silhouette, "loadstone"),
        {"scikit-learn": partial(_silhouette, "sklearn.metrics")},
        3,
        partial(np.isclose, rtol=1e-9),
    ),
]
