"""The ways to cluster, each behind the same few steps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array, PartitionedRows, Rows
from loadstone.numerics.hierarchy.build import linkage_matrix
from loadstone.numerics.hierarchy.cut import cut_tree
from loadstone.numerics.kmeans.lloyd import Clustering, lloyd, nearest_centres
from loadstone.numerics.kmeans.search import SEARCH_ROWS, SmallTable, count_distinct_rows, kmeans
from loadstone.numerics.medoids.metrics import Metric, MetricName, distances
from loadstone.numerics.medoids.search import kmedoids, medoids_of
from loadstone.numerics.silhouette import silhouettes, silhouettes_of_distances
from loadstone.numerics.summaries import group_means
from loadstone.studies.segment.prototypes import Prototypes

TREES = ("ward", "average", "complete", "single")
MOST_TREE_ROWS = 500_000
_SAMPLE_CELLS = 2_000_000
_BUDGET_EACH = 6e7  # operations. Nine Ks are searched, so each gets less than a lone `KMeans` does
_RESAMPLE_STARTS = 4
_CLEARLY_BETTER = 1.03
_ROWS_PER_PROTOTYPE, _MOST_PROTOTYPES = 5, 40


def first_rows(rows: Rows, n: int) -> Rows:
    """Records come shuffled, so this is a random sample."""
    return Rows(rows.matrix[:n], rows.weights[:n])


def means_of(rows: Rows, labels: Array, k: int) -> Array:
    return group_means(rows.matrix[: len(labels)], labels, k, rows.each_weight()[: len(labels)])


@dataclass(frozen=True)
class Fitted:
    labels: Array
    prototypes: Prototypes
    converged: bool = True
    masses: Array | None = None  # of each cluster, where `labels` may be of the first rows alone


class Method(ABC):
    most_sample_rows = SEARCH_ROWS
    most_resampled_rows = 2_000

    def __init__(self, rows: Rows, seed: int) -> None:
        self.rows, self.seed = rows, seed
        self.sample = first_rows(rows, int(np.clip(_SAMPLE_CELLS // rows.n_columns, 2_000, self.most_sample_rows)))

    @abstractmethod
    def compare(self, ks: list[int]) -> list[Array]:
        """The sample's labels at each K."""

    @abstractmethod
    def refit(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        """The labels of a resample at each K."""

    @abstractmethod
    def finish(self, k: int) -> Fitted:
        """All the rows, at one of the Ks compared."""

    def silhouettes(self, labellings: list[Array]) -> Array:
        return silhouettes(self.sample.matrix, np.array(labellings), self.sample.each_weight())

    def _resample(self, rows: Array, counts: Array) -> tuple[Rows, int]:
        """The rows drawn, and the most clusters that they allow."""
        drawn = Rows(self.sample.matrix[rows], counts * self.sample.each_weight()[rows])
        return drawn, count_distinct_rows(drawn, 64)


class KMeansMethod(Method):
    def __init__(self, rows: Rows, seed: int, everyone: PartitionedRows | None = None) -> None:
        """`everyone` is for when `rows` are only the first of those on a cluster."""
        super().__init__(rows, seed)
        self._everyone = everyone
        self.centres: dict[int, Array] = {}
        self.guides: dict[int, Array] = {}
        self._earlier: dict[int, Array] = {}

    def guide(self, labels: Array) -> None:
        """Start from these groups of the first rows, at their K. Rows labelled -1 are in none.

        The lowest inertia may lie elsewhere: halving a large group along a column of noise can gain
        more than parting two small groups.
        """
        k, rows = int(labels.max()) + 1, np.flatnonzero(labels >= 0)
        self.guides[k] = group_means(self.rows.matrix[rows], labels[rows], k, None)

    def prefer(self, labels: Array) -> None:
        """Carry on from an earlier model's segments, unless a fresh search does clearly better."""
        if np.bincount(labels).all():
            self._earlier[labels.max() + 1] = means_of(self.rows, labels, labels.max() + 1)

    def _run(self, k: int) -> Clustering:
        fresh = (
            lloyd(self.sample, self.guides[k], 300, 0.0)
            if k in self.guides
            else kmeans(self.sample, k, seed=self.seed, budget=_BUDGET_EACH)
        )
        carried = lloyd(self.sample, self._earlier[k], 300, 0.0) if k in self._earlier else fresh
        return carried if carried.inertia <= _CLEARLY_BETTER * fresh.inertia else fresh

    def compare(self, ks: list[int]) -> list[Array]:
        runs = [self._run(k) for k in ks]
        self.centres |= {k: run.centres for k, run in zip(ks, runs, strict=True)}
        return [run.labels for run in runs]

    def refit(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        (drawn, most), random = self._resample(rows, counts), np.random.default_rng(seed)
        table, labellings = SmallTable(drawn.matrix, drawn.weights), []
        for k in ks:
            starts = (
                [self.guides[k]]
                if k in self.guides and k <= most
                else [table.seed(min(k, most), random) for _ in range(_RESAMPLE_STARTS)]
            )
            best = min((table.single_run(start) for start in starts), key=lambda trial: trial.inertia)
            labellings.append(nearest_centres(drawn, best.centres))
        return labellings

    def finish(self, k: int) -> Fitted:
        run = lloyd(self._everyone or self.rows, self.centres[k], 300, 0.0)
        labels = nearest_centres(self.rows, run.centres) if self._everyone else run.labels
        return Fitted(labels, Prototypes(run.centres, tuple(range(k))), run.converged, run.masses)


class TreeMethod(Method):
    most_resampled_rows = 1_500

    def __init__(self, rows: Rows, seed: int, linkage: str) -> None:
        super().__init__(rows, seed)
        if len(rows) > MOST_TREE_ROWS:
            raise DataError(
                f"A tree takes at most {MOST_TREE_ROWS:,} rows, and there are {len(rows):,}. Use --method kmeans."
            )
        self.linkage, self.tree = linkage, linkage_matrix(rows.matrix, linkage, rows.each_weight())

    def compare(self, ks: list[int]) -> list[Array]:
        return [cut_tree(self.tree, k)[: len(self.sample)] for k in ks]

    def refit(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        drawn, most = self._resample(rows, counts)
        tree = linkage_matrix(drawn.matrix, self.linkage, drawn.weights)
        return [cut_tree(tree, min(k, most)) for k in ks]

    def finish(self, k: int) -> Fitted:
        """A branch may have any shape, so each is stood for by several centres and not by its rows."""
        labels, points = cut_tree(self.tree, k), []
        for segment in range(k):
            own = Rows(self.rows.matrix[np.flatnonzero(labels == segment)[:SEARCH_ROWS]])
            number = count_distinct_rows(own, int(np.clip(len(own) // _ROWS_PER_PROTOTYPE, 1, _MOST_PROTOTYPES)))
            points.append(kmeans(own, number, seed=self.seed, starts=1, max_rounds=30).centres)
        owners = tuple(segment for segment, own_points in enumerate(points) for _ in own_points)
        return Fitted(labels, Prototypes(np.concatenate(points), owners))


class MedoidMethod(Method):
    most_sample_rows = 2_000
    most_resampled_rows = 1_000

    def __init__(self, rows: Rows, seed: int, metric: MetricName) -> None:
        super().__init__(rows, seed)
        self.metric, self.sample_size = metric, 0
        self._distances = distances(self.sample.matrix, self.sample.matrix, Metric(metric))
        self._found: dict[int, Array] = {}

    def compare(self, ks: list[int]) -> list[Array]:
        runs = [medoids_of(self._distances, k, self.sample.each_weight(), self.seed) for k in ks]
        self._found |= {k: run.indices for k, run in zip(ks, runs, strict=True)}
        return [run.labels for run in runs]

    def refit(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        drawn, among = self._resample(rows, counts)[0], self._distances[np.ix_(rows, rows)]
        most = int((~np.tril(among == 0, -1).any(axis=1)).sum())
        return [medoids_of(among, min(k, most), drawn.weights, seed, starts=2).labels for k in ks]

    def silhouettes(self, labellings: list[Array]) -> Array:
        return silhouettes_of_distances(self._distances, np.array(labellings), self.sample.each_weight())

    def finish(self, k: int) -> Fitted:
        indices = self._found[k]
        if len(self.sample) < len(self.rows):
            found = kmedoids(self.rows.matrix, k, Metric(self.metric), self.rows.each_weight(), self.seed)
            indices, self.sample_size = found.indices, found.sample_size or 0
        prototypes = Prototypes(self.rows.matrix[indices], tuple(range(k)), self.metric)
        return Fitted(prototypes.locate(self.rows.matrix)[0], prototypes)
