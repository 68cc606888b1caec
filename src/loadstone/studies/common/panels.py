"""The unit and the period of each record of a panel."""

import calendar
import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.prepare.batch import Batch
from loadstone.prepare.variables import level_text

_MONTHS = [month.casefold() for month in calendar.month_abbr[1:]]


def _in_time(label: str) -> tuple[list[int], list[int]]:
    """A key that sorts labels such as "Q4 2019", "Mar 2020" and "wave 10" by time."""
    numbers = re.findall(r"\d+", label)
    months = [_MONTHS.index(word[:3]) for word in re.findall(r"[a-z]{3,}", label.casefold()) if word[:3] in _MONTHS]
    return [int(n) for n in numbers if len(n) == 4], months + [int(n) for n in numbers if len(n) != 4]


def unit_names(batch: Batch, which: slice | Array) -> list[str]:
    """The names of some records, without their period."""
    timeless = batch.table.annotated(meaning=replace(batch.table.meaning, periods=()))
    return replace(batch, table=timeless).row_names(which)


@dataclass(frozen=True, kw_only=True)
class PanelIndex:
    """For each record of a batch, the number of its unit and of its period."""

    units: Array
    periods: Array  # from 0, in the order of time
    labels: list[str]  # of the periods

    @classmethod
    def of(cls, batch: Batch) -> "PanelIndex | None":
        """None unless the records are from several periods of a panel."""
        meaning, positions = batch.table.meaning, batch.records.positions
        if not meaning.periods:
            return None
        parts = {str(i): level_text(batch.values_at(name, positions)) for i, name in enumerate(meaning.periods)}
        texts = pl.DataFrame(parts).select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series()
        # Labels without a number, such as "before" and "after", keep the file's order.
        labels = sorted(texts.gather(np.argsort(positions)).unique(maintain_order=True), key=_in_time)
        if len(labels) < 2:
            return None
        units, unit = np.arange(len(batch)), meaning.unit or batch.id
        if unit and batch.table.find(unit):
            known = batch.values_at(unit, positions).rank("dense").cast(pl.Float64).to_numpy()
            units = np.unique(np.where(np.isnan(known), -1 - units, known), return_inverse=True)[1]
        return cls(units=units, periods=texts.replace_strict(labels, range(len(labels))).to_numpy(), labels=labels)

    def steps(self) -> tuple[Array, Array]:
        """Each record that has a later one of its unit, and the next of those."""
        order = np.lexsort([self.periods, self.units])
        continues = self.units[order[1:]] == self.units[order[:-1]]
        return order[:-1][continues], order[1:][continues]

    def ends(self) -> tuple[Array, Array]:
        """The first and the last record of each unit that has several."""
        earlier, later = self.steps()
        return earlier[~np.isin(earlier, later)], later[~np.isin(later, earlier)]
