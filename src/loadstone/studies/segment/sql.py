"""Each row's segment and firmness, in SQL."""

import numpy as np

from loadstone.numerics.medoids.metrics import directions
from loadstone.studies.common.sql.densities import log_densities
from loadstone.studies.common.sql.matrix import SqlMatrix, scaled_numbers
from loadstone.studies.common.sql.probabilities import argmax, softmax
from loadstone.studies.common.sql.query import ScoreQuery
from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import case, clipped, label, lookup, number, rounded, total, unwritable, when
from loadstone.studies.segment.methods.mixture_components import MixtureComponents
from loadstone.studies.segment.methods.prototypes import Prototypes
from loadstone.studies.segment.model import SegmentModel
from loadstone.studies.segment.points import Space

MODEL = SegmentModel
_LEAST_PROBABILITY = 1e-300
_TIE = 1 + 1e-13  # distances that differ by rounding alone


def _to_points(steps: Steps, prototypes: Prototypes, matrix: SqlMatrix) -> list[str]:
    """The distance from each point, squared if it is Euclidean."""
    if prototypes.columns is not None:
        matrix = SqlMatrix([matrix.numbers[column] for column in prototypes.columns])
    if prototypes.metric != "cosine":
        return [matrix.distance(point, 2 if prototypes.metric == "euclidean" else 1) for point in prototypes.points]
    length = steps.add(f"SQRT({matrix.distance(np.zeros(prototypes.points.shape[1]), 2)})")
    cosines = [
        f"COALESCE({matrix.dot(point[:-1])} / NULLIF({length}, 0), {number(point[-1])})"
        for point in directions(prototypes.points)
    ]
    return [clipped(steps.add(f"1 - {cosine}"), 0, None) for cosine in cosines]


def _to_segments(steps: Steps, prototypes: Prototypes, matrix: SqlMatrix) -> list[str]:
    owned = list(zip(prototypes.owners, _to_points(steps, prototypes, matrix), strict=True))
    return [steps.least([own for owner, own in owned if owner == segment]) for segment in range(prototypes.k)]


def _nearest(steps: Steps, prototypes: Prototypes, matrix: SqlMatrix) -> str:
    distances = _to_segments(steps, prototypes, matrix)
    least = steps.least(distances)
    in_order = dict.fromkeys(prototypes.owners)  # a tie goes to the earlier point
    return steps.add(case((f"{distances[owner]} <= {least} * {number(_TIE)}", str(owner)) for owner in in_order))


def _firmness(steps: Steps, centres: Prototypes, matrix: SqlMatrix, segment: str) -> str:
    """As `Prototypes.measure`."""
    distances = list(enumerate(_to_segments(steps, centres, matrix)))
    near = case(((str(place), own) for place, own in distances), of=segment)
    other = steps.least([when(f"{segment} <> {place}", own) for place, own in distances])
    ratio = f"{near} / NULLIF({other}, 0)"
    firmness = steps.add(f"1 - SQRT({ratio})" if centres.metric == "euclidean" else f"1 - {ratio}")
    return f"COALESCE({clipped(firmness, 0, None)}, 0)"


def _posterior(
    steps: Steps, mixture: MixtureComponents, space: Space, values: dict[str, str], matrix: SqlMatrix
) -> list[str]:
    """Each segment's probability, from the values of `Points.observations`."""
    recipe, numbers, codes = space.recipe, matrix.numbers, []
    if not space.reduction:
        scaled = scaled_numbers(steps, recipe, values)
        numbers = [scaled[column] for column in space.continuous]
        for step in recipe.numbers:
            if step.is_flag and step.low is not None and step.high is not None:
                value, middle = values[step.variable.name], number((step.low + step.high) / 2)
                codes.append(steps.add(case([(f"{value} > {middle}", "1"), (f"{value} <= {middle}", "0")])))
        codes += [values[step.variable.name] for step in recipe.categories]
    densities = log_densities(steps, numbers, mixture.means, mixture.covariances)
    shares, levels = (np.log(np.maximum(own, _LEAST_PROBABILITY)) for own in (mixture.shares, mixture.probabilities))
    ends = np.cumsum(space.n_levels, dtype=int)
    joint = [
        total([number(share), density, *map(lookup, codes, np.split(own, ends))])
        for share, density, own in zip(shares, densities, levels, strict=True)
    ]
    return softmax(steps, joint)


def add_results(query: ScoreQuery, model: SegmentModel[Prototypes | MixtureComponents]) -> None:
    steps, recipe, classifier = query.steps, model.recipe, model.classifier
    values = query.read(recipe.variables)
    known = query.require_values(list(values.values()), complete_only=recipe.complete_only)
    matrix, probabilities = SqlMatrix.of(steps, recipe, values), []
    if model.reduction:
        matrix = SqlMatrix(matrix.projected(steps, model.reduction.mean, model.reduction.axes))
    if isinstance(classifier, MixtureComponents):
        probabilities = _posterior(steps, classifier, model.space, values, matrix)
        segment = argmax(steps, probabilities)
    elif isinstance(classifier, Prototypes):
        segment = _nearest(steps, classifier, matrix)
    else:
        raise unwritable(f"the method {model.method!r} has no form in SQL. Score rows with `apply`.")
    query.result("segment", f"{segment} + 1")
    query.result("segment_name", label(segment, model.names))
    if model.notes:
        query.result("segment_note", label(segment, model.notes))
    if probabilities:
        query.result("probability", rounded(steps.greatest(probabilities), 3))
    centres = model.yardstick.centres if model.yardstick else classifier
    assert isinstance(centres, Prototypes)
    share_known = f" * {known} / {number(len(values))}" if model.yardstick else ""
    query.result("firmness", rounded(_firmness(steps, centres, matrix, segment) + share_known, 3))
