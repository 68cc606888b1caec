"""Each record's segment, and what all of them add up to. Both are functions of one part of the rows."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array
from loadstone.prepare.prepared import Prepared, highest_of
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.records import Records
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.outcome import PerRow
from loadstone.studies.segment.unusual import Norms, unusual_rows

LISTED_ROWS = 15
_ON_A_BORDER = 0.1  # firmness


@dataclass(frozen=True)
class Placed:
    labels: Array
    firmness: Array
    reasons: pl.Series  # why a record is unusual, or null
    oddness: Array

    @classmethod
    def of(cls, prepared: Prepared, recipe: Recipe, norms: Norms, located: tuple[Array, Array, Array]) -> "Placed":
        labels, distances, firmness = located
        return cls(labels, firmness, *unusual_rows(prepared, recipe, norms, labels, distances))


class Totals(NamedTuple):
    firmness: Array  # per segment
    on_a_border: Array
    n_unusual: int
    most_unusual: pl.DataFrame


def _totals(k: int, pair: tuple[Prepared, Placed]) -> Totals:
    prepared, placed = pair
    oddness = np.where(placed.reasons.is_null().to_numpy(), np.nan, placed.oddness)
    return Totals(
        np.bincount(placed.labels, placed.firmness, k),
        np.bincount(placed.labels, placed.firmness < _ON_A_BORDER, k),
        placed.reasons.count(),
        prepared.highest(oddness, LISTED_ROWS, segment=placed.labels + 1, reason=placed.reasons),
    )


def _merged(a: Totals, b: Totals) -> Totals:
    unusual = highest_of(LISTED_ROWS, a.most_unusual, b.most_unusual)
    return Totals(a.firmness + b.firmness, a.on_a_border + b.on_a_border, a.n_unusual + b.n_unusual, unusual)


def labelled(prepared: Prepared, parts: Partitions[Placed]) -> Partitions[tuple[Records, Array]]:
    return prepared.partitions.zip(parts).map(lambda pair: (pair[0].records, pair[1].labels))


def totals_of(prepared: Prepared, parts: Partitions[Placed], k: int) -> Totals:
    return prepared.partitions.zip(parts).reduce(partial(_totals, k), _merged)


def _result_columns(names: list[str], notes: tuple[str, ...], more: list[pl.Series], placed: Placed) -> pl.DataFrame:
    columns = [pl.Series("segment", placed.labels + 1, pl.Int64), labels_column(names, placed.labels, "segment_name")]
    columns += [labels_column(list(notes), placed.labels, "segment_note").replace("", None)] if notes else []
    columns += [pl.Series("firmness", placed.firmness.round(3)), placed.reasons.is_not_null().alias("unusual")]
    return pl.DataFrame([*columns, placed.reasons, *more])


def results_of(
    prepared: Prepared, parts: Partitions[Placed], names: list[str], notes: tuple[str, ...], *more: pl.Series
) -> PerRow:
    return prepared.on_their_rows(parts.map(partial(_result_columns, names, notes, list(more))))
