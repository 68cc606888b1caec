"""The rows that a model is fitted to, and what a discrepancy function must offer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.sem.implied import Implied
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.numerics.summaries import effective_size


@dataclass(frozen=True, kw_only=True)
class GroupSample:
    """One group's rows, with a column for each observed variable."""

    values: Array
    weights: Array  # sum to 1
    n: float  # the sample size for tests
    clusters: Array | None = None  # numbered from 0
    label: str = ""

    @classmethod
    def of(
        cls, values: Array, weights: Array | None = None, clusters: Array | None = None, label: str = ""
    ) -> "GroupSample":
        if clusters is not None and len(np.unique(clusters)) < 2:
            where = f"The group {label!r} lies" if label else "The rows lie"
            raise DataError(f"{where} in one cluster, and robust errors need many. Name a column of smaller clusters.")
        return cls(
            values=values,
            weights=np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum(),
            n=len(values) if weights is None else effective_size(weights),
            clusters=None if clusters is None else np.unique(clusters, return_inverse=True)[1],
            label=label,
        )

    def of_columns(self, columns: Array | Sequence[int]) -> "GroupSample":
        return replace(self, values=self.values[:, columns])

    @property
    def prefix(self) -> str:
        """What an error about these rows starts with."""
        return f"In the group {self.label!r}: " if self.label else ""


def split_groups(
    values: Array, weights: Array | None, clusters: Array | None, groups: Array, labels: Sequence[str]
) -> list[GroupSample]:
    def part(column: Array | None, rows: Array) -> Array | None:
        return None if column is None else column[rows]

    members = (np.flatnonzero(groups == code) for code in range(len(labels)))
    return [
        GroupSample.of(values[rows], part(weights, rows), part(clusters, rows), label)
        for rows, label in zip(members, labels, strict=True)
    ]


def observed_values(model: ModelSpecification, columns: Array, *, may_centre: bool = False) -> Array:
    """The model's observed variables, products included, from an array of `model.columns`."""
    if not model.products:
        return columns
    places = ([model.columns.index(part) for part in model.products.get(name, (name,))] for name in model.observed)
    centred = columns - np.nanmean(columns, axis=0)
    sources = (centred if may_centre and model.is_centred(name) else columns for name in model.observed)
    return np.column_stack([source[:, parts].prod(axis=1) for source, parts in zip(sources, places, strict=True)])


class Scaling(NamedTuple):
    """A chi-square is corrected as `chi_square / factor + shift`."""

    factor: float
    shift: float = 0.0

    def of(self, chi_square: float) -> float:
        return chi_square / self.factor + self.shift


class Discrepancy(Protocol):
    """Half of a model's chi-square, and its derivatives by cell, with one block for each group."""

    samples: list[GroupSample]
    n: Array  # what each group's discrepancy is multiplied by
    means: Array
    covariances: Array
    thresholds: Array
    has_gaps: bool

    def value(self, at: Implied) -> Array:
        """Infinite where the moments are impossible."""

    def derivatives(self, at: Implied) -> tuple[Array, Array]:
        """The gradient and the expected information."""

    def hessian(self, at: Implied) -> Array:
        """The information that robust standard errors rest on."""

    def score_covariance(self, at: Implied) -> Array:
        """The sampling covariance of the gradient."""
