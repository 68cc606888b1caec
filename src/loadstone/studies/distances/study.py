"""`distances`, from a table to its outcome."""

from typing import Any

import msgspec

from loadstone.base.progress import step
from loadstone.studies.distances.fit import fit_distances, recipe_options
from loadstone.studies.distances.model import DistanceModel
from loadstone.studies.distances.report.findings import distance_findings
from loadstone.studies.distances.spec import DistanceOptions
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table


def run(table: Table, options: DistanceOptions) -> Outcome:
    step("Preparing the columns")
    model, prepared = fit_distances(table, options)
    step("Measuring the pairs")
    distances = model.distances(prepared, options.origin)
    distances.require_possible()
    model = msgspec.structs.replace(model, origin=distances.origin_name)
    return model.outcome(distances, distance_findings(distances, model.recipe, recipe_options(options)))


def model_type(stored: dict[str, Any]) -> type[DistanceModel]:
    return DistanceModel
