"""The rows and columns that a model is fitted to."""

from dataclasses import dataclass, replace

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.blocks.rows import Array
from loadstone.numerics.sem.sample import GroupSample, observed_values, split_groups
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.variables import Variable, variable_of
from loadstone.schema.columns.roles import NOT_CHOSEN, Roles, roles_of
from loadstone.schema.columns.scale_ends import RatingScale
from loadstone.schema.detection.items import item_roles, scales_of_items
from loadstone.studies.common.surveys import RespondentGroups, RespondentSelection, respondent_groups
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.tables.table import Table

_RESERVED = {"group": "it holds the groups", "cluster": "it holds the clusters", "marker": "it is the marker variable"}


@dataclass(frozen=True, kw_only=True)
class ModelRows:
    """The respondents in use. `prepared` has the model's columns, in its order."""

    prepared: Prepared
    scales: dict[str, RatingScale]
    groups: RespondentGroups | None
    clusters: Array | None
    marker: tuple[str, Array] | None

    def variables(self, names: tuple[str, ...]) -> list[Variable]:
        by_name = {variable.name: variable for variable in self.prepared.variables}
        return [by_name[name] for name in names]

    def values(self, model: ModelSpecification) -> Array:
        return observed_values(
            model, self.prepared.whole.records.stacked(self.variables(model.columns)), may_centre=True
        )

    def pooled(self, model: ModelSpecification) -> list[GroupSample]:
        return [GroupSample.of(self.values(model), self.prepared.whole.records.weights, self.clusters)]

    def by_group(self, model: ModelSpecification) -> list[GroupSample]:
        assert self.groups
        weights = self.prepared.whole.records.weights
        return split_groups(self.values(model), weights, self.clusters, self.groups.codes, self.groups.names)


def _roles(table: Table, model: ModelSpecification, options: ConfirmOptions, special: dict[str, str]) -> Roles:
    if options.columns and set(table.require(options.columns, "columns")) != set(model.columns):
        raise OptionError(
            f"The model says which columns are used. Edit it, in place of {mention('columns')}.", "columns"
        )
    reserved = {column: _RESERVED[option] for option, column in special.items()}
    for option, column in special.items():
        if column in model.columns:
            raise OptionError(
                f"{column!r} is in the model, so it cannot also be {mention(option)}. Take it out of one.", option
            )
    roles = roles_of(table, replace(options, columns=model.columns), reserved=reserved or None)
    for name in model.columns:
        if name not in roles.used:
            raise OptionError(
                f"The model's {'item' if name in model.items else 'column'} {name!r} cannot be used: "
                f"{roles.left_out[name]}. Take it out of the model.",
                "model",
            )
        is_two_sided = roles.used[name] == "category" and roles.facts[name].distinct == 2
        if name not in model.items and roles.used[name] != "number" and not is_two_sided:
            raise DataError(
                f"The model needs numbers or two categories, and {name!r} is neither. Give each of its categories a "
                f"column of 0 and 1, or compare them with {mention('group', name)}."
            )
    if len(model.items) > 2:
        item_roles(table, _of_items(roles, model), is_chosen=True)  # refuses an item that is not a number
    left_out = {name: "it is not in the model" if why == NOT_CHOSEN else why for name, why in roles.left_out.items()}
    return replace(roles, left_out=left_out)


def _of_items(roles: Roles, model: ModelSpecification) -> Roles:
    return replace(roles, used={name: role for name, role in roles.used.items() if name in model.items})


def _marker(table: Table, roles: Roles, name: str) -> Array:
    if table.columns[name].kind != "number" or roles.facts[name].distinct < 2:
        raise OptionError(
            f"{mention('marker')} needs a column of numbers that vary, and {name!r} is not one.", "marker"
        )
    return variable_of(table, name, "number", roles.facts[name]).encode(table)


def model_rows(table: Table, model: ModelSpecification, options: ConfirmOptions) -> ModelRows:
    named = {option: getattr(options, option) for option in _RESERVED}
    special = {option: table.require([name], option)[0] for option, name in named.items() if name}
    roles = _roles(table, model, options, special)
    selection, clusters = RespondentSelection.of(table, roles, special.get("group"), options), None
    if "cluster" in special:
        clusters = table.values(special["cluster"]).rank("dense").fill_null(0).to_numpy()
        selection.excluded[f"its {special['cluster']} is blank"] = clusters == 0
    scales = scales_of_items(table, _of_items(roles, model), options.keep_codes) if model.items else {}
    prepared = selection.prepare(table, roles, options, complete_only=options.missing == "listwise", scales=scales)
    lacking = (np.isnan(each.encode(table)) for each in prepared.variables if each.name in model.given_columns)
    if options.missing == "fiml" and (gaps := np.any(list(lacking), axis=0)).any():
        selection.excluded["has a gap in a predictor"] = gaps
        prepared = selection.prepare(table, roles, options, complete_only=False, scales=scales)
    prepared = replace(prepared, variables=sorted(prepared.variables, key=lambda each: model.columns.index(each.name)))
    positions, marker, group = prepared.whole.records.positions, special.get("marker"), selection.group
    return ModelRows(
        prepared=prepared,
        scales=scales,
        groups=respondent_groups(prepared, group, options.reference, largest_first=True) if group else None,
        clusters=None if clusters is None else clusters[positions],
        marker=(marker, _marker(table, roles, marker)[positions]) if marker else None,
    )
