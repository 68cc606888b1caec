"""Assembles the findings of `confirm`."""

import numpy as np

from loadstone.base.formatting import fine_ratio
from loadstone.base.version import __version__
from loadstone.base.words import count
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.studies.common.data_report import data_section
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.confirm.fit import ConfirmFit
from loadstone.studies.confirm.report.across_groups import INVARIANCE_RULE, invariance_section, invariance_verdict
from loadstone.studies.confirm.report.checks import confirm_checks
from loadstone.studies.confirm.report.sections import (
    fit_section,
    fit_sentence,
    fit_word,
    loadings_section,
    validity_section,
)

_HOW_IT_FITS = {
    "good": "fits well",
    "acceptable": "fits acceptably",
    "marginal": "fits only marginally",
    "poor": "fits poorly",
}
_SCORES = (
    "In the rows, each factor has its regression score from the model for all rows, and the mean of its items after "
    "reversing."
)


def _headline(fit: ConfirmFit) -> str:
    solution, comparison = fit.solution, fit.comparison
    if solution.heywood.any():
        quality = "has an improper solution"
    elif solution.indices["df"]:
        quality = _HOW_IT_FITS[fit_word(solution.indices)]
    else:
        quality = "is too small to be tested"
    text = f"The {len(fit.model.names)}-factor model {quality}"
    if comparison:
        verb = "can" if comparison.can_compare_means else "cannot"
        text += f"; means {verb} be compared across {comparison.groups.column}"
    return text


def _methods(fit: ConfirmFit) -> str:
    indices, comparison = fit.solution.indices, fit.comparison
    estimator = "maximum likelihood with listwise deletion"
    if fit.options.missing == "fiml":
        estimator = "full-information maximum likelihood"
    size = f"N = {fit.prepared.whole.records.effective_rows:,.0f}"
    if fit.prepared.roles.weight:
        size += ", effective"
    text = (
        f"We fitted a confirmatory model of {count(len(fit.model.names), 'factor')} and {len(fit.model.items)} items "
        f"({size}) by {estimator} in loadstone {__version__}: {fit_sentence(indices)}."
    )
    if np.isfinite(indices["satorra_bentler"]):
        text += f" The Satorra-Bentler chi-square was {indices['satorra_bentler']:,.1f}."
    if comparison:
        text += (
            f" We tested configural, metric and scalar invariance across {comparison.groups.column}. "
            f"{INVARIANCE_RULE} {invariance_verdict(comparison)}"
        )
    return text


def confirm_findings(fit: ConfirmFit) -> Findings:
    prepared, solution, comparison, indices = fit.prepared, fit.solution, fit.comparison, fit.solution.indices
    checks, lead = confirm_checks(fit), [f"With all rows together, {fit_sentence(indices)}."]
    figures: dict[str, object] = {"fit": indices, "factors": len(fit.model.names)}
    sections = [
        loadings_section(solution, [variable.title for variable in prepared.variables]),
        fit_section(solution),
        validity_section(solution, fit.validity),
    ]
    if comparison:
        lead.append(invariance_verdict(comparison))
        sections.append(invariance_section(comparison))
        figures |= {
            "invariance": {name: each.indices for name, each in comparison.invariance.fits.items()},
            "invariance_level": comparison.level,
            "groups": comparison.groups.names,
            "freed_loadings": comparison.freed_loadings,
            "freed_intercepts": comparison.freed_intercepts,
        }
    sections += [
        Section("methods", "Methods", [Text(_methods(fit))]),
        Section("checks", "Checks", [CheckList()]),
        data_section(prepared, None, [_SCORES]),
    ]
    return Findings(
        study="confirm",
        title="Confirmatory factor analysis",
        source=prepared.table.origin.name,
        headline=_headline(fit),
        lead=lead,
        highlights=[
            (f"{len(prepared.whole.records):,}", "rows"),
            *((fine_ratio(indices[name]), name.upper()) for name in ("cfi", "rmsea", "srmr")),
        ],
        summary=prepared_summary(prepared, checks, **figures),
        checks=checks,
        sections=sections,
        digest=lead,
    )
