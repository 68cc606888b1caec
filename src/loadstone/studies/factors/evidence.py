"""The parts of the report on the number of factors, the data's suitability and the model's fit."""

import numpy as np

from loadstone.base.formatting import figure, fine_ratio, fixed, p_value, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, sentence_case
from loadstone.findings.model import Block, ReportTable, Section, Text, report_table
from loadstone.numerics.factors.fit import residuals
from loadstone.numerics.summaries import Summary
from loadstone.studies.common.loading_charts import MOST_CORRELATED, correlation_blocks, scree, strongest_rows
from loadstone.studies.factors.analysis import Analysis
from loadstone.studies.factors.number import RULES, Number
from loadstone.studies.factors.scales import members
from loadstone.studies.factors.source import Answers

_RESIDUALS_SHOWN = 10


def why_this_number(number: Number) -> str:
    others = {rule: pick for rule, pick in number.picks.items() if rule != number.rule and pick is not None}
    if number.rule is None:
        opening = f"You asked for {count(number.k, 'factor')}."
    else:
        opening = f"{sentence_case(RULES[number.rule])} finds {count(number.picks[number.rule] or 0, 'factor')}."
        opening += f" These items can identify only {number.k}." * number.was_capped
    if number.hollow:
        opening += f" With that many, some factor has fewer than two items of its own, so this report keeps {number.k}."
    agreeing = [RULES[rule] for rule, pick in others.items() if pick == number.k]
    dissent = [f"{RULES[rule]} gives {pick}" for rule, pick in others.items() if pick != number.k]
    opening += f" {sentence_case(listing(agreeing))} {'agrees' if len(agreeing) == 1 else 'agree'}." * bool(agreeing)
    return opening + f" {sentence_case(listing(dissent))}." * bool(dissent)


def _neighbours_table(found: Analysis) -> ReportTable:
    rows = [
        (
            solution.factors.pattern.shape[1],
            f"F{f + 1}",
            listing((found.source.names[i] for i in items), most=12) or "No clear items",
        )
        for solution in found.neighbours
        for f, items in enumerate(members(solution.factors.pattern))
    ]
    note = (
        f"A further factor earns its place if three or more items load on it and it has a meaning. Set {mention('factors')} to "
        "see one in full."
    )
    return report_table(
        "neighbours", "The neighbouring solutions", [("Factors", str), ("Factor", str), ("Items", str)], rows, note=note
    )


def number_section(found: Analysis) -> Section:
    number = found.number
    text = why_this_number(number)
    if found.fits_badly:
        text += (
            " This model leaves real correlation unexplained, and parallel analysis finds too few factors when they "
            "correlate strongly."
        )
    picks = (
        (sentence_case(RULES[rule]), "could not be computed" if pick is None else pick)
        for rule, pick in number.picks.items()
    )
    headings = [
        ("Factors", str),
        ("Chi-square", figure),
        ("df", figure),
        ("RMSEA", fine_ratio),
        ("TLI", fine_ratio),
        ("BIC", figure),
    ]
    fits = ([k, *(fit[name] for name in ("chi_square", "df", "rmsea", "tli", "bic"))] for k, fit in number.fits.items())
    note = "By maximum likelihood" + " on Pearson correlations" * (found.source.settings.correlation == "polychoric")
    parallel = number.parallel
    eigenvalues = zip(
        range(1, len(parallel.eigenvalues) + 1), parallel.eigenvalues, parallel.means, parallel.thresholds, strict=True
    )
    blocks: list[Block] = [Text(text), scree(parallel.eigenvalues, parallel, number.k, "component")]
    blocks += [_neighbours_table(found)] if found.neighbours else []
    blocks += [
        report_table("number_of_factors", "Each rule's answer", [("Rule", str), ("Factors", str)], picks, folded=True),
        report_table(
            "fit_by_number",
            "Fit by number of factors",
            headings,
            fits,
            note=f"{note}. A lower BIC is better.",
            folded=not found.fits_badly,
        ),
        report_table(
            "eigenvalues",
            "Eigenvalues beside those of noise",
            [("Component", str), ("Eigenvalue", fixed), ("Noise: mean", fixed), ("Noise: 95th percentile", fixed)],
            eigenvalues,
            folded=True,
        ),
    ]
    return Section("number", "Number of factors", blocks)


