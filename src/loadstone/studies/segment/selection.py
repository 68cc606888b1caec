"""Cluster a sample at each K, see how each stands up to resampling, and choose one."""

import functools
from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.cluster_indices import calinski_harabasz, elbow
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.groups.stability import STABLE, bootstrap_stability
from loadstone.studies.segment.methods.base import Method
from loadstone.studies.segment.scatter import Scatter
from loadstone.studies.segment.spec import MOST_SEGMENTS

LARGEST_TRIED = 10
RESAMPLES = 40
CONVENIENT = (5, 4, 3)
RULES = {"elbow": "the elbow", "silhouette": "the silhouette", "calinski": "Calinski-Harabasz"}


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """The sample's clusters at one K, and their indices."""

    labels: Array
    inertia: float
    silhouettes: Array  # of each row
    silhouette: float
    calinski: float
    stability: Array  # of each cluster


@dataclass(frozen=True, kw_only=True)
class KChoice:
    """The number of segments, the reason for it, and the candidates that were compared."""

    k: int
    reason: str  # a sentence
    candidates: dict[int, Candidate]
    picks: dict[str, int]  # by rule
    total_inertia: float  # with no segments
    n_rows: int
    n_resampled: int

    @property
    def runners_up(self) -> list[int]:
        """The other Ks most worth a look: stable ones first, then by silhouette."""
        others = {
            k: (bool(c.stability.min() >= STABLE), c.silhouette) for k, c in self.candidates.items() if k != self.k
        }
        return sorted(others, key=others.__getitem__, reverse=True)[:2]


def _total_inertia(sample: Rows) -> float:
    return Scatter.of(sample, np.zeros(len(sample), int), 1).within


def ks_to_try(sample: Rows, wanted: int | None, groups: int) -> list[int]:
    distinct = count_distinct_rows(sample, max(LARGEST_TRIED, groups, wanted or 0))
    if distinct < 2:
        raise DataError("The rows in use are all alike, so there is nothing to segment. Add columns that vary.")
    if wanted and wanted > min(distinct, MOST_SEGMENTS):
        cause = (
            f"the analysed columns have only {count(distinct, 'distinct row')}"
            if wanted > distinct
            else f"a report shows at most {MOST_SEGMENTS}"
        )
        raise OptionError(
            f"{mention('k', wanted)} is too many: {cause}. "
            f"Give {mention('k', min(distinct, MOST_SEGMENTS))} or fewer, or leave it out.",
            "k",
        )
    usual = range(2, min(LARGEST_TRIED, distinct, len(sample) // 2) + 1)
    return sorted({2, *usual, wanted or 2, min(max(groups, 2), distinct)})


def compare_ks(method: Method, ks: list[int]) -> dict[int, Candidate]:
    sample, weights = method.sample, method.sample.each_weight()
    step("Comparing numbers of segments")
    labellings = [method.sample_labels(k) for k in ks]
    silhouettes = method.silhouettes(labellings)
    step("Resampling to test their stability")
    firsts = [labels[: method.most_resampled_rows] for labels in labellings]
    stabilities = bootstrap_stability(firsts, ks, functools.partial(method.resample_labels, ks), RESAMPLES, method.seed)
    total, candidates = _total_inertia(sample), {}
    for k, labels, widths, stability in zip(ks, labellings, silhouettes, stabilities, strict=True):
        inertia = Scatter.of(sample, labels, k).within
        candidates[k] = Candidate(
            labels=labels,
            inertia=inertia,
            silhouettes=widths,
            silhouette=float(np.average(widths, weights=weights)),
            calinski=calinski_harabasz(inertia, total, weights.sum(), k),
            stability=stability,
        )
    return candidates


def _default_k(candidates: dict[int, Candidate], groups: int) -> tuple[int, str]:
    if groups in candidates:
        return groups, f"The test for groups finds {groups}."
    for k in (*CONVENIENT, 2):
        if k in candidates and candidates[k].stability.min() >= STABLE:
            return k, f"With no natural groups, {k} is the most, up to 5, at which every segment is stable."
    return 2, "No cut into 2 to 5 segments is stable, so this is the simplest."


def choose_k(
    method: Method, candidates: dict[int, Candidate], *, fixed: tuple[int, str] | None, rule: object, groups: int
) -> KChoice:
    """The K that is `fixed` with its reason, or else the pick of one of `RULES`, or else the default."""
    ruled = [k for k in candidates if k <= LARGEST_TRIED]
    picks = {
        "elbow": elbow(ruled, [candidates[k].inertia for k in ruled]),
        "silhouette": max(ruled, key=lambda k: candidates[k].silhouette),
        "calinski": max(ruled, key=lambda k: candidates[k].calinski),
    }
    if fixed:
        k, reason = fixed
    elif isinstance(rule, str) and rule in RULES:
        k, reason = picks[rule], f"You asked to follow {RULES[rule]}."
    else:
        k, reason = _default_k(candidates, groups)
    return KChoice(
        k=k,
        reason=reason,
        candidates=candidates,
        picks=picks,
        total_inertia=_total_inertia(method.sample),
        n_rows=len(method.sample),
        n_resampled=min(len(method.sample), method.most_resampled_rows),
    )
