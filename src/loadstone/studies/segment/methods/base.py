"""What a way to segment must provide: its fitting, its stored form, its scoring of new rows, and its evidence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from loadstone.base.checks import Check
from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array, Rows
from loadstone.findings.model import Section
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.kmeans.search import SEARCH_ROWS
from loadstone.numerics.silhouette import silhouettes
from loadstone.numerics.summaries import group_means
from loadstone.prepare.fit import Geometry
from loadstone.studies.segment.assignment import Classifier
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.spec import SearchOptions, SegmentOptions

_SAMPLE_CELLS = 2_000_000


def first_rows(rows: Rows, n: int) -> Rows:
    """A random sample, since records come shuffled."""
    return Rows(rows.matrix[:n], rows.weights[:n])


def cluster_means(rows: Rows, labels: Array, k: int) -> Array:
    """The weighted mean of each cluster. `labels` may be of the first rows alone."""
    return group_means(rows.matrix[: len(labels)], labels, k, rows.each_weight()[: len(labels)])


@dataclass(frozen=True, kw_only=True)
class ClusteringTask:
    """The rows to cluster, the settings, and labels of the first rows that a method may start from."""

    points: Dataset[Rows]
    options: SearchOptions
    natural_labels: Array | None  # from the test for groups; -1 is in none
    earlier_labels: Array | None  # from the model that is being refitted


@dataclass(frozen=True, kw_only=True)
class Partitioning:
    """A method's clusters of all the rows at one K, before they are numbered."""

    labels: Dataset[Array]
    masses: Array  # the weight of each cluster
    classifier: Classifier
    converged: bool = True
    searched_rows: int | None = None  # the size of the samples searched, if the search was not of all rows

    @classmethod
    def of_whole(
        cls, points: Dataset[Rows], labels: Array, classifier: Classifier, searched_rows: int | None = None
    ) -> "Partitioning":
        """From a label for each row of `points.whole`, of which the sample is the first."""
        return cls(
            labels=points.map(lambda rows: labels[: len(rows)]),
            masses=np.bincount(labels, points.whole.each_weight(), classifier.k),
            classifier=classifier,
            searched_rows=searched_rows,
        )


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A method's own part of the report."""

    description: str  # completes "The rows were clustered ..."
    sections: Sequence[Section] = ()
    checks: Sequence[Check] = ()
    remedy_for_small_segments: str | None = None  # completes "or try ..."


class Method(ABC):
    """A way to segment, set up for one task. Its steps may be called in any order."""

    stored_form: ClassVar[type[Classifier]]
    most_sample_rows: ClassVar[int] = SEARCH_ROWS  # on which Ks are compared
    most_resampled_rows: ClassVar[int] = 2_000

    def __init__(self, task: ClusteringTask) -> None:
        self.task, self.seed = task, task.options.seed
        rows = task.points.sample
        self.sample = first_rows(rows, int(np.clip(_SAMPLE_CELLS // rows.n_columns, 2_000, self.most_sample_rows)))

    @classmethod
    def geometry(cls, options: SearchOptions) -> Geometry:
        """The distance that the columns are prepared for. It raises if the options allow none."""
        return "euclidean"

    def implied_k(self, options: SegmentOptions) -> tuple[int, str] | None:
        """The number of segments if one of the method's own options sets it, and a sentence that says so."""
        return None

    @abstractmethod
    def sample_labels(self, k: int) -> Array:
        """The clusters of `sample`."""

    @abstractmethod
    def resample_labels(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        """At each K, the clusters of a resample that has these rows of `sample` these many times."""

    @abstractmethod
    def fit(self, k: int) -> Partitioning:
        """The clusters of all the rows."""

    @abstractmethod
    def evidence(self, segmentation: Segmentation, partitioning: Partitioning, options: SegmentOptions) -> Evidence: ...

    def silhouettes(self, labellings: list[Array]) -> Array:
        """The silhouette of each row of `sample`, under each labelling."""
        return silhouettes(self.sample.matrix, np.array(labellings), self.sample.each_weight())

    def _resample(self, rows: Array, counts: Array) -> tuple[Rows, int]:
        """The rows drawn, and the most clusters that they allow."""
        drawn = Rows(self.sample.matrix[rows], counts * self.sample.each_weight()[rows])
        return drawn, count_distinct_rows(drawn, 64)
