"""Density clustering. The methods differ, so they agree if they find the same planted groups."""

from functools import partial

from sklearn.metrics import adjusted_rand_score

from benchmarks.case import Case
from benchmarks.inputs import blobs

GROUPS = 6


def _ours(values):
    from loadstone.numerics.groups.density import density_clusters

    return density_clusters(values, [GROUPS], 0)[0]


def _fast_hdbscan(values):
    import fast_hdbscan

    return fast_hdbscan.HDBSCAN(min_cluster_size=len(values) // 50, min_samples=10).fit_predict(values)


def _genieclust(values):
    import genieclust

    return genieclust.Genie(GROUPS).fit_predict(values)


CASES = [
    Case(
        f"density: {n_rows:,} x {n_columns}",
        partial(blobs, n_rows, n_columns, GROUPS, 20),
        _ours,
        {"fast_hdbscan": _fast_hdbscan, "genieclust": _genieclust},
        2,
        lambda ours, theirs: adjusted_rand_score(ours, theirs) > 0.95,
    )
    for n_rows, n_columns in ((5_000, 2), (5_000, 10), (100_000, 2), (100_000, 6))
]
