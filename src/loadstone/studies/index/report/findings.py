"""Assembles the report on an index."""

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.version import __version__
from loadstone.base.words import count, listing
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.studies.common.data_report import data_section, recipe_sentences
from loadstone.studies.common.loading_charts import scree_plot
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.index.fit import IndexFit
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.report.checks import dimension_check, index_checks
from loadstone.studies.index.report.ranking import ranking_digest, ranking_section, uncertainty_section
from loadstone.studies.index.report.weights import weights_section


def _weighting_text(dimensions: int) -> str:
    if not dimensions:
        return "equal weights"
    if dimensions == 1:
        return "the first principal component"
    return f"{dimensions} varimax-rotated components, weighted by their variance"


def _headline(ranking: Ranking) -> str:
    leaders = ranking.names(np.flatnonzero(ranking.ranks == 1)[:3])
    return f"{listing(leaders)} {'leads' if len(leaders) == 1 else 'lead'}, out of {len(ranking.ranks):,} ranked"


def _lead(fit: IndexFit, typical_range: int) -> str:
    ranking = fit.ranking
    text = (
        f"The index combines {count(len(ranking.indicators), 'indicator')} by {_weighting_text(fit.model.dimensions)}, "
        "on a scale from 0 to 100 where higher is better. Ranks are less certain than they look: "
        f"a typical unit's best and worst ranks are {count(typical_range, 'place')} apart"
    )
    contenders = ranking.order[ranking.best[ranking.order] == 1][:6]
    if len(contenders) > 1:
        text += f", and first place could go to {listing(ranking.names(contenders), 'or', 5)}"
    return f"{text}."


def _dimensions_section(fit: IndexFit) -> Section:
    check, plot = (
        dimension_check(fit),
        scree_plot(fit.pca.eigenvalues, fit.pca.parallel, fit.model.dimensions, "component"),
    )
    return Section("dimensions", "Is one dimension enough?", [Text(f"{check.text} {check.advice}".strip()), plot])


def _methods_text(fit: IndexFit) -> str:
    return (
        f"We combined {count(len(fit.ranking.indicators), 'indicator')} for {count(len(fit.ranking.ranks), 'unit')} "
        f"by {_weighting_text(fit.model.dimensions)} in loadstone {__version__}, after the preparation described "
        f"above, and rescaled the result to run from 0 to 100. Units with under {percent(fit.options.coverage)} of "
        "the indicators were not ranked. Each range of ranks covers leaving out each indicator, three other "
        "scalings, other weights, and random draws of the missing values."
    )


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
            pulls_against=model.opposed_indicators(),
        ),
        checks=checks,
        sections=[
            ranking_section(ranking),
            weights_section(fit),
            uncertainty_section(ranking),
            _dimensions_section(fit),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, model.recipe, recipe_sentences(prepared, model.recipe, fit.options, "axes")),
            Section("methods", "Methods", [Text(_methods_text(fit))]),
        ],
        digest=ranking_digest(ranking),
    )
