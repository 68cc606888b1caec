"""Assembles the report on an index."""

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.words import count, listing
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.studies.common.data_report import data_section, recipe_sentences
from loadstone.studies.common.loading_charts import scree_plot
from loadstone.studies.common.panels import unit_names
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.index.fit import IndexFit
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.report.checks import dimension_check, index_checks, size_checks
from loadstone.studies.index.report.methods import index_methods, scale_text, weighting_text
from loadstone.studies.index.report.pillars import pillar_sections
from loadstone.studies.index.report.ranking import ranking_digest, ranking_section, uncertainty_section
from loadstone.studies.index.report.trajectories import trajectory_sections
from loadstone.studies.index.report.weights import weights_section


def _headline(ranking: Ranking) -> str:
    latest = ranking.latest
    leaders = unit_names(ranking.prepared.whole, latest[ranking.ranks[latest] == 1])
    when = f" in {ranking.panel.labels[-1]}" if ranking.panel else ""
    return f"{listing(leaders, most=3)} {'leads' if len(leaders) == 1 else 'lead'}{when}, out of {len(latest):,} ranked"


def _lead(fit: IndexFit, typical_range: int) -> str:
    ranking = fit.ranking
    text = (
        f"The index combines {count(len(ranking.indicators), 'indicator')} by {weighting_text(fit)}, "
        f"{scale_text(fit)} where higher is better. "
    )
    if ranking.panel:
        text += "Ranks are within each period. "
    apart = count(typical_range, "place")
    text += f"Under other reasonable choices, a typical unit's best and worst ranks are {apart} apart"
    contenders = ranking.latest[ranking.best[ranking.latest] == 1]
    if len(contenders) > 1:
        text += f", and first place could go to {listing(unit_names(ranking.prepared.whole, contenders), 'or', 5)}"
    return " ".join([f"{text}.", *(check.text for check in size_checks(fit))])


def _data_section(fit: IndexFit) -> Section:
    prepared, model = fit.ranking.prepared, fit.model
    sentences = recipe_sentences(prepared, model.recipe, fit.options, "axes")
    if model.denominators:
        sentences.insert(0, "Indicators with a denominator were divided by it first. The table of weights names them.")
    if model.has_soft_caps:
        sentences.append("A capped value keeps a little of its distance beyond the cap, so that capping makes no ties.")
    return data_section(prepared, model.recipe, sentences)


def _dimensions_section(fit: IndexFit) -> Section:
    check, plot = (
        dimension_check(fit),
        scree_plot(fit.pca.eigenvalues, fit.pca.parallel, fit.model.dimensions, "component"),
    )
    return Section("dimensions", "Is one dimension enough?", [Text(f"{check.text} {check.advice}".strip()), plot])


def index_findings(fit: IndexFit) -> Findings:
    model, ranking, prepared = fit.model, fit.ranking, fit.ranking.prepared
    checks, explained = index_checks(fit), fit.variance_explained()
    typical_range = round(np.median(ranking.worst - ranking.best))
    n_unranked = len(prepared.table) - len(ranking.ranks)
    return Findings(
        study="index",
        title="Index",
        source=prepared.table.origin.name,
        headline=_headline(ranking),
        lead=[_lead(fit, typical_range)],
        highlights=[
            (f"{len(ranking.ranks):,}", "ranked"),
            (f"{n_unranked:,}", "unranked"),
            (percent(explained), "of the variance explained"),
            (figure(typical_range), "places in a typical range"),
        ],
        summary=prepared_summary(
            prepared,
            checks,
            variance_explained=explained,
            components=model.dimensions,
            unranked=n_unranked,
            pulls_against=fit.reversed_indicators() if model.dimensions else fit.outvoted_indicators(),
        ),
        checks=checks,
        sections=[
            ranking_section(ranking),
            *trajectory_sections(ranking),
            *pillar_sections(ranking),
            weights_section(fit),
            uncertainty_section(ranking),
            _dimensions_section(fit),
            Section("checks", "Checks", [CheckList()]),
            _data_section(fit),
            index_methods(fit),
        ],
        digest=ranking_digest(ranking),
    )
