"""Cluster a sample at each K, see how each stands up to resampling and to shuffling, and choose one."""

import functools
from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.cluster_indices import calinski_harabasz, elbow
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.groups.stability import STABLE, bootstrap_stability
from loadstone.studies.segment.drivers import between_shares
from loadstone.studies.segment.methods.base import Method
from loadstone.studies.segment.points import Points
from loadstone.studies.segment.scatter import Scatter
from loadstone.studies.segment.spec import MOST_SEGMENTS
from loadstone.studies.segment.verdict import ShuffledBaseline

LARGEST_TRIED = 10
SHUFFLES = 12
CONVENIENT = (5, 4, 3, 2)
RULES = {"elbow": "the elbow", "silhouette": "the silhouette", "calinski": "Calinski-Harabasz"}
_SHUFFLED_CELLS, _FEWEST_SHUFFLED_ROWS = 200_000, 300


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """The sample's clusters at one K, and their indices."""

    labels: Array
    inertia: float
    silhouettes: Array  # of each row
    silhouette: float
    calinski: float
    stability: Array  # of each cluster


def _total_inertia(sample: Rows) -> float:
    return Scatter.of(sample, np.zeros(len(sample), int), 1).within


class Comparison:
    """One method's cuts of its sample. Each is computed once, however often K is changed."""

    def __init__(self, method: Method) -> None:
        self.method, self.total_inertia = method, _total_inertia(method.sample.rows)
        self.candidates = functools.cache(self._compare)
        self.baseline = functools.cache(self._shuffle)

    def _compare(self, *ks: int) -> dict[int, Candidate]:
        method, sample = self.method, self.method.sample.rows
        step("Comparing numbers of segments")
        labellings, weights = [method.sample_labels(k) for k in ks], sample.each_weight()
        silhouettes = method.silhouettes(labellings)
        step("Resampling to test their stability")
        firsts = [labels[: method.most_resampled_rows] for labels in labellings]
        refit = functools.partial(method.resample_labels, list(ks))
        stabilities = bootstrap_stability(firsts, list(ks), refit, method.n_resamples, method.seed)
        candidates = {}
        for k, labels, widths, stability in zip(ks, labellings, silhouettes, stabilities, strict=True):
            inertia = Scatter.of(sample, labels, k).within
            candidates[k] = Candidate(
                labels=labels,
                inertia=inertia,
                silhouettes=widths,
                silhouette=float(np.average(widths, weights=weights)),
                calinski=calinski_harabasz(inertia, self.total_inertia, weights.sum(), k),
                stability=stability,
            )
        return candidates

    def _shuffle(self, k: int) -> ShuffledBaseline:
        """The rows get the same quick search as their shuffles, so that only the shuffling tells them apart."""
        method = self.method
        n_rows = np.clip(
            _SHUFFLED_CELLS // method.sample.space.recipe.width, _FEWEST_SHUFFLED_ROWS, method.most_resampled_rows
        )
        rows = method.sample.head(int(n_rows))

        def explained(turn: int) -> float:
            points: Points = rows.shuffled(np.random.default_rng([method.seed, turn])) if turn else rows
            if method.has_likelihood:
                return method.likelihood_gain(points, k, method.seed + turn)
            recipe, (labels,) = points.space.recipe, method.cluster(points, [k], method.seed + turn)
            matrix = recipe.matrix(points.records) if points.space.reduction else points.rows.matrix
            return float(np.mean(list(between_shares(recipe, matrix, labels, points.records.weights).values())))

        with one_blas_thread():
            real, *shuffled = parallel_map(explained, range(SHUFFLES + 1))
        return ShuffledBaseline(real, np.array(shuffled), method.has_likelihood)


@dataclass(frozen=True, kw_only=True)
class KChoice:
    """The number of segments, the reason for it, and the candidates that were compared."""

    k: int
    reason: str  # a sentence
    chosen: Candidate  # by the method that is delivered
    candidates: dict[int, Candidate]  # by that method, or else by k-means
    is_by_kmeans: bool  # the candidates are of another method than the one delivered
    picks: dict[str, int]  # by rule
    total_inertia: float  # with no segments
    n_rows: int  # on which the candidates were compared

    @property
    def runners_up(self) -> list[int]:
        """The other Ks most worth a look: stable ones first, then by silhouette."""
        others = {
            k: (bool(c.stability.min() >= STABLE), c.silhouette) for k, c in self.candidates.items() if k != self.k
        }
        return sorted(others, key=others.__getitem__, reverse=True)[:2]


def require_distinct_rows(sample: Rows, wanted: int | None) -> None:
    distinct = count_distinct_rows(sample, max(2, wanted or 0))
    if distinct < 2:
        raise DataError("The rows in use are all alike, so there is nothing to segment. Add columns that vary.")
    if wanted and wanted > min(distinct, MOST_SEGMENTS):
        if wanted > distinct:
            cause = f"the analysed columns have only {count(distinct, 'distinct row')}"
        else:
            cause = f"a report shows at most {MOST_SEGMENTS}"
        raise OptionError(
            f"{mention('k', wanted)} is too many: {cause}. "
            f"Give {mention('k', min(distinct, MOST_SEGMENTS))} or fewer, or leave it out.",
            "k",
        )


def choose_k(
    own: Comparison, charted: Comparison, *, fixed: tuple[int, str] | None, rule: object, groups: int
) -> KChoice:
    """The K that is `fixed` with its reason, or else the pick of one of `RULES`, or else the default.

    `own` is of the method that is delivered, and `charted` of the one that is compared at every K.
    """
    sample = charted.method.sample
    distinct = count_distinct_rows(sample.rows, max(LARGEST_TRIED, groups))
    found, groups = groups, min(groups, distinct, MOST_SEGMENTS)
    ks = {2, *range(2, min(LARGEST_TRIED, distinct, len(sample) // 2) + 1)}
    if own is charted:
        ks |= {fixed[0] if fixed else 2, max(groups, 2)}
    candidates = charted.candidates(*sorted(ks))

    def candidate(k: int) -> Candidate:
        return candidates[k] if own is charted else own.candidates(k)[k]

    def default_k() -> tuple[int, str]:
        if groups > 1:
            return groups, f"The test for groups finds {found}."
        if preferred := own.method.preferred_k():
            return preferred
        for k in (k for k in CONVENIENT if k in candidates and own.method.supports(k)):
            is_whole = np.bincount(own.method.sample_labels(k), minlength=k).all()
            if is_whole and candidate(k).stability.min() >= STABLE and own.baseline(k).is_beaten:
                limit = "up to 5 and within what the BIC supports" if own.method.has_likelihood else "up to 5"
                return k, (
                    f"With no natural groups, {k} is the most, {limit}, at which every segment is stable and the "
                    "cut beats shuffled columns."
                )
        return (
            2,
            "No cut into 2 to 5 segments is both stable and better than in shuffled columns, so this is the simplest.",
        )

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
        k, reason = default_k()
    if (filled := len(np.unique(own.method.sample_labels(k)))) < k:
        raise OptionError(
            f"This method can fill only {count(filled, 'segment')} of {k} with these rows. "
            f"Give a smaller {mention('k')}, or use {mention('method', 'kmeans')}.",
            "k",
        )
    return KChoice(
        k=k,
        reason=reason,
        chosen=candidate(k),
        candidates=candidates,
        is_by_kmeans=own is not charted,
        picks=picks,
        total_inertia=charted.total_inertia,
        n_rows=len(sample),
    )
