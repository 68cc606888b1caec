"""The parts of the report on the model for all rows together."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import fine_ratio, fixed, p_value, ratio
from loadstone.base.words import listing
from loadstone.blocks.rows import Array
from loadstone.findings.model import Block, Chart, ReportTable, Section, judged, named_rows, report_table
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution, modification_indices
from loadstone.numerics.factors.reliability import composite_reliability, htmt, reliability
from loadstone.studies.common.path_diagram import path_diagram
from loadstone.studies.factors.reliability_section import triangle

_SUGGESTIONS = 10


def fit_word(indices: dict[str, float]) -> str:
    """Good by Hu and Bentler's bounds, acceptable by the customary looser ones. An exact fit is good."""
    cfi, rmsea, srmr = indices["cfi"], indices["rmsea"], indices["srmr"]
    if (cfi >= 0.95 and rmsea <= 0.06 and srmr <= 0.08) or indices["p"] > 0.05:
        return "good"
    return "poor" if cfi < 0.9 or rmsea > 0.1 else "acceptable" if rmsea <= 0.08 and srmr <= 0.08 else "marginal"


def fit_sentence(indices: dict[str, float]) -> str:
    test = f"χ²({indices['df']}) = {fixed(indices['chi_square'], 1)}" + (
        f", {p_value(indices['p'])}" if indices["df"] else ""
    )
    return (
        f"{test}, CFI = {fine_ratio(indices['cfi'])}, TLI = {fine_ratio(indices['tli'])}, RMSEA = "
        f"{fine_ratio(indices['rmsea'])}, 90% CI "
        f"[{fine_ratio(indices['rmsea_low'])}, {fine_ratio(indices['rmsea_high'])}], SRMR = "
        f"{fine_ratio(indices['srmr'])}"
    )


def fit_section(found: ConfirmatorySolution) -> Section:
    fit = found.indices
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
            "good, and under "
            ".08 acceptable",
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
        modification_indices(found.fitted)[:_SUGGESTIONS],
        note=note,
    )
    return Section("fit", "Fit", [table, *[suggestions] * bool(fit["df"])])


def loadings_section(found: ConfirmatorySolution, titles: list[str]) -> Section:
    structure, pattern, errors = found.fitted.model.layout.structure, found.factors.pattern, found.standard_errors
    rows = (
        (
            structure.factors[f],
            titles[i],
            pattern[i, f],
            errors[i, f],
            pattern[i, f] - 1.96 * errors[i, f],
            pattern[i, f] + 1.96 * errors[i, f],
            1 - found.uniquenesses[i],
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
            path_diagram(pattern, found.factors.phi, titles, codes, 1e-12),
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
        (titles[i], titles[j], found.theta[i, j] / np.sqrt(abs(found.theta[i, i] * found.theta[j, j])))
        for i, j in structure.covariances
    ]
    blocks += [
        report_table(
            "residual_correlations",
            "Residual correlations",
            [("Item", str), ("With", str), ("Correlation", ratio)],
            pairs,
        )
    ] * bool(pairs)
    return Section("loadings", "Loadings", blocks)


def scale_figures(found: ConfirmatorySolution) -> tuple[Array, Array]:
    """Factors x (alpha, composite reliability, AVE), and the HTMT matrix."""
    structure, sample, figures = found.fitted.model.layout.structure, found.fitted.model.samples[0], []
    scales = [np.array(structure.items_of(f)) for f in range(len(structure.factors))]
    units = found.sds / np.sqrt(np.diag(found.fitted.of_group().covariance))
    for f, items in enumerate(scales):
        loadings, covariance = (
            found.factors.pattern[items, f],
            (sample.covariance * np.outer(units, units))[np.ix_(items, items)],
        )
        figures.append(
            (
                reliability(covariance, np.where(loadings < 0, -1, 1)).alpha,
                composite_reliability(np.abs(loadings)),
                (loadings**2).mean(),
            )
        )
    return np.array(figures), htmt(sample.correlations, scales)


def validity_section(found: ConfirmatorySolution, figures: Array, ratios: Array) -> Section:
    factors = list(found.fitted.model.layout.structure.factors)
    headings = [("Factor", str), ("Alpha", ratio), ("Composite reliability", ratio), ("AVE", ratio)]
    note = (
        "Items that load negatively count as reversed. Reliability should reach .70, and the average variance "
        "extracted (AVE) .50."
    )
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
        blocks.append(
            triangle(
                factors,
                "factor_correlations",
                "Factor correlations, with the root of AVE on the diagonal",
                found.factors.phi,
                np.sqrt(figures[:, 2]).tolist(),
                note,
            )
        )
        blocks.append(
            triangle(
                factors,
                "htmt",
                "Heterotrait-monotrait ratios (HTMT)",
                ratios,
                [None] * len(factors),
                "Under .85 suggests that two scales measure different things.",
            )
        )
    return Section("validity", "Reliability and validity", blocks)


def model_checks(found: ConfirmatorySolution, figures: Array, ratios: Array) -> list[Check]:
    structure, word = found.fitted.model.layout.structure, fit_word(found.indices)
    factors, items = structure.factors, structure.items
    negative = [
        f"{items[i]!r} (line {structure.lines[dict(structure.loadings)[int(i)]]})"
        for i in np.flatnonzero(found.heywood)
    ]
    weak = [items[i] for i in np.flatnonzero(found.uniquenesses > 0.84)]
    low = [f"{factors[f]} ({ratio(figures[f, 1])})" for f in np.flatnonzero(figures[:, 1] < 0.7)]
    close = [
        f"{factors[a]} and {factors[b]}"
        for a, b in np.argwhere(np.triu((ratios > 0.85) | (np.abs(found.factors.phi) > 0.9), 1))
    ]
    checks = [
        judged(
            "heywood",
            not negative,
            f"The residual variance of {listing(negative)} is negative." if negative else "No variance is negative.",
            "The solution is improper. Its factor may have too few items, or the wrong ones.",
        ),
        judged("poor_fit", word in ("good", "acceptable"), f"The fit is {word}.", "See the modification indices.")
        if found.indices["df"]
        else Check(
            "poor_fit", "warning", "The model has no degrees of freedom, so its fit cannot be tested.", "Add items."
        ),
        judged(
            "low_reliability",
            not low,
            f"Composite reliability is under .70 for {listing(low)}."
            if low
            else "Every scale's composite reliability is .70 or more.",
            "Scores there are noisy.",
        ),
    ]
    checks += [
        Check(
            "overlapping_scales",
            "warning",
            f"These can hardly be told apart: {'; '.join(close)}.",
            "They may be one factor.",
        )
    ] * bool(close)
    return checks + [Check("weak_items", "note", f"Loadings are under .40 for {listing(weak)}.")] * bool(weak)
