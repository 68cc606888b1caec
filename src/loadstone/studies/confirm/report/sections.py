"""The parts of the report on the model's fit and its scales."""

import numpy as np

from loadstone.base.formatting import fine_ratio, fixed, p_value, ratio
from loadstone.findings.model import Block, Chart, ReportTable, Section, named_rows, report_table
from loadstone.numerics.sem.estimates import (
    Z95,
    ParameterRow,
    explained,
    parameter_rows,
    standardised,
    standardised_errors,
)
from loadstone.numerics.sem.indices import reported
from loadstone.numerics.sem.modification import modification_indices
from loadstone.numerics.summaries import Summary
from loadstone.studies.common.path_diagram import path_diagram
from loadstone.studies.confirm.fit import ConfirmFit
from loadstone.studies.confirm.report.cells import coefficient, p_cell
from loadstone.studies.factors.report.validity_tables import constructs_table, htmt_table, lower_triangle_table

_SUGGESTIONS = 10


def scale_names(fit: ConfirmFit) -> list[str]:
    return [fit.titles[factor] for factor in fit.validity.factors] if fit.validity else []


def fit_word(indices: dict[str, float]) -> str:
    """The fit in one word: good, acceptable, marginal or poor.

    Good is by Hu and Bentler's bounds, or an exact fit. Acceptable is by the customary looser bounds.
    """
    cfi, rmsea, srmr, p = (reported(indices)[name] for name in ("cfi", "rmsea", "srmr", "p"))
    if (cfi >= 0.95 and rmsea <= 0.06 and srmr <= 0.08) or p > 0.05:
        return "good"
    if cfi < 0.9 or rmsea > 0.1:
        return "poor"
    return "acceptable" if rmsea <= 0.08 and srmr <= 0.08 else "marginal"


def fit_sentence(indices: dict[str, float]) -> str:
    figures = reported(indices)
    test = f"{'' if figures is indices else 'scaled '}χ²({figures['df']}) = {fixed(figures['chi_square'], 1)}"
    if np.isfinite(figures["p"]):
        test += f", {p_value(figures['p'])}"
    shown = {name: fine_ratio(figures[name]) for name in ("cfi", "tli", "rmsea", "rmsea_low", "rmsea_high", "srmr")}
    return (
        f"{test}, CFI = {shown['cfi']}, TLI = {shown['tli']}, RMSEA = {shown['rmsea']}, "
        f"90% CI [{shown['rmsea_low']}, {shown['rmsea_high']}], SRMR = {shown['srmr']}"
    )


def _fit_table(indices: dict[str, float]) -> ReportTable:
    fit = reported(indices)
    test = f", {p_value(fit['p'])}; large samples reject almost any model" if np.isfinite(fit["p"]) else ""
    interval = f"90% interval {fine_ratio(fit['rmsea_low'])} to {fine_ratio(fit['rmsea_high'])}"
    lines = [("Chi-square", fit["chi_square"], f"{fit['df']} df{test}")]
    if fit is not indices:
        lines.append(("Unscaled chi-square", indices["chi_square"], "The other figures rest on the scaled one"))
    elif np.isfinite(fit["satorra_bentler"]):
        lines.append(
            (
                "Satorra-Bentler chi-square",
                fit["satorra_bentler"],
                "The same, corrected for answers that are not normal",
            )
        )
    lines += [
        ("CFI", fit["cfi"], "Over .95 is good, and over .90 acceptable"),
        ("TLI", fit["tli"], "The same bounds"),
        ("RMSEA", fit["rmsea"], f"{interval}; under .06 is good, and under .08 acceptable"),
        ("SRMR", fit["srmr"], "Under .08 is good"),
    ]
    if np.isfinite(fit["bic"]):
        lines += [
            (name.upper(), fit[name], "Lower is better, among models of these rows and columns")
            for name in ("aic", "bic")
        ]
    ratios = ("CFI", "TLI", "RMSEA", "SRMR")
    shown = [
        [name, fine_ratio(value) if name in ratios else fixed(value, 1), meaning] for name, value, meaning in lines
    ]
    return ReportTable(
        "fit", "Fit indices", ["Statistic", "Value", "How to read it"], [[n, float(v), m] for n, v, m in lines], shown
    )


