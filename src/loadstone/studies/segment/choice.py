"""Cluster a sample at each K, and choose one."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import count
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.cluster_indices import calinski_harabasz, elbow
from loadstone.numerics.kmeans.lloyd import Clustering, inertia_of
from loadstone.numerics.kmeans.search import count_distinct_rows, kmeans
from loadstone.numerics.silhouette import silhouettes

LARGEST_TRIED = 10
MOST_SEGMENTS = 50
RULES = {"elbow": "the elbow", "silhouette": "the silhouette", "calinski": "Calinski-Harabasz"}


@dataclass(frozen=True)
class Candidate:
    clustering: Clustering
    silhouettes: Array  # one per row
    silhouette: float
    calinski: float


@dataclass(frozen=True)
class Choice:
    k: int
    reason: str  # "given", or the rule that decided
    candidates: dict[int, Candidate]
    picks: dict[str, int]  # by rule
    total: float  # the inertia with no segments
    n_rows: int

    @property
    def chosen(self) -> Candidate:
        return self.candidates[self.k]


def ks_to_try(sample: Rows, asked: int | str) -> list[int]:
    if isinstance(asked, int) and asked > MOST_SEGMENTS and asked <= len(sample):
        raise OptionError(
            f"--k {asked} is more than the {MOST_SEGMENTS} segments that a report can show. Ask for fewer, or "
            "use loadstone.KMeans in Python.",
            "k",
        )
    given = [asked] if isinstance(asked, int) else []
    distinct = count_distinct_rows(sample, max([LARGEST_TRIED, *given]))
    if distinct < 2:
        raise DataError("The rows in use are all alike, so there is nothing to segment. Add columns that vary.")
    if given and given[0] > distinct:
        raise OptionError(
            f"--k {asked} is too many: the analysed columns have only {count(distinct, 'distinct row')}. "
            f"Give --k {min(distinct, MOST_SEGMENTS)} or fewer, or leave it out.",
            "k",
        )
    return sorted({2, *range(2, min(LARGEST_TRIED, distinct, len(sample) // 2) + 1), *given})


def choose(sample: Rows, asked: int | str, seed: int) -> Choice:
    ks = ks_to_try(sample, asked)
    weights = sample.each_weight()
    found = [kmeans(sample, k, seed=seed) for k in ks]
    widths = silhouettes(sample.matrix, np.array([each.labels for each in found]), weights)
    total = inertia_of(sample, np.average(sample.matrix, axis=0, weights=weights)[None])
    candidates = {
        k: Candidate(
            each,
            width,
            float(np.average(width, weights=weights)),
            calinski_harabasz(each.inertia, total, weights.sum(), k),
        )
        for k, each, width in zip(ks, found, widths, strict=True)
    }
    ruled = [k for k in ks if k <= LARGEST_TRIED]
    picks = {
        "elbow": elbow(ruled, [candidates[k].clustering.inertia for k in ruled]),
        "silhouette": max(ruled, key=lambda k: candidates[k].silhouette),
        "calinski": max(ruled, key=lambda k: candidates[k].calinski),
    }
    if isinstance(asked, int):
        return Choice(asked, "given", candidates, picks, total, len(sample))
    if asked == "auto":
        # The other two rules favour 2 on almost any table, so they overrule the elbow only for more than 2.
        asked = "silhouette" if picks["silhouette"] == picks["calinski"] > 2 else "elbow"
    return Choice(picks[asked], asked, candidates, picks, total, len(sample))
