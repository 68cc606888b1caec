"""An index with its pillars and ranks, in SQL."""

import numpy as np

from loadstone.numerics.composite import Aggregation
from loadstone.studies.common.sql.matrix import filled_numbers, scaled_numbers
from loadstone.studies.common.sql.query import ScoreQuery
from loadstone.studies.common.sql.steps import Steps
from loadstone.studies.common.sql.syntax import clipped, count_known, number, rounded, weighted_sum, when
from loadstone.studies.index.denominators import with_denominators
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.scoring import SOFTNESS

MODEL = IndexModel


def _indicators(query: ScoreQuery, model: IndexModel) -> dict[str, str]:
    """Each indicator over its denominator. Rows that have too few are left out."""
    read = query.read(with_denominators(model.recipe.variables, model.denominators))
    ratios = {name: f"{read[name]} / NULLIF({read[under.name]}, 0)" for name, under in model.denominators.items()}
    values = {name: query.steps.add(ratios.get(name, read[name])) for name in model.names}
    shares = model.aggregation.shares if model.tree else np.ones(len(values))
    counted = [value for value, share in zip(values.values(), shares, strict=False) if share]
    fewest = max(model.coverage * len(counted), 1) - 1e-9
    query.leave_out(f"{count_known(counted)} < {number(fewest)}", "too little data to rank")
    query.require_values(list(read.values()), complete_only=model.recipe.complete_only)
    return values


def _scaled(steps: Steps, model: IndexModel, values: dict[str, str]) -> list[str]:
    """As `IndexScorer.scaled`."""
    numbers = scaled_numbers(steps, model.recipe, values)
    for place, step in enumerate(model.recipe.numbers if model.has_soft_caps else ()):
        value, softness = values[step.variable.name], number(SOFTNESS * np.sqrt(model.covariance[place, place]))
        capped = steps.add(clipped(value, step.low, step.high))
        slope = "" if step.log_shift is None else f" / ({capped} + {number(step.log_shift)})"
        excess = steps.add(f"({value} - {capped}) / {number(step.scale)}{slope}")
        kept = f"SIGN({excess}) * {softness} * LN(1 + ABS({excess}) / {softness})"
        numbers[place] = steps.add(f"{numbers[place]} + {kept}")
    return numbers


def _filled(steps: Steps, model: IndexModel, numbers: list[str]) -> list[str]:
    """As `IndexScorer.filled`."""
    if model.fill == "none":
        return numbers
    estimates = filled_numbers(steps, model.recipe, numbers)
    if model.tree is None or model.tree.bounds is None:
        return estimates
    bounded = zip(numbers, estimates, model.tree.bounds.T, strict=True)
    return steps.add_all(f"COALESCE({value}, {clipped(estimate, *ends)})" for value, estimate, ends in bounded)


def _nodes(steps: Steps, tree: Aggregation, values: list[str]) -> list[str]:
    """As `Aggregation.nodes`."""
    nodes = steps.add_all(
        f"{number(tree.floor)} + ({value} - {number(origin)}) * {number(slope)}"
        for value, origin, slope in zip(values, tree.origins, tree.slopes, strict=True)
    )
    for node in range(len(values), tree.root + 1):
        places = np.flatnonzero(tree.parents == node)
        children, weights = [nodes[place] for place in places], tree.weights[places]
        takes_logs = tree.is_geometric and node == tree.root
        if takes_logs:
            children = steps.add_all(f"LN({clipped(child, tree.floor or 1e-12, None)})" for child in children)
        known = weighted_sum(weights, (when(f"{child} IS NULL", "0", "1") for child in children))
        mean = f"{weighted_sum(weights, (f'COALESCE({child}, 0)' for child in children))} / NULLIF({known}, 0)"
        nodes.append(steps.add(f"EXP({mean})" if takes_logs else mean))
    return nodes


def add_results(query: ScoreQuery, model: IndexModel) -> None:
    steps = query.steps
    numbers = _filled(steps, model, _scaled(steps, model, _indicators(query, model)))
    *nodes, score = _nodes(steps, model.aggregation, numbers)
    index = score
    if model.score_range:
        low, high = model.score_range
        offset = 0 if model.tree else model.mean @ model.weights
        index = rounded(f"({score} + {number(offset - low)}) * {number(100 / (high - low))}", 8)
    query.result("index", index)
    query.rank("rank", rounded(score, 10))
    for name, pillar in zip(model.tree.pillars if model.tree else (), nodes[len(numbers) :], strict=True):
        query.result(name, pillar)
