"""Estimates that no population could have."""

from typing import NamedTuple

import numpy as np

from loadstone.base.formatting import ratio
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import to_correlations
from loadstone.numerics.sem.estimation import ModelFit

_ZERO = 1e-7


class Impropriety(NamedTuple):
    group: int
    names: tuple[str, ...]
    text: str


def _impossible_correlations(covariance: Array, names: list[str], noun: str) -> list[tuple[tuple[str, ...], str]]:
    kept = np.flatnonzero(np.diag(covariance) > 0)
    correlations, names = to_correlations(covariance[np.ix_(kept, kept)]), [names[i] for i in kept]
    if len(pairs := np.argwhere(np.triu(np.abs(correlations) > 1 + _ZERO, 1))):
        return [
            ((names[a], names[b]), f"{noun}{names[a]!r} and {names[b]!r} correlate {ratio(correlations[a, b])}")
            for a, b in pairs
        ]
    values, axes = np.linalg.eigh(correlations)
    if not len(kept) or values[0] > -_ZERO:
        return []
    involved = tuple(name for name, weight in zip(names, axes[:, 0], strict=True) if abs(weight) > 0.2)
    return [(involved, f"the correlations among {noun}{quoted(involved)} are impossible together")]


def improprieties(fit: ModelFit) -> list[Impropriety]:
    """Each negative variance, and each correlation or set of them that cannot exist."""
    table, found = fit.table, []
    names, latent = list(table.variables), slice(table.p, None)
    for group, (residual, total) in enumerate(zip(fit.at.residual, fit.at.covariances, strict=True)):
        faults = _impossible_correlations(total[latent, latent], names[latent], "")
        for i in np.flatnonzero(np.diag(residual) < 0):
            kind = "residual variance" if i in table.i[table.paths] else "variance"
            faults.append(
                ((names[i],), f"the {kind} of {names[i]!r} (line {table.model.line_of(names[i])}) is negative")
            )
        faults = faults or _impossible_correlations(residual, names, "the residuals of ")
        found += [Impropriety(group, *fault) for fault in faults]
    return found
