"""Assembles the findings of `factors`."""

from typing import Any

from loadstone.base.checks import Check
from loadstone.base.formatting import percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing
from loadstone.findings.model import Bullets, CheckList, Findings, Section, Text
from loadstone.studies.common.data_report import data_section
from loadstone.studies.common.methods_section import methods_section
from loadstone.studies.common.summary import prepared_summary, summary_of
from loadstone.studies.factors.analysis import ExploratoryAnalysis
from loadstone.studies.factors.fit import FactorFit
from loadstone.studies.factors.model import SCORES_CAUTION
from loadstone.studies.factors.report.across_groups import congruence_check, groups_section
from loadstone.studies.factors.report.checks import factor_checks
from loadstone.studies.factors.report.item_concerns import item_concerns, items_section
from loadstone.studies.factors.report.loadings import factors_section, loadings_section
from loadstone.studies.factors.report.methods import REFERENCES, methods_paragraph
from loadstone.studies.factors.report.number_of_factors import number_section, why_this_number
from loadstone.studies.factors.report.reliability import reliability_section
from loadstone.studies.factors.report.suitability import kmo_word, suitability_section
from loadstone.studies.factors.scales import FactorScale
from loadstone.studies.factors.settings import resolve_method

_WHICH_TOOL = (
    "Factor analysis looks for hidden traits that cause the answers, and uses only what the items share. To compress "
    "measured quantities, or to build an index from them, “loadstone components” is the better tool."
)


def _lead(analysis: ExploratoryAnalysis) -> str:
    if not analysis.k:
        if analysis.number.rule is None or analysis.fits_badly or analysis.number.n_trivial:
            advice = f"To see the strongest pattern all the same, give {mention('factors', 1)}."
            return f"{why_this_number(analysis.number)} {advice}"
        return (
            "The items correlate no more than random answers would, so they do not measure anything in common. "
            "Treat each on its own."
        )
    named = listing(f"“{scale.name}”" for scale in analysis.scales)
    text = f"The answers follow {count(analysis.k, 'underlying factor')}: {named}. "
    subject = "Together they account" if analysis.k > 1 else "It accounts"
    text += f"{subject} for {percent(analysis.explained)} of the variation."
    concerns = [concern.item for concern in item_concerns(analysis)]
    if not concerns:
        return text + " Every item belongs clearly to one factor."
    return text + f" Take a second look at {listing(concerns, most=4)}."


def _data(analysis: ExploratoryAnalysis) -> Section:
    responses = analysis.source.responses
    if responses is None:
        text = (
            f"Read the correlations of {count(len(analysis.source.matrix_rows), 'variable')} from "
            f"{analysis.source.table.origin.name}."
        )
        return Section(
            "data", "What was done to the data", [Bullets([text, "With no rows of answers, there are no scores."])]
        )
    sentences = ["Nothing was capped or transformed."]
    if analysis.k:
        sentences.append(
            "In the rows, F1 is the factor score, with mean 0. F1_mean is the mean of its scale's items after "
            "reversing: in the answers' own units if they share a rating scale, and otherwise of their z-scores. "
            f"Each needs half of its answers. {SCORES_CAUTION}"
        )
    return data_section(responses.prepared, None, sentences)


def _headline(analysis: ExploratoryAnalysis) -> str:
    n_items = len(analysis.source.names)
    if analysis.k:
        return f"{n_items} items measure {count(analysis.k, 'factor')}"
    return f"No common factors {'in' if analysis.number.rule else 'were sought in'} these {n_items} items"


def _summary(fit: FactorFit, checks: list[Check]) -> dict[str, Any]:
    analysis, source = fit.analysis, fit.analysis.source
    figures: dict[str, Any] = {
        "factors": analysis.k,
        "variance_explained": analysis.explained,
        "kmo": analysis.adequacy.kmo,
        "fit": analysis.fit,
        "picks": analysis.number.picks,
        "method": resolve_method(fit.options),
        "correlation": source.correlation,
        "missing": source.missing,
        "rotation": fit.options.rotation,
    }
    if source.responses:
        return prepared_summary(source.responses.prepared, checks, **figures)
    return summary_of(checks, len(source.table), len(source.names), source.names, figures)


def _digest_line(scale: FactorScale) -> str:
    alpha = f", alpha {ratio(scale.reliability.alpha)}" if scale.reliability else ""
    return f"{scale.code:>3}  {scale.name} ({count(len(scale.items), 'item')}{alpha})"


def factor_findings(fit: FactorFit) -> Findings:
    analysis, source, responses = fit.analysis, fit.analysis.source, fit.analysis.source.responses
    checks, lead, sections = factor_checks(fit), [_lead(analysis)], []
    if analysis.k:
        sections += [factors_section(analysis), loadings_section(analysis), items_section(analysis)]
    if responses and responses.groups and fit.congruence:
        check = congruence_check(analysis, responses.groups, fit.congruence)
        checks.insert(0, check)
        if check.status == "passed":
            lead.append(check.text)
        sections.append(groups_section(analysis, responses.groups, fit.congruence))
    sections += [number_section(analysis), suitability_section(analysis, fit.item_summaries)]
    if analysis.k:
        sections.append(reliability_section(analysis, fit.scale_summaries))
    methods = methods_section(methods_paragraph(analysis, fit.options), REFERENCES)
    methods.blocks.append(Text(_WHICH_TOOL, "Factors or components?"))
    sections += [methods, Section("checks", "Checks", [CheckList()]), _data(analysis)]
    return Findings(
        study="factors",
        title="Factor analysis",
        source=source.table.origin.name,
        headline=_headline(analysis),
        lead=lead,
        highlights=[
            (str(analysis.k), "factor" if analysis.k == 1 else "factors"),
            (f"{responses.prepared.n_rows if responses else source.n:,.0f}", "rows"),
            (percent(analysis.explained), "of the variance explained"),
            (ratio(analysis.adequacy.kmo), f"KMO ({kmo_word(analysis.adequacy.kmo)})"),
        ],
        summary=_summary(fit, checks),
        checks=checks,
        sections=sections,
        digest=[*map(_digest_line, analysis.scales), why_this_number(analysis.number)],
    )
