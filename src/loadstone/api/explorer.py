"""Any two columns of a table as a plot, and the rows inside a part of it."""

import datetime
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from loadstone.base.words import fold
from loadstone.findings import charts
from loadstone.findings.scatter import JITTER, Axis, brushable_scatter
from loadstone.prepare.variables import labelled_text, level_text
from loadstone.studies.outcome import PlotHints
from loadstone.tables.raw import free_name
from loadstone.tables.table import Table
from loadstone.tables.writers.frames import values_with_results, with_results, write_frame

MOST_POINTS, PAGE_ROWS, MOST_SHOWN_COLUMNS = 5_000, 50, 60
_MOST_LEVELS = 20

Range = tuple[str, str]  # its ends as typed: numbers, dates or levels. A blank one is open


@dataclass(frozen=True, kw_only=True)
class PlotState:
    """What the user is looking at. Columns are positions among the explorer's `names`."""

    x: int
    y: int
    colour: int | None = None
    x_range: Range = ("", "")
    y_range: Range = ("", "")
    sort: int | None = None
    descending: bool = False
    page: int = 0


@dataclass(frozen=True, kw_only=True)
class RowPage:
    """One page of the selected rows."""

    columns: list[tuple[int, str, bool]]  # position, name, and whether it holds numbers
    cells: list[list[str]]
    first: int
    selected: int
    total: int
    is_picked: bool
    unread: list[str]  # ends that mean nothing on their axis
    hidden: int  # columns that are not listed

    @property
    def page(self) -> int:
        return self.first // PAGE_ROWS


