"""The distances among some rows, period by period."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, suggestion
from loadstone.blocks.rows import Array
from loadstone.numerics.pairwise import PairwiseMetric
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.variables import level_text
from loadstone.studies.common.panels import PanelIndex, unit_names

MOST_PAIRS = 5_000_000


def _by_other_column(batch: Batch, typed: str, units: Array) -> Array | None:
    """The records of the one unit that has this text in any column, such as a country's code."""
    for name, column in batch.table.columns.items():
        if column.kind == "text" and name in batch.table.data.columns:
            texts = level_text(batch.values_at(name, batch.records.positions)).str.to_lowercase()
            found = np.unique(units[(texts == typed.strip().lower()).fill_null(False).to_numpy()])
            if len(found) == 1:
                return np.flatnonzero(units == found[0])
    return None


@dataclass(frozen=True, kw_only=True)
class Distances:
    """Rows and a metric. Each array has an entry for each record of `prepared.whole`."""

    prepared: Prepared
    metric: PairwiseMetric
    values: Array  # scaled, with gaps
    columns: list[str]
    origin: str | None  # as it was typed

    @cached_property
    def panel(self) -> PanelIndex | None:
        return PanelIndex.of(self.prepared.whole)

    @cached_property
    def names(self) -> pl.Series:
        """Each record's unit."""
        batch = self.prepared.whole
        if self.panel is None:
            return pl.Series(unit_names(batch, slice(None)), dtype=pl.String)
        # A unit whose name is hidden goes by its first row in every period.
        order = np.argsort(batch.records.positions)
        firsts = order[np.unique(self.panel.units[order], return_index=True)[1]]
        return pl.Series(unit_names(batch, firsts), dtype=pl.String).gather(self.panel.units)

    @cached_property
    def groups(self) -> list[Array]:
        """The records of each period, in the file's order."""
        order = np.argsort(self.prepared.whole.records.positions)
        if self.panel is None:
            return [order]
        order = order[np.argsort(self.panel.periods[order], kind="stable")]
        return np.split(order, np.cumsum(np.bincount(self.panel.periods))[:-1])

    @property
    def n_possible(self) -> int:
        """The pairs of all units, counting both directions."""
        return sum(len(group) * (len(group) - 1) for group in self.groups)

    @cached_property
    def is_origin(self) -> Array:
        flags = np.zeros(len(self.values), bool)
        if self.origin is not None:
            names = self.names.to_numpy()
            flags = names == self.origin
            if not flags.any():
                flags = np.array([fold(name) == fold(self.origin) for name in names])
            units = self.panel.units if self.panel else np.arange(len(flags))
            if not flags.any() and (found := _by_other_column(self.prepared.whole, self.origin, units)) is not None:
                flags[found] = True
        return flags

    @property
    def origin_name(self) -> str | None:
        return self.names[int(self.is_origin.argmax())] if self.is_origin.any() else None

    def require_possible(self) -> None:
        """Raise unless the pairs can be told apart, and are few enough."""
        for group in self.groups:
            if (repeated := self.names.gather(group).is_duplicated()).any():
                raise DataError(
                    f"Several rows are called {self.names.gather(group).filter(repeated)[0]!r}, so their pairs could "
                    f"not be told apart. Name a unique {mention('id')}, or the period with {mention('time')}."
                )
        if self.origin is not None and not self.is_origin.any():
            hint = suggestion(self.origin, sorted(self.names.unique(maintain_order=True).head(5_000)))
            message = f"{mention('origin')} names {self.origin!r}, but no row with values is called that. {hint}"
            raise OptionError(message, "origin")
        if self.origin is None and self.n_possible > MOST_PAIRS:
            raise DataError(
                f"{len(self.values):,} rows make {self.n_possible:,} pairs, and at most {MOST_PAIRS:,} are listed. "
                f"Measure from one unit with {mention('origin')}, or take fewer rows with {mention('where')}."
            )
        if not self.pairs["distance"].count():
            raise DataError(
                f"No pair{' with the origin' if self.origin else ''} has enough columns in common. Exclude the "
                f"columns with most gaps, or lower {mention('coverage')}."
            )

    @cached_property
    def matrices(self) -> list[Array]:
        """Each period's distances, or none if they are too many."""
        return [self.metric.among(self.values[group]) for group in self.groups] if self.n_possible <= MOST_PAIRS else []

    @cached_property
    def origins(self) -> Array:
        """For each record, the origin's record in its period, or -1."""
        origins = np.full(len(self.values), -1)
        for group in self.groups:
            origins[group] = next(iter(group[self.is_origin[group]]), -1)
        return origins

    @cached_property
    def from_origin(self) -> Array:
        distances = np.full(len(self.values), np.nan)
        for group in self.groups:
            if (origin := self.origins[group[0]]) >= 0:
                distances[group] = self.metric.between(self.values[[origin]], self.values[group])[0]
                distances[origin] = 0
        return distances

    def _listed(self) -> Iterator[tuple[Array, Array, Array]]:
        """For each period, the two records and the distance of each pair."""
        for period, group in enumerate(self.groups):
            if self.origin is None:
                first, second = np.nonzero(~np.eye(len(group), dtype=bool))
                yield group[first], group[second], self.matrices[period][first, second]
            else:
                others = group[~self.is_origin[group] & (self.origins[group] >= 0)]
                yield self.origins[others], others, self.from_origin[others]

    @cached_property
    def listed(self) -> tuple[Array, ...]:
        """The two records and the distance of every pair that is delivered."""
        return tuple(map(np.concatenate, zip(*self._listed(), strict=True)))

    @cached_property
    def pairs(self) -> pl.DataFrame:
        batch, (first, second, distances) = self.prepared.whole, self.listed
        periods = [
            batch.values_at(name, batch.records.positions[first]).alias(
                f"{name}_period" if name in ("from", "to", "distance") else name
            )
            for name in batch.table.meaning.periods
        ]
        ends = self.names.gather(first).alias("from"), self.names.gather(second).alias("to")
        return pl.DataFrame([*ends, *periods, pl.Series("distance", distances, nan_to_null=True)])

    @cached_property
    def n_partial(self) -> int:
        """The delivered distances that lack some columns."""
        (first, second, distances), has_gaps = self.listed, np.isnan(self.values.sum(axis=1))
        return int(((has_gaps[first] | has_gaps[second]) & ~np.isnan(distances)).sum())

    def _extreme(self, label: str, sign: int) -> list[pl.Series]:
        """Each record's nearest (1) or farthest (-1) in its period, and the distance. A tie goes by name."""
        which, distances = np.full(len(self.values), np.nan), np.full(len(self.values), np.nan)
        for group, matrix in zip(self.groups, self.matrices, strict=True):
            by_name = self.names.gather(group).arg_sort().to_numpy()
            costs = np.where(np.isnan(matrix) | np.eye(len(group), dtype=bool), np.inf, sign * matrix.round(10))
            best, rows = by_name[costs[:, by_name].argmin(axis=1)], np.arange(len(group))
            found = np.isfinite(costs[rows, best])
            which[group[found]], distances[group[found]] = group[best[found]], matrix[rows, best][found]
        names = self.names.gather(pl.Series(which, nan_to_null=True).cast(pl.UInt32))
        return [names.alias(label), pl.Series(f"{label}_distance", distances, nan_to_null=True)]

    @cached_property
    def results(self) -> pl.DataFrame:
        """Each record's distance from the origin, and its nearest and farthest where all pairs were measured."""
        columns = [] if self.origin is None else [pl.Series("distance", self.from_origin, nan_to_null=True)]
        if self.matrices:
            columns += [*self._extreme("nearest", 1), *self._extreme("farthest", -1)]
        return pl.DataFrame(columns)
