"""Assembles the reports on distances."""

from dataclasses import replace
from typing import Any

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.version import __version__
from loadstone.base.words import count, listing, sentence_case
from loadstone.findings.model import CheckList, Findings, Section
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.data_checks import data_checks, shape_checks
from loadstone.studies.common.data_report import data_section
from loadstone.studies.common.methods_section import methods_section
from loadstone.studies.common.preparation_text import scaling_text
from loadstone.studies.common.references import WORKS
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.distances.arrangement import shown_period
from loadstone.studies.distances.pairs import Distances
from loadstone.studies.distances.report.checks import overlap_checks, pair_checks
from loadstone.studies.distances.report.sections import distance_sections, when

# Each metric's name, and its definition.
_METRICS = {
    "euclidean": ("Euclidean distance", "the root of the sum of squared differences"),
    "kogut-singh": (
        "Kogut and Singh's index",
        "the mean over columns of the squared difference divided by that column's variance, with n − 1",
    ),
    "mahalanobis": (
        "Mahalanobis distance",
        "the root of the squared differences weighted by the inverse of the columns' covariance, with n − 1",
    ),
    "manhattan": ("Manhattan distance", "the sum of absolute differences"),
    "cosine": ("cosine distance", "one minus the cosine of the angle between two rows"),
    "gower": ("Gower's distance", "the mean of each number's difference over its range, and of 1 for each mismatch"),
}
_CITED = {"kogut-singh": " (Kogut & Singh, 1988)", "mahalanobis": " (Mahalanobis, 1936)", "gower": " (Gower, 1971)"}


def _extremes(distances: Distances, period: int) -> list[tuple[str, str, float]]:
    """The two units and the distance of the nearest and of the farthest pair. A tie goes by name."""
    first, _, values = distances.listed
    if distances.panel:
        values = np.where(distances.panel.periods[first] == period, values, np.nan)
    found, rounded = [], values.round(10)
    for end in (np.nanmin(rounded), np.nanmax(rounded)):
        tied = distances.pairs.filter(rounded == end).sort("from", "to")
        found.append((tied["from"][0], tied["to"][0], tied["distance"][0]))
    return found


def _headline(distances: Distances, period: int) -> str:
    near, far = _extremes(distances, period)
    if distances.origin is not None:
        return f"{near[1]} is nearest to {near[0]}{when(distances, period)}, and {far[1]} is farthest"
    return f"{near[0]} and {near[1]} are nearest{when(distances, period)}; {far[0]} and {far[1]} are farthest apart"


def _digest(distances: Distances, period: int) -> list[str]:
    ends = zip(("Nearest", "Farthest"), _extremes(distances, period), strict=True)
    return [f"{word}: {a} and {b}, {figure(value)}" for word, (a, b, value) in ends]


def _figures(distances: Distances) -> dict[str, Any]:
    known = distances.pairs["distance"]
    return {
        "metric": distances.metric.name,
        "origin": distances.origin_name,
        "pairs": len(known),
        "blank_pairs": known.null_count(),
        "median_distance": known.median(),
    }


def _lead(distances: Distances, period: int) -> str:
    (name, definition), (near, far) = _METRICS[distances.metric.name], _extremes(distances, period)
    listed = "each unit's distance from the origin" if distances.origin is not None else "every pair in both directions"
    return (
        f"{sentence_case(name)} is {definition}. Over {count(len(distances.columns), 'column')}, it runs from "
        f"{figure(near[2])} to {figure(far[2])}{when(distances, period)}. The table of pairs lists {listed}"
        f"{', for each period' if distances.panel else ''}."
    )


def _gap_sentence(distances: Distances) -> str:
    if not np.isnan(distances.values).any():
        return "No value was missing."
    is_sum = distances.metric.name in ("euclidean", "manhattan", "mahalanobis")
    return (
        "Missing values were not imputed: a distance uses the columns that both units have"
        f"{', scaled up to all columns' if is_sum else ''}, and is blank if they share under "
        f"{percent(distances.metric.coverage)} of them."
    )


def _methods(distances: Distances, recipe: Recipe, scale: str, sections: list[Section]) -> Section:
    metric, panel = distances.metric.name, distances.panel
    name, definition = _METRICS[metric]
    units = count(distances.names.n_unique(), "unit")
    between = f"among {units}" if distances.origin is None else f"from {distances.origin_name}, among {units},"
    sentences = [
        f"We measured {name}{_CITED.get(metric, '')} {between} on {listing(distances.columns, most=12)}, in loadstone "
        f"{__version__}. It is {definition}.",
        scaling_text(distances.prepared, recipe, scale),
        f"Scales were taken from all {len(panel.labels)} periods together, and units paired within each."
        if panel
        else "",
        _gap_sentence(distances),
    ]
    if metric == "mahalanobis" and np.isnan(distances.values).any():
        sentences.append("The covariance was estimated by expectation-maximisation.")
    if any(section.key == "map" for section in sections):
        sentences.append(
            "The map is by classical multidimensional scaling (Gower, 1966), "
            "and the heat map is ordered by average linkage."
        )
    return methods_section(" ".join(filter(None, sentences)), WORKS)


def distance_findings(distances: Distances, recipe: Recipe, scaling: RecipeOptions) -> Findings:
    prepared, period, figures = distances.prepared, shown_period(distances), _figures(distances)
    is_untreated = not scaling.clip and scaling.log == "none"
    shapes = shape_checks(prepared) if is_untreated else []
    checks = [*pair_checks(distances), *overlap_checks(distances), *shapes, *data_checks(prepared)]
    sections = distance_sections(distances, period)
    treatment = [scaling_text(prepared, recipe, scaling.scale), _gap_sentence(distances)]
    return Findings(
        study="distances",
        title="Distances",
        source=prepared.table.origin.name,
        headline=_headline(distances, period),
        lead=[_lead(distances, period)],
        highlights=[
            (f"{distances.names.n_unique():,}", "units"),
            (f"{figures['pairs']:,}", "pairs listed"),
            (f"{figures['blank_pairs']:,}", "blank"),
            (figure(figures["median_distance"]), "median distance"),
        ],
        summary=prepared_summary(prepared, checks, **figures),
        checks=checks,
        sections=[
            *sections,
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, recipe, list(filter(None, treatment))),
            _methods(distances, recipe, scaling.scale, sections),
        ],
        digest=_digest(distances, period),
    )


def scoring_findings(rows: NewRows, recipe: Recipe, distances: Distances, lacks_origin: bool) -> Findings:
    """The report on the distances among new rows."""
    period = shown_period(distances)
    report = ScoringReport(
        study="distances",
        title="Distances, on saved scales",
        headline=_headline(distances, period),
        lead=_lead(distances, period),
        summary=_figures(distances),
        checks=pair_checks(distances),
        sections=[*distance_sections(distances, period), Section("shifts", "Now and then", [rows.shifts])],
        digest=_digest(distances, period),
    )
    if lacks_origin:
        report = replace(report, lead=f"{report.lead} The model's origin is not among these rows.")
    return rows.findings(report, recipe, f"Scales are the saved model's. {_gap_sentence(distances)}")