def kmo_word(kmo: float) -> str:
    bands = ((0.9, "excellent"), (0.8, "good"), (0.7, "fair"), (0.6, "mediocre"), (0.5, "poor"))
    return next((word for floor, word in bands if kmo >= floor), "unacceptable")


def _statistics(found: Analysis) -> ReportTable:
    suited, fit, source = found.adequacy, found.fit, found.source
    first_share = found.number.parallel.eigenvalues[0] / len(source.names)
    lines = [
        (
            "KMO",
            suited.kmo,
            ratio(suited.kmo),
            f"{kmo_word(suited.kmo).capitalize()}; .60 or more is usually asked for",
        ),
        (
            "Bartlett's chi-square",
            suited.bartlett_chi_square,
            fixed(suited.bartlett_chi_square, 1),
            f"{suited.bartlett_df:,} df, {p_value(suited.bartlett_p)}; a small p means that the items correlate",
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
            f"{fit['df']:,} df"
            + f", {p_value(fit['p'])}; large samples reject almost any model" * bool(np.isfinite(fit["p"])),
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
    if source.settings.correlation == "polychoric":
        note = (
            "KMO and Bartlett's test use Pearson correlations, which they assume. With polychoric ones, the model's "
            "chi-square and the indices built on it overstate misfit."
        )
        if np.isfinite(found.judged_fit["tli"]):
            note += (
                " On Pearson correlations, the same number of factors gives RMSEA "
                f"{fine_ratio(found.judged_fit['rmsea'])} and TLI {fine_ratio(found.judged_fit['tli'])}."
            )
    rows = [[name, float(value), meaning] for name, value, _, meaning in lines]
    shown = [
        [name, text, meaning if np.isfinite(value) else "Not defined for this solution"]
        for name, value, text, meaning in lines
    ]
    return ReportTable("fit", "Suitability and fit", ["Statistic", "Value", "How to read it"], rows, shown, note)  # type: ignore[arg-type]


def _residuals_table(found: Analysis) -> ReportTable:
    matrix, names = found.source.matrix, found.source.names
    left = residuals(matrix, found.solution.extraction.loadings)
    first, second = np.triu_indices(len(names), 1)
    largest = np.argsort(-np.abs(left[first, second]).round(9), kind="stable")[:_RESIDUALS_SHOWN]
    rows = (
        (names[i], names[j], matrix[i, j], left[i, j]) for i, j in zip(first[largest], second[largest], strict=True)
    )
    note = (
        f"{percent((np.abs(left[first, second]) > 0.05).mean())} of all residuals exceed .05. A large one often "
        "marks two items with similar wording."
    )
    headings = [("Item", str), ("With", str), ("Correlation", ratio), ("Residual", ratio)]
    return report_table("residuals", "Largest residuals", headings, rows, note=note, folded=True)


def _descriptives(found: Analysis, answers: Answers | None) -> ReportTable:
    columns = {"KMO": (found.adequacy.kmo_items, ratio), "Squared multiple correlation": (found.adequacy.smc, ratio)}
    if answers:
        names = found.source.names
        summaries = answers.prepared.batches.reduce(
            lambda part: [Summary.of(part.records.values[name], part.records.weights) for name in names]
        )
        figures = {
            "Answers": "count",
            "Mean": "mean",
            "SD": "sd",
            "Lowest": "low",
            "Highest": "high",
            "Skewness": "skewness",
        }
        columns = {
            title: (
                np.array([getattr(own, name) for own in summaries]),
                figure if name in ("count", "low", "high") else fixed,
            )
            for title, name in figures.items()
        } | columns  # type: ignore[assignment]
    rows = zip(found.source.names, *(values for values, _ in columns.values()), strict=True)
    return report_table(
        "items",
        "Item descriptives and KMO",
        [("Item", str), *((name, show) for name, (_, show) in columns.items())],
        rows,
        folded=True,
    )


def suitability_section(found: Analysis) -> Section:
    source, order = found.source, strongest_rows(found.pattern, MOST_CORRELATED)
    kind = source.settings.correlation.capitalize() if source.answers else "The given"
    heat = correlation_blocks(
        source.matrix[np.ix_(order, order)], [source.names[i] for i in order], len(source.names), kind
    )
    return Section(
        "suitability",
        "Suitability and fit",
        [_statistics(found), *heat, _descriptives(found, source.answers), _residuals_table(found)],
    )
