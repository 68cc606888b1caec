"""Hierarchical clustering. Contenders return their merge heights, lowest first."""

from functools import partial

import numpy as np

from benchmarks.case import Case
from benchmarks.inputs import blobs


def _ours(method, values):
    from loadstone.estimators.agglomerative import linkage

    return linkage(values, method)[:, 2]


def _fastcluster(method, values):
    import fastcluster

    return (fastcluster.linkage_vector if method == "ward" else fastcluster.linkage)(values, method)[:, 2]


def _genieclust(values):
    import genieclust

    # With this threshold, Genie is single linkage.
    return np.sort(genieclust.Genie(1, gini_threshold=1.0).fit(values).distances_)


def _cases(method, n_rows, n_columns, peers, target, rtol=1e-9, most_megabytes=None):
    return [
        Case(
            f"trees: {method}, {n_rows:,} x {n_columns}, {kind}",
            partial(blobs, n_rows, n_columns, 8, spread),
            partial(_ours, method),
            peers,
            target,
            partial(np.allclose, rtol=rtol, atol=0),
            most_megabytes,
        )
        for kind, spread in (("distinct groups", 5), ("no groups", 0))
    ]


CASES = [
    *_cases("ward", 20_000, 10, {"fastcluster": partial(_fastcluster, "ward")}, 3),
    # Only memory is judged, since fastcluster's time is quadratic, which means minutes for each run.
    *_cases("ward", 200_000, 6, {}, 0, most_megabytes=1000),
    *_cases("average", 15_000, 10, {"fastcluster": partial(_fastcluster, "average")}, 2),
    *_cases("complete", 15_000, 10, {"fastcluster": partial(_fastcluster, "complete")}, 2),
    # genieclust may round its input to single precision.
    *_cases("single", 100_000, 6, {"genieclust": _genieclust}, 1, rtol=1e-4),
]
