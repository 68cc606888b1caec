"""The part of the report on the data's suitability and the model's fit."""

from typing import Any

import numpy as np

from loadstone.base.formatting import figure, fine_ratio, fixed, p_value, percent, ratio
from loadstone.findings.model import ReportTable, Section, report_table
from loadstone.numerics.factors.fit import residuals
from loadstone.numerics.summaries import Summary
from loadstone.studies.common.loading_charts import MOST_CORRELATED, correlation_blocks, strongest_rows
from loadstone.studies.factors.analysis import ExploratoryAnalysis

_RESIDUALS_SHOWN = 10
_DESCRIPTIVES = (
    ("Answers", "count", figure),
    ("Mean", "mean", fixed),
    ("SD", "sd", fixed),
    ("Lowest", "low", figure),
    ("Highest", "high", figure),
    ("Skewness", "skewness", fixed),
)


def kmo_word(kmo: float) -> str:
    bands = ((0.9, "excellent"), (0.8, "good"), (0.7, "fair"), (0.6, "mediocre"), (0.5, "poor"))
    return next((word for floor, word in bands if kmo >= floor), "unacceptable")


def _statistics(analysis: ExploratoryAnalysis) -> ReportTable:
    adequacy, fit, source = analysis.adequacy, analysis.fit, analysis.source
    first_share = analysis.first_component_share
    model_test = f"{fit['df']:,} df"
    if np.isfinite(fit["p"]):
        model_test += f", {p_value(fit['p'])}; large samples reject almost any model"
    lines = [
        (
            "KMO",
            adequacy.kmo,
            ratio(adequacy.kmo),
            f"{kmo_word(adequacy.kmo).capitalize()}; .60 or more is usually asked for",
        ),
        (
            "Bartlett's chi-square",
            adequacy.bartlett_chi_square,
            fixed(adequacy.bartlett_chi_square, 1),
            f"{adequacy.bartlett_df:,} df, {p_value(adequacy.bartlett_p)}; a small p means that the items correlate",
        ),
        (
            "Variance on a single factor",
            first_share,
            percent(first_share),
            "The first unrotated component; over 50% hints at common method bias",
        ),
        (
            "Model chi-square",
            fit["chi_square"],
            fixed(fit["chi_square"], 1),
            model_test,
        ),
        (
            "RMSEA",
            fit["rmsea"],
            fine_ratio(fit["rmsea"]),
            f"90% interval {fine_ratio(fit['rmsea_low'])} to {fine_ratio(fit['rmsea_high'])}; under .05 is close, "
            "over .08 poor",
        ),
        ("TLI", fit["tli"], fine_ratio(fit["tli"]), "Over .95 is good, under .90 poor"),
        ("BIC", fit["bic"], fixed(fit["bic"], 1), "Lower is better, among models of the same items"),
        ("RMSR", fit["rmsr"], fine_ratio(fit["rmsr"]), "The typical correlation left unexplained; under .05 is good"),
    ]
    note = ""
    if source.correlation == "polychoric":
        note = (
            "KMO and Bartlett's test use Pearson correlations, which they assume. With polychoric ones, the model's "
            "chi-square and the indices built on it overstate misfit."
        )
        if np.isfinite(analysis.pearson_fit["tli"]):
            note += (
                " On Pearson correlations, the same number of factors gives RMSEA "
                f"{fine_ratio(analysis.pearson_fit['rmsea'])} and TLI {fine_ratio(analysis.pearson_fit['tli'])}."
            )
    rows = [[name, float(value), meaning] for name, value, _, meaning in lines]
    shown = [
        [name, text, meaning if np.isfinite(value) else "Not defined for this solution"]
        for name, value, text, meaning in lines
    ]
    return ReportTable("fit", "Suitability and fit", ["Statistic", "Value", "How to read it"], rows, shown, note)  # type: ignore[arg-type]


def _residuals_table(analysis: ExploratoryAnalysis) -> ReportTable:
    matrix, names = analysis.source.matrix, analysis.source.titles
    residual = residuals(matrix, analysis.solution.extraction.loadings)
    first, second = np.triu_indices(len(names), 1)
    largest = np.argsort(-np.abs(residual[first, second]).round(9), kind="stable")[:_RESIDUALS_SHOWN]
    rows = (
        (names[i], names[j], matrix[i, j], residual[i, j]) for i, j in zip(first[largest], second[largest], strict=True)
    )
    note = (
        f"{percent((np.abs(residual[first, second]) > 0.05).mean())} of all residuals exceed .05. A large one often "
        "marks two items with similar wording."
    )
    headings = [("Item", str), ("With", str), ("Correlation", ratio), ("Residual", ratio)]
    return report_table("residuals", "Largest residuals", headings, rows, note=note, folded=True)


def _descriptives(analysis: ExploratoryAnalysis, summaries: list[Summary]) -> ReportTable:
    headings: list[tuple[str, Any]] = [("Item", str)]
    columns: list[Any] = [analysis.source.titles]
    if summaries:
        for title, statistic, show in _DESCRIPTIVES:
            headings.append((title, show))
            columns.append(np.array([getattr(summary, statistic) for summary in summaries]))
    headings += [("KMO", ratio), ("Squared multiple correlation", ratio)]
    columns += [analysis.adequacy.kmo_items, analysis.adequacy.smc]
    return report_table("items", "Item descriptives and KMO", headings, zip(*columns, strict=True), folded=True)


def suitability_section(analysis: ExploratoryAnalysis, summaries: list[Summary]) -> Section:
    source, order = analysis.source, strongest_rows(analysis.pattern, MOST_CORRELATED)
    kind = source.correlation.capitalize() if source.responses else "The given"
    heat = correlation_blocks(
        source.matrix[np.ix_(order, order)], [source.names[i] for i in order], len(source.names), kind
    )
    return Section(
        "suitability",
        "Suitability and fit",
        [_statistics(analysis), *heat, _descriptives(analysis, summaries), _residuals_table(analysis)],
    )
