"""Reshapes a long table, which has a row for each series of each unit, into one with a column for each series."""

from dataclasses import dataclass, field, replace

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold, listing, quoted
from loadstone.schema import check_types, known_values
from loadstone.schema.columns.required import require_columns
from loadstone.tables.derived import first_row_number, reshaped_origin
from loadstone.tables.raw import free_name, name_rows, numbered_from
from loadstone.tables.table import Column, Kind, Note, Table

_MOST_CELLS = 100_000_000


def period_columns(table: Table) -> dict[str, str]:
    """The columns that are headed by a period, each with that period."""
    matches = {name: known_values.PERIOD.fullmatch(fold(name)) for name in table.columns}
    return {name: match[1].upper() for name, match in matches.items() if match}


@dataclass(frozen=True, kw_only=True)
class LongTable:
    """The columns that say which unit, series and period a value belongs to."""

    unit: str
    series: str
    value: str | None  # None if the periods stand across, as columns
    period: str | None  # with periods across, the name for the column that they become
    of_units: tuple[str, ...] = ()  # other columns that describe the unit
    breakdowns: dict[str, str | None] = field(default_factory=dict)  # each with its level for the total, if it has one
    series_parts: tuple[str, ...] = ()  # further columns that it takes to name a series, such as its unit of measure

    @property
    def series_columns(self) -> tuple[str, ...]:
        return self.series, *self.series_parts

    def series_names(self, table: Table) -> pl.Series:
        """The series of each row."""
        require_columns(table, list(self.series_columns))
        parts = pl.DataFrame({str(place): table.values(name) for place, name in enumerate(self.series_columns)})
        joined = pl.concat_str(pl.all().cast(pl.String), separator=", ", ignore_nulls=True)
        return parts.select(pl.when(pl.first().is_not_null()).then(joined)).to_series()

    def _values(self, table: Table) -> pl.DataFrame:
        """A row for each value, with its `row`, `unit`, `series` and `period`, and its breakdowns by position."""
        keys = {"row": table.row_numbers, "unit": table.values(self.unit), "series": self.series_names(table)}
        keys |= {str(place): table.values(name) for place, name in enumerate(self.breakdowns) if table.find(name)}
        frame = pl.DataFrame(keys)
        if self.value:
            periods = table.values(self.period) if self.period and table.find(self.period) else pl.lit(None, pl.Int64)
            return frame.with_columns(period=periods, value=_numbers(table, self.value))
        across = period_columns(table)
        if not across:
            raise DataError(f"The model needs a column for each year, and {table.origin.name} has none. Add them.")
        are_years = all(period.isdecimal() for period in across.values())
        return pl.concat(
            frame.with_columns(period=pl.lit(int(period) if are_years else period), value=_numbers(table, name))
            for name, period in across.items()
        )

    def _totals(self, table: Table, values: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """The values without those of any breakdown, and a phrase for each total that was taken."""
        taken = []
        for place, (name, total) in enumerate(self.breakdowns.items()):
            if str(place) not in values.columns:
                continue
            level = pl.col(str(place)).cast(pl.String).str.to_lowercase()
            # A filter may have chosen one level, and a series may have only one.
            is_split = level.n_unique().over("series") > 1
            is_total = level.is_null() if total == "" else (level == (total or "").lower()).fill_null(False)
            if values.select((is_split & ~is_total.any().over("series")).any()).item():
                levels = values[str(place)].drop_nulls().unique().sort()
                raise DataError(
                    f"{table.origin.name} has a row for each {self.series!r}, and these are split by {name!r} into "
                    f"{quoted(levels, most=4)}, with no total. Choose one with {mention('where')}, as in "
                    f"\"{name}\" = '{levels[0]}'."
                )
            if values.select(is_split.any()).item():
                values = values.filter(~is_split | is_total)
                taken.append(f"{name!r} is {total!r}" if total else f"{name!r} is blank")
        return values, taken

    def _require_one_each(self, table: Table, values: pl.DataFrame) -> None:
        repeats = values.filter(pl.struct("unit", "period", "series").is_duplicated())
        if len(repeats):
            first = repeats.row(0, named=True)
            rows = repeats.filter(unit=first["unit"], series=first["series"]).filter(
                pl.col("period").eq_missing(first["period"])
            )["row"]
            raise DataError(
                f"{first['unit']!r} has several values of {first['series']!r}, in {name_rows(rows)} of "
                f"{table.origin.name}. Narrow the rows with {mention('where')}, or keep them as they are with "
                f"{mention('series', 'none')}."
            )

    def widened(self, table: Table) -> Table:
        """A row for each unit and period."""
        if table.engine:
            raise DataError(
                f"{table.origin.name} has a row for each {self.series!r}, and Dask cannot make columns of them. "
                f"Work in memory, or keep the rows with {mention('series', 'none')}."
            )
        require_columns(table, [self.unit, *filter(None, [self.value])])
        values, totals = self._totals(table, self._values(table).drop_nulls(["unit", "series"]))
        series = values["series"].unique(maintain_order=True).to_list()
        values = values.drop_nulls("value").unique(
            ["unit", "period", "series", "value"], keep="first", maintain_order=True
        )
        self._require_one_each(table, values)
        if not 0 < values.n_unique(["unit", "period"]) * len(series) <= _MOST_CELLS:
            raise DataError(f"{table.origin.name} has no values, or too many to give each {self.series!r} a column.")
        places = {name: str(place) for place, name in enumerate(series)}
        values = values.with_columns(pl.col("series").replace_strict(places), pl.col("row").min().over("unit"))
        wide = values.pivot("series", index=["row", "unit", "period"], values="value").sort("row", "period")
        at = table.row_numbers.search_sorted(wide["row"])
        kept = [name for name in map(table.find, (self.unit, *self.of_units)) if name]
        data = {name: table.values(name).gather(at) for name in kept}
        cells, columns = {name: table.cells[name].gather(at) for name in kept}, {n: table.columns[n] for n in kept}
        made = {self.period: wide["period"]} if self.period and wide["period"].count() else {}
        for name, place in places.items():
            made[free_name(name, set(map(fold, (*kept, *made))))] = _narrowed(
                wide.get_column(place, default=None), wide
            )
        columns |= {name: Column(name, _kind(own)) for name, own in made.items()}
        return Table(
            data=pl.DataFrame(data | made),
            cells=pl.DataFrame(cells | made),
            columns=columns,
            row_numbers=numbered_from(first_row_number(table.origin), len(wide)),
            origin=reshaped_origin(table.origin),
            notes=(
                *(note for note in table.notes if note.column is None or note.column in kept),
                self._note(series, totals),
            ),
        )

    def with_absent_series(self, wide: Table, needed: list[str]) -> Table:
        """The wide table with a blank column for each series that a model needs: a long table has no row for a gap."""
        series = [name for name in needed if name not in (self.unit, self.period, *self.of_units)]
        absent = [name for name in series if not wide.find(name)]
        if not absent:
            return wide
        share = f"{len(absent):,} of the model's {len(series):,} series"
        text = f"{wide.origin.name} has no rows for {share}: {quoted(absent, most=4)}."
        if len(absent) > len(series) / 2:
            raise DataError(f"{text} Add them, or check how {quoted(self.series_columns)} spells them.")
        blanks = [_narrowed(None, wide.data).alias(name) for name in absent]
        return replace(
            wide,
            data=wide.data.hstack(blanks),
            cells=wide.cells.hstack(blanks),
            columns=wide.columns | {name: Column(name, "empty") for name in absent},
            notes=(*wide.notes, Note.caution(check_types.SERIES_ABSENT, f"{text} They count as gaps.")),
        )

    def _note(self, series: list[str], totals: list[str]) -> Note:
        text = (
            f"The file has a row for each {quoted(self.series_columns)}, so these became {count(len(series), 'column')}"
        )
        text += "." if self.value else ", and the columns of years became periods."
        if totals:
            text += f" Only the totals were taken, where {listing(totals)}."
        return Note("long_table", text, leads=True)


def _numbers(table: Table, name: str) -> pl.Series:
    name = table.find(name) or name
    if table.columns[name].kind not in ("number", "empty"):
        raise DataError(table.problems.get(name, f"{name!r} should hold the values of the series, but is not numbers."))
    return table.values(name).cast(pl.Float64)


def _narrowed(values: pl.Series | None, wide: pl.DataFrame) -> pl.Series:
    """Whole numbers as such. A series with no value at all is a blank column."""
    if values is None:
        return pl.repeat(None, len(wide), dtype=pl.Float64, eager=True)
    return values.cast(pl.Int64) if ((values % 1 == 0) & (values.abs() < 1e15)).all() else values


def _kind(values: pl.Series) -> Kind:
    if not values.count():
        return "empty"
    return "number" if values.dtype.is_numeric() else "date" if values.dtype.is_temporal() else "text"