class Explorer:
    """Plots, selects and pages through the rows of a table, with a study's results if there are any.

    `plotted` are the columns to start from, if the results offer no two numbers.
    """

    def __init__(
        self,
        table: Table,
        *,
        plotted: list[str],
        id_column: str | None,
        results: pl.DataFrame | None = None,
        hints: PlotHints | None = None,
    ) -> None:
        self._hints = hints or PlotHints()
        results = pl.DataFrame() if results is None else results
        self._table, self._cells = table, with_results(table, results)
        values = values_with_results(table, results)
        inputs, added = values.columns[: len(table.columns)], [c.name for c in results if c.count()]
        taken = set(map(fold, values.columns))
        locate = self._hints.coordinates
        coordinates = locate(table, results["left_out"].is_null()) if locate else pl.DataFrame()
        places = [column.alias(free_name(column.name, taken)) for column in coordinates]
        self._values = values.hstack(places)
        self._described = dict(zip(inputs, table.columns.values(), strict=True))
        self.names = self._values.columns
        place = {name: i for i, name in enumerate(self.names)}
        beside = dict(zip(table.columns, inputs, strict=True))
        ids = [beside[id_column]] if id_column in beside else []
        listed = [place[name] for name in dict.fromkeys([*ids, *added, *inputs])]
        self._shown, self._hidden = listed[:MOST_SHOWN_COLUMNS], len(listed[MOST_SHOWN_COLUMNS:])
        scores = [name for name in added if results[name].dtype.is_float()]
        named = sorted((n for n in plotted if n in beside), key=lambda name: table.columns[name].kind != "number")
        firsts = [*(c.name for c in places), *scores[:2], *(beside[name] for name in named), *self.names]
        x, y, *_ = [place[name] for name in dict.fromkeys(firsts)] * 2
        groups = [
            name
            for name in added
            if results[name].dtype == pl.String and name not in ("left_out", *self._hints.remarks)
        ]
        self.start = PlotState(x=x, y=y, colour=place[groups[0]] if groups else None)

    def _series(self, position: int) -> pl.Series:
        return self._values.to_series(position).alias("")

    def _levels(self, position: int, most: int) -> tuple[list[str], np.ndarray]:
        """The commonest levels in order, and each row's place among them."""
        values, described = self._series(position), self._described.get(self.names[position])
        text = labelled_text(values, described) if described else level_text(values)
        counts = pl.DataFrame({"level": text, "value": values}).drop_nulls().group_by("level")
        ranked = counts.agg(pl.len(), pl.min("value")).sort("len", "value", descending=[True, False])
        has_rest = len(ranked) > most
        levels = ranked.head(most - 1 if has_rest else most).sort("value")["level"].to_list()
        codes = text.replace_strict(levels, list(range(len(levels))), default=len(levels), return_dtype=pl.Float64)
        if has_rest:
            levels.append("(others)")
        return levels, np.where(text.is_null().to_numpy(), np.nan, codes.to_numpy())

    def _axis(self, position: int, most: int = _MOST_LEVELS) -> tuple[Axis, np.ndarray]:
        """A column as an axis, and every row's place on it."""
        values, name = self._series(position), self.names[position]
        if values.dtype in (pl.Date, pl.Datetime):
            return Axis(name, is_date=True), values.cast(pl.Date).cast(pl.Float64).to_numpy()
        if values.dtype.is_numeric():
            numbers = values.cast(pl.Float64).to_numpy()
            return Axis(name, is_jittered=not (numbers % 1 > 0).any() and values.n_unique() <= most), numbers
        levels, codes = self._levels(position, most)
        return Axis(name, levels, is_jittered=True), codes

    def _colours(self, position: int) -> tuple[Axis, np.ndarray]:
        values, most = self._series(position), len(charts.PALETTE)
        if values.dtype.is_temporal() or (values.dtype.is_numeric() and values.n_unique() > most):
            return self._axis(position, 0)
        if legend := self._hints.legends.get(self.names[position]):  # in the report's colours
            pairs = (
                self._values.select(legend.number_column, self.names[position])
                .drop_nulls()
                .unique()
                .sort(legend.number_column)
            )
            names = dict(pairs.iter_rows())
            levels = [f"{n}  {names.get(n, '')}" for n in range(1, max(names) + 1)]
            return Axis(legend.title, levels), self._values[legend.number_column].cast(pl.Float64).to_numpy() - 1
        levels, codes = self._levels(position, most)
        return Axis(self.names[position], levels), codes

    def plot(self, state: PlotState) -> tuple[dict[str, Any], str]:
        """The plot as a Vega-Lite spec, and its caption."""
        (across, x), (up, y) = self._axis(state.x), self._axis(state.y)
        shades, colour = (None, x) if state.colour is None else self._colours(state.colour)
        rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        drawn = np.random.default_rng(0).permutation(rows)[:MOST_POINTS]
        caption = []
        if len(drawn) < len(rows):
            caption.append(
                f"A random {len(drawn):,} of {len(rows):,} rows are drawn; a selection takes in all of them."
            )
        if len(rows) < len(x):
            caption.append(f"{len(x) - len(rows):,} have no value to draw.")
        if across.is_jittered or up.is_jittered:
            caption.append("Equal values are spread out a little.")
        axes = (("x", across, state.x_range), ("y", up, state.y_range))
        brush = {name: _bounds(scale, ends)[0] for name, scale, ends in axes if any(ends)}
        jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, (2, len(drawn)))
        x, y = x[drawn], y[drawn]
        if across.is_jittered:
            x = x + jitter[0]
        if up.is_jittered:
            y = y + jitter[1]
        spec = brushable_scatter(x, y, colour[drawn], x_axis=across, y_axis=up, shading=shades, brush=brush)
        return spec, " ".join(caption)

    def _selected(self, state: PlotState) -> tuple[pl.Series, list[str]]:
        inside, unread = np.ones(len(self._values), bool), []
        for position, ends in ((state.x, state.x_range), (state.y, state.y_range)):
            if any(ends):
                scale, places = self._axis(position)
                (low, high), ignored = _bounds(scale, ends)
                inside &= (places >= low) & (places <= high)
                unread += ignored
        rows = pl.Series(np.flatnonzero(inside))
        if state.sort is None:
            return rows, unread
        keys = self._series(state.sort).gather(rows)
        keys = keys.str.to_lowercase() if keys.dtype == pl.String else keys
        ordered = pl.DataFrame({"row": rows, "key": keys})
        return ordered.sort("key", descending=state.descending, nulls_last=True, maintain_order=True)["row"], unread

    def rows(self, state: PlotState) -> RowPage:
        selected, unread = self._selected(state)
        first = min(state.page, max(len(selected) - 1, 0) // PAGE_ROWS) * PAGE_ROWS
        page = self._cells[selected[first : first + PAGE_ROWS]]
        columns = [(i, self.names[i], self._values.dtypes[i].is_numeric()) for i in self._shown]
        cells = [
            [_cell_text(row[i], i >= len(self._described), self._table.origin.decimal) for i in self._shown]
            for row in page.iter_rows()
        ]
        return RowPage(
            columns=columns,
            cells=cells,
            first=first,
            selected=len(selected),
            total=len(self._values),
            is_picked=any(state.x_range + state.y_range),
            unread=unread,
            hidden=self._hidden,
        )

    def write_selection(self, state: PlotState, folder: Path) -> Path:
        return write_frame(self._cells[self._selected(state)[0]], self._table.origin, folder, "selection")


def _place_of(scale: Axis, text: str) -> float:
    if scale.levels:
        return list(map(fold, scale.levels)).index(fold(text))
    if scale.is_date:
        return (datetime.date.fromisoformat(text) - datetime.date(1970, 1, 1)).days
    if math.isnan(number := float(text)):
        raise ValueError
    return number


def _bounds(scale: Axis, ends: Range) -> tuple[tuple[float, float], list[str]]:
    """A typed range as numbers, and the ends that could not be read, which are left open."""
    bounds, unread = [-math.inf, math.inf], []
    for side, text in enumerate(ends):
        try:
            bounds[side] = _place_of(scale, text.strip()) if text else bounds[side]
        except ValueError:
            unread.append(text)
    return (min(bounds), max(bounds)), unread


def _cell_text(value: object, is_result: bool, decimal: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return (f"{value:.3f}" if is_result else f"{value:.12g}").replace(".", decimal)
    return "" if value is None else str(value)
