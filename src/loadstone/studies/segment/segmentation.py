"""Rows in named segments, with their profiles: the training rows, or new ones."""

import functools
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import polars as pl

from loadstone.blocks.dataset import Dataset
from loadstone.blocks.rows import Array
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.common.row_noun import ROWS, RowNoun
from loadstone.studies.segment.assignment import Classifier
from loadstone.studies.segment.profiles import Feature, Profiles
from loadstone.studies.segment.row_scores import RowScores, ScoreTotals, score_totals
from loadstone.tables.table import RowResults


@dataclass(frozen=True, kw_only=True)
class Segmentation:
    prepared: Prepared
    recipe: Recipe
    reduction: Reduction | None  # the components that were clustered, if any
    classifier: Classifier
    matrix: Array  # the first rows of the sample, prepared
    scores: Dataset[RowScores]
    names: list[str]
    notes: tuple[str, ...]
    profiles: Profiles
    is_curved: bool  # no one centre stands for each segment
    map: Reduction  # the two components that the report draws
    noun: RowNoun = ROWS

    @property
    def k(self) -> int:
        return len(self.names)

    @property
    def labels(self) -> Array:
        """The segment of each record of the sample."""
        return self.scores.sample.labels

    @functools.cached_property
    def totals(self) -> ScoreTotals:
        return score_totals(self.prepared.batches, self.scores, self.k)

    def results(self, *more: pl.Series) -> RowResults:
        """The columns to add to the rows. `more` are further ones, for the records of `prepared.whole`."""
        columns = partial(RowScores.columns, names=self.names, notes=self.notes, more=list(more))
        return self.prepared.row_results(self.scores.map(columns))

    def telling_features(self, most: int, without: Collection[str] = ()) -> list[Feature]:
        """The features on which the segments differ most, in the file's order. `without` names columns to skip."""
        features = [feature for feature in self.profiles.features if feature.variable.name not in without]
        between = [round(float(self.profiles.shares @ f.effects**2) * f.coverage, 9) for f in features]
        ranked = sorted(range(len(features)), key=lambda i: (-between[i], features[i].label))
        return [features[i] for i in sorted(ranked[:most])]
