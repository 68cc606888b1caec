"""The part of the report on the number of factors."""

from loadstone.base.formatting import figure, fine_ratio, fixed
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, sentence_case
from loadstone.findings.model import Block, ReportTable, Section, Text, report_table
from loadstone.studies.common.loading_charts import scree_plot
from loadstone.studies.factors.analysis import ExploratoryAnalysis
from loadstone.studies.factors.retention import FactorCount
from loadstone.studies.factors.scales import salient_items

RULES = {
    "parallel": "parallel analysis",
    "map": "Velicer's MAP",
    "ekc": "the empirical Kaiser criterion",
    "kaiser": "Kaiser's rule (eigenvalues over 1)",
    "bic": "the BIC",
}


def why_this_number(number: FactorCount) -> str:
    others = {rule: pick for rule, pick in number.picks.items() if rule != number.rule and pick is not None}
    if number.rule is None:
        text = f"You asked for {count(number.k, 'factor')}."
    else:
        text = f"{sentence_case(RULES[number.rule])} finds {count(number.picks[number.rule] or 0, 'factor')}."
        if number.was_capped:
            text += f" These items can identify only {number.k}."
    if number.n_trivial:
        text += f" With that many, some factor has fewer than two items of its own, so this report keeps {number.k}."
    agreeing = [RULES[rule] for rule, pick in others.items() if pick == number.k]
    dissent = [f"{RULES[rule]} gives {pick}" for rule, pick in others.items() if pick != number.k]
    if agreeing:
        text += f" {sentence_case(listing(agreeing))} {'agrees' if len(agreeing) == 1 else 'agree'}."
    if dissent:
        text += f" {sentence_case(listing(dissent))}."
    return text


def _neighbours_table(analysis: ExploratoryAnalysis) -> ReportTable:
    rows = [
        (
            solution.factors.pattern.shape[1],
            f"F{f + 1}",
            listing((analysis.source.names[i] for i in items), most=12) or "No clear items",
        )
        for solution in analysis.neighbours
        for f, items in enumerate(salient_items(solution.factors.pattern))
    ]
    note = (
        "A further factor earns its place if three or more items load on it and it has a meaning. "
        f"Set {mention('factors')} to see one in full."
    )
    return report_table(
        "neighbours", "The neighbouring solutions", [("Factors", str), ("Factor", str), ("Items", str)], rows, note=note
    )


def number_section(analysis: ExploratoryAnalysis) -> Section:
    number = analysis.number
    text = why_this_number(number)
    if analysis.fits_badly:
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
    note = "By maximum likelihood"
    if analysis.source.correlation == "polychoric":
        note += " on Pearson correlations"
    parallel = number.parallel
    eigenvalues = zip(
        range(1, len(parallel.eigenvalues) + 1), parallel.eigenvalues, parallel.means, parallel.thresholds, strict=True
    )
    blocks: list[Block] = [Text(text), scree_plot(parallel.eigenvalues, parallel, number.k, "component")]
    if analysis.neighbours:
        blocks.append(_neighbours_table(analysis))
    blocks += [
        report_table("number_of_factors", "Each rule's answer", [("Rule", str), ("Factors", str)], picks, folded=True),
        report_table(
            "fit_by_number",
            "Fit by number of factors",
            headings,
            fits,
            note=f"{note}. A lower BIC is better.",
            folded=not analysis.fits_badly,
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
