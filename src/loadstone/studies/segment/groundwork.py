"""All of a segmentation that does not depend on the number of segments."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import DataError, OptionError, blamed_on
from loadstone.base.progress import step
from loadstone.blocks.rows import Array, PartitionedRows, Rows
from loadstone.prepare.fit import Geometry, fit_recipe
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.studies.common.drift import Baseline, baselines_of
from loadstone.studies.common.preparation import prepare_training, repeating_customer, roles_of, supplementary_variables
from loadstone.studies.common.reduction import Reduction, all_components
from loadstone.studies.model_file import read_model
from loadstone.studies.segment.methods import KMeansMethod, MedoidMethod, Method, TreeMethod, first_rows
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.numbering import Earlier
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.verdict import GroupTest, look_for_groups
from loadstone.studies.shaping import PerCustomer
from loadstone.tables.table import Table

RESULT_COLUMNS = "segment|segment_name|segment_note|firmness|unusual|unusual_reason|previous_segment"
_COMPONENT_ROWS = 20_000


def _earlier_model(options: SegmentOptions) -> SegmentModel | None:
    if options.like is None:
        return None
    with blamed_on("like"):
        study, model = read_model(options.like)
    model = model.model if isinstance(model, PerCustomer) else model
    if not isinstance(model, SegmentModel):
        raise OptionError(f"--like needs a model of segments, and {options.like} is one of {study}.", "like")
    return model


def weighing_of(options: SegmentOptions) -> Geometry:
    return "euclidean" if options.method != "medoids" or options.metric == "cosine" else options.metric or "gower"


def _prepare(table: Table, options: SegmentOptions) -> tuple[Prepared, Recipe, dict[str, Variable]]:
    """The last holds every variable that the report shows, by name."""
    described = table.require(options.describe, "describe")
    roles = roles_of(table, options, RESULT_COLUMNS, dict.fromkeys(described, "it only describes the segments"))
    if not options.id and (orders := repeating_customer(table, roles)):
        raise DataError(f"{orders} To segment the rows as they are, add --id none.")
    numbers = {
        option: table.require([name], option)[0]
        for option in ("value", "order_by")
        if (name := getattr(options, option))
    }
    extra = supplementary_variables(
        table, roles, [n for n in dict.fromkeys([*described, *numbers.values()]) if n not in roles.used], options
    )
    prepared = prepare_training(table, roles, options, complete_only=options.fill == "drop", supplementary=extra)
    shown = {variable.name: variable for variable in [*prepared.variables, *extra]}
    for option, name in numbers.items():
        if shown[name].role == "category" or np.isnan(prepared.records.values[name]).all():
            raise OptionError(
                f"--{option.replace('_', '-')} needs a column of numbers, and {name!r} is not one.", option
            )
    return prepared, fit_recipe(prepared.variables, prepared.records, options, weighing_of(options)), shown


def points_of(recipe: Recipe, reduction: Reduction | None, part: Prepared, matrix: Array | None = None) -> Rows:
    """What is clustered."""
    matrix = recipe.matrix(part.records) if matrix is None else matrix
    return Rows(reduction.place(matrix) if reduction else matrix, part.records.weights)


def _method(rows: Rows, options: SegmentOptions, everyone: PartitionedRows | None) -> Method:
    if options.method == "kmeans":
        return KMeansMethod(rows, options.seed, everyone)
    if options.method == "medoids":  # on columns scaled to their range, Manhattan distance is Gower's
        return MedoidMethod(rows, options.seed, "cosine" if options.metric == "cosine" else "manhattan")
    step("Building the tree")
    return TreeMethod(rows, options.seed, options.method)


class Groundwork(NamedTuple):
    prepared: Prepared
    recipe: Recipe
    shown: dict[str, Variable]
    matrix: Array
    components: Reduction
    reduction: Reduction | None
    method: Method
    earlier: Earlier | None
    test: GroupTest
    baselines: dict[str, Baseline]


def groundwork_of(table: Table, options: SegmentOptions) -> Groundwork:
    step("Preparing the columns")
    before = _earlier_model(options)
    if before and not options.columns:
        options = replace(options, columns=tuple(v.name for v in before.recipe.variables if table.find(v.name)))
    prepared, recipe, shown = _prepare(table, options)
    records, matrix = prepared.records, recipe.matrix(prepared.records)
    components = all_components(first_rows(Rows(matrix, records.weights), _COMPONENT_ROWS))
    reduction = components.enough_for(options.pca) if options.pca is not None else None
    points = points_of(recipe, reduction, prepared, matrix)
    everyone = (
        PartitionedRows(prepared.partitions.map(partial(points_of, recipe, reduction)).persist())
        if prepared.spread
        else None
    )
    method = _method(points, options, everyone)
    earlier = before.as_earlier(prepared, options) if before else None

    step("Testing for distinct groups")
    test = look_for_groups(recipe, records, options.seed)
    if isinstance(method, KMeansMethod):
        if test.groups and test.count > 1:
            method.guide(test.groups.labels)
        if earlier:
            method.prefer(earlier.labels)
    baselines = baselines_of(prepared)
    return Groundwork(prepared, recipe, shown, matrix, components, reduction, method, earlier, test, baselines)
