"""Gaps filled with their conditional means, which each row solves for by conjugate gradients."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.studies.common.sql.steps import Steps, named, select, table
from loadstone.studies.common.sql.syntax import case, number, real, total, weighted_sum, when

_SOLVED = 1e-22  # the squared residual, on a scale where each conditional variance is 1
_ROUNDS_PER_COLUMN = 10  # a bound that ends any recursion; exact arithmetic takes one round for each gap


@dataclass(frozen=True, kw_only=True)
class _ConjugateGradients:
    """A recursive query cannot name a value and use it at once, so a round takes three phases.

    They find the direction d and its image q, then the step length, and then the solution x and residual r.
    """

    precision: Array
    values: Sequence[str]  # null in a gap
    residuals: Sequence[str]
    solutions: Sequence[str]

    def inputs(self, wanted: set[str]) -> Iterable[str]:
        return [*self.values, *self.residuals]

    def tables(self, name: str, source: str, carried: list[str], wanted: list[str]) -> list[str]:
        p, zero = len(self.values), real("0")
        r, d, q = ([f"{letter}{j}" for j in range(p)] for letter in "rdq")
        start = {value: value for value in (*carried, *self.values)}
        update = dict(start)
        start |= dict.fromkeys([*self.solutions, *d, *q, "alpha"], zero) | dict(zip(r, self.residuals, strict=True))
        start |= {"norm": total(f"{own} * {own}" for own in self.residuals), "last_norm": real("1")}
        start |= {"phase": "0", "rounds": "0"}
        for j, (value, x) in enumerate(zip(self.values, self.solutions, strict=True)):
            image = f"{weighted_sum(self.precision[j], r)} + norm / last_norm * {q[j]}"
            update[d[j]] = when("phase = 0", f"{r[j]} + norm / last_norm * {d[j]}", d[j])
            update[q[j]] = when(f"phase = 0 AND {value} IS NULL", image, q[j])
            update[x] = when("phase = 2", f"{x} + alpha * {d[j]}", x)
            update[r[j]] = when("phase = 2", f"{r[j]} - alpha * {q[j]}", r[j])
        curvature = total(f"{d[j]} * {q[j]}" for j in range(p))
        norm = total(f"({r[j]} - alpha * {q[j]}) * ({r[j]} - alpha * {q[j]})" for j in range(p))
        update |= {
            "alpha": when("phase = 1", f"norm / {curvature}", "alpha"),
            "norm": when("phase = 2", norm, "norm"),
            "last_norm": when("phase = 2", "norm", "last_norm"),
            "phase": case([("0", "1"), ("1", "2")], "0", of="phase"),
            "rounds": when("phase = 2", "rounds + 1", "rounds"),
        }
        goes_on, rounds = f"norm > {_SOLVED} AND rounds < {_ROUNDS_PER_COLUMN * p}", f"{name}_rounds"
        later = select(named({column: update[column] for column in start}), f"{rounds} WHERE {goes_on}")
        return [
            f"{rounds} AS (\n{select(named(start), source)}\n  UNION ALL\n{later}\n)",
            table(name, select([*carried, *wanted], f"{rounds} WHERE NOT ({goes_on})")),
        ]


def conditional_means(steps: Steps, centred: Sequence[str], precision: Array) -> list[str]:
    """Centred values, with each gap filled by regression on the rest of its row."""
    scales = np.sqrt(np.diag(precision))
    # Exactly symmetric, since the time that SQLite takes to prepare grows with the square of the distinct constants.
    standard = (precision + precision.T) / 2 / np.outer(scales, scales)
    standard[np.abs(standard) < 1e-14] = 0
    values = steps.add_all(f"({value}) * {number(scale)}" for value, scale in zip(centred, scales, strict=True))
    zeroed = steps.add_all(f"COALESCE({value}, 0)" for value in values)
    residuals = steps.add_all(
        when(f"{value} IS NULL", f"-{weighted_sum(row, zeroed)}", "0")
        for value, row in zip(values, standard, strict=True)
    )
    solutions = steps.new_values(len(values))
    steps.append(_ConjugateGradients(precision=standard, values=values, residuals=residuals, solutions=solutions))
    filled = zip(values, solutions, scales, strict=True)
    return steps.add_all(f"COALESCE({value}, {solution}) / {number(scale)}" for value, solution, scale in filled)
