"""The log densities of a row's known values under several normal distributions, less a term that all share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.studies.common.sql.steps import Steps, named, select, table
from loadstone.studies.common.sql.syntax import count_known, lookup, number, real, total, weighted_sum, when


@dataclass(frozen=True, kw_only=True)
class _Marginals:
    """Conditions each distribution on one value after another, and passes over the gaps.

    Each round drops the first of the errors e and the first row of the covariances c, so its text is always the same.
    """

    means: Array
    covariances: Array
    values: Sequence[str]
    has_gaps: str
    complete: Sequence[str]  # the densities of a row without gaps
    densities: Sequence[str]

    def inputs(self, wanted: set[str]) -> Iterable[str]:
        return [*self.values, self.has_gaps, *self.complete]

    def tables(self, name: str, source: str, carried: list[str], wanted: list[str]) -> list[str]:
        (k, p), rounds = self.means.shape, f"{name}_rounds"
        start = {value: value for value in (*carried, "component")}
        update = start | {
            "done": "done + 1",
            "density": "density - COALESCE(0.5 * (e0 * e0 / c0_0 + LN(c0_0)), 0)",
        }
        start |= {"done": "0", "density": real("0")}
        for j, value in enumerate(self.values):
            start[f"e{j}"] = f"{value} - {lookup('component', self.means[:, j])}"
            update[f"e{j}"] = f"e{j + 1} - COALESCE(c0_{j + 1} / c0_0 * e0, 0)" if j + 1 < p else f"e{j}"
            for i in range(j + 1):
                start[f"c{i}_{j}"] = lookup("component", self.covariances[:, i, j])
                explained = when("e0 IS NULL", "0", f"c0_{i + 1} / c0_0 * c0_{j + 1}")
                # The last row is padded with that of an independent value, which is never read.
                update[f"c{i}_{j}"] = f"c{i + 1}_{j + 1} - {explained}" if j + 1 < p else real(str(int(i == j)))
        components = " UNION ALL ".join(f"SELECT {component} AS component" for component in range(k))
        first = select(named(start), f"{source} CROSS JOIN ({components}) AS components WHERE {self.has_gaps}")
        later = select(named({column: update[column] for column in start}), f"{rounds} WHERE done < {p}")
        places = [self.densities.index(value) for value in wanted]
        direct = named({value: self.complete[place] for value, place in zip(wanted, places, strict=True)})
        without_gaps = select([*carried, *direct], f"{source} WHERE NOT {self.has_gaps}")
        gathered = [f"MAX({when(f'component = {place}', 'density')})" for place in places]
        with_gaps = select([*carried, *gathered], f"{rounds} WHERE done = {p} GROUP BY {', '.join(carried)}")
        return [
            f"{rounds} AS (\n{first}\n  UNION ALL\n{later}\n)",
            table(name, f"{without_gaps}\n  UNION ALL\n{with_gaps}"),
        ]


def _complete_density(steps: Steps, values: Sequence[str], mean: Array, covariance: Array) -> str:
    factor = np.linalg.cholesky(covariance)
    errors = [f"({value} - {number(own)})" for value, own in zip(values, mean, strict=True)]
    whitening = np.tril(np.linalg.inv(factor))
    squares = total(f"POWER({weighted_sum(row, errors)}, 2)" for row in whitening)
    return steps.add(f"{number(-np.log(np.diag(factor)).sum())} - 0.5 * {squares}")


def log_densities(steps: Steps, values: Sequence[str], means: Array, covariances: Array) -> list[str]:
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    if np.count_nonzero(covariances) == np.count_nonzero(variances):
        return [
            total(
                f"COALESCE({number(-0.5 * np.log(variance))} - POWER({value} - {number(mean)}, 2) "
                f"/ {number(2 * variance)}, 0)"
                for value, mean, variance in zip(values, *moments, strict=True)
            )
            for moments in zip(means, variances, strict=True)
        ]
    complete = [_complete_density(steps, values, *moments) for moments in zip(means, covariances, strict=True)]
    has_gaps, densities = steps.add(f"{count_known(values)} < {len(values)}"), steps.new_values(len(means))
    steps.append(
        _Marginals(
            means=means,
            covariances=covariances,
            values=values,
            has_gaps=has_gaps,
            complete=complete,
            densities=densities,
        )
    )
    return densities
