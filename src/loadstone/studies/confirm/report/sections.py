"""The parts of the report on the model for all rows together."""

import numpy as np

from loadstone.base.formatting import fine_ratio, fixed, p_value, ratio
from loadstone.findings.model import Block, Chart, ReportTable, Section, named_rows, report_table
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution, modification_indices
from loadstone.studies.common.path_diagram import path_diagram
from loadstone.studies.confirm.validity import ScaleValidity
from loadstone.studies.factors.report.validity_tables import htmt_table, lower_triangle_table

_SUGGESTIONS = 10


def fit_word(indices: dict[str, float]) -> str:
    """The fit in one word: good, acceptable, marginal or poor.

    Good is by Hu and Bentler's bounds, or an exact fit. Acceptable is by the customary looser bounds.
    """
    cfi, rmsea, srmr = indices["cfi"], indices["rmsea"], indices["srmr"]
    if (cfi >= 0.95 and rmsea <= 0.06 and srmr <= 0.08) or indices["p"] > 0.05:
        return "good"
    if cfi < 0.9 or rmsea > 0.1:
        return "poor"
    return "acceptable" if rmsea <= 0.08 and srmr <= 0.08 else "marginal"


def fit_sentence(indices: dict[str, float]) -> str:
    test = f"χ²({indices['df']}) = {fixed(indices['chi_square'], 1)}"
    if indices["df"]:
        test += f", {p_value(indices['p'])}"
    shown = {name: fine_ratio(indices[name]) for name in ("cfi", "tli", "rmsea", "rmsea_low", "rmsea_high", "srmr")}
    return (
        f"{test}, CFI = {shown['cfi']}, TLI = {shown['tli']}, RMSEA = {shown['rmsea']}, "
        f"90% CI [{shown['rmsea_low']}, {shown['rmsea_high']}], SRMR = {shown['srmr']}"
    )


def fit_section(solution: ConfirmatorySolution) -> Section:
    fit = solution.indices
    lines = [
        (
            "Chi-square",
            "chi_square",
            f"{fit['df']} df" + (f", {p_value(fit['p'])}; large samples reject almost any model" if fit["df"] else ""),
        ),
        (
            "Satorra-Bentler chi-square",
            "satorra_bentler",
            "The same, corrected for answers that are not normal"
            if np.isfinite(fit["satorra_bentler"])
            else "Needs complete rows, and some df",
        ),
        ("CFI", "cfi", "Over .95 is good, and over .90 acceptable"),
        ("TLI", "tli", "The same bounds"),
        (
            "RMSEA",
            "rmsea",
            f"90% interval {fine_ratio(fit['rmsea_low'])} to {fine_ratio(fit['rmsea_high'])}; under .06 is "
            "good, and under .08 acceptable",
        ),
        ("SRMR", "srmr", "Under .08 is good"),
    ]
    shown = [
        [name, fixed(fit[key], 1) if "hi-square" in name else fine_ratio(fit[key]), meaning]
        for name, key, meaning in lines
    ]
    table = ReportTable(
        "fit",
        "Fit indices",
        ["Statistic", "Value", "How to read it"],
        [[name, fit[key], meaning] for name, key, meaning in lines],
        shown,
    )
    note = (
        "Each is the fall in chi-square expected from adding that line; over 3.84 is significant. Add one only if "
        "theory supports it, and confirm it on new rows."
    )
    suggestions = report_table(
        "modification_indices",
        "Largest modification indices",
        [("Line to add", str), ("Index", fixed)],
        modification_indices(solution.fitted)[:_SUGGESTIONS],
        note=note,
    )
    return Section("fit", "Fit", [table, suggestions] if fit["df"] else [table])


def loadings_section(solution: ConfirmatorySolution, titles: list[str]) -> Section:
    structure, pattern, errors = (
        solution.fitted.model.layout.structure,
        solution.factors.pattern,
        solution.standard_errors,
    )
    rows = (
        (
            structure.factors[f],
            titles[i],
            pattern[i, f],
            errors[i, f],
            pattern[i, f] - 1.96 * errors[i, f],
            pattern[i, f] + 1.96 * errors[i, f],
            1 - solution.uniquenesses[i],
        )
        for i, f in structure.loadings
    )
    headings = [
        ("Factor", str),
        ("Item", str),
        ("Loading", ratio),
        ("SE", fine_ratio),
        ("Lower", ratio),
        ("Upper", ratio),
        ("R²", ratio),
    ]
    codes = [f"F{f + 1}" for f in range(len(structure.factors))]
    caption = (
        "Standardised loadings, dashed where negative. "
        + "; ".join(f"{code} is {name}" for code, name in zip(codes, structure.factors, strict=True))
        + "."
    )
    blocks: list[Block] = [
        Chart(
            "paths",
            "Path diagram",
            caption,
            path_diagram(pattern, solution.factors.phi, titles, codes, 1e-12),
            least_width=700,
            most_width=860,
        ),
        report_table(
            "loadings",
            "Standardised loadings, with 95% intervals",
            headings,
            rows,
            note="A factor's sign follows its first item.",
        ),
    ]
    pairs = [
        (titles[i], titles[j], solution.theta[i, j] / np.sqrt(abs(solution.theta[i, i] * solution.theta[j, j])))
        for i, j in structure.covariances
    ]
    if pairs:
        columns = [("Item", str), ("With", str), ("Correlation", ratio)]
        blocks.append(report_table("residual_correlations", "Residual correlations", columns, pairs))
    return Section("loadings", "Loadings", blocks)


def validity_section(solution: ConfirmatorySolution, validity: ScaleValidity) -> Section:
    factors = list(solution.fitted.model.layout.structure.factors)
    headings = [("Factor", str), ("Alpha", ratio), ("Composite reliability", ratio), ("AVE", ratio)]
    note = (
        "Items that load negatively count as reversed. Reliability should reach .70, and the average variance "
        "extracted (AVE) .50."
    )
    figures = np.column_stack([validity.alpha, validity.composite_reliability, validity.ave])
    blocks: list[Block] = [
        report_table(
            "reliability",
            "The scales",
            headings,
            named_rows(factors, figures),
            note=note,
        )
    ]
    if len(factors) > 1:
        note = "Each bold root of AVE should exceed the others in its row and column (Fornell and Larcker)."
        title, roots = "Factor correlations, with the root of AVE on the diagonal", np.sqrt(validity.ave).tolist()
        blocks += [
            lower_triangle_table(
                "factor_correlations", title, solution.factors.phi, codes=factors, diagonal=roots, note=note
            ),
            htmt_table(validity.htmt, factors),
        ]
    return Section("validity", "Reliability and validity", blocks)
