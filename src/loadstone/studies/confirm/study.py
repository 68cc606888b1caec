"""`fit_confirmatory`, from a table and a model to its findings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.formatting import fine_ratio
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.version import __version__
from loadstone.base.words import count
from loadstone.blocks.blas import one_blas_thread
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.numerics.confirmatory.invariance import invariance
from loadstone.numerics.confirmatory.sample import GroupSample
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution, fit_confirmatory, standardised
from loadstone.numerics.confirmatory.syntax import ModelSpecification, parse_model
from loadstone.numerics.factors.groups import within_groups
from loadstone.numerics.factors.scores import score_weights
from loadstone.prepare.prepared import Prepared
from loadstone.schema.items import item_roles, scales_of_items
from loadstone.schema.missing_codes import RatingScale
from loadstone.schema.roles import NOT_CHOSEN
from loadstone.studies.common.data_report import data_checks, data_section
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.preparation import roles_of
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.common.surveys import RespondentGroups, Selection, groups_of
from loadstone.studies.confirm import sections
from loadstone.studies.confirm.across_groups import RULE, Comparison, invariance_section
from loadstone.studies.confirm.cautions import circularity, direction_checks
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.studies.factors.model import FactorModel
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table


def _model_text(given: Path | str | None) -> str:
    if isinstance(given, Path):
        try:
            return given.read_text("utf-8-sig", errors="replace")
        except OSError as error:
            raise OptionError(f"Cannot read the model {given} ({error.strerror}). Check its name.", "model") from error
    if not given or "=~" not in given:
        lack = f"There is no file {given}." if given else "There is no model."
        raise OptionError(
            f"{lack} Give {mention('model')} a file with lines such as: trust =~ q1 + q2 + q3. “loadstone factors” writes one.",
            "model",
        )
    return given


def _prepare(
    table: Table, structure: ModelSpecification, options: ConfirmOptions
) -> tuple[Prepared, Selection, dict[str, RatingScale]]:
    if options.columns and set(table.require(options.columns, "columns")) != set(structure.items):
        raise OptionError(
            f"The model says which columns are used. Edit it, in place of {mention('columns')}.", "columns"
        )
    group = table.require([options.group], "group")[0] if options.group else None
    roles = roles_of(
        table, replace(options, columns=structure.items), reserved={group: "it holds the groups"} if group else None
    )
    for item in (item for item in structure.items if item not in roles.used):
        raise OptionError(
            f"The model's item {item!r} cannot be used: {roles.left_out[item]}. Take it out of the model.", "model"
        )
    roles = item_roles(table, roles, is_chosen=True)
    roles = replace(
        roles, left_out={n: "it is not in the model" if why == NOT_CHOSEN else why for n, why in roles.left_out.items()}
    )
    selection, scales = (
        Selection.of(table, roles, group, options.half, options.seed),
        scales_of_items(table, roles, options.keep_codes),
    )
    prepared = selection.prepare(table, roles, options, options.missing == "listwise", scales)
    by_name = {variable.name: variable for variable in prepared.variables}
    return replace(prepared, variables=[by_name[item] for item in structure.items]), selection, scales


def _compare(prepared: Prepared, found: ConfirmatorySolution, groups: RespondentGroups) -> Comparison:
    layout, values = found.fitted.model.layout, prepared.whole.records.stacked(prepared.variables)
    # In units of the spread within groups, so that a difference between items reads as so many SDs.
    scaled = (values - np.nanmean(values, axis=0)) / standardised(within_groups(values, groups.codes, None))[2]
    samples = []
    for code, name in enumerate(groups.names):
        rows = np.flatnonzero(groups.codes == code)
        own = prepared.whole.records.take(rows)
        samples.append(GroupSample(scaled[rows], own.weights, own.effective_rows, layout.structure.items, name))
    return Comparison(groups, invariance(layout, samples))


def run(table: Table, options: ConfirmOptions) -> Outcome:
    step("Fitting the model")
    options = replace(options, model=_model_text(options.model))
    structure = parse_model(str(options.model), list(table.columns))
    prepared, selection, scales = _prepare(table, structure, options)
    records, values = prepared.whole.records, prepared.whole.records.stacked(prepared.variables)
    groups = groups_of(prepared, selection.group, options.reference, largest_first=True) if selection.group else None
    with one_blas_thread():
        found, compared = fit_confirmatory(values, records.weights, records.effective_rows, structure), None
        if groups:
            step("Testing invariance")
            compared = _compare(prepared, found, groups)
    model = FactorModel(
        study="confirm",
        items=structure.items,
        variables=tuple(prepared.variables),
        id=prepared.roles.id,
        complete_only=False,
        codes=structure.factors,
        names=structure.factors,
        means=found.means,
        sds=found.sds,
        correlations=found.implied,
        pattern=found.factors.pattern,
        phi=found.factors.phi,
        weights=score_weights(found.implied, found.factors, "regression"),
        keys=np.sign(found.factors.pattern),
        ends=np.array([scales.get(item, (0, 0)) for item in structure.items], float),
        baselines=baselines_of(prepared),
    )
    return Outcome(
        findings=_findings(prepared, found, compared, options),
        results=prepared.whole_results(model.score(values)),
        model=model,
    )


def _methods(
    prepared: Prepared, found: ConfirmatorySolution, compared: Comparison | None, options: ConfirmOptions
) -> str:
    structure, fit = found.fitted.model.layout.structure, found.indices
    gaps = (
        "full-information maximum likelihood"
        if options.missing == "fiml"
        else "maximum likelihood with listwise deletion"
    )
    text = (
        f"We fitted a confirmatory model of {count(len(structure.factors), 'factor')} and {len(structure.items)} items "
        f"(N = {prepared.whole.records.effective_rows:,.0f}{', effective' * bool(prepared.roles.weight)}) by {gaps} in "
        f"loadstone {__version__}: {sections.fit_sentence(fit)}."
    )
    text += (
        f" The Satorra-Bentler chi-square was {fit['satorra_bentler']:,.1f}."
        if np.isfinite(fit["satorra_bentler"])
        else ""
    )
    return text + (
        f" We tested configural, metric and scalar invariance across {compared.groups.column}. {RULE} "
        f"{compared.verdict}"
        if compared
        else ""
    )


def _findings(
    prepared: Prepared, found: ConfirmatorySolution, compared: Comparison | None, options: ConfirmOptions
) -> Findings:
    structure, fit = found.fitted.model.layout.structure, found.indices
    figures, ratios = sections.scale_figures(found)
    checks = [
        *sections.model_checks(found, figures, ratios),
        *(compared.checks() if compared else ()),
        *direction_checks(found),
        circularity(prepared.table, structure, options),
        *data_checks(prepared),
    ]
    quality = {
        "good": "fits well",
        "acceptable": "fits acceptably",
        "marginal": "fits only marginally",
        "poor": "fits poorly",
    }[sections.fit_word(fit)]
    quality = (
        "has an improper solution" if found.heywood.any() else quality if fit["df"] else "is too small to be tested"
    )
    lead = [f"With all rows together, {sections.fit_sentence(fit)}.", *([compared.verdict] if compared else [])]
    own: dict[str, object] = {"fit": fit, "factors": len(structure.factors)}
    if compared:
        own |= {
            "invariance": {name: each.indices for name, each in compared.found.fits.items()},
            "invariance_level": compared.level,
            "groups": compared.groups.names,
        }
        own |= dict(zip(("freed_loadings", "freed_intercepts"), compared.freed, strict=True))
    said = [
        "In the rows, each factor has its regression score from the model for all rows, and the mean of its "
        "items after reversing."
    ]
    return Findings(
        study="confirm",
        title="Confirmatory factor analysis",
        source=prepared.table.origin.name,
        headline=f"The {len(structure.factors)}-factor model {quality}"
        + (
            f"; means {'can' if compared.can_compare else 'cannot'} be compared across {compared.groups.column}"
            if compared
            else ""
        ),
        lead=lead,
        highlights=[
            (f"{len(prepared.whole.records):,}", "rows"),
            *((fine_ratio(fit[name]), name.upper()) for name in ("cfi", "rmsea", "srmr")),
        ],
        summary=prepared_summary(prepared, checks, **own),
        checks=checks,
        sections=[
            sections.loadings_section(found, [variable.title for variable in prepared.variables]),
            sections.fit_section(found),
            sections.validity_section(found, figures, ratios),
            *([invariance_section(compared)] if compared else []),
            Section("methods", "Methods", [Text(_methods(prepared, found, compared, options))]),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, None, said),
        ],
        digest=lead,
    )


def model_type(stored: dict[str, Any]) -> type[FactorModel]:
    return FactorModel