def fit_section(fit: ConfirmFit) -> Section:
    blocks: list[Block] = [_fit_table(fit.indices)]
    if fit.pooled.df:
        note = (
            "Each is the fall in unscaled chi-square expected from adding that line, with all rows together; over 3.84 "
            "is about significant. Add one only if theory supports it, and confirm it on new rows."
        )
        headings, lines = [("Line to add", str), ("Index", fixed)], modification_indices(fit.pooled)[:_SUGGESTIONS]
        blocks.append(report_table("modification_indices", "Largest modification indices", headings, lines, note=note))
    formats = {"est": coefficient, "se": coefficient, "z": fixed, "p": p_cell, "std_all": fine_ratio}
    note = "As lavaan lists them, under the names in the model. std_all is fully standardised."
    if fit.main is not fit.pooled:
        note += (
            " The groups are "
            + ", ".join(f"{g} {each.label}" for g, each in enumerate(fit.main.sample.samples, 1))
            + "."
        )
    columns = [(name, formats.get(name, str)) for name in ParameterRow._fields]
    blocks.append(
        report_table("parameters", "Every parameter", columns, parameter_rows(fit.main), note=note, folded=True)
    )
    return Section("fit", "Fit", blocks)


def loadings_section(fit: ConfirmFit) -> Section:
    table, titles, factors = fit.pooled.table, fit.titles, fit.solution.factors
    model, scaled, errors = table.model, standardised(fit.pooled.at)[0], standardised_errors(fit.pooled)[0]
    shares, rows, pairs = explained(fit.pooled.at)[0], [], []
    signs = {f: -1 if scaled[table.row_of[f, "=~", items[0]]] < 0 else 1 for f, items in model.indicators.items()}
    for r, row in enumerate(table.rows):
        if row.op == "=~":
            loading, margin = scaled[r] * signs[row.lhs] * signs.get(row.rhs, 1), Z95 * errors[r]
            rows.append(
                (
                    titles[row.lhs],
                    titles[row.rhs],
                    loading,
                    errors[r],
                    loading - margin,
                    loading + margin,
                    shares[table.i[r]],
                )
            )
        elif row.op == "~~" and row.lhs != row.rhs and {row.lhs, row.rhs} <= set(model.items):
            pairs.append((titles[row.lhs], titles[row.rhs], scaled[r]))
    headings = [("Factor", str), ("Item", str), ("Loading", ratio), ("SE", fine_ratio)]
    headings += [(name, ratio) for name in ("Lower", "Upper", "R²")]
    drawn = np.flatnonzero(factors.pattern.any(axis=0))
    spec = path_diagram(
        factors.pattern[:, drawn],
        factors.phi[np.ix_(drawn, drawn)],
        [titles[item] for item in model.items],
        [f"F{f + 1}" for f in drawn],
        1e-12,
        [titles[model.factors[f]] for f in drawn],
    )
    caption = (
        "Standardised loadings with all rows together, dashed where negative. Arcs join factors that correlate .20 "
        "or more."
    )
    note = "A factor's sign follows its first item."
    blocks: list[Block] = [
        Chart("paths", "Measurement model", caption, spec, least_width=700, most_width=860),
        report_table("loadings", "Standardised loadings, with 95% intervals", headings, rows, note=note),
    ]
    if pairs:
        columns = [("Item", str), ("With", str), ("Correlation", ratio)]
        blocks.append(report_table("residual_correlations", "Residual correlations", columns, pairs))
    return Section("loadings", "Loadings", blocks)


def validity_section(fit: ConfirmFit) -> Section:
    validity, names = fit.validity, scale_names(fit)
    assert validity
    headings = [("Factor", str), ("Alpha", ratio), ("Composite reliability", ratio), ("AVE", ratio)]
    note = (
        "Items that load negatively count as reversed. Reliability should reach .70, and the average variance "
        "extracted (AVE) .50."
    )
    if not fit.is_validity_of_main:
        note += " This section rests on all rows together, with the factors left free to correlate."
    figures = np.column_stack([validity.alpha, validity.composite_reliability, validity.ave])
    weights = fit.rows.prepared.whole.records.weights
    blocks: list[Block] = [
        constructs_table(
            names,
            [Summary.of(column, weights) for column in fit.scale_means.T],
            figures[:, 1:],
            validity.correlations,
            "factors",
        ),
        report_table("reliability", "The scales", headings, named_rows(names, figures), note=note),
    ]
    if len(names) > 1:
        note = "Each bold root of AVE should exceed the others in its row and column (Fornell and Larcker)."
        title, roots = "Factor correlations, with the root of AVE on the diagonal", np.sqrt(validity.ave).tolist()
        triangle = lower_triangle_table(
            "factor_correlations", title, validity.correlations, codes=names, diagonal=roots, note=note, folded=True
        )
        blocks += [triangle, htmt_table(validity.htmt, names)]
    return Section("validity", "Reliability and validity", blocks)
