"""The steps of a segmentation that do not depend on the number of segments."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from loadstone.base.errors import DataError, OptionError, blamed_on
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.blocks.rows import Array, Rows
from loadstone.prepare.batch import Batch
from loadstone.prepare.fit import Geometry, fit_recipe
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.prepare.variables import Variable
from loadstone.schema.columns.roles import roles_of
from loadstone.schema.detection.orders import orders_warning
from loadstone.studies.common.drift import Baseline, baselines_of
from loadstone.studies.common.preparation import prepare_training, supplementary_variables
from loadstone.studies.common.reduction import Reduction, all_components
from loadstone.studies.model_file import read_model
from loadstone.studies.segment.assignment import Classifier
from loadstone.studies.segment.methods import method_class
from loadstone.studies.segment.methods.base import ClusteringTask, Method, first_rows
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.numbering import EarlierSegments
from loadstone.studies.segment.row_scores import RESULT_COLUMNS
from loadstone.studies.segment.spec import SearchOptions
from loadstone.studies.segment.verdict import GroupTest, look_for_groups
from loadstone.studies.shaping import PerCustomer
from loadstone.tables.table import Table

_COMPONENT_ROWS = 20_000


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The prepared rows, the test for groups, and a method that is ready to cut them at any K."""

    prepared: Prepared
    geometry: Geometry
    recipe: Recipe
    profiled: dict[str, Variable]  # every variable that the report shows, by name
    matrix: Array  # the sample, prepared
    components: Reduction  # all of them
    reduction: Reduction | None  # those that are clustered
    method: Method
    earlier: EarlierSegments | None
    test: GroupTest
    baselines: dict[str, Baseline]


def _earlier_model(options: SearchOptions) -> SegmentModel[Classifier] | None:
    if options.like is None:
        return None
    with blamed_on("like"):
        study, model = read_model(options.like)
    model = model.model if isinstance(model, PerCustomer) else model
    if not isinstance(model, SegmentModel):
        raise OptionError(f"{mention('like')} needs a model of segments, and {options.like} is one of {study}.", "like")
    return model


def _prepare(table: Table, options: SearchOptions) -> tuple[Prepared, dict[str, Variable]]:
    """The rows, and every variable that the report shows."""
    described = table.require(options.describe, "describe")
    roles = roles_of(table, options, RESULT_COLUMNS, dict.fromkeys(described, "it only describes the segments"))
    if not options.id and (orders := orders_warning(table, roles)):
        raise DataError(f"{orders} To segment the rows as they are, add {mention('id', 'none')}.")
    asked = {"value": options.value, "order_by": options.order_by}
    numbers = {option: table.require([name], option)[0] for option, name in asked.items() if name}
    others = [name for name in dict.fromkeys([*described, *numbers.values()]) if name not in roles.used]
    supplementary = supplementary_variables(table, roles, others, options)
    prepared = prepare_training(
        table, roles, options, complete_only=options.fill == "drop", supplementary=supplementary
    )
    profiled = {variable.name: variable for variable in [*prepared.variables, *supplementary]}
    for option, name in numbers.items():
        if profiled[name].role == "category" or np.isnan(prepared.sample.records.values[name]).all():
            raise OptionError(f"{mention(option)} needs a column of numbers, and {name!r} is not one.", option)
    return prepared, profiled


def _points(reduction: Reduction | None, pair: tuple[Batch, Array]) -> Rows:
    batch, matrix = pair
    return Rows(reduction.transform(matrix) if reduction else matrix, batch.records.weights)


def set_up(table: Table, options: SearchOptions) -> Setup:
    method = method_class(options.method)
    geometry = method.geometry(options)
    step("Preparing the columns")
    before = _earlier_model(options)
    if before and not options.columns:
        options = replace(options, columns=tuple(v.name for v in before.recipe.variables if table.find(v.name)))
    prepared, profiled = _prepare(table, options)
    sample = prepared.sample.records
    recipe = fit_recipe(prepared.variables, sample, options, geometry)
    matrices = prepared.batches.map(lambda batch: recipe.matrix(batch.records))
    components = all_components(first_rows(Rows(matrices.sample, sample.weights), _COMPONENT_ROWS))
    reduction = None if options.pca is None else components.enough_for(options.pca)
    earlier = before.as_earlier(prepared, options.as_of) if before else None

    step("Testing for distinct groups")
    test = look_for_groups(recipe, sample, options.seed)
    task = ClusteringTask(
        points=prepared.batches.zip(matrices).map(partial(_points, reduction)).persist(),
        options=options,
        natural_labels=test.groups.labels if test.groups and test.count > 1 else None,
        earlier_labels=earlier.labels if earlier else None,
    )
    return Setup(
        prepared=prepared,
        geometry=geometry,
        recipe=recipe,
        profiled=profiled,
        matrix=matrices.sample,
        components=components,
        reduction=reduction,
        method=method(task),
        earlier=earlier,
        test=test,
        baselines=baselines_of(prepared),
    )
