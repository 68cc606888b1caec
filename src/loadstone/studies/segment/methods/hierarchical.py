"""Segments by cutting a tree of merges."""

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.findings.model import Chart, Section
from loadstone.numerics.hierarchy.build import linkage_matrix
from loadstone.numerics.hierarchy.cut import cut_at_height, cut_tree, has_tied_cut
from loadstone.studies.segment.assignment import Classification
from loadstone.studies.segment.check_types import TIED_HEIGHTS, TREE_RULE
from loadstone.studies.segment.methods.base import ClusteringTask, Evidence, Method, Partitioning, most_clusters
from loadstone.studies.segment.methods.dendrogram import dendrogram, top_of_tree
from loadstone.studies.segment.methods.prototypes import Prototypes
from loadstone.studies.segment.points import Points
from loadstone.studies.segment.segmentation import Segmentation
from loadstone.studies.segment.spec import MOST_SEGMENTS, SegmentOptions

MOST_ROWS = 500_000
_MOST_PROTOTYPES = 40


class HierarchicalMethod(Method):
    stored_form = Prototypes
    most_resampled_rows = 1_500

    def __init__(self, task: ClusteringTask) -> None:
        step("Building the tree")
        super().__init__(task)
        self._rows, self._linkage = task.points.whole.rows, task.options.method
        if len(self._rows) > MOST_ROWS:
            raise DataError(
                f"A tree takes at most {MOST_ROWS:,} rows, and there are {len(self._rows):,}. "
                f"Use {mention('method', 'kmeans')}."
            )
        self._tree = linkage_matrix(self._rows.matrix, self._linkage, self._rows.each_weight())

    def implied_k(self, options: SegmentOptions) -> tuple[int, str] | None:
        if options.height is None:
            return None
        k = int(cut_at_height(self._tree, options.height).max()) + 1
        if not 2 <= k <= MOST_SEGMENTS:
            low, high = self._tree[-min(MOST_SEGMENTS, len(self._tree)), 2], self._tree[-1, 2]
            raise OptionError(
                f"{mention('height', options.height)} gives {count(k, 'segment')}. "
                f"Give one between {low:.4g} and {high:.4g}.",
                "height",
            )
        return k, f"The height that you gave cuts the tree into {k}."

    def sample_labels(self, k: int) -> Array:
        return cut_tree(self._tree, k)[: len(self.sample)]

    def cluster(self, points: Points, ks: list[int], seed: int) -> list[Array]:
        tree, most = (
            linkage_matrix(points.rows.matrix, self._linkage, points.rows.each_weight()),
            most_clusters(points.rows, ks),
        )
        return [cut_tree(tree, min(k, most)) for k in ks]

    def fit(self, k: int) -> Partitioning:
        """A branch may have any shape, so the model holds several centres for each, and not its rows."""
        labels = cut_tree(self._tree, k)
        prototypes = Prototypes.covering(self._rows.matrix, labels, _MOST_PROTOTYPES, self.seed)
        return Partitioning.of(self.task.points, prototypes, lambda points: Classification(labels[: len(points)]))

    def evidence(self, segmentation: Segmentation, partitioning: Partitioning, options: SegmentOptions) -> Evidence:
        checks = []
        if has_tied_cut(self._tree, segmentation.k):
            checks.append(
                TIED_HEIGHTS.warning("The cut falls between merges of equal height, so another cut is just as good.")
            )
        scored = segmentation.classifier.classify(self.task.head).labels
        agreement = percent(float((scored == segmentation.labels[: len(scored)]).mean()))
        text = (
            "New rows go to the nearest of several centres within each segment. That rule agrees with the tree for "
            f"{agreement} of these rows."
        )
        linkage = self._linkage.replace("ward", "Ward")
        cited = " (Ward, 1963)" if self._linkage == "ward" else ""
        return Evidence(
            description=f"by {linkage} linkage{cited} with Euclidean distance, exactly and on all rows.",
            sections=[self._tree_section(segmentation, f"Dendrogram, {linkage} linkage", options.height)],
            checks=[*checks, TREE_RULE.note(text)],
            remedy_for_small_segments=mention("method", "ward") if self._linkage in ("single", "average") else None,
        )

    def _tree_section(self, segmentation: Segmentation, title: str, height: float | None) -> Section:
        tree, k = self._tree, segmentation.k
        leaves = top_of_tree(tree, segmentation.prepared.roles.id is not None)
        rows = np.array([node for node in leaves if node <= len(tree)], np.int64)
        names = dict(zip(rows.tolist(), segmentation.prepared.whole.row_names(rows), strict=True))
        if height is None:
            heights = np.append(0, tree[:, 2])
            height = float(heights[-k : len(heights) + 2 - k].mean())
        caption = (
            "Similar rows join first, on the left. The longer the branches that the dashed line crosses, the "
            "clearer the cut."
        )
        if len(leaves) <= len(tree):
            caption += f" Only the last {len(leaves) - 1} merges are drawn, so a leaf may stand for many rows."
        spec = dendrogram(tree, segmentation.scores.whole.labels, segmentation.names, leaves, names, height)
        return Section("tree", "The tree", [Chart("dendrogram", title, caption, spec, least_width=640)])


METHOD = HierarchicalMethod
