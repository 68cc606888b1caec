"""Fits a confirmatory model to a table, and scores the rows with it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.blocks.blas import one_blas_thread
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution, fit_confirmatory
from loadstone.numerics.confirmatory.syntax import ModelSpecification, parse_model
from loadstone.numerics.factors.scores import score_weights
from loadstone.prepare.prepared import Prepared
from loadstone.schema.columns.roles import NOT_CHOSEN, roles_of
from loadstone.schema.columns.scale_ends import RatingScale
from loadstone.schema.detection.items import item_roles, scales_of_items
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.surveys import RespondentSelection, respondent_groups
from loadstone.studies.confirm.invariance import GroupComparison, compare_groups
from loadstone.studies.confirm.provenance import RowOverlap, row_overlap
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.studies.confirm.validity import ScaleValidity, scale_validity
from loadstone.studies.factors.model import FactorModel
from loadstone.tables.table import RowResults, Table


@dataclass(frozen=True, kw_only=True)
class ConfirmFit:
    """Everything that one run of `confirm` computes."""

    options: ConfirmOptions
    prepared: Prepared
    solution: ConfirmatorySolution  # for all rows together
    validity: ScaleValidity
    comparison: GroupComparison | None
    overlap: RowOverlap
    model: FactorModel
    results: RowResults


def _model_text(given: Path | str | None) -> str:
    if isinstance(given, Path):
        try:
            return given.read_text("utf-8-sig", errors="replace")
        except OSError as error:
            raise OptionError(f"Cannot read the model {given} ({error.strerror}). Check its name.", "model") from error
    if not given or "=~" not in given:
        lack = f"There is no file {given}." if given else "There is no model."
        raise OptionError(
            f"{lack} Give {mention('model')} a file with lines such as: trust =~ q1 + q2 + q3. "
            "“loadstone factors” writes one.",
            "model",
        )
    return given


def _prepare(
    table: Table, structure: ModelSpecification, options: ConfirmOptions
) -> tuple[Prepared, RespondentSelection, dict[str, RatingScale]]:
    """The model's items in its own order, the respondents in use, and each item's rating scale."""
    if options.columns and set(table.require(options.columns, "columns")) != set(structure.items):
        raise OptionError(
            f"The model says which columns are used. Edit it, in place of {mention('columns')}.", "columns"
        )
    group = table.require([options.group], "group")[0] if options.group else None
    roles = roles_of(
        table, replace(options, columns=structure.items), reserved={group: "it holds the groups"} if group else None
    )
    for item in structure.items:
        if item not in roles.used:
            raise OptionError(
                f"The model's item {item!r} cannot be used: {roles.left_out[item]}. Take it out of the model.", "model"
            )
    roles = item_roles(table, roles, is_chosen=True)
    roles = replace(
        roles, left_out={n: "it is not in the model" if why == NOT_CHOSEN else why for n, why in roles.left_out.items()}
    )
    selection = RespondentSelection.of(table, roles, group, options)
    scales = scales_of_items(table, roles, options.keep_codes)
    prepared = selection.prepare(table, roles, options, complete_only=options.missing == "listwise", scales=scales)
    by_name = {variable.name: variable for variable in prepared.variables}
    return replace(prepared, variables=[by_name[item] for item in structure.items]), selection, scales


def fit_model(table: Table, options: ConfirmOptions) -> ConfirmFit:
    step("Fitting the model")
    options = replace(options, model=_model_text(options.model))
    structure = parse_model(str(options.model), list(table.columns))
    prepared, selection, scales = _prepare(table, structure, options)
    records, values = prepared.whole.records, prepared.whole.records.stacked(prepared.variables)
    groups = (
        respondent_groups(prepared, selection.group, options.reference, largest_first=True) if selection.group else None
    )
    with one_blas_thread():
        solution, comparison = fit_confirmatory(values, records.weights, records.effective_rows, structure), None
        if groups:
            step("Testing invariance")
            comparison = compare_groups(prepared, solution, groups)
    model = FactorModel(
        study="confirm",
        items=structure.items,
        variables=tuple(prepared.variables),
        id=prepared.roles.id,
        complete_only=False,
        codes=structure.factors,
        names=structure.factors,
        means=solution.means,
        sds=solution.sds,
        correlations=solution.implied,
        pattern=solution.factors.pattern,
        phi=solution.factors.phi,
        weights=score_weights(solution.implied, solution.factors, "regression"),
        keys=np.sign(solution.factors.pattern),
        ends=np.array([scales.get(item, (0, 0)) for item in structure.items], float),
        baselines=baselines_of(prepared),
    )
    return ConfirmFit(
        options=options,
        prepared=prepared,
        solution=solution,
        validity=scale_validity(solution),
        comparison=comparison,
        overlap=row_overlap(prepared.table, structure, options),
        model=model,
        results=prepared.whole_results(model.score(values)),
    )
