"""`segment`, from a table to its findings."""

import numpy as np

from loadstone.base.figures import fixed, percent
from loadstone.base.progress import step
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array, Rows
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.numerics.kmeans.lloyd import Clustering, inertia_of, lloyd
from loadstone.numerics.kmeans.search import SEARCH_ROWS, by_size
from loadstone.numerics.silhouette import silhouettes
from loadstone.prepare.fit import fit_recipe
from loadstone.studies.account import data_checks, data_section, recipe_sentences
from loadstone.studies.outcome import Outcome
from loadstone.studies.preparation import prepare_training, roles_of
from loadstone.studies.segment import evidence
from loadstone.studies.segment.choice import Choice, choose
from loadstone.studies.segment.describe import (
    MAP_ROWS,
    Segmentation,
    cards_section,
    differences_section,
    map_section,
)
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.naming import name_segments
from loadstone.studies.segment.profiles import profile
from loadstone.studies.segment.projection import fit_projection
from loadstone.studies.segment.replay import replay
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.tables.table import Table

Model = SegmentModel

_SAMPLE_CELLS = 2_000_000


def _first(rows: Rows, n: int) -> Rows:
    """Records come shuffled, so this is a random sample."""
    return Rows(rows.matrix[:n], rows.weights[:n])


def run(table: Table, options: SegmentOptions) -> Outcome:
    step("Preparing the columns")
    roles = roles_of(table, options, "segment|segment_name")
    prepared = prepare_training(table, roles, options, complete_only=options.fill == "drop")
    recipe = fit_recipe(prepared.variables, prepared.records, options)
    rows = Rows(recipe.matrix(prepared.records), prepared.records.weights)

    step("Comparing numbers of segments")
    sample = _first(rows, int(np.clip(_SAMPLE_CELLS // rows.n_columns, MAP_ROWS, SEARCH_ROWS)))
    choice = choose(sample, options.k, options.seed)
    final, widths = choice.chosen.clustering, choice.chosen.silhouettes
    if len(sample) < len(rows):
        step(f"Fitting {choice.k} segments to all rows")
        final = by_size(rows, lloyd(rows, final.centres, 300, 0.0))
        widths = silhouettes(sample.matrix, final.labels[None, : len(sample)], sample.each_weight())[0]

    step("Describing the segments")
    profiles = profile(prepared.variables, prepared.records, recipe, final.labels, choice.k)
    names, projection = name_segments(profiles), fit_projection(sample.matrix)
    found = Segmentation(prepared, recipe, rows.matrix, final.labels, final.centres, names, profiles, projection)
    shares = tuple(profiles.shares.tolist())
    model = SegmentModel(recipe, prepared.roles.id, final.centres, tuple(names), shares, projection)
    return Outcome(_findings(found, rows, choice, final, widths, options), found.results(), model)


def _lead(found: Segmentation, silhouette: float) -> str:
    telling = dict.fromkeys(feature.variable.label for feature in found.telling_features(3))
    return (
        f"The largest, “{found.names[0]}”, holds {percent(found.profiles.shares[0])} of the rows. The segments "
        f"differ most in {listing(telling)}. They are {evidence.separation(silhouette)}."
    )


def _methods(found: Segmentation, choice: Choice, options: SegmentOptions) -> str:
    ks = list(choice.candidates)
    sample = (
        ""
        if choice.n_rows == len(found.labels)
        else (
            f" K was compared on a random sample of {choice.n_rows:,} rows, and the chosen centres were then "
            "refined on all rows."
        )
    )
    return (
        f"{count(len(found.labels), 'row')} were clustered on {count(len(found.prepared.variables), 'column')} by "
        f"k-means with Euclidean distance, prepared as described above. For each K from {ks[0]} to {ks[-1]}, the best "
        f"of many runs was kept ({choice.chosen.clustering.starts} for K = {choice.k}), using k-means++ starts, swaps "
        f"of one centre at a time and Hartigan's transfers, with seed {options.seed}.{sample} The elbow is the K whose "
        "inertia lies farthest below the line from the first K to the last. The names are generated from the "
        "columns on which each segment differs most from all rows."
    )


def _findings(
    found: Segmentation, rows: Rows, choice: Choice, final: Clustering, widths: Array, options: SegmentOptions
) -> Findings:
    prepared = found.prepared
    silhouette = float(np.average(widths, weights=_first(rows, len(widths)).each_weight()))
    middle = np.average(final.centres, axis=0, weights=found.profiles.shares)
    explained = 1 - final.inertia / inertia_of(rows, middle[None])
    checks = [*evidence.segment_checks(found, silhouette, final.converged), *data_checks(prepared)]
    return Findings(
        study="segment",
        title="Segment report",
        source=prepared.table.origin.name,
        headline=f"{choice.k} segments in {count(len(rows), 'row')}",
        lead=[_lead(found, silhouette)],
        highlights=[
            (str(choice.k), "segments"),
            (f"{len(prepared.variables):,}", "columns analysed"),
            (percent(explained), "of the variation explained"),
            (fixed(silhouette), "mean silhouette"),
        ],
        summary=prepared.summary(
            checks,
            segments=choice.k,
            inertia=final.inertia,
            silhouette=silhouette,
            variance_explained=explained,
            picks=choice.picks,
        ),
        checks=checks,
        sections=[
            cards_section(found),
            differences_section(found),
            map_section(found),
            evidence.k_section(choice, found),
            evidence.fit_section(widths, silhouette, choice, found),
            evidence.rounds_section(replay(_first(rows, MAP_ROWS), final.centres, options.seed), found),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, found.recipe, recipe_sentences(prepared, found.recipe, options)),
            Section("methods", "Methods", [Text(_methods(found, choice, options))]),
        ],
        digest=[*found.digest(), evidence.why_this_k(choice)],
    )
