"""The parts of a report that describe segments, for the training rows and for new ones alike."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.formatting import figure, percent
from loadstone.base.words import count, sentence_case, shortened
from loadstone.blocks.partitions import Partitions
from loadstone.blocks.rows import Array
from loadstone.findings.charts import colour
from loadstone.findings.model import Block, Card, Cards, Chart, ReportTable, Section, Text, Trait, report_table
from loadstone.numerics.summaries import group_means
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.outcome import PerRow
from loadstone.studies.segment import charts
from loadstone.studies.segment.naming import ranked_features
from loadstone.studies.segment.placing import Placed, Totals, results_of, totals_of
from loadstone.studies.segment.profiles import Feature, Profiles

MAP_ROWS = 2_000
_CARD_TRAITS = 6
_CENTRE_ROWS = 50_000
_HEAT_MAP_ROWS = 40
_HOVER_COLUMNS = 12


@dataclass(frozen=True)
class Segmentation:
    """`matrix` and `labels` are those of `prepared.records`."""

    prepared: Prepared
    recipe: Recipe
    matrix: Array
    labels: Array
    parts: Partitions[Placed]
    names: list[str]
    notes: tuple[str, ...]
    profiles: Profiles
    map: Reduction

    @property
    def k(self) -> int:
        return len(self.names)

    @functools.cached_property
    def totals(self) -> Totals:
        return totals_of(self.prepared, self.parts, self.k)

    def results(self, *more: pl.Series) -> PerRow:
        return results_of(self.prepared, self.parts, self.names, self.notes, *more)

    def digest(self) -> list[str]:
        sizes = [f"{size:,}" for size in self.profiles.sizes]
        return [
            f"{i + 1:>2}  {percent(share):>4}  {size:>{max(map(len, sizes))}}  {name}"
            for i, (name, size, share) in enumerate(zip(self.names, sizes, self.profiles.shares, strict=True))
        ]

    def telling_features(self, most: int) -> list[Feature]:
        """Those on which the segments differ most, in the file's order."""
        features = self.profiles.features
        spread = [-round(float(self.profiles.shares @ f.effects**2) * f.coverage, 9) for f in features]
        ranked = sorted(range(len(features)), key=lambda i: (spread[i], features[i].label))
        return [features[i] for i in sorted(ranked[:most])]


def axis_titles(recipe: Recipe, projection: Reduction) -> list[str]:
    """Each axis of the map, with the columns that weigh most on it."""
    places, titles = recipe.places(), []
    for axis, share in enumerate(projection.shares):
        weights = {v.label: (projection.axes[places[v.name], axis] ** 2).sum().round(9) for v in recipe.variables}
        heaviest = [
            label for label in sorted(weights, key=lambda label: (-weights[label], label))[:2] if weights[label]
        ]
        titles.append(f"PC{axis + 1} ({percent(share)}): " + ", ".join(shortened(name, 24) for name in heaviest))
    return titles


def _card(found: Segmentation, segment: int, lines: list[Text]) -> Card:
    size, share = found.profiles.sizes[segment], float(found.profiles.shares[segment])
    traits = [
        Trait(
            sentence_case(feature.label) + "*" * (feature.statistic == "median"),
            feature.show(feature.figures[segment]),
            feature.show(feature.figures[-1]),
            float(np.clip(feature.effects[segment] / 2, -1, 1)),
        )
        for feature in ranked_features(found.profiles, segment)[: _CARD_TRAITS if size else 0]
    ]
    subtitle = f"{count(size, 'row')} · {percent(share)}" + " by weight" * bool(found.prepared.roles.weight)
    action = found.notes[segment] if found.notes else ""
    return Card(str(segment + 1), found.names[segment], subtitle, colour(segment), share, traits, lines, action)


def cards_section(found: Segmentation, lines: list[list[Text]] | None = None) -> Section:
    cards = [_card(found, segment, lines[segment] if lines else []) for segment in range(len(found.names))]
    note = "Each card lists what sets the segment apart, the most distinctive first. Figures are means or shares"
    has_median = any(feature.statistic == "median" for feature in found.profiles.features)
    note += "; * marks a median, used where a few large values would drag the mean." if has_median else "."
    return Section("segments", "The segments", [Cards(cards, "Segment", "All", note)])


def _sizes_table(found: Segmentation) -> ReportTable:
    headings = [("Segment", str), ("Name", str), ("Rows", "{:,}".format), ("Share", percent)]
    rows = zip(range(1, len(found.names) + 1), found.names, found.profiles.sizes, found.profiles.shares, strict=True)
    return report_table("segments", "Sizes of the segments", headings, rows, folded=True)


def _profile_table(found: Segmentation) -> ReportTable:
    rows, shown = [], []
    for feature in found.profiles.features:
        name = feature.variable.name
        if feature.medians is None:
            lines = [(f"share {feature.variable.levels[feature.level or 0]}", feature.means)]
        else:
            unit = " days ago" * (feature.variable.role == "date")
            lines = [("mean" + unit, feature.means), ("median" + unit, feature.medians)]
        rows += [[name, statistic, *values.tolist()] for statistic, values in lines]
        shown += [[name, statistic, *map(feature.show, values)] for statistic, values in lines]
    headings = ["Column", "Figure", *(f"Segment {i + 1}" for i in range(len(found.names))), "All rows"]
    note = "From the values as they came: nothing is capped, and gaps are skipped."
    return ReportTable("profiles", "Full profiles, in original units", headings, rows, shown, note, folded=True)


def differences_section(found: Segmentation, more: Sequence[Block] = ()) -> Section:
    features = found.telling_features(_HEAT_MAP_ROWS)
    caption = "Red is above the overall figure and blue below; the deeper the colour, the larger the difference."
    if len(features) < len(found.profiles.features):
        caption += f" These are the {len(features)} lines that differ most."
    spec = charts.differences(features, found.names)
    heat = Chart("differences", "Each segment beside all rows", caption, spec, least_width=290 + 85 * len(found.names))
    return Section("differences", "How they differ", [heat, _profile_table(found), _sizes_table(found), *more])


def map_section(found: Segmentation) -> Section:
    prepared, shown = found.prepared, slice(MAP_ROWS)
    telling = {feature.variable.name: feature.variable for feature in found.telling_features(4 * _HOVER_COLUMNS)}
    hover = {prepared.roles.id or "Row": prepared.row_names(shown)}
    for variable in list(telling.values())[:_HOVER_COLUMNS]:
        label = variable.label if variable.role == "date" else variable.name
        hover[label] = prepared.first_as_text(variable, MAP_ROWS)
    projection = found.map
    caption = (
        f"Similar rows lie close together. The two axes carry {percent(sum(projection.shares))} of the variation, "
        "so segments that overlap here may differ in other ways. Point at a row for its details, or click a "
        "name to single out its segment."
    )
    if len(found.labels) > MAP_ROWS:
        caption += f" A random sample of {figure(MAP_ROWS)} rows is drawn."
    points = projection.place(found.matrix[shown])
    centres = projection.place(group_means(found.matrix[:_CENTRE_ROWS], found.labels[:_CENTRE_ROWS], found.k, None))
    centres[np.bincount(found.labels[:_CENTRE_ROWS], minlength=found.k) == 0] = np.nan
    spec = charts.segment_map(
        points, found.labels[shown], centres, found.names, axis_titles(found.recipe, projection), hover
    )
    return Section("map", "The map", [Chart("map", "Rows on the first two principal components", caption, spec)])
