"""The league table: each unit's index, rank and range of ranks."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.formatting import fixed
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, INK, category, chart, data, number
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.tables.table import RowResults

_CHARTED, _LISTED, _UNRANKED_NAMED = 30, 500, 60


@dataclass(frozen=True)
class League:
    prepared: Prepared
    indicators: list[str]
    index: Array
    ranks: Array
    ranges: dict[str, tuple[Array, Array]]  # by the kind of doubt
    points: Array  # units x indicators: what each known value adds to an average unit's index
    n_gaps: Array

    @property
    def best(self) -> Array:
        return np.min([best for best, _ in self.ranges.values()], axis=0)

    @property
    def worst(self) -> Array:
        return np.max([worst for _, worst in self.ranges.values()], axis=0)

    def top(self, n: int) -> Array:
        return np.argsort(self.ranks, kind="stable")[:n]

    def results(self) -> RowResults:
        frame = pl.DataFrame(
            {"index": self.index, "rank": self.ranks, "rank_best": self.best, "rank_worst": self.worst}
        )
        numbers = self.prepared.whole.row_numbers.to_numpy()
        order = np.argsort(numbers)

        def of_batch(batch: Batch) -> pl.DataFrame:
            return frame[order[np.searchsorted(numbers, batch.row_numbers, sorter=order)]]

        return self.prepared.row_results(self.prepared.batches.map(of_batch))

    def digest(self) -> list[str]:
        top, best, worst = self.top(5), self.best, self.worst
        return [
            f"{self.ranks[i]:>2}  {self.index[i]:5.1f}  {name} (rank {best[i]} to {worst[i]})"
            for i, name in zip(top, self.prepared.whole.row_names(top), strict=True)
        ]

    def driver(self, unit: int, sign: int) -> str:
        """The indicator that lifts (1) or lowers (-1) a unit most."""
        points = sign * self.points[unit]
        return (
            f"{self.indicators[points.argmax()]} ({'+' * (sign > 0)}{fixed(sign * points.max(), 1)})"
            if points.max() >= 0.05
            else ""
        )


def _ranges_chart(league: League) -> Chart:
    top = league.top(_CHARTED)
    names = charts.distinct_labels(league.prepared.whole.row_names(top))
    x = number(
        "rank",
        "Rank",
        scale={"domain": [0.5, int(league.worst[top].max()) + 0.5], "nice": False},
        axis={"orient": "top", "tickMinStep": 1, "format": "d"},
    )
    layers = [
        {
            "mark": {"type": "rule", "color": "#9cc3dc", "strokeWidth": 7, "strokeCap": "round"},
            "encoding": {"x": x | {"field": "best"}, "x2": {"field": "worst"}},
        },
        {"mark": {"type": "circle", "color": ACCENT, "size": 80, "opacity": 1}, "encoding": {"x": x}},
    ]
    spec = chart(
        21 * len(top),
        data=data(
            name=names,
            rank=league.ranks[top],
            best=league.best[top],
            worst=league.worst[top],
            index=league.index[top].round(1),
        ),
        encoding={
            "y": category("name", sort=None, axis={"ticks": False, "domain": False, "labelColor": INK}),
            "tooltip": charts.tooltips(name="Unit", index="Index", rank="Rank", best="At best", worst="At worst"),
        },
        layer=layers,
    )
    caption = (
        "The dot is the rank, and the bar where it could lie under other reasonable choices. Units whose bars "
        "overlap cannot be told apart."
    )
    return Chart("ranks", f"The top {len(top)}", caption, spec)


def league_section(league: League) -> Section:
    prepared, listed, best, worst = league.prepared, league.top(_LISTED), league.best, league.worst
    rows = (
        (
            league.ranks[i],
            name,
            league.index[i],
            best[i],
            worst[i],
            league.driver(i, 1),
            league.driver(i, -1),
            league.n_gaps[i],
        )
        for i, name in zip(listed.tolist(), prepared.whole.row_names(listed), strict=True)
    )
    headings = [
        ("Rank", str),
        ("Unit", str),
        ("Index", lambda value: fixed(value, 1)),
        ("At best", str),
        ("At worst", str),
        ("Lifted most by", str),
        ("Lowered most by", str),
        ("Gaps", str),
    ]
    note = "In brackets: the index points that the indicator adds or takes away, beside an average unit."
    note += f" These are the first {_LISTED}; the rows have them all." * (len(league.ranks) > _LISTED)
    blocks: list[Block] = [
        _ranges_chart(league),
        report_table("league", "The full league table", headings, rows, note=note, folded=len(listed) > 60),
    ]
    if n_unranked := sum(prepared.counts.left_out.values()):
        unranked = prepared.whole.records.left_out.is_not_null().arg_true().to_numpy()
        names = (
            listing(sorted(prepared.whole.names_at(unranked[:5000])), most=_UNRANKED_NAMED)
            or "see left_out in the rows"
        )
        blocks.append(Text(f"{count(n_unranked, 'unit')} had too little data: {names}.", "Unranked"))
    return Section("league", "The league table", blocks)
