"""Segments by k-means."""

import functools
from functools import partial

import numpy as np

from loadstone.base.words import count
from loadstone.blocks.rows import Array, Rows, stack_rows
from loadstone.findings.model import Chart, Section
from loadstone.numerics.kmeans.lloyd import Clustering, lloyd, nearest_centres
from loadstone.numerics.kmeans.search import KMeansRunner, kmeans
from loadstone.numerics.summaries import group_means
from loadstone.studies.common.check_types import NOT_CONVERGED
from loadstone.studies.segment.assignment import Classification
from loadstone.studies.segment.methods.base import (
    ClusteringTask,
    Evidence,
    Method,
    Partitioning,
    cluster_means,
    most_clusters,
)
from loadstone.studies.segment.methods.kmeans_replay import animation, replay
from loadstone.studies.segment.methods.prototypes import Prototypes
from loadstone.studies.segment.points import Points
from loadstone.studies.segment.report.map import MAP_ROWS, axis_titles
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.spec import SegmentOptions

_BUDGET_EACH = 6e7  # operations. Nine Ks are searched, so each gets less than a lone `KMeans` does
_RESAMPLE_STARTS = 4
_CLEARLY_BETTER = 1.03
_ANIMATED_ROWS = 700


def _nearest(centres: Array, rows: Rows) -> Classification:
    return Classification(nearest_centres(rows, centres))


class KMeansMethod(Method):
    stored_form = Prototypes
    has_one_centre_each = True

    def __init__(self, task: ClusteringTask) -> None:
        super().__init__(task)
        self._sample_run = functools.cache(self._cluster_sample)
        rows, earlier = task.head.rows, task.earlier_labels
        # Centres to start from, by K. The natural groups need not have the lowest inertia: halving a large group
        # along a column of noise can gain more than parting two small groups.
        self._natural_centres: dict[int, Array] = {}
        self._earlier_centres: dict[int, Array] = {}
        if task.natural:
            natural = task.natural.labels
            k, members = int(natural.max()) + 1, np.flatnonzero(natural >= 0)
            self._natural_centres[k] = group_means(rows.matrix[members], natural[members], k, None)
        if earlier is not None and np.bincount(earlier).all():
            k = int(earlier.max()) + 1
            self._earlier_centres[k] = cluster_means(task.points.whole.rows, earlier, k)

    def _cluster_sample(self, k: int) -> Clustering:
        """An earlier model's segments are carried on, unless a fresh search does clearly better."""
        if k in self._natural_centres:
            fresh = lloyd(self.sample.rows, self._natural_centres[k], 300, 0.0)
        else:
            fresh = kmeans(self.sample.rows, k, seed=self.seed, budget=_BUDGET_EACH)
        if k not in self._earlier_centres:
            return fresh
        continued = lloyd(self.sample.rows, self._earlier_centres[k], 300, 0.0)
        return continued if continued.inertia <= _CLEARLY_BETTER * fresh.inertia else fresh

    def sample_labels(self, k: int) -> Array:
        return self._sample_run(k).labels

    def _quick_labels(self, rows: Rows, ks: list[int], seed: int, starts_by_k: dict[int, Array]) -> list[Array]:
        random, most = np.random.default_rng(seed), most_clusters(rows, ks)
        runner, labellings = KMeansRunner(rows.matrix, rows.each_weight()), []
        for k in ks:
            if k in starts_by_k and k <= most:
                starts = [starts_by_k[k]]
            else:
                starts = [runner.seed(min(k, most), random) for _ in range(_RESAMPLE_STARTS)]
            best = min((runner.single_run(start) for start in starts), key=lambda run: run.inertia)
            labellings.append(nearest_centres(rows, best.centres))
        return labellings

    def cluster(self, points: Points, ks: list[int], seed: int) -> list[Array]:
        return self._quick_labels(points.rows, ks, seed, {})

    def resample_labels(self, ks: list[int], rows: Array, counts: Array, seed: int) -> list[Array]:
        drawn = Rows(self.sample.rows.matrix[rows], counts * self.sample.rows.each_weight()[rows])
        return self._quick_labels(drawn, ks, seed, self._natural_centres)

    def fit(self, k: int) -> Partitioning:
        rows = self.task.points.map(lambda points: points.rows)
        run = lloyd(stack_rows(rows.partitions), self._sample_run(k).centres, 300, 0.0)
        return Partitioning(
            classes=rows.map(partial(_nearest, run.centres)),
            masses=run.masses,
            classifier=Prototypes(run.centres, tuple(range(k))),
            converged=run.converged,
        )

    def evidence(self, segmentation: Segmentation, partitioning: Partitioning, options: SegmentOptions) -> Evidence:
        if segmentation.k in self._natural_centres:
            start = "started from the groups that the test found"
        else:
            start = (
                "keeping the best of many runs, with k-means++ starts, swaps of one centre at a time and "
                "Hartigan's transfers"
            )
        moving = NOT_CONVERGED.note("A few rows on the borders were still moving when k-means stopped.", "")
        return Evidence(
            description=f"by k-means with Euclidean distance, {start} (seed {self.seed}).",
            sections=[self._rounds_section(segmentation)],
            checks=[] if partitioning.converged else [moving],
        )

    def _rounds_section(self, segmentation: Segmentation) -> Section:
        prototypes, reduction, projection = segmentation.classifier, segmentation.reduction, segmentation.map
        assert isinstance(prototypes, Prototypes)
        sample = self.task.head.head(MAP_ROWS).rows
        frames = replay(sample, prototypes.points[np.argsort(prototypes.owners)], self.seed)
        caption = (
            "k-means repeats two steps: rows join their nearest centre, and centres move to the middle of their rows."
        )
        if segmentation.prepared.n_rows > _ANIMATED_ROWS:
            caption += f" This run uses {count(len(sample), 'row')}, and a random sample of {_ANIMATED_ROWS} is drawn."
        centres = [
            projection.transform(reduction.inverse_transform(frame.centres) if reduction else frame.centres)
            for frame in frames
        ]
        points = projection.transform(segmentation.matrix[:_ANIMATED_ROWS])
        spec = animation(points, frames, centres, axis_titles(segmentation.recipe, projection))
        chart = Chart("rounds", "One run, round by round", caption, spec, frames=[frame.caption for frame in frames])
        return Section("rounds", "How k-means finds them", [chart])


METHOD = KMeansMethod
